// Package planner turns a bound query into the plan that runs.
//
//	bind > rewrite > order joins > preaggregate > distribute > runtime filters > number
//
// Each pass has a package of its own, and reshapes a logical.Query in place.
// Package estimate tells the later ones how large each node's output will be,
// and package explain prints the result.
package planner

import (
	"slices"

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
	return optimize(q, options, func(*logical.Query) {})
}

// optimize calls reshape once the plan lacks only its runtime filters and numbers.
func optimize(q *logical.Query, options Options, reshape func(*logical.Query)) error {
	for _, recursion := range q.Recursions {
		if err := planRecursion(recursion, options); err != nil {
			return err
		}
	}
	q.Nodes = max(options.Nodes, 1)
	d := cheapestDraft(q, options)
	if d.estimator != nil {
		if err := d.finish(options); err != nil {
			return err
		}
	}
	*q = *d.query
	reshape(q)
	if options.RuntimeFilters {
		filters.Place(q)
	}
	number(q, d.scans)
	return nil
}

// A draft is a query whose joins have been ordered.
type draft struct {
	query     *logical.Query
	scans     int
	estimator *estimate.Estimator // nil if no choice depends on estimates
	cost      float64
}

func newDraft(q *logical.Query, options Options) draft {
	rewrite.Apply(q)
	d := draft{query: q, scans: markScans(q)}
	if options.Explain || needsEstimates(q) {
		d.estimator = estimate.New(q)
		d.cost = joinorder.Apply(q, d.estimator,
			joinorder.Options{Mode: options.JoinOrder, Seed: options.JoinOrderSeed, RuntimeFilters: options.RuntimeFilters})
	}
	return d
}

// finish runs the passes that depend on the order of joins, and leaves every node with its estimates.
func (d draft) finish(options Options) error {
	q, estimator := d.query, d.estimator
	if rewrite.SplitDisjunctions(q) {
		estimator = estimate.New(q)
	}
	if options.JoinOrder == joinorder.Cost && preaggregate.Apply(q, estimator) {
		estimator = estimate.New(q)
	}
	estimator.Annotate()
	return distribute.Apply(q, estimator, distribute.Options{MemoryLimit: options.MemoryLimit, Strategy: options.Strategy})
}

// needsEstimates reports whether any choice depends on them. A grouping sizes itself by its input's, if that is large.
func needsEstimates(q *logical.Query) bool {
	const largeRows = 1 << 18
	needs := q.Nodes > 1 || len(q.Shared) > 0
	isLarge := slices.ContainsFunc(q.Tables, func(table logical.Table) bool { return table.Data.Rows() > largeRows })
	plan.Walk(q.Root, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Join:
			needs = true
		case *plan.Aggregate:
			needs = needs || isLarge && len(node.Groups) > 0
		}
	})
	return needs
}
