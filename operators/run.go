// Package operators runs plans.
//
//	plan.Plan ──build──▶ tree of pipeline.Stream ──Run──▶ the caller's sink
//
// Run makes a fresh stream for each plan node. It tells each node which columns
// the nodes above it read, so that no operator keeps or computes any other, and
// gives it a memory account that is closed as soon as the node has run.
//
// The small operators live here, one to a file. Projections, scans, joins, aggregates,
// sorts, windows and exchanges have packages of their own.
package operators

import (
	"context"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
)

// Options say how a plan runs.
type Options struct {
	Pool      *pipeline.Pool
	Budget    *memory.Budget
	Threads   int // the most workers in one pipeline
	BatchSize int
	Profile   Profile // from NewProfile, or nil
}

// Run pushes the result of a plan into a sink, in batches laid out as p.Output.
// tables holds the table for each of p.Sources. A sink that wants the rows in order
// uses Worker.InOrder. When Run returns, all its goroutines have ended and all its
// memory is free.
func Run(ctx context.Context, p *plan.Plan, tables []source.Table, options Options, into pipeline.Sink) error {
	if p.Nodes > 1 {
		return runDistributed(ctx, p, tables, options, into)
	}
	instance := pipeline.NewInstance(ctx, pipeline.Config{
		Pool: options.Pool, Threads: options.Threads, BatchSize: options.BatchSize, Nodes: 1,
	})
	b := &builder{plan: p, tables: tables, options: options, instance: instance}
	defer b.close()
	return instance.Run(func() error {
		root, err := b.buildPlan()
		if err != nil {
			return err
		}
		return root.Run(into)
	})
}
