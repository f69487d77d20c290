package decorrelate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// flattenJoin flattens a join within the right input.
func (u *unnester) flattenJoin(join *plan.Join) flat {
	logical.FaceLeft(join)
	switch {
	case join.Kind == plan.FullOuter:
		return u.fullJoin(join)
	case join.Kind == plan.Inner && join.AsOf == nil && !IsDependent(join):
		return u.innerJoin(join)
	}
	// The right input comes to depend on the left one instead, and gets its own turn later.
	slots := join.Expressions()
	plan.Walk(join.Right, func(node plan.Node) {
		for _, slot := range node.Expressions() {
			if u.isCorrelated(*slot) {
				slots = append(slots, slot)
			}
		}
	})
	f := u.free(u.flatten(join.Left), slots, join.Kind == plan.Single)
	join.Left, f.node = f.node, join
	return f
}

func (u *unnester) innerJoin(join *plan.Join) flat {
	left, right := u.flatten(join.Left), u.flatten(join.Right)
	residual := join.Residual
	join.Left, join.Right, join.Residual = left.node, right.node, nil
	f := flat{node: join, conditions: left.conditions}
	for _, condition := range right.conditions {
		if link := u.link(left, condition); link != nil {
			join.Residual = append(join.Residual, link)
		} else {
			f.conditions = append(f.conditions, condition)
		}
	}
	return u.filter(f, residual)
}

// link turns a key into a condition between two inputs, if the left one has a key with the same outer value.
func (u *unnester) link(left flat, condition *expr.Expr) *expr.Expr {
	rightKey, isKey := u.asKey(condition)
	for _, candidate := range left.conditions {
		if leftKey, ok := u.asKey(candidate); ok && isKey && expr.Equal(leftKey.outer, rightKey.outer) {
			return logical.Comparison(rightKey.op, leftKey.inner, rightKey.inner)
		}
	}
	return nil
}

func (u *unnester) fullJoin(join *plan.Join) flat {
	var leftValues, rightValues []*expr.Expr
	join.Left, leftValues = u.asColumns(u.withAllValues(u.flatten(join.Left), join.Expressions()))
	join.Right, rightValues = u.asColumns(u.withAllValues(u.flatten(join.Right), nil))
	var f flat
	var merged []plan.Binding
	for i, outer := range u.outer {
		join.Residual = append(join.Residual, logical.Comparison(expr.OpNotDistinct, leftValues[i], rightValues[i]))
		merged = append(merged, u.query.Bind(logical.FirstOf(leftValues[i], rightValues[i])))
		f.conditions = append(f.conditions, logical.Comparison(expr.OpNotDistinct, outer.Ref(), merged[i].Column.Ref()))
	}
	f.node = logical.Extended(join, merged...)
	return f
}

// asColumns computes values below an outer join, so that they are NULL where it finds no row.
func (u *unnester) asColumns(input plan.Node, values []*expr.Expr) (plan.Node, []*expr.Expr) {
	if !slices.ContainsFunc(values, func(value *expr.Expr) bool { return value.Op != expr.OpColumn }) {
		return input, values
	}
	bindings := make([]plan.Binding, len(values))
	for i, value := range values {
		bindings[i] = u.query.Bind(value)
		values[i] = bindings[i].Column.Ref()
	}
	return logical.Extended(input, bindings...), values
}
