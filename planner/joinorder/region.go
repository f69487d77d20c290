package joinorder

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A region is a connected part of a plan whose joins can be taken apart and put together again.
type region struct {
	inputs []plan.Node // in written order
	steps  []step      // its joins and filters, inputs first
	reads  expr.ColumnSet
	// A fixed region keeps its shape. It only gains the keys that its equalities imply.
	fixed, straight bool
	room            int // how many more joins fit
}

// A step is a join or a filter as written, with the inputs of the region that lie below it.
type step struct {
	node        plan.Node
	left, right set
	mirrored    bool // the join was written the other way round
}

// findRegion returns the region whose top is node, or nil.
func (o *orderer) findRegion(node plan.Node) *region {
	top := node
	if filter, ok := node.(*plan.Filter); ok {
		top = filter.Input
	}
	join, ok := top.(*plan.Join)
	if !ok {
		return nil
	}
	r := &region{fixed: o.isFixed(join), straight: join.Straight, room: setSize - 1}
	if !r.admits(node) {
		return nil
	}
	r.add(node)
	return r
}

func (r *region) admits(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Filter:
		// A filter that can fail has been put where every row that it sees is wanted.
		return !r.fixed && r.admits(node.Input) && !slices.ContainsFunc(node.Predicates, expr.CanFail) &&
			!slices.ContainsFunc(node.Predicates, expr.Volatile)
	case *plan.Join:
		return r.room > 0 && node.Straight == r.straight && node.Hint == plan.Local && node.AsOf == nil &&
			(node.Kind == plan.Inner || !r.fixed && node.Kind != plan.FullOuter) &&
			!slices.ContainsFunc(node.Expressions(), func(e **expr.Expr) bool { return expr.Volatile(*e) })
	}
	return false
}

// add takes in a subtree, and returns the inputs that it found there.
func (r *region) add(node plan.Node) set {
	if !r.admits(node) {
		return r.addInput(node)
	}
	for _, e := range node.Expressions() {
		r.reads.AddReadBy(*e)
	}
	s := step{node: node}
	switch node := node.(type) {
	case *plan.Filter:
		s.left = r.add(node.Input)
	case *plan.Join:
		r.room--
		s.mirrored = !logical.FollowsLeft(node.Kind)
		logical.FaceLeft(node)
		if s.left = r.add(node.Left); node.Kind == plan.Inner {
			s.right = r.add(node.Right)
		} else {
			s.right = r.addInput(node.Right)
		}
	}
	r.steps = append(r.steps, s)
	return s.left | s.right
}

func (r *region) addInput(node plan.Node) set {
	r.inputs = append(r.inputs, node)
	return only(len(r.inputs) - 1)
}
