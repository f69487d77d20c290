package window

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A slider aggregates frames that overlap. It takes them in chains, in which
// neither end moves back and all frames share a row:
//
//	frame 0   [a  b  c c c)
//	frame 1      [b  c c c  d)
//	frame 2         [c c c  d  e)
//
// Each piece is aggregated once. A frame is then a suffix of the pieces on the
// left (a, b) combined with a prefix of those on the right (c, d, e).
type slider struct {
	*rangeAdder
	steps pairs
}

func (a *aggregation) prepareSliding() (err error) {
	// Without a tree, each batch goes through its first frame, and frames that jump about through all of theirs.
	affordable := vector.DefaultBatchSize
	if a.frame.mayJump() {
		affordable = mostRowsWithoutTree
	}
	blocks := &tree{}
	if a.frame.widest(a.table) > affordable {
		blocks, err = a.newTree(nil, a.size())
	}
	a.newSolver = func() solver { return (&slider{rangeAdder: a.newRangeAdder(blocks)}).solve }
	return err
}

// mayJump reports whether a row's frame may start or end before that of the row before.
func (f *frame) mayJump() bool {
	varies := func(b bound) bool { return b.hasOffset() && (f.unit == plan.FrameRange || b.value.constant == nil) }
	return varies(f.start) || varies(f.end)
}

// solve gives each frame's right piece the frame's own number, and the left pieces the numbers after those.
func (s *slider) solve(out *vector.Vector, starts, ends []int32) error {
	s.pieces.reset()
	s.steps.reset()
	groups := int32(len(starts))
	for first := 0; first < len(starts); {
		next := first + 1
		for next < len(starts) && starts[next] < ends[first] && starts[next] >= starts[next-1] && ends[next] >= ends[next-1] {
			next++
		}
		groups = s.addChain(int32(first), starts[first:next], ends[first:next], groups)
		first = next
	}
	if err := s.addPieces(int(groups)); err != nil {
		return err
	}
	if len(s.steps.into) > 0 {
		if err := s.states.Combine(s.steps.into, s.states, s.steps.from); err != nil {
			return err
		}
	}
	return s.read(out, len(starts))
}

// addChain plans a chain whose frames are numbered from first. It takes groups from spare on, and returns the next that is free.
func (s *slider) addChain(first int32, starts, ends []int32, spare int32) int32 {
	last := int32(len(starts) - 1)
	s.pieces.add(first, starts[last], ends[0])
	for i := int32(1); i <= last; i++ {
		s.pieces.add(first+i, ends[i-1], ends[i])
		s.steps.add(first+i, first+i-1)
	}
	if starts[0] == starts[last] {
		return spare
	}
	for i := last - 1; i >= 0; i-- {
		s.pieces.add(spare+i, starts[i], starts[i+1])
		if i < last-1 {
			s.steps.add(spare+i, spare+i+1)
		}
		s.steps.add(first+i, spare+i)
	}
	return spare + last
}
