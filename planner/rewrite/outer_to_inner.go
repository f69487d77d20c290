package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// narrowOuter stops an outer join from making up rows that the predicates above it would reject.
func narrowOuter(join *plan.Join, above predicates) {
	if len(above) == 0 || join.Kind != plan.LeftOuter && join.Kind != plan.RightOuter && join.Kind != plan.FullOuter {
		return
	}
	keepsLeft := join.Kind.KeepsUnmatchedLeft() && !above.rejectNulls(logical.Yields(join.Right))
	keepsRight := join.Kind.KeepsUnmatchedRight() && !above.rejectNulls(logical.Yields(join.Left))
	switch {
	case keepsLeft && keepsRight:
	case keepsLeft:
		join.Kind = plan.LeftOuter
	case keepsRight:
		join.Kind = plan.RightOuter
	default:
		join.Kind = plan.Inner
	}
}

func (list predicates) rejectNulls(columns expr.ColumnSet) bool {
	return slices.ContainsFunc(list, func(p predicate) bool { return expr.RejectsNulls(p.Expr, columns) })
}

// narrowOuterInputs narrows the outer joins below a join by that join's own conditions.
func narrowOuterInputs(join *plan.Join, on predicates) {
	if len(on) == 0 {
		return
	}
	if !join.Kind.KeepsUnmatchedLeft() {
		narrowOuterWithin(join.Left, on)
	}
	if !join.Kind.KeepsUnmatchedRight() {
		narrowOuterWithin(join.Right, on)
	}
}

func narrowOuterWithin(node plan.Node, above predicates) {
	switch node := node.(type) {
	case *plan.Filter:
		narrowOuterWithin(node.Input, above)
	case *plan.Project:
		narrowOuterWithin(node.Input, above)
	case *plan.Join:
		narrowOuter(node, above)
		if logical.FollowsLeft(node.Kind) {
			narrowOuterWithin(node.Left, above)
		}
		if node.Kind.YieldsRight() && !node.Kind.KeepsUnmatchedLeft() && node.AsOf == nil {
			narrowOuterWithin(node.Right, above)
		}
	}
}
