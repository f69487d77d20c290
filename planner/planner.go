// Package planner turns a bound query into the plan that runs.
//
//	bind > rewrite > order joins > preaggregate > distribute > runtime filters > number
//
// Each pass has a package of its own, and reshapes a logical.Query in place.
// Package estimate tells the later ones how large each node's output will be,
// and package explain prints the result.
package planner

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/distribute"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/filters"
	"github.com/oribi-db/oribi/planner/joinorder"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/planner/preaggregate"
	"github.com/oribi-db/oribi/planner/rewrite"
)

// Options are the settings that shape a plan.
type Options struct {
	JoinOrder      joinorder.Mode
	JoinOrderSeed  int // see joinorder.Options
	RuntimeFilters bool
	Nodes          int
	MemoryLimit    int64
	// Strategy, unless it is plan.Local, is used for every join that allows it and has no hint.
	Strategy plan.Strategy
	// Explain asks for estimates even where no choice depends on them. The plan is the same.
	Explain bool
}

// Optimize plans q in place. Afterwards q.Plan is ready to run.
func Optimize(q *logical.Query, options Options) error {
	q.Nodes = max(options.Nodes, 1)
	rewrite.Apply(q)
	scans := markScans(q)
	if options.Explain || q.Nodes > 1 || hasJoin(q) {
		estimator := orderJoins(q, options)
		if err := distribute.Apply(q, estimator, distribute.Options{MemoryLimit: options.MemoryLimit, Strategy: options.Strategy}); err != nil {
			return err
		}
	}
	if options.RuntimeFilters {
		filters.Place(q)
	}
	number(q, scans)
	return nil
}

// orderJoins leaves every node with its estimates.
func orderJoins(q *logical.Query, options Options) *estimate.Estimator {
	estimator := estimate.New(q)
	joinorder.Apply(q, estimator, joinorder.Options{Mode: options.JoinOrder, Seed: options.JoinOrderSeed, RuntimeFilters: options.RuntimeFilters})
	if rewrite.SplitDisjunctions(q) {
		estimator = estimate.New(q)
	}
	if options.JoinOrder == joinorder.Cost && preaggregate.Apply(q, estimator) {
		estimator = estimate.New(q)
	}
	estimator.Annotate()
	return estimator
}

func hasJoin(q *logical.Query) (found bool) {
	eachNode(q, func(node plan.Node) {
		_, isJoin := node.(*plan.Join)
		found = found || isJoin
	})
	return found
}
