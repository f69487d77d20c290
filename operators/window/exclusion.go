package window

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// partsPerFrame is how many ranges, some perhaps empty, EXCLUDE leaves of a frame: the rows
// before those that are left out, the row itself if only its ties are, and the rows after.
const partsPerFrame = 3

func (f *frame) excludes() bool { return f.exclusion != plan.ExcludeNothing }

// parts returns the ranges of members that are left of each row's frame, in order.
func (f *framer) parts(b *batch, members subset) (starts, ends []int32, err error) {
	frameStarts, frameEnds, err := f.frames(b)
	if err != nil {
		return nil, nil, err
	}
	starts, ends = f.partStarts[:0], f.partEnds[:0]
	for i, start := range frameStarts {
		row, end := int32(b.start+i), frameEnds[i]
		from, to, keptEnd := row, row+1, row
		if f.exclusion != plan.ExcludeCurrentRow {
			from, to = b.inPeers().starts[i], b.inPeers().ends[i]
		}
		if f.exclusion == plan.ExcludeTies {
			keptEnd++
		}
		starts = append(starts, start, min(max(row, start), end), min(max(to, start), end))
		ends = append(ends, min(max(from, start), end), min(max(keptEnd, start), end), end)
	}
	members.toMembers(starts)
	members.toMembers(ends)
	f.partStarts, f.partEnds = starts, ends
	return starts, ends, nil
}

// prepareExcluding chooses a solver that takes the parts of frames.
func (a *aggregation) prepareExcluding() (err error) {
	if a.earlier != nil || a.program.Holistic() {
		a.newSolver = a.newEnumerator
		return nil
	}
	if a.onlyCounts() {
		a.newSolver = func() solver { return countParts }
		return nil
	}
	blocks := &tree{}
	if a.frame.widest(a.table) > mostRowsWithoutTree {
		blocks, err = a.newTree(nil, a.size())
	}
	a.newSolver = func() solver { return a.newRangeAdder(blocks).solveParts }
	return err
}

func (a *aggregation) newExcludingEvaluator() evaluator {
	framer, solve := framer{frame: a.frame}, a.newSolver()
	var results vector.Vector
	return func(b *batch, out *vector.Batch, column int) error {
		starts, ends, err := framer.parts(b, a.members)
		if err != nil {
			return err
		}
		out.Set(column, &results)
		return solve(&results, starts, ends)
	}
}

func countParts(out *vector.Vector, starts, ends []int32) error {
	out.Reset(vector.KindInt32, len(starts)/partsPerFrame)
	counts := vector.Values[int32](out)
	clear(counts)
	for i, start := range starts {
		counts[i/partsPerFrame] += ends[i] - start
	}
	return nil
}

func (c *rangeAdder) solveParts(out *vector.Vector, starts, ends []int32) error {
	c.pieces.setFrames(starts, ends, partsPerFrame)
	frames := len(starts) / partsPerFrame
	if err := c.addPieces(frames); err != nil {
		return err
	}
	return c.read(out, frames)
}

// repeatsInParts reports whether a member has the arguments of an earlier one within a frame's parts.
func (a *aggregation) repeatsInParts(member int32, starts, ends []int32) bool {
	for member = a.earlier[member] - 1; member >= starts[0]; member = a.earlier[member] - 1 {
		for i, start := range starts {
			if start <= member && member < ends[i] {
				return true
			}
		}
	}
	return false
}

// pickInParts is like pick, for a frame with an exclusion.
func (n *navigator) pickInParts(b *batch, nths []int64) error {
	starts, ends, err := n.framer.parts(b, n.members)
	if err != nil {
		return err
	}
	for i, nth := range nths {
		if n.name == "last_value" {
			nth = 0
			for part := i * partsPerFrame; part < (i+1)*partsPerFrame; part++ {
				nth += int64(ends[part] - starts[part])
			}
		}
		n.rows[i] = noRow
		for part := i * partsPerFrame; part < (i+1)*partsPerFrame && nth > 0; part++ {
			length := int64(ends[part] - starts[part])
			if nth <= length {
				n.rows[i] = b.Rows[n.members.position(starts[part]+int32(nth)-1)]
			}
			nth -= length
		}
	}
	return nil
}
