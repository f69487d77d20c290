package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

func simplifyNode(node plan.Node) {
	for _, slot := range node.Expressions() {
		*slot = simplify(*slot)
	}
}

// simplify folds constants and brings conditions into the form that the other rules look for.
func simplify(e *expr.Expr) *expr.Expr {
	if len(e.Args) == 0 {
		return expr.Fold(e)
	}
	return expr.Fold(e).Rewrite(func(part *expr.Expr) *expr.Expr {
		switch part.Op {
		case expr.OpNot:
			if operand := part.Args[0]; operand.Op == expr.OpAnd || operand.Op == expr.OpOr {
				return negate(operand)
			}
		case expr.OpOr:
			return factorDisjunction(part)
		}
		return part
	})
}

// negate applies De Morgan's laws.
func negate(condition *expr.Expr) *expr.Expr {
	if condition.Op != expr.OpAnd && condition.Op != expr.OpOr {
		return expr.Not(condition)
	}
	operands := make([]*expr.Expr, len(condition.Args))
	for i, operand := range condition.Args {
		operands[i] = negate(operand)
	}
	if condition.Op == expr.OpOr {
		return expr.And(operands...)
	}
	return expr.Or(operands...)
}

// factorDisjunction turns (a AND b) OR (a AND c) into a AND (b OR c).
func factorDisjunction(or *expr.Expr) *expr.Expr {
	disjuncts := expr.Disjuncts(or)
	common := slices.DeleteFunc(expr.Conjuncts(disjuncts[0]), expr.Volatile)
	for i := 1; i < len(disjuncts) && len(common) > 0; i++ {
		present := newExprSet(expr.Conjuncts(disjuncts[i]))
		common = slices.DeleteFunc(common, func(e *expr.Expr) bool { return !present.has(e) })
	}
	if len(common) == 0 {
		return mergeEqualities(disjuncts)
	}
	isCommon := newExprSet(common).has
	for i, disjunct := range disjuncts {
		rest := slices.DeleteFunc(expr.Conjuncts(disjunct), isCommon)
		if len(rest) == 0 {
			return expr.And(common...)
		}
		disjuncts[i] = expr.And(rest...)
	}
	return expr.And(append(common, mergeEqualities(disjuncts))...)
}

// mergeEqualities returns the OR of disjuncts, with x = 1 OR x = 2 as x IN (1, 2).
func mergeEqualities(disjuncts []*expr.Expr) *expr.Expr {
	var merged []*expr.Expr
	places := map[expr.ColumnID]int{}
	lists := map[int][]*expr.Expr{}
	for _, disjunct := range disjuncts {
		if disjunct.Op != expr.OpEqual && disjunct.Op != expr.OpIn || !comparesWithConstants(disjunct) {
			merged = append(merged, disjunct)
			continue
		}
		column := disjunct.Args[0].Column
		if place, ok := places[column]; ok {
			lists[place] = append(lists[place], disjunct.Args[1:]...)
		} else {
			places[column], merged = len(merged), append(merged, disjunct)
		}
	}
	for place, more := range lists {
		merged[place] = &expr.Expr{Op: expr.OpIn, Type: types.Boolean, Args: slices.Concat(merged[place].Args, more)}
	}
	return expr.Or(merged...)
}

// comparesWithConstants reports whether e's first argument is a column and the others are constants.
func comparesWithConstants(e *expr.Expr) bool {
	return e.Args[0].Op == expr.OpColumn &&
		!slices.ContainsFunc(e.Args[1:], func(arg *expr.Expr) bool { return arg.Op != expr.OpConst })
}
