package aggregate

import (
	"fmt"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

// IsDistinct reports whether a call's result would change if repeated rows were not dropped.
func IsDistinct(call *plan.Call) bool {
	f := byName[call.Func]
	return call.Distinct && f != nil && !f.state.ignoresRepeats()
}

// NormalizeDistinct returns a DISTINCT call in a form whose inputs are equal whenever its arguments are.
func NormalizeDistinct(call plan.Call) (plan.Call, error) {
	call.Args = slices.Clone(call.Args)
	for i, arg := range call.Args {
		if arg.Type.ID == types.OpaqueID {
			return call, fmt.Errorf("cannot compute %s(DISTINCT ...): %w", call.Func, errNotComparable)
		}
		call.Args[i] = expr.Key(arg)
	}
	if !byName[call.Func].state.dependsOnOrder() {
		return call, nil
	}
	for _, key := range call.OrderBy {
		if !slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool {
			return expr.Equal(arg, key.Expr) || arg.Op == expr.OpCast && expr.Equal(expr.Key(arg.Args[0]), key.Expr)
		}) {
			return call, fmt.Errorf("%s(DISTINCT ...) can only be ordered by its arguments, and not by %s", call.Func, key.Expr)
		}
	}
	return call, nil
}

// SeeSameRows reports whether two DISTINCT calls drop the same rows.
func SeeSameRows(a, b *plan.Call) bool {
	same := func(x, y *expr.Expr) bool { return expr.Equal(x, y) && (x == nil || !expr.Volatile(x)) }
	return slices.EqualFunc(rowArguments(a), rowArguments(b), same) && same(a.Filter, b.Filter)
}
