package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// extractKeys moves the equalities between a join's inputs from its Residual to its Keys.
func extractKeys(node plan.Node) {
	join, ok := node.(*plan.Join)
	if !ok || len(join.Residual) == 0 {
		return
	}
	left, right := logical.Yields(join.Left), logical.Yields(join.Right)
	join.Residual = slices.DeleteFunc(join.Residual, func(condition *expr.Expr) bool {
		key := asKey(condition, left, right)
		if key != nil && !slices.ContainsFunc(join.Keys, func(known plan.JoinKey) bool { return sameKey(known, *key) }) {
			join.Keys = append(join.Keys, *key)
		}
		return key != nil
	})
	for i := range join.Keys {
		key := &join.Keys[i]
		key.Left, key.Right = guarded(key.Left, join.Residual, left), guarded(key.Right, join.Residual, right)
	}
}

func asKey(condition *expr.Expr, left, right expr.ColumnSet) *plan.JoinKey {
	if !isEquality(condition) || expr.Volatile(condition) {
		return nil
	}
	if condition = logical.Orient(condition, left, right); condition == nil {
		return nil
	}
	return &plan.JoinKey{Left: condition.Args[0], Right: condition.Args[1], NullSafe: condition.Op == expr.OpNotDistinct}
}

func sameKey(a, b plan.JoinKey) bool {
	return a.NullSafe == b.NullSafe && expr.Equal(a.Left, b.Left) && expr.Equal(a.Right, b.Right)
}

// guarded keeps a key that can fail from rows that the conditions on its own input rule out.
func guarded(key *expr.Expr, conditions []*expr.Expr, input expr.ColumnSet) *expr.Expr {
	if len(conditions) == 0 || !expr.CanFail(key) {
		return key
	}
	guards := slices.DeleteFunc(slices.Clone(conditions), func(condition *expr.Expr) bool {
		return !condition.Columns().SubsetOf(input) || expr.CanFail(condition) || expr.Volatile(condition)
	})
	if len(guards) == 0 {
		return key
	}
	return &expr.Expr{Op: expr.OpCase, Type: key.Type, Args: []*expr.Expr{expr.And(guards...), key, expr.Null(key.Type)}}
}
