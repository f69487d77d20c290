package join

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

// A condition says which pairs of rows match.
type condition struct {
	keys     []plan.JoinKey
	residual []*expr.Expr
	asOf     *expr.Expr
	// If set, only the rows of that side for which it is true take part.
	onlyLeft, onlyRight *expr.Expr
	// countsMatches is false if all that matters is whether a probe row has one.
	countsMatches bool
}

// conditionsOf returns when two rows of a join match and, for a join with a
// Membership, the conditions under which that is NULL. So three-valued logic is a
// few more semi joins, which hash on the correlation keys like any other.
func conditionsOf(node *plan.Join, left, right expr.Layout) (main condition, unknowns []condition) {
	base := condition{keys: slices.Clip(node.Keys), residual: slices.Clip(node.Residual), asOf: node.AsOf}
	if node.Membership == nil {
		return base, nil
	}
	main = base
	leftSet, rightSet := left.Set(), right.Set()
	var leftNull, rightNull []*expr.Expr
	comparisons, allCompare := expr.Conjuncts(node.Membership), true
	for _, comparison := range comparisons {
		acrossSides := comparison.Op.IsComparison() && comparison.Op != expr.OpNotDistinct &&
			comparison.Args[0].Columns().SubsetOf(leftSet) && comparison.Args[1].Columns().SubsetOf(rightSet)
		if acrossSides && comparison.Op == expr.OpEqual {
			main.keys = append(main.keys, plan.JoinKey{Left: expr.Key(comparison.Args[0]), Right: expr.Key(comparison.Args[1])})
		} else {
			main.residual = append(main.residual, comparison)
		}
		if allCompare = allCompare && acrossSides; acrossSides {
			leftNull, rightNull = append(leftNull, expr.IsNull(comparison.Args[0])), append(rightNull, expr.IsNull(comparison.Args[1]))
		}
	}
	// A comparison is NULL just where an operand is. Of several, another may still be false.
	if !allCompare || len(comparisons) > 1 {
		base.residual = append(base.residual, expr.IsNull(node.Membership))
	}
	if !allCompare {
		return main, []condition{base}
	}
	nullOnRight, nullOnLeft := base, base
	nullOnRight.onlyRight, nullOnLeft.onlyLeft = expr.Or(rightNull...), expr.Or(leftNull...)
	return main, []condition{nullOnRight, nullOnLeft}
}
