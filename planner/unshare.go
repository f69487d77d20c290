package planner

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/joinorder"
	"github.com/oribi-db/oribi/planner/logical"
)

const (
	// Planning a query again is worth it for each so many nanoseconds that it is estimated to run.
	costPerReplanning = 10e6
	maxReplannings    = 8
	// A WITH query with more readers than this stays shared.
	maxUnsharedReaders = 8
	// unsharingGain is the share of the cost that repeating a WITH query must save.
	unsharingGain = 0.2
)

// cheapestDraft drafts q, or a copy of it. A WITH query that is read twice is computed once,
// unless a plan that computes it for each reader costs less: each copy then gets that
// reader's predicates and runtime filters.
func cheapestDraft(q *logical.Query, options Options) draft {
	candidates := unsharable(q)
	if len(candidates) == 0 || options.JoinOrder != joinorder.Cost {
		return newDraft(q, options)
	}
	bound := q.Clone()
	best := newDraft(q, options)
	for tried, shared := range candidates {
		if tried == maxReplannings || best.cost < float64(tried+1)*costPerReplanning {
			break
		}
		if len(bound.Readers(shared)) > maxUnsharedReaders {
			continue
		}
		variant := bound.Clone()
		variant.Unshare(shared)
		if trial := newDraft(variant.Clone(), options); trial.cost < best.cost*(1-unsharingGain) {
			bound, best = variant, trial
		}
	}
	return best
}

// unsharable returns the shared subplans that could be repeated, each before those that it reads.
func unsharable(q *logical.Query) (candidates []int) {
	for i, root := range slices.Backward(q.Shared) {
		repeatable := !slices.Contains(q.Materialized, i)
		plan.Walk(root, func(node plan.Node) { repeatable = repeatable && isRepeatable(node) })
		if repeatable && len(q.Readers(i)) > 1 {
			candidates = append(candidates, i)
		}
	}
	return candidates
}

// isRepeatable reports whether a node yields the very same rows each time that it runs on the same ones, in any order.
func isRepeatable(node plan.Node) bool {
	switch node := node.(type) {
	case *plan.Limit, *plan.Window, *plan.Recursion:
		return false
	case *plan.Join:
		if node.AsOf != nil {
			return false
		}
	case *plan.Aggregate:
		// Sums of floats depend on the order of their terms.
		if slices.ContainsFunc(node.Calls, func(call plan.Call) bool {
			return !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, call.Func) ||
				slices.ContainsFunc(call.Args, func(arg *expr.Expr) bool { return arg.Type.IsFloat() })
		}) {
			return false
		}
	}
	return !slices.ContainsFunc(node.Expressions(), func(e **expr.Expr) bool { return expr.Volatile(*e) })
}
