package pipeline

import (
	"context"
	"time"
)

// A Worker is one of an instance's goroutines.
type Worker struct {
	// Index is below the instance's Threads, and no two running workers share it.
	Index int
	// Waited is the time spent without a token, which profiles leave out.
	Waited time.Duration

	instance *Instance
	job      *job // nil between pipelines
	task     int
	hasToken bool
}

// Context returns a context that is done once the worker should stop: the query
// was cancelled, or another worker failed.
func (w *Worker) Context() context.Context {
	if w.job != nil {
		return w.job.ctx
	}
	return w.instance.ctx
}

// Check returns an error if the worker should stop. Whatever makes batches calls it for each.
func (w *Worker) Check() error {
	if ctx := w.Context(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Wait calls block without holding a thread. block must return once stop is closed, and Wait then returns why.
func (w *Worker) Wait(block func(stop <-chan struct{})) error {
	stop, start := w.Context().Done(), time.Now()
	w.release()
	block(stop)
	w.acquire(stop)
	w.Waited += time.Since(start)
	return w.Check()
}

func (w *Worker) acquire(stop <-chan struct{}) bool {
	w.hasToken = w.hasToken || w.instance.Pool.acquire(stop)
	return w.hasToken
}

func (w *Worker) release() {
	if w.hasToken {
		w.hasToken = false
		w.instance.Pool.release()
	}
}
