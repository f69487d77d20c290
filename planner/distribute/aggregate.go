package distribute

import (
	"slices"

	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// groupsPerNode is how many groups it takes for a hash of them to keep every node busy.
const groupsPerNode = 8

// placeAggregate aggregates in one phase if each group's rows lie together or have to, and else in two.
func (d *distributor) placeAggregate(node *plan.Aggregate) placed {
	input := d.place(node.Input)
	keys, _ := logical.Sides(logical.CommonGroups(node))
	if node.Partial {
		// It may yield a group more than once, so each node keeps to its own rows.
		result := input.under(node, &node.Input)
		result.keys = result.keys.rebound(node.Groups)
		return result
	}
	if !input.isGroupedBy(keys) {
		if partial, final := d.split(node, nil); partial != nil {
			partial.Partial = true
			return inTwoPhases(input, partial, final)
		}
		// Once equal values lie together, the nodes' distinct counts add up. So a few large groups still use all nodes.
		if counted := distinctlyCounted(node); counted != nil && (keys == nil || node.Rows < float64(groupsPerNode*d.query.Nodes)) {
			if partial, final := d.split(node, counted); partial != nil {
				return inTwoPhases(input.groupedBy(counted), partial, final)
			}
		}
	}
	return inOnePhase(input, node)
}

func inOnePhase(input placed, node *plan.Aggregate) placed {
	common := logical.CommonGroups(node)
	keys, _ := logical.Sides(common)
	result := input.groupedBy(keys).under(node, &node.Input)
	result.keys = result.keys.rebound(common)
	return result
}

func inTwoPhases(input placed, partial, final *plan.Aggregate) placed {
	partial.Input = input.node
	// Without groups, each node yields its one row at the end. Taking them in order makes the result repeatable.
	return inOnePhase(placed{node: partial, ordered: len(final.Groups) == 0}, final)
}

// distinctlyCounted returns the arguments of a node's first count(DISTINCT), unless they are volatile.
func distinctlyCounted(node *plan.Aggregate) []*expr.Expr {
	for _, call := range node.Calls {
		if call.Distinct && call.Func == "count" && !slices.ContainsFunc(call.Args, expr.Volatile) {
			return call.Args
		}
	}
	return nil
}

// split returns the two phases of an aggregate, or nils if one of its calls needs all of a
// group's rows. If counted is not nil, rows that agree on it will lie on the same node.
func (d *distributor) split(node *plan.Aggregate, counted []*expr.Expr) (partial, final *plan.Aggregate) {
	partial, final = &plan.Aggregate{Header: node.Header, Sets: node.Sets}, &plan.Aggregate{Header: node.Header}
	for _, call := range node.Calls {
		disjoint := call.Distinct && call.Func == "count" && slices.EqualFunc(call.Args, counted, expr.Equal)
		call.Distinct = call.Distinct && !disjoint
		phases, ok := aggregate.Split(call, d.query.NewColumn)
		if !ok {
			return nil, nil
		}
		phases.Partial[0].Distinct = disjoint
		partial.Calls, final.Calls = append(partial.Calls, phases.Partial...), append(final.Calls, phases.Final)
		partial.RowSize -= float64(call.Column.Type.FixedSize())
		for _, part := range phases.Partial {
			partial.RowSize += float64(part.Column.Type.FixedSize())
		}
	}
	// regroup makes the final phase define a column from a twin of it, which it returns.
	regroup := func(column expr.Column) expr.Column {
		twin := d.query.NewColumn(column.Name, column.Type)
		final.Groups = append(final.Groups, plan.Binding{Column: column, Expr: twin.Ref()})
		return twin
	}
	for _, group := range node.Groups {
		partial.Groups = append(partial.Groups, plan.Binding{Column: regroup(group.Column), Expr: group.Expr})
	}
	if node.Sets != nil {
		partial.SetIndex = regroup(node.SetIndex)
	}
	partial.Rows = min(node.Rows*float64(d.query.Nodes), max(node.Rows, node.Input.Info().Rows))
	partial.RowSize = max(partial.RowSize, node.RowSize)
	return partial, final
}
