package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// PruneColumns removes the columns that nothing reads, and the nodes that then have nothing to compute.
func PruneColumns(q *logical.Query) {
	p := pruner{needed: q.Output.Set()}
	q.Root = p.prune(q.Root)
	for i, root := range slices.Backward(q.Shared) {
		q.Shared[i] = p.prune(root)
	}
	q.SortShared()
}

// A pruner works down from the root. Column ids are unique, so one set serves the whole plan.
type pruner struct{ needed expr.ColumnSet }

func (p *pruner) prune(node plan.Node) plan.Node {
	if replacement := p.dropOutputs(node); replacement != nil {
		return p.prune(replacement)
	}
	p.addReads(node)
	for _, input := range node.Inputs() {
		*input = p.prune(*input)
	}
	return node
}

func (p *pruner) addReads(node plan.Node) {
	for _, slot := range node.Expressions() {
		p.needed.AddReadBy(*slot)
	}
}

// dropOutputs removes a node's unread columns. If another node can then take its place, it returns that.
func (p *pruner) dropOutputs(node plan.Node) plan.Node {
	switch node := node.(type) {
	case *plan.Scan:
		p.addReads(node)
		node.Fields = pick(node.Fields, p.keep(&node.Output))
	case *plan.SharedScan:
		node.Fields = pick(node.Fields, p.keep(&node.Output))
		for _, id := range node.Fields {
			p.needed.Add(id)
		}
	case *plan.Values:
		p.keepInRows(&node.Output, node.Tuples)
	case *plan.Union:
		p.keepInRows(&node.Output, node.Sources)
	case *plan.Project:
		node.Bindings = slices.DeleteFunc(node.Bindings, func(b plan.Binding) bool { return !p.needed.Has(b.Column.ID) })
		if !slices.ContainsFunc(node.Bindings, func(b plan.Binding) bool { return !logical.PassesThrough(b) }) {
			return node.Input
		}
	case *plan.Aggregate:
		node.Calls = slices.DeleteFunc(node.Calls, func(call plan.Call) bool { return !p.needed.Has(call.Column.ID) })
		if len(node.Calls) == 0 && hasOneRow(node) {
			return &plan.Values{Tuples: [][]*expr.Expr{nil}}
		}
	case *plan.Window:
		node.Calls = slices.DeleteFunc(node.Calls, func(call plan.WindowCall) bool { return !p.needed.Has(call.Column.ID) })
		if len(node.Calls) == 0 {
			return node.Input
		}
	case *plan.Join:
		if node.Kind == plan.Mark && !p.needed.Has(node.Mark.ID) || node.Kind == plan.Single && !p.needed.Intersects(logical.Yields(node.Right)) {
			return node.Left
		}
	}
	return nil
}

// keep cuts a layout down to the needed columns, and returns where they were.
func (p *pruner) keep(layout *expr.Layout) (positions []int) {
	*layout, positions = layout.Keep(p.needed)
	return positions
}

func (p *pruner) keepInRows(layout *expr.Layout, rows [][]*expr.Expr) {
	width := len(*layout)
	if positions := p.keep(layout); len(positions) < width {
		for i, row := range rows {
			rows[i] = pick(row, positions)
		}
	}
}

func pick[T any](values []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, position := range positions {
		picked[i] = values[position]
	}
	return picked
}
