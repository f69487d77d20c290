// Package pipeline runs operators on many threads.
//
//	Source ──morsels──▶ worker 0: Consumer ▶ Consumer ▶ Consumer
//	               └──▶ worker 1: Consumer ▶ Consumer ▶ Consumer
//
// A pipeline is a source of numbered morsels and, for each worker, a chain of
// consumers. Workers claim morsels and push their batches down the chain.
//
// Pipelines depend on one another as the plan's nodes do, and run depth first.
// Each plan node becomes a Stream. A streaming operator wraps the sink that it
// is given and runs its input into that. A blocking operator runs its input into
// a sink of its own and then drives its result as a new source. A join does
// both, build side first, so its runtime filters are ready before any scan that
// uses them starts.
//
// Workers are goroutines, and a worker computes only while it holds a token of
// the Pool. It gives the token back between morsels and before every wait, so no
// wait holds a thread, and any number of queries and nodes can share one.
package pipeline

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector"
)

// A Stream is a runnable subplan.
type Stream interface {
	// Columns describes the batches that Run pushes.
	Columns() expr.Layout
	// Run pushes every row into a sink, and returns the first error, the sink's
	// own included. It is called at most once, on the instance's first worker.
	Run(into Sink) error
}

// A Sink makes one worker's consumer, and may be called concurrently. A stream
// that drives several sources calls it again for each; see PerWorker.
type Sink func(*Worker) (Consumer, error)

// A Consumer takes one worker's batches.
type Consumer interface {
	// Push takes a batch of 1 to BatchSize rows, borrowed for the call.
	Push(*vector.Batch) error
	// Flush ends a morsel: a streaming operator pushes on any rows that it held
	// back, and flushes the next consumer.
	Flush() error
}

// A PushFunc is a consumer that ends a pipeline and holds nothing back.
type PushFunc func(*vector.Batch) error

// Push calls f.
func (f PushFunc) Push(batch *vector.Batch) error { return f(batch) }

// Flush does nothing.
func (PushFunc) Flush() error { return nil }

// A Source is the start of a pipeline.
type Source struct {
	// Morsels is how many pieces the rows come in. Their order is the rows' order.
	Morsels int
	// Open returns the function with which one worker pushes the batches of a morsel.
	Open func(w *Worker, into Consumer) (func(morsel int) error, error)
}

// An Env is what one operator gets from the instance that runs it.
type Env struct {
	*Instance
	// Memory is the operator's own account, which is closed when its Run returns.
	Memory *memory.Account
	// Stats is nil unless the query is being profiled.
	Stats *Stats
}

// PerWorker holds an operator's state for each worker of an instance. An entry is nil until its worker asks.
type PerWorker[T any] []*T

// NewPerWorker returns room for the state of each worker of an instance.
func NewPerWorker[T any](in *Instance) PerWorker[T] { return make(PerWorker[T], in.Threads) }

// Get returns a worker's state, made by create on first use.
func (p PerWorker[T]) Get(w *Worker, create func() *T) *T {
	if p[w.Index] == nil {
		p[w.Index] = create()
	}
	return p[w.Index]
}

// Used returns the states that exist. No worker may be running.
func (p PerWorker[T]) Used() []*T {
	var used []*T
	for _, state := range p {
		if state != nil {
			used = append(used, state)
		}
	}
	return used
}
