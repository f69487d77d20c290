package pipeline

import (
	"context"
	"sync"
	"sync/atomic"
)

// A job is a set of numbered tasks that an instance's workers claim in order.
type job struct {
	ctx    context.Context
	stop   context.CancelCauseFunc
	number int64 // among the instance's jobs
	tasks  int
	next   atomic.Int64
	order  order
}

// Drive runs a pipeline: it pushes every morsel of source into a sink.
func (in *Instance) Drive(source Source, into Sink) error {
	return in.share(source.Morsels, func(w *Worker) (func(int) error, error) {
		consumer, err := into(w)
		if err != nil {
			return nil, err
		}
		push, err := source.Open(w, consumer)
		return func(morsel int) error {
			if err := push(morsel); err != nil {
				return err
			}
			return consumer.Flush()
		}, err
	})
}

// Parallel runs tasks on the instance's workers, and returns the first error.
// Like Drive, it is called between pipelines, never from inside one.
func (in *Instance) Parallel(tasks int, run func(worker, task int) error) error {
	return in.share(tasks, func(w *Worker) (func(int) error, error) {
		return func(task int) error { return run(w.Index, task) }, nil
	})
}

// ParallelRange is like Parallel, with a task for each block of the given size in the range from 0 to n.
func (in *Instance) ParallelRange(n, block int, run func(worker, start, end int) error) error {
	return in.Parallel((n+block-1)/block, func(worker, task int) error { return run(worker, task*block, min((task+1)*block, n)) })
}

// share runs tasks on the calling goroutine and, if there are several, on others too.
func (in *Instance) share(tasks int, open func(*Worker) (func(task int) error, error)) error {
	first := in.First()
	if tasks == 0 {
		return first.Check()
	}
	in.jobs++
	j := &job{ctx: in.ctx, number: in.jobs, tasks: tasks}
	if tasks == 1 || in.Threads == 1 {
		return first.work(j, open)
	}
	j.ctx, j.stop = context.WithCancelCause(in.ctx)
	defer j.stop(nil)
	j.order.init(in.Threads)
	work := func(w *Worker) {
		defer w.release()
		if err := Guard(func() error { return w.work(j, open) }); err != nil {
			j.stop(err)
		}
	}
	// A worker that is still waiting for its first token when the tasks run out is not needed.
	exhausted := make(chan struct{})
	var others sync.WaitGroup
	for i := 1; i < min(tasks, in.Threads); i++ {
		w := &in.workers[i]
		w.charged = first.charged
		others.Go(func() {
			if w.acquire(exhausted) {
				work(w)
			}
		})
	}
	work(first)
	close(exhausted)
	if err := first.Wait(func(<-chan struct{}) { others.Wait() }); err != nil {
		return err
	}
	return context.Cause(j.ctx)
}

func (w *Worker) work(j *job, open func(*Worker) (func(int) error, error)) error {
	w.job = j
	defer func() { w.job = nil }()
	var run func(int) error
	for {
		err := w.Check()
		if w.task = int(j.next.Add(1) - 1); err != nil || w.task >= j.tasks {
			return err
		}
		if run == nil {
			if run, err = open(w); err != nil {
				return err
			}
		}
		if err := run(w.task); err != nil {
			return err
		}
		if err := j.order.finish(w); err != nil {
			return err
		}
		if int(j.next.Load()) < j.tasks {
			// Whoever waits for a token gets this one first.
			w.release()
			w.acquire(j.ctx.Done())
		}
	}
}
