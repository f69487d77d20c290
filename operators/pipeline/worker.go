package pipeline

import (
	"context"
	"time"
)

// A Worker is one of an instance's goroutines.
type Worker struct {
	// Index is below the instance's Threads, and no two running workers share it.
	Index int

	instance *Instance
	job      *job // nil between pipelines
	task     int
	hasToken bool

	charged *Stats    // of the operator that the worker is in; nil unless the query is being profiled
	since   time.Time // when its time was last counted
}

// Place returns the position of the worker's morsel among all that the instance
// runs. Rows are in their stream's order when they are sorted by it.
func (w *Worker) Place() int64 { return w.job.number<<32 | int64(w.task) }

// Charge counts the worker's time from now on against stats, and returns what it
// was counted against before. Time without a token is not counted.
func (w *Worker) Charge(stats *Stats) (previous *Stats) {
	now := time.Now()
	if w.charged != nil && w.hasToken {
		w.charged.Nanos.Add(int64(now.Sub(w.since)))
	}
	previous, w.charged, w.since = w.charged, stats, now
	return previous
}

func (w *Worker) countTime() {
	if w.charged != nil {
		w.Charge(w.charged)
	}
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
func (w *Worker) Check() error { return stopped(w.Context()) }

func stopped(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}

// Wait calls block without holding a thread. block must return once stop is closed, and Wait then returns why.
func (w *Worker) Wait(block func(stop <-chan struct{})) error {
	stop := w.Context().Done()
	w.release()
	block(stop)
	w.acquire(stop)
	return w.Check()
}

func (w *Worker) acquire(stop <-chan struct{}) bool {
	if !w.hasToken && w.instance.Pool.acquire(stop) {
		w.countTime()
		w.hasToken = true
	}
	return w.hasToken
}

func (w *Worker) release() {
	if w.hasToken {
		w.countTime()
		w.hasToken = false
		w.instance.Pool.release()
	}
}
