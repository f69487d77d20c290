package pipeline

import (
	"context"
	"fmt"
	"runtime/debug"
)

// Config says how a query runs.
type Config struct {
	Pool      *Pool
	Threads   int // the most workers in one pipeline
	BatchSize int
	// Node is this instance's place among the Nodes that run its fragment.
	// Each scans its own share of the morsels.
	Node, Nodes int
}

// An Instance runs one fragment of a plan on one node, a pipeline at a time.
type Instance struct {
	Config
	ctx     context.Context
	workers []Worker
	jobs    int64 // how many have been started
}

// NewInstance returns an instance that stops when ctx is done.
func NewInstance(ctx context.Context, config Config) *Instance {
	in := &Instance{Config: config, ctx: ctx, workers: make([]Worker, config.Threads)}
	for i := range in.workers {
		in.workers[i] = Worker{Index: i, instance: in}
	}
	return in
}

// Context returns the context that stops the instance.
func (in *Instance) Context() context.Context { return in.ctx }

// Check returns an error if the query has been stopped. It is for long work that has no Worker at hand.
func (in *Instance) Check() error { return stopped(in.ctx) }

// First returns the worker that runs the instance between pipelines.
func (in *Instance) First() *Worker { return &in.workers[0] }

// Run calls body on this goroutine, as the first worker. A panic becomes an error.
func (in *Instance) Run(body func() error) error {
	if !in.First().acquire(in.ctx.Done()) {
		return context.Cause(in.ctx)
	}
	defer in.First().release()
	return Guard(body)
}

// A PanicError is a fault in the engine, or in code that it called, that was stopped from reaching the host.
type PanicError struct {
	Message string
	Stack   string
}

func (e *PanicError) Error() string { return "internal error: " + e.Message + "\n" + e.Stack }

// Guard calls body, and returns a panic as a *PanicError.
func Guard(body func() error) (err error) {
	// This setting is the goroutine's own. It makes a fault in a mapped block an ordinary panic.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = &PanicError{Message: fmt.Sprint(cause), Stack: string(debug.Stack())}
		}
	}()
	return body()
}
