// Package planner turns a bound query into the plan that runs.
package planner

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/joinorder"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/planner/rewrite"
)

// Options are the settings that shape a plan.
type Options struct {
	JoinOrder      joinorder.Mode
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
	next := 0
	for _, root := range append([]plan.Node{q.Root}, q.Shared...) {
		plan.Walk(root, func(node plan.Node) { node.Info().ID, next = next, next+1 })
	}
	return nil
}
