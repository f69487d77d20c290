package planner

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// Nothing tells how a recursion will grow, so these are guesses.
const (
	leastRoundRows = 100
	usualRounds    = 10
)

// planRecursion plans both queries of a recursion, and gives its nodes their estimates.
func planRecursion(r logical.Recursion, options Options) error {
	options.Nodes, options.Explain = 1, true
	if err := Optimize(r.First, options); err != nil {
		return err
	}
	roundRows := max(r.First.Root.Info().Rows, leastRoundRows)
	for _, reader := range r.Readers {
		reader.Rows = roundRows
	}
	r.Node.Rows = usualRounds * roundRows
	return optimize(r.Step, options, func(q *logical.Query) { keepAcrossRounds(q, r.Readers[0].Level) })
}

// A keeper finds the parts of a recursion's step that do not depend on the round.
type keeper struct {
	query  *logical.Query
	level  int
	varies []bool // for each of the step's original shared subplans
}

// keepAcrossRounds makes shared subplans of the costly parts of a step that are the
// same in every round, and marks them to be computed only once.
func keepAcrossRounds(q *logical.Query, level int) {
	k := &keeper{query: q, level: level}
	for i := range len(q.Shared) {
		k.varies = append(k.varies, k.visit(q.Shared[i]))
	}
	k.visit(q.Root)
	q.SortShared()
	k.varies = nil
	for _, root := range q.Shared {
		varies := false
		plan.Walk(root, func(node plan.Node) { varies = varies || k.readsRound(node) })
		k.varies, q.Lasting = append(k.varies, varies), append(q.Lasting, !varies)
	}
}

// visit reports whether a subtree depends on the round. If so, it shares the largest parts that do not.
func (k *keeper) visit(node plan.Node) bool {
	inputs := node.Inputs()
	constant := slices.DeleteFunc(slices.Clone(inputs), func(input *plan.Node) bool { return k.visit(*input) })
	if len(constant) == len(inputs) {
		return k.readsRound(node)
	}
	for _, input := range constant {
		if isWorthKeeping(*input) {
			scan := k.query.Share(*input, "kept across rounds")
			scan.Header, *input = *(*input).Info(), scan
		}
	}
	return true
}

func (k *keeper) readsRound(node plan.Node) (reads bool) {
	switch node := node.(type) {
	case *plan.RoundScan:
		return node.Level == k.level
	case *plan.SharedScan:
		return k.varies[node.Shared]
	case *plan.Recursion:
		node.WalkPlans(func(inner plan.Node) {
			scan, ok := inner.(*plan.RoundScan)
			reads = reads || ok && scan.Level == k.level
		})
	}
	return reads
}

// isWorthKeeping leaves out plain scans, which each round's runtime filters can cut short.
func isWorthKeeping(root plan.Node) (worth bool) {
	plan.Walk(root, func(node plan.Node) {
		switch node.(type) {
		case *plan.Join, *plan.Aggregate, *plan.Window, *plan.Sort, *plan.Limit, *plan.Recursion:
			worth = true
		}
		worth = worth || slices.ContainsFunc(node.Expressions(), func(e **expr.Expr) bool { return expr.Volatile(*e) })
	})
	return worth
}
