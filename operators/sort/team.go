package sort

import (
	"context"

	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A team runs tasks on an operator's workers, or on the calling goroutine alone.
type team struct {
	env     pipeline.Env
	alone   bool
	workers []workspace
}

// A workspace is one worker's scratch.
type workspace struct {
	loaded, vector vector.Vector
	positions      []int32
	codes          []uint64
	counts         *histogram
	spare          []uint64
	tied, next     []run
}

func newTeam(env pipeline.Env, alone bool) team {
	if alone {
		return team{env: env, alone: true, workers: make([]workspace, 1)}
	}
	return team{env: env, workers: make([]workspace, env.Threads)}
}

func (t team) threads() int { return len(t.workers) }

func (t team) parallel(tasks int, run func(w *workspace, task int) error) error {
	if !t.alone && tasks > 1 {
		return t.env.Parallel(tasks, func(worker, task int) error { return run(&t.workers[worker], task) })
	}
	for task := range tasks {
		if err := run(&t.workers[0], task); err != nil {
			return err
		}
		if err := t.check(); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error if the query has been stopped.
func (t team) check() error {
	if ctx := t.env.Context(); ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return nil
}
