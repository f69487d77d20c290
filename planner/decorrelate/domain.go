package decorrelate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A key is a condition that equates an outer value with an inner one.
type key struct {
	op           expr.Op
	outer, inner *expr.Expr
}

func (k key) with(inner *expr.Expr) *expr.Expr { return logical.Comparison(k.op, k.outer, inner) }

func (u *unnester) asKey(condition *expr.Expr) (key, bool) {
	if condition.Op != expr.OpEqual && condition.Op != expr.OpNotDistinct || expr.Volatile(condition) {
		return key{}, false
	}
	k := key{condition.Op, condition.Args[0], condition.Args[1]}
	if u.isCorrelated(k.inner) {
		k.outer, k.inner = k.inner, k.outer
	}
	return k, u.isOuterOnly(k.outer) && !u.isCorrelated(k.inner) && !k.inner.Columns().IsEmpty()
}

func (u *unnester) isOuterOnly(e *expr.Expr) bool {
	return e.Columns().SubsetOf(u.outerSet) && !expr.Volatile(e)
}

// innerKeys returns the inner side of each condition that is a key.
func (u *unnester) innerKeys(f flat) []*expr.Expr {
	var inner []*expr.Expr
	for _, condition := range f.conditions {
		if k, ok := u.asKey(condition); ok {
			inner = append(inner, k.inner)
		}
	}
	return inner
}

// domain returns a plan of the distinct values of the outer columns.
func (u *unnester) domain() (plan.Node, logical.Substitution) {
	left, ok := u.join.Left.(*plan.SharedScan)
	if !ok {
		left = u.query.Share(u.join.Left, "outer rows")
		u.join.Left = left
	}
	scan := u.query.Rescan(left)
	distinct, standIns := &plan.Aggregate{Input: scan}, logical.Substitution{}
	for _, column := range u.outer {
		group := u.query.Bind(scan.Output[left.Output.Position(column.ID)].Ref())
		distinct.Groups, standIns[column.ID] = append(distinct.Groups, group), group.Column.Ref()
	}
	return distinct, standIns
}

// joinDomain pairs each row of f with the outer values for which it passes f's conditions.
func (u *unnester) joinDomain(f flat, kind plan.JoinKind) (flat, logical.Substitution) {
	domain, standIns := u.domain()
	join := &plan.Join{Kind: kind, Left: f.node, Right: domain}
	for _, condition := range f.conditions {
		join.Residual = append(join.Residual, standIns.Apply(condition))
	}
	joined := flat{node: join, exact: true, order: f.order}
	for _, column := range u.outer {
		joined.conditions = append(joined.conditions, logical.Comparison(expr.OpNotDistinct, column.Ref(), standIns[column.ID]))
	}
	return joined, standIns
}

// standIns finds inner values for the needed outer columns, from f's keys or else
// from the domain. What can fail must not see rows of no outer row, so it gets the domain too.
func (u *unnester) standIns(f flat, needed expr.ColumnSet, canFail bool) (flat, logical.Substitution) {
	found := logical.Substitution{}
	for _, condition := range f.conditions {
		if k, ok := u.asKey(condition); ok && k.outer.Op == expr.OpColumn {
			found[k.outer.Column] = k.inner
		}
	}
	missing := slices.ContainsFunc(u.outer, func(column expr.Column) bool {
		return needed.Has(column.ID) && found[column.ID] == nil
	})
	if missing || canFail && !f.exact && len(f.conditions) > 0 {
		return u.joinDomain(f, plan.Inner)
	}
	return f, found
}

// free rids expressions over f of outer columns.
func (u *unnester) free(f flat, slots []**expr.Expr, canFail bool) flat {
	needed, slotsCanFail := inspect(slots)
	f, standIns := u.standIns(f, needed, canFail || slotsCanFail)
	standIns.ApplyAt(slots)
	return f
}

func inspect(slots []**expr.Expr) (reads expr.ColumnSet, canFail bool) {
	for _, slot := range slots {
		reads.AddReadBy(*slot)
		canFail = canFail || expr.CanFail(*slot)
	}
	return reads, canFail
}

// withKeys is like free, and leaves only conditions that are keys or read no inner column.
func (u *unnester) withKeys(f flat, slots []**expr.Expr) flat {
	needed, canFail := inspect(slots)
	isLoose := func(condition *expr.Expr) bool {
		_, isKey := u.asKey(condition)
		return !isKey && !u.isOuterOnly(condition)
	}
	for _, condition := range f.conditions {
		if isLoose(condition) {
			needed.AddReadBy(condition)
			canFail = canFail || expr.CanFail(condition)
		}
	}
	f, standIns := u.standIns(f, needed, canFail)
	standIns.ApplyAt(slots)
	f.conditions = slices.DeleteFunc(f.conditions, func(condition *expr.Expr) bool {
		loose := isLoose(condition)
		if loose {
			f.node = logical.Filtered(f.node, standIns.Apply(condition))
		}
		return loose
	})
	return f
}

// withAllValues returns a plan, without conditions, in which each row has the
// values of all outer columns for which it counts.
func (u *unnester) withAllValues(f flat, slots []**expr.Expr) (plan.Node, []*expr.Expr) {
	_, canFail := inspect(slots)
	f, standIns := u.standIns(f, u.outerSet, canFail || slices.ContainsFunc(f.conditions, expr.CanFail))
	standIns.ApplyAt(slots)
	for _, condition := range f.conditions {
		if !f.exact {
			f.node = logical.Filtered(f.node, standIns.Apply(condition))
		}
	}
	values := make([]*expr.Expr, len(u.outer))
	for i, column := range u.outer {
		values[i] = standIns[column.ID]
	}
	return f.node, values
}
