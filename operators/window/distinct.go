package window

import (
	"fmt"
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// findRepeats links each member to the last before it with the same arguments. A member
// counts in a frame if that one lies before the frame. So where frames start with their
// partition, it counts in all or in none, and the repeats just stop being members.
func (a *aggregation) findRepeats() error {
	t := a.table
	order, err := a.orderMembers()
	defer order.Free(t.env.Memory)
	if err != nil {
		return err
	}
	if a.earlier, err = memory.AllocZeroed[int32](t.env.Memory, len(order.Rows)); err != nil {
		return err
	}
	err = t.env.ParallelRange(len(order.Rows), taskRows, func(_, start, end int) error {
		for i := start; i < end; i++ {
			if order.Breaks[i] == sort.Tie {
				a.earlier[order.Rows[i]] = order.Rows[i-1] + 1
			}
		}
		return nil
	})
	if err != nil || a.frame.start.kind != plan.UnboundedPreceding || a.frame.excludes() {
		return err
	}
	all, earlier := a.members, a.earlier
	defer memory.Free(t.env.Memory, earlier)
	a.earlier = nil
	a.members, err = newSubset(t, func(_, start, end int, mask vector.Bitmap) {
		clear(mask)
		first := all.before(t.partitions.starts[t.partitions.groupAt(int32(start))])
		for position := start; position < end; position++ {
			member := all.before(int32(position))
			if t.Breaks[position] == sort.LeadingBreak {
				first = member
			}
			if all.before(int32(position+1)) > member && earlier[member] <= first {
				mask.Set(position - start)
			}
		}
	})
	return err
}

// A distinctFinder splits the members of a frame that count into a range on each level of a wavelet matrix of earlier.
type distinctFinder struct {
	*rangeAdder // of the members in the order of each level, one level after the other
	matrix      wavelet

	limits, belowStarts, belowEnds []int32
}

func (a *aggregation) prepareDistinct() error {
	env, size := a.table.env, a.size()
	matrix, err := newWavelet(env, a.earlier, size+2)
	if err != nil {
		return err
	}
	memory.Free(env.Memory, a.earlier)
	a.earlier = nil
	levels := &tree{}
	if !a.onlyCounts() {
		levels, err = a.newLevelTree(matrix)
	}
	a.newSolver = func() solver { return (&distinctFinder{rangeAdder: a.newRangeAdder(levels), matrix: matrix}).solve }
	return err
}

// newLevelTree returns a tree of the members as they are first, and then as each level leaves them.
func (a *aggregation) newLevelTree(matrix wavelet) (*tree, error) {
	env, size := a.table.env, a.size()
	length := size * (len(matrix) + 1)
	if length > math.MaxInt32-leafRows {
		return nil, fmt.Errorf("%d rows are too many for %s(DISTINCT) over a moving frame", size, a.call.Func)
	}
	sequence, err := memory.Alloc[int32](env.Memory, length)
	if err != nil {
		return nil, err
	}
	compute.Sequence(sequence, 0, size)
	for i := range matrix {
		if err := matrix[i].rearrange(env, sequence[(i+1)*size:], sequence[i*size:][:size]); err != nil {
			return nil, err
		}
	}
	return a.newTree(sequence, length)
}

func (d *distinctFinder) solve(out *vector.Vector, starts, ends []int32) error {
	n := len(starts)
	d.limits, d.belowStarts, d.belowEnds = vector.Resize(d.limits, n), vector.Resize(d.belowStarts, n), vector.Resize(d.belowEnds, n)
	for i, start := range starts {
		d.limits[i] = start + 1
	}
	out.Reset(vector.KindInt32, n)
	counts := vector.Values[int32](out)
	clear(counts)
	d.pieces.reset()
	for depth := range d.matrix {
		d.matrix.stepBelow(depth, starts, ends, d.limits, d.belowStarts, d.belowEnds)
		if d.onlyCounts() {
			for i, start := range d.belowStarts {
				counts[i] += d.belowEnds[i] - start
			}
			continue
		}
		offset := int32((depth + 1) * d.size())
		for i, start := range d.belowStarts {
			if start < d.belowEnds[i] {
				d.pieces.add(int32(i), offset+start, offset+d.belowEnds[i])
			}
		}
	}
	if d.onlyCounts() {
		return nil
	}
	if err := d.addPieces(n); err != nil {
		return err
	}
	return d.read(out, n)
}
