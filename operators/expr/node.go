package expr

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/compare"
	"github.com/oribi-db/oribi/vector"
)

// A scope is a set of nodes that work on the same batch. Each is computed at most once for it.
type scope struct {
	nodes []*node // by step
	batch *vector.Batch
	epoch uint64 // counts batches
	// tabulating is set in a scope that computes a table, which must not start another.
	tabulating bool
	comparer   *compare.Scratch
}

func newScope(steps int) scope { return scope{nodes: make([]*node, steps)} }

func (s *scope) enter(batch *vector.Batch) { s.batch, s.epoch = batch, s.epoch+1 }

func (s *scope) scratch() *compare.Scratch {
	if s.comparer == nil {
		s.comparer = &compare.Scratch{}
	}
	return s.comparer
}

// apart returns a node for st in a new scope.
func apart(st *step) *node {
	s := newScope(st.index + 1) // a step comes after its arguments
	return s.instantiate(st)
}

func (s *scope) instantiateAll(steps []*step) []*node {
	nodes := make([]*node, len(steps))
	for i, st := range steps {
		nodes[i] = s.instantiate(st)
	}
	return nodes
}

func (s *scope) instantiate(st *step) *node {
	if n := s.nodes[st.index]; n != nil {
		return n
	}
	n := &node{step: st, scope: s, inputs: s.instantiateAll(st.args)}
	s.nodes[st.index] = n
	switch op := st.source.Op; {
	case st.test != nil:
		n.decide = n.applyTest
	case op == OpColumn:
	case op == OpConst:
		n.out.SetConst(st.source.Type, st.source.Value, 1)
	case st.source.isTry():
		n.compute = n.try
	case op == OpCall, op == OpCast, op == OpTryCast:
		n.compute = newCaller(n).call
	case op == OpCase, op == OpCoalesce:
		n.compute = newChooser(n).choose
	case op == OpAnd, op == OpOr:
		n.decide = newConnective(n).decide
	case op == OpNot:
		n.decide = n.negate
	case op == OpIsNull:
		n.decide = n.findNulls
	default:
		n.decide = n.comparePair
	}
	return n
}

// A node computes a step. Its result can be had as a vector or, for a condition, as masks.
type node struct {
	*step
	scope  *scope
	inputs []*node
	// A node that is no column or constant has one of these.
	compute func() *vector.Vector
	decide  func() // sets truth

	value                  *vector.Vector
	truth                  truth
	failed                 failures // set with whichever of the two is computed first
	valueEpoch, truthEpoch uint64

	out, flat vector.Vector
	table     *table
}

// A truth is a condition's result.
type truth struct {
	holds vector.Bitmap // rows where it is TRUE
	known vector.Bitmap // rows where it is not NULL, or nil if all are
	spare vector.Bitmap // storage for known
}

// reset makes room for n rows, none NULL, and returns holds.
func (t *truth) reset(n int) vector.Bitmap {
	t.holds, t.known = vector.Resize(t.holds, vector.BitmapWords(n)), nil
	return t.holds
}

// ownKnown returns known as a bitmap that may be changed.
func (t *truth) ownKnown() vector.Bitmap {
	if t.known == nil {
		t.spare = vector.Resize(t.spare, len(t.holds))
		t.known = t.spare
		t.known.Fill()
	}
	return t.known
}

// requireValid makes the result NULL where v is.
func (t *truth) requireValid(v *vector.Vector) {
	switch {
	case v.Valid == nil:
	case !v.Const:
		t.ownKnown().And(v.Valid)
		t.holds.And(v.Valid)
	case v.IsNull(0):
		clear(t.ownKnown())
		clear(t.holds)
	}
}

// failures are the rows that a node could not compute. They are NULL in its result, and
// raise an error only if no CASE, AND, OR or filter on the way up finds them unneeded.
type failures struct {
	mask vector.Bitmap // empty if there are none
	err  error         // why, if the batch has one row
}

func (f *failures) reset() { f.mask = f.mask[:0] }

// rows returns nil if there are none.
func (f *failures) rows() vector.Bitmap {
	if len(f.mask) == 0 {
		return nil
	}
	return f.mask
}

// add takes in those of other's rows that are in among, or all of them if among is nil.
func (f *failures) add(other *failures, among vector.Bitmap) {
	for i, word := range other.mask {
		if among != nil {
			word &= among[i]
		}
		if word == 0 {
			continue
		}
		if len(f.mask) == 0 {
			f.mask, f.err = vector.Resize(f.mask, len(other.mask)), other.err
			clear(f.mask)
		}
		f.mask[i] |= word
	}
}

// values returns the node's result for the scope's batch.
func (n *node) values() *vector.Vector {
	if n.valueEpoch == n.scope.epoch {
		return n.value
	}
	switch {
	case n.source.Op == OpColumn:
		n.value = n.scope.batch.Column(n.column)
	case n.source.Op == OpConst:
		n.value, n.out.Len = &n.out, n.scope.batch.Len
	case n.compute == nil:
		n.value = n.spread(n.masks())
	default:
		n.failed.reset()
		if n.value = n.lookUpValues(); n.value == nil {
			n.value = n.compute()
		}
	}
	n.valueEpoch = n.scope.epoch
	return n.value
}

var isTrue = compare.NewBitmapSet(vector.Bitmap{1}, 1, 1)

// masks returns a condition's result for the scope's batch.
func (n *node) masks() *truth {
	if n.truthEpoch == n.scope.epoch {
		return &n.truth
	}
	if n.valueEpoch != n.scope.epoch {
		n.failed.reset()
	}
	switch {
	case n.valueEpoch != n.scope.epoch && n.lookUpMasks():
	case n.decide != nil:
		n.decide()
	default:
		n.mark(isTrue, n.values())
	}
	n.truthEpoch = n.scope.epoch
	return &n.truth
}

// mark sets the node's truth to whether v passes a test.
func (n *node) mark(test compare.Test, v *vector.Vector) {
	holds := n.truth.reset(v.Len)
	if v.Const {
		n.flat.Refer(v)
		n.flat.Const, n.flat.Len = false, 1
		if test.Mark(holds[:1], &n.flat, n.scope.scratch()); holds.Get(0) {
			holds.Fill()
		} else {
			clear(holds)
		}
	} else {
		test.Mark(holds, compute.Flatten(&n.flat, v), n.scope.scratch())
	}
	n.truth.requireValid(v)
}

// spread returns masks as a BOOLEAN vector.
func (n *node) spread(t *truth) *vector.Vector {
	n.out.Reset(vector.KindInt8, n.scope.batch.Len)
	clear(n.out.Data)
	kernels.BlendInt8(vector.Values[int8](&n.out), []int8{1}, t.holds)
	n.out.Valid, n.out.Range = t.known, vector.Between(0, 1)
	return &n.out
}

// input returns the values of an argument, whose failures become the node's.
func (n *node) input(i int) *vector.Vector {
	v := n.inputs[i].values()
	n.failed.add(&n.inputs[i].failed, nil)
	return v
}
