package planner

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// markScans notes the order in which the scans are written, before joins move them.
func markScans(q *logical.Query) (scans int) {
	eachNode(q, func(node plan.Node) {
		if _, ok := node.(*plan.Scan); ok {
			node.Info().ID, scans = scans, scans+1
		}
	})
	return scans
}

// number gives ids to the other nodes, as Impala does: from the bottom up, and to exchanges after the rest.
// Projections that only pick columns come last of all, as EXPLAIN does not show them.
func number(q *logical.Query, next int) {
	var exchanges, hidden []plan.Node
	assign := func(node plan.Node) { node.Info().ID, next = next, next+1 }
	eachNode(q, func(node plan.Node) {
		switch node.(type) {
		case *plan.Scan:
		case *plan.Exchange:
			exchanges = append(exchanges, node)
		default:
			if logical.OnlyPicksColumns(node) {
				hidden = append(hidden, node)
			} else {
				assign(node)
			}
		}
	})
	for _, node := range append(exchanges, hidden...) {
		assign(node)
	}
	for _, recursion := range q.Recursions {
		recursion.Node.WalkPlans(assign)
	}
}

// eachNode visits the nodes of a query, each after its inputs.
func eachNode(q *logical.Query, visit func(plan.Node)) {
	var descend func(plan.Node)
	descend = func(node plan.Node) {
		for _, input := range node.Inputs() {
			descend(*input)
		}
		visit(node)
	}
	for _, shared := range q.Shared {
		descend(shared)
	}
	descend(q.Root)
}
