package sort

import (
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
	codes          []uint64
	counts         *histogram
	spare          []uint64
	rows           []int32
	views          []vector.View
	touched        byte // keeps the reads of fetch from being optimized away
	tied, taken    []run
}

func newTeam(env pipeline.Env, alone bool) team {
	if alone {
		return team{env: env, alone: true, workers: make([]workspace, 1)}
	}
	return team{env: env, workers: make([]workspace, env.Threads)}
}

func (t team) threads() int { return len(t.workers) }

func (t team) parallel(tasks int, run func(w *workspace, task int) error) error {
	return t.run(tasks, func(worker, task int) error { return run(&t.workers[worker], task) })
}

func (t team) run(tasks int, run func(worker, task int) error) error {
	if !t.alone && tasks > 1 {
		return t.env.Parallel(tasks, run)
	}
	for task := range tasks {
		if err := run(0, task); err != nil {
			return err
		}
		if err := t.env.Check(); err != nil {
			return err
		}
	}
	return nil
}
