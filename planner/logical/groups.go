package logical

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

// CommonGroups returns the groups that every grouping set has.
func CommonGroups(node *plan.Aggregate) (common []plan.Binding) {
	for i, group := range node.Groups {
		if !slices.ContainsFunc(node.Sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			common = append(common, group)
		}
	}
	return common
}

// Sides returns the expressions of some bindings, and references to their columns.
func Sides(bindings []plan.Binding) (exprs, columns []*expr.Expr) {
	for _, binding := range bindings {
		exprs, columns = append(exprs, binding.Expr), append(columns, binding.Column.Ref())
	}
	return exprs, columns
}
