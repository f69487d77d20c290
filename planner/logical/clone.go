package logical

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

// Clone returns a copy of a query that has just been bound, which can be planned without changing q.
func (q *Query) Clone() *Query {
	clone := *q
	clone.Root, clone.Output, clone.Shared = cloneTree(q.Root), slices.Clone(q.Output), cloneEach(q.Shared, cloneTree)
	return &clone
}

// Unshare gives each reader of a shared subplan a copy of its own.
func (q *Query) Unshare(shared int) {
	for _, reader := range q.Readers(shared) {
		root, ids := cloneTree(q.Shared[shared]), map[expr.ColumnID]expr.ColumnID{}
		plan.Walk(root, func(node plan.Node) {
			EachDefined(node, func(column *expr.Column) { ids[column.ID] = q.NewColumn(column.Name, column.Type).ID })
		})
		Renumber(root, ids)
		for i, field := range reader.Fields {
			reader.Fields[i] = ids[field]
		}
		reader.Shared, q.Shared = len(q.Shared), append(q.Shared, root)
	}
	q.Shared[shared], q.Repeats = &plan.Values{}, true
}

// Readers returns the scans of a shared subplan.
func (q *Query) Readers(shared int) (readers []*plan.SharedScan) {
	for _, root := range append([]plan.Node{q.Root}, q.Shared...) {
		plan.Walk(root, func(node plan.Node) {
			if scan, ok := node.(*plan.SharedScan); ok && scan.Shared == shared {
				readers = append(readers, scan)
			}
		})
	}
	return readers
}

func cloneTree(node plan.Node) plan.Node {
	clone := cloneNode(node)
	for _, input := range clone.Inputs() {
		*input = cloneTree(*input)
	}
	return clone
}

// cloneNode copies a node and its slices. Expressions never change, so they are shared.
func cloneNode(node plan.Node) plan.Node {
	switch node := node.(type) {
	case *plan.Scan:
		c := *node
		c.Output, c.Fields, c.Predicates = slices.Clone(c.Output), slices.Clone(c.Fields), slices.Clone(c.Predicates)
		return &c
	case *plan.SharedScan:
		c := *node
		c.Output, c.Fields = slices.Clone(c.Output), slices.Clone(c.Fields)
		return &c
	case *plan.Recursion:
		c := *node
		c.Output = slices.Clone(c.Output)
		return &c
	case *plan.RoundScan:
		c := *node
		c.Output = slices.Clone(c.Output)
		return &c
	case *plan.Values:
		return &plan.Values{Output: slices.Clone(node.Output), Tuples: cloneEach(node.Tuples, slices.Clone)}
	case *plan.Filter:
		return &plan.Filter{Input: node.Input, Predicates: slices.Clone(node.Predicates)}
	case *plan.Project:
		return &plan.Project{Input: node.Input, Bindings: slices.Clone(node.Bindings)}
	case *plan.Sort:
		c := *node
		c.Keys = slices.Clone(c.Keys)
		return &c
	case *plan.Limit:
		return new(*node)
	case *plan.Union:
		c := *node
		c.Branches, c.Output, c.Sources = slices.Clone(c.Branches), slices.Clone(c.Output), cloneEach(c.Sources, slices.Clone)
		return &c
	case *plan.Join:
		c := *node
		c.Keys, c.Residual = slices.Clone(c.Keys), slices.Clone(c.Residual)
		return &c
	case *plan.Aggregate:
		c := *node
		c.Groups, c.Calls, c.Sets = slices.Clone(c.Groups), cloneEach(c.Calls, cloneCall), cloneEach(c.Sets, slices.Clone)
		return &c
	case *plan.Window:
		c := *node
		c.PartitionBy, c.OrderBy = slices.Clone(c.PartitionBy), slices.Clone(c.OrderBy)
		c.Calls = cloneEach(c.Calls, func(call plan.WindowCall) plan.WindowCall {
			call.Call = cloneCall(call.Call)
			return call
		})
		return &c
	}
	panic("a bound query has a node that cannot be copied")
}

func cloneCall(call plan.Call) plan.Call {
	call.Args, call.OrderBy = slices.Clone(call.Args), slices.Clone(call.OrderBy)
	return call
}

func cloneEach[T any](items []T, clone func(T) T) []T {
	clones := slices.Clone(items)
	for i, item := range clones {
		clones[i] = clone(item)
	}
	return clones
}
