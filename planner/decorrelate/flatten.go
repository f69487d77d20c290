package decorrelate

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

func (u *unnester) flatten(node plan.Node) flat {
	if !logical.OuterColumns(node).Intersects(u.outerSet) {
		return flat{node: node, order: orderOf(node)}
	}
	switch node := node.(type) {
	case *plan.Scan:
		predicates := node.Predicates
		node.Predicates = nil
		return u.filter(flat{node: node}, predicates)
	case *plan.Filter:
		return u.filter(u.flatten(node.Input), node.Predicates)
	case *plan.Project:
		return u.project(node)
	case *plan.Aggregate:
		return u.aggregate(node)
	case *plan.Window:
		f := u.withKeys(u.flatten(node.Input), node.Expressions())
		node.Input, node.PartitionBy = f.node, append(u.innerKeys(f), node.PartitionBy...)
		f.node = node
		return f
	case *plan.Sort:
		f := u.free(u.flatten(node.Input), node.Expressions(), false)
		node.Input, f.node, f.order = f.node, node, node.Keys
		return f
	case *plan.Limit:
		return u.limit(node)
	case *plan.Union:
		return u.union(node)
	case *plan.Join:
		return u.flattenJoin(node)
	}
	panic("decorrelate: a leaf other than a scan reads outer columns")
}

func orderOf(node plan.Node) []plan.SortKey {
	switch node := node.(type) {
	case *plan.Sort:
		return node.Keys
	case *plan.Limit:
		return orderOf(node.Input)
	}
	return nil
}

func (u *unnester) filter(f flat, predicates []*expr.Expr) flat {
	var local []*expr.Expr
	correlated := len(f.conditions) > 0 || slices.ContainsFunc(predicates, u.isCorrelated)
	for _, predicate := range predicates {
		if u.isCorrelated(predicate) || correlated && expr.CanFail(predicate) {
			f.conditions, f.exact = append(f.conditions, predicate), false
		} else {
			local = append(local, predicate)
		}
	}
	f.node = logical.Filtered(f.node, local...)
	return f
}

func (u *unnester) project(node *plan.Project) flat {
	f := u.free(u.flatten(node.Input), node.Expressions(), false)
	var needed expr.ColumnSet
	needed.AddReadBy(f.conditions...)
	for _, key := range f.order {
		needed.AddReadBy(key.Expr)
	}
	yielded := logical.Yields(node)
	for _, column := range f.node.Columns() {
		if needed.Has(column.ID) && !yielded.Has(column.ID) {
			node.Bindings = append(node.Bindings, logical.PassThrough(column))
		}
	}
	node.Input, f.node = f.node, node
	return f
}

// limit numbers the rows of each outer row, and keeps those in its range.
func (u *unnester) limit(node *plan.Limit) flat {
	f := u.flatten(node.Input)
	if sort, ok := f.node.(*plan.Sort); ok {
		f.node = sort.Input
	}
	f = u.withKeys(f, nil)
	numbered, number := u.query.NumberRows(f.node, u.innerKeys(f), f.order)
	var bounds []*expr.Expr
	if node.Offset > 0 {
		bounds = append(bounds, logical.Comparison(expr.OpGreater, number, expr.BigInt(node.Offset)))
	}
	if node.Count != plan.Unlimited && node.Count <= math.MaxInt64-node.Offset {
		bounds = append(bounds, logical.Comparison(expr.OpLessOrEqual, number, expr.BigInt(node.Offset+node.Count)))
	}
	f.node = logical.Filtered(numbered, bounds...)
	return f
}

func (u *unnester) union(node *plan.Union) flat {
	for i, branch := range node.Branches {
		slots := make([]**expr.Expr, len(node.Sources[i]))
		for column := range slots {
			slots[column] = &node.Sources[i][column]
		}
		var values []*expr.Expr
		node.Branches[i], values = u.withAllValues(u.flatten(branch), slots)
		node.Sources[i] = append(node.Sources[i], values...)
	}
	f := flat{node: node}
	for _, outer := range u.outer {
		column := u.query.NewColumn(outer.Name, outer.Type)
		node.Output = append(slices.Clip(node.Output), column)
		f.conditions = append(f.conditions, logical.Comparison(expr.OpNotDistinct, outer.Ref(), column.Ref()))
	}
	return f
}
