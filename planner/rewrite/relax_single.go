package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// relaxSingle makes an ordinary join of a scalar subquery that cannot have two rows.
func relaxSingle(join *plan.Join) {
	if join.Kind != plan.Single || !logical.OuterColumns(join.Right).IsEmpty() {
		return
	}
	var keys expr.ColumnSet
	left, right := logical.Yields(join.Left), logical.Yields(join.Right)
	for _, condition := range join.Residual {
		if key := logical.Orient(condition, left, right); key != nil && isEquality(key) && key.Args[1].Op == expr.OpColumn {
			keys.Add(key.Args[1].Column)
		}
	}
	if len(join.Residual) == 0 && hasOneRow(join.Right) {
		join.Kind = plan.Inner
	} else if isUniqueOn(join.Right, keys) {
		join.Kind = plan.LeftOuter
	}
}

func hasOneRow(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Project:
		return hasOneRow(node.Input)
	case *plan.Aggregate:
		return len(node.Groups) == 0 && node.Sets == nil
	case *plan.Values:
		return len(node.Tuples) == 1
	}
	return false
}

// isUniqueOn reports whether no two of a node's rows agree in all of some columns.
func isUniqueOn(node plan.Node, columns expr.ColumnSet) bool {
	switch node := node.(type) {
	case *plan.Project, *plan.Filter, *plan.Sort, *plan.Window:
		return isUniqueOn(*node.Inputs()[0], columns)
	case *plan.Limit:
		return node.Count == 1 || isUniqueOn(node.Input, columns)
	case *plan.Aggregate:
		return node.Sets == nil && !slices.ContainsFunc(node.Groups, func(group plan.Binding) bool { return !columns.Has(group.Column.ID) })
	}
	return hasOneRow(node)
}
