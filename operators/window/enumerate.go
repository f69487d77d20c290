package window

import (
	"slices"

	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// An enumerator aggregates each frame by going through its members.
type enumerator struct {
	*accumulator
	parts   int // how many ranges make a frame
	pieces  pieces
	part    vector.Vector
	results compute.Builder
	// reserved counts the long strings of results, which lie on the Go heap.
	reserved int
}

func (a *aggregation) newEnumerator() solver {
	e := &enumerator{accumulator: a.newAccumulator(), parts: 1}
	if a.frame.excludes() {
		e.parts = partsPerFrame
	}
	return e.solve
}

// solve takes a few frames at a time, as a holistic function keeps a copy of the members of each.
func (e *enumerator) solve(out *vector.Vector, starts, ends []int32) error {
	e.results.Reset()
	for len(starts) > 0 {
		count := 0
		for rows := 0; count < len(starts) && (rows < taskRows || count%e.parts != 0); count++ {
			rows += int(ends[count] - starts[count])
		}
		if err := e.solveFew(starts[:count], ends[:count]); err != nil {
			return err
		}
		starts, ends = starts[count:], ends[count:]
	}
	out.Refer(e.results.Vector())
	return nil
}

func (e *enumerator) solveFew(starts, ends []int32) error {
	frames := len(starts) / e.parts
	if err := e.restart(frames); err != nil {
		return err
	}
	e.pieces.setFrames(starts, ends, e.parts)
	err := e.expand(e.pieces, func(groups, members []int32) error {
		if e.earlier == nil {
			return e.add(groups, members)
		}
		kept := 0
		for i, member := range members {
			group := groups[i]
			first := int(group) * e.parts
			groups[kept], members[kept] = group, member
			if e.earlier[member] <= starts[first] || e.parts > 1 && !e.repeatsInParts(member, starts[first:][:e.parts], ends[first:]) {
				kept++
			}
		}
		return e.add(groups[:kept], members[:kept])
	})
	if err != nil {
		return err
	}
	if err := e.read(&e.part, frames); err != nil {
		return err
	}
	e.results.Append(&e.part)
	more := max(e.results.LongBytes()-e.reserved, 0)
	e.reserved += more
	return e.table.env.Memory.Reserve(int64(more))
}

// preparePartitions computes a holistic function once for each partition, however many batches that spans.
func (a *aggregation) preparePartitions() error {
	env, bounds := a.table.env, a.table.partitions.starts
	solvers := make([]solver, env.Threads)
	// A task takes the partitions that start within its block of positions.
	results, err := collect(env, len(a.table.Rows), 1, func(worker, start, end int, columns []*vector.Vector) (int, error) {
		first, next := a.table.partitions.groupAt(int32(start)-1)+1, a.table.partitions.groupAt(int32(end)-1)+1
		if first == next {
			return 0, nil
		}
		if solvers[worker] == nil {
			solvers[worker] = a.newEnumerator()
		}
		edges := slices.Clone(bounds[first : next+1])
		a.members.toMembers(edges)
		return int(next - first), solvers[worker](columns[0], edges[:len(edges)-1], edges[1:])
	})
	if err != nil {
		return err
	}
	a.byPartition, err = rowstore.NewOrderedStore(results, []int{0}, nil, env.Parallel)
	return err
}
