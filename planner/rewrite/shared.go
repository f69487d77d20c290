package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// inlineShared puts each shared subplan that has only one reader in that reader's place.
func inlineShared(q *logical.Query) {
	if q.SortShared(); len(q.Shared) == 0 {
		return
	}
	readers := make([]int, len(q.Shared))
	walk(q, func(node plan.Node) {
		if scan, ok := node.(*plan.SharedScan); ok {
			readers[scan.Shared]++
		}
	})
	inline := func(node plan.Node) plan.Node {
		scan, ok := node.(*plan.SharedScan)
		if !ok || readers[scan.Shared] > 1 {
			return node
		}
		return renamed(q.Shared[scan.Shared], scanBindings(scan))
	}
	for i, root := range q.Shared {
		q.Shared[i] = transformTree(root, inline)
	}
	q.Root = transformTree(q.Root, inline)
	q.SortShared()
}

// scanBindings defines a reader's columns in terms of the subplan's.
func scanBindings(scan *plan.SharedScan) []plan.Binding {
	bindings := make([]plan.Binding, len(scan.Output))
	for i, column := range scan.Output {
		source := column
		source.ID = scan.Fields[i]
		bindings[i] = plan.Binding{Column: column, Expr: source.Ref()}
	}
	return bindings
}

// renamed returns a node that yields the columns of bindings. Where they only
// rename, it renumbers input instead, so that no node comes between two joins.
func renamed(input plan.Node, bindings []plan.Binding) plan.Node {
	ids, available := map[expr.ColumnID]expr.ColumnID{}, logical.Yields(input)
	for _, binding := range bindings {
		if _, twice := ids[binding.Expr.Column]; twice || binding.Expr.Op != expr.OpColumn || !available.Has(binding.Expr.Column) {
			return &plan.Project{Input: input, Bindings: bindings}
		}
		ids[binding.Expr.Column] = binding.Column.ID
	}
	logical.Renumber(input, ids)
	return input
}

// pushIntoShared keeps each shared subplan from making rows that none of its readers wants.
func (p *pusher) pushIntoShared() {
	q := p.query
	wanted := make([][]*expr.Expr, len(q.Shared))
	gatherWanted(q.Root, wanted)
	for i, root := range slices.Backward(q.Shared) {
		if len(wanted[i]) > 0 {
			q.Shared[i] = p.push(root, predicates{}.with(true, simplify(expr.Or(newExprSet(wanted[i]).members...))))
			gatherWanted(q.Shared[i], wanted)
		}
	}
}

// gatherWanted notes, for each reader of a subplan, a condition on the subplan's rows that it keeps.
func gatherWanted(node plan.Node, wanted [][]*expr.Expr) {
	var conditions []*expr.Expr
	if filter, ok := node.(*plan.Filter); ok {
		node, conditions = filter.Input, filter.Predicates
	}
	scan, ok := node.(*plan.SharedScan)
	if !ok {
		for _, input := range node.Inputs() {
			gatherWanted(*input, wanted)
		}
		return
	}
	var safe predicates
	for _, p := range (predicates{}).with(false, conditions...) {
		safe = safe.withConsequences(p, scan.Output.Set())
	}
	condition := logical.SubstitutionOf(scanBindings(scan)).Apply(expr.And(safe.expressions()...))
	wanted[scan.Shared] = append(wanted[scan.Shared], condition)
}
