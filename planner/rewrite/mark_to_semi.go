package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// markToSemi makes a semi or anti join of a mark join whose mark must be true
// or false. It returns nil, or the join's replacement and the predicates that are left.
func markToSemi(join *plan.Join, above predicates) (plan.Node, predicates) {
	if join.Kind != plan.Mark {
		return nil, nil
	}
	mark := join.Mark.Ref()
	test := slices.IndexFunc(above, func(p predicate) bool {
		return expr.Equal(p.Expr, mark) || p.Op == expr.OpNot && expr.Equal(p.Args[0], mark)
	})
	if test < 0 {
		return nil, nil
	}
	// The mark stays defined, in case anything else reads it.
	known := plan.Binding{Column: join.Mark, Expr: expr.Bool(above[test].Op != expr.OpNot)}
	switch {
	case known.Expr.IsTrue():
		join.Kind, join.Residual, join.Membership = plan.LeftSemi, append(join.Residual, expr.Conjuncts(join.Membership)...), nil
	case join.Membership == nil:
		join.Kind = plan.LeftAnti
	default:
		join.Kind = plan.NullAwareAnti
	}
	join.Mark = expr.Column{}
	return logical.Extended(join, known), slices.Delete(above, test, test+1)
}
