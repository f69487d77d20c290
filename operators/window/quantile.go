package window

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A quantileFinder looks up the one or two members of each frame that a quantile is made from.
type quantileFinder struct {
	*accumulator
	ranks   wavelet // of each member among all
	byValue []int32 // the member of each rank

	frames              pieces
	wanted, found       []int32
	populations, chosen []int32
}

func (a *aggregation) prepareQuantile() error {
	env := a.table.env
	order, err := a.orderMembers()
	if err != nil {
		return err
	}
	ranks, err := memory.Alloc[int32](env.Memory, len(order.Rows))
	if err != nil {
		return err
	}
	defer memory.Free(env.Memory, ranks)
	if err := order.Invert(env, ranks); err != nil {
		return err
	}
	matrix, err := newWavelet(env, ranks, len(ranks))
	a.newSolver = func() solver {
		return (&quantileFinder{accumulator: a.newAccumulator(), ranks: matrix, byValue: order.Rows}).solve
	}
	return err
}

func (q *quantileFinder) solve(out *vector.Vector, starts, ends []int32) error {
	q.frames.reset()
	q.wanted, q.populations = q.wanted[:0], vector.Resize(q.populations, len(starts))
	for i, start := range starts {
		if q.populations[i] = ends[i] - start; start == ends[i] {
			continue
		}
		low, high := q.program.QuantileRanks(0, int(q.populations[i]))
		for rank := low; rank <= high; rank++ {
			q.frames.add(int32(i), start, ends[i])
			q.wanted = append(q.wanted, int32(rank))
		}
	}
	q.found = vector.Resize(q.found, len(q.wanted))
	q.ranks.selectRanks(q.found, q.frames.starts, q.frames.ends, q.wanted)
	if err := q.restart(len(starts)); err != nil {
		return err
	}
	if err := q.add(q.frames.groups, gather(&q.chosen, q.byValue, q.found)); err != nil {
		return err
	}
	if err := q.states.Seal(); err != nil {
		return err
	}
	return q.reader.ReadQuantiles(out, q.states, 0, compute.Identity(len(starts)), q.populations)
}
