package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// pushInputs pushes predicates into a join's inputs, and carries what is then
// known of a column across the join's equalities: a.k = b.k and a.k < 5 give b.k < 5.
func (p *pusher) pushInputs(join *plan.Join, left, right predicates) {
	join.Left = p.push(join.Left, left)
	if !join.Kind.KeepsUnmatchedRight() {
		right = right.with(true, carry(join, join.Left, join.Right)...)
	}
	join.Right = p.push(join.Right, right)
	if join.Kind.KeepsUnmatchedLeft() {
		return
	}
	var back predicates
	for _, e := range carry(join, join.Right, join.Left) {
		// Carrying each only once bounds the work, even where it lands out of restrictions' sight.
		if hash := expr.Hash(e); !p.carried[hash] {
			if p.carried == nil {
				p.carried = map[uint64]bool{}
			}
			p.carried[hash], back = true, back.with(true, e)
		}
	}
	revisiting := p.revisiting
	p.revisiting = true
	join.Left = p.push(join.Left, back)
	p.revisiting = revisiting
}

// carry returns the restrictions that one input of a join has and the other lacks.
func carry(join *plan.Join, from, to plan.Node) (carried []*expr.Expr) {
	for _, condition := range join.Residual {
		if !isEquality(condition) || condition.Args[0].Op != expr.OpColumn || condition.Args[1].Op != expr.OpColumn {
			continue
		}
		for i, source := range condition.Args {
			known, target := restrictions(from, source.Column), condition.Args[1-i]
			if len(known) == 0 || !logical.Yields(to).Has(target.Column) {
				continue
			}
			present := newExprSet(restrictions(to, target.Column))
			for _, restriction := range known {
				if moved := (logical.Substitution{source.Column: target}).Apply(restriction); !present.has(moved) {
					carried = append(carried, moved)
				}
			}
		}
	}
	return carried
}

func isEquality(e *expr.Expr) bool { return e.Op == expr.OpEqual || e.Op == expr.OpNotDistinct }

// restrictions returns comparisons with constants that hold for a column in all rows of a node.
func restrictions(node plan.Node, column expr.ColumnID) []*expr.Expr {
	switch node := node.(type) {
	case *plan.Scan:
		return appendRestrictions(nil, node.Predicates, column)
	case *plan.Filter:
		return appendRestrictions(restrictions(node.Input, column), node.Predicates, column)
	case *plan.Project:
		return restrictionsThrough(node.Bindings, node.Input, column)
	case *plan.Aggregate:
		if node.Sets == nil {
			return restrictionsThrough(node.Groups, node.Input, column)
		}
	case *plan.Window, *plan.Sort, *plan.Limit:
		return restrictions(*node.Inputs()[0], column)
	case *plan.Join:
		var found []*expr.Expr
		if logical.FollowsLeft(node.Kind) {
			found = restrictions(node.Left, column)
		}
		if found == nil && node.Kind.YieldsRight() && !node.Kind.KeepsUnmatchedLeft() {
			found = restrictions(node.Right, column)
		}
		return found
	}
	return nil
}

func restrictionsThrough(bindings []plan.Binding, input plan.Node, column expr.ColumnID) []*expr.Expr {
	for _, binding := range bindings {
		if binding.Column.ID != column || binding.Expr.Op != expr.OpColumn {
			continue
		}
		found := restrictions(input, binding.Expr.Column)
		for i := range found {
			found[i] = logical.Substitution{binding.Expr.Column: binding.Column.Ref()}.Apply(found[i])
		}
		return found
	}
	return nil
}

func appendRestrictions(found, conditions []*expr.Expr, column expr.ColumnID) []*expr.Expr {
	for _, condition := range conditions {
		if restricts(condition, column) {
			found = append(found, condition)
		}
	}
	return found
}

func restricts(e *expr.Expr, column expr.ColumnID) bool {
	if e.Op == expr.OpAnd || e.Op == expr.OpOr {
		return !slices.ContainsFunc(e.Args, func(operand *expr.Expr) bool { return !restricts(operand, column) })
	}
	selective := e.Op == expr.OpIn || e.Op.IsComparison() && e.Op != expr.OpNotEqual
	return selective && e.Args[0].Column == column && comparesWithConstants(e)
}
