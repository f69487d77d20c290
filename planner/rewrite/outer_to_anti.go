package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// outerToAnti makes an anti join of a LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL.
// It returns nil, or the join's replacement and the predicates that are left.
func outerToAnti(q *logical.Query, join *plan.Join, above predicates) (plan.Node, predicates) {
	if join.Kind != plan.LeftOuter || join.AsOf != nil || len(above) == 0 {
		return nil, nil
	}
	on, right := predicates{}.with(false, join.Residual...), logical.Yields(join.Right)
	test := slices.IndexFunc(above, func(p predicate) bool {
		return p.Op == expr.OpIsNull && p.Args[0].Op == expr.OpColumn && p.reads.SubsetOf(right) && on.rejectNulls(p.reads)
	})
	if test < 0 {
		return nil, nil
	}
	before, after := q.Detach(join.Right)
	nulls, detached := make([]plan.Binding, len(before)), logical.Substitution{}
	for i, column := range before {
		nulls[i], detached[column.ID] = plan.Binding{Column: column, Expr: expr.Null(column.Type)}, after[i].Ref()
	}
	detached.ApplyAt(join.Expressions())
	join.Kind = plan.LeftAnti
	return logical.Extended(join, nulls...), slices.Delete(above, test, test+1)
}
