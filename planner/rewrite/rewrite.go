// Package rewrite improves a bound plan by rules that need no statistics.
//
//	simplify > inline shared > decorrelate > push filters > merge aggregates > limits > join keys > prune columns
//
// Pushing filters is also where joins change their kind, as that depends on the
// predicates that reach them. Until the keys are extracted, a join's whole
// condition is in its Residual.
//
// No rule may make an expression fail for a row that the query as written would
// have dropped first. A predicate that can fail therefore stays above the joins,
// and a form of it that cannot fail goes down in its place. The exception is a
// comparison between two inputs, which a join needs in order to match rows at all.
package rewrite

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/decorrelate"
	"github.com/oribi-db/oribi/planner/logical"
)

// Apply rewrites q in place. Afterwards no subquery is correlated, each
// predicate sits as low as it can, and joins have their equalities in Keys.
func Apply(q *logical.Query) {
	correlated := false
	walk(q, func(node plan.Node) {
		simplifyNode(node)
		if join, ok := node.(*plan.Join); ok && !correlated {
			correlated = decorrelate.IsDependent(join)
		}
	})
	inlineShared(q)
	if correlated {
		// The fewer outer rows are left, the smaller a subquery's domain.
		pushFilters(q)
		decorrelate.Apply(q)
	}
	pushFilters(q)
	inlineShared(q)
	mergeAggregates(q)
	transform(q, pushLimit)
	walk(q, func(node plan.Node) {
		notInToAnti(q, node)
		extractKeys(node)
	})
	PruneColumns(q)
}

func walk(q *logical.Query, visit func(plan.Node)) {
	plan.Walk(q.Root, visit)
	for _, root := range q.Shared {
		plan.Walk(root, visit)
	}
}

// transform replaces each node by what a rule returns for it, inputs first.
func transform(q *logical.Query, rule func(plan.Node) plan.Node) {
	q.Root = transformTree(q.Root, rule)
	for i := range q.Shared {
		root := transformTree(q.Shared[i], rule) // the rule may add to Shared
		q.Shared[i] = root
	}
}

func transformTree(node plan.Node, rule func(plan.Node) plan.Node) plan.Node {
	for _, input := range node.Inputs() {
		*input = transformTree(*input, rule)
	}
	return rule(node)
}
