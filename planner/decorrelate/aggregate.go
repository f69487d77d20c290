package decorrelate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
)

func (u *unnester) aggregate(node *plan.Aggregate) flat {
	emptySet := slices.IndexFunc(node.Sets, func(set []int) bool { return len(set) == 0 })
	if !isTotal(node) && emptySet < 0 {
		return u.group(node)
	}
	// A total has a row even for an outer row that has no inner ones.
	f, _ := u.joinDomain(u.group(node), plan.RightOuter)
	f.node = u.fillEmptyGroups(f.node, node)
	if emptySet >= 0 {
		f.node = u.fillNulls(f.node, &node.SetIndex, int64(emptySet))
	}
	return f
}

// group makes an aggregate group by the keys too.
func (u *unnester) group(node *plan.Aggregate) flat {
	f := u.withKeys(u.flatten(node.Input), node.Expressions())
	node.Input, f.node, f.order = f.node, node, nil
	for i, condition := range f.conditions {
		if k, ok := u.asKey(condition); ok {
			f.conditions[i] = k.with(u.addGroup(node, k.inner))
		}
	}
	return f
}

func (u *unnester) addGroup(node *plan.Aggregate, value *expr.Expr) *expr.Expr {
	for i := range node.Sets {
		node.Sets[i] = append(node.Sets[i], len(node.Groups))
	}
	group := u.query.Bind(value)
	node.Groups = append(node.Groups, group)
	return group.Column.Ref()
}

// fillEmptyGroups gives the counts of a group that an outer join has not found their value: 0, not NULL.
func (u *unnester) fillEmptyGroups(joined plan.Node, node *plan.Aggregate) plan.Node {
	for i := range node.Calls {
		if call := &node.Calls[i]; aggregate.IsZeroWhenEmpty(call.Func) {
			joined = u.fillNulls(joined, &call.Column, 0)
		}
	}
	return joined
}

// fillNulls renumbers a column that a node below input defines, and defines the old id as its value or else a constant.
func (u *unnester) fillNulls(input plan.Node, column *expr.Column, otherwise int64) plan.Node {
	filled := *column
	logical.Renumber(input, map[expr.ColumnID]expr.ColumnID{filled.ID: u.query.NewColumn(filled.Name, filled.Type).ID})
	value := logical.FirstOf(column.Ref(), expr.Const(filled.Type, vector.IntValue(otherwise)))
	return logical.Extended(input, plan.Binding{Column: filled, Expr: value})
}
