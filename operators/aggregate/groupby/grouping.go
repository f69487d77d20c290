package groupby

import (
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// thresholds say when a grouping changes its ways. Tests lower them.
type thresholds struct {
	// reviewGroups is the size at which a worker first asks whether its table reduces.
	reviewGroups int
	// cachedGroups is about the most that a table can have and still be faster than partitioning.
	cachedGroups int
	// directDomain is the largest domain for which a direct array beats setting rows aside.
	directDomain int
	// holisticGroups is the size at which a table stops taking rows that it would have to keep.
	holisticGroups int
	// runRows is how many rows are sorted by partition at a time.
	runRows int
	// serialGroups is a number of groups that is not worth sharing out among workers.
	serialGroups int
}

// thresholdsFor suits the thresholds to a worker's estimated share of the input. The groups
// made before a review are costly to merge, so it comes early if many rows will follow.
func thresholdsFor(rows float64) thresholds {
	const manyRows = 512 << 10
	t := thresholds{reviewGroups: manyRows, cachedGroups: 512 << 10, directDomain: 4 << 20, holisticGroups: 4 << 10, runRows: 64 << 10, serialGroups: 16 << 10}
	switch {
	case rows > manyRows:
		t.reviewGroups = 32 << 10
	case rows == 0: // the planner needed no estimate
		t.reviewGroups = 64 << 10
	}
	return t
}

// A grouping aggregates by one list of keys. Each of its programs takes rows of its own.
type grouping struct {
	env pipeline.Env
	thresholds
	kinds      []vector.Kind // of the keys
	allColumns []int
	programs   []*aggregate.Program
	workers    pipeline.PerWorker[worker]
}

// A worker is one goroutine's share of a grouping.
type worker struct {
	*part
	aside []*runWriter // for each program; nil until rows are set aside

	reduces bool
	// The table is next reviewed when it has reviewAt groups, by what it has gained since the last time.
	reviewAt, groupsBefore, rowsSince int
	sample                            *aggregate.DistinctSample
}

func newGrouping(env pipeline.Env, limits thresholds, kinds []vector.Kind, programs []*aggregate.Program) *grouping {
	env.Memory = env.Memory.NewPart()
	g := &grouping{env: env, thresholds: limits, kinds: kinds, programs: programs, workers: pipeline.NewPerWorker[worker](env.Instance)}
	for i := range kinds {
		g.allColumns = append(g.allColumns, i)
	}
	return g
}

func (g *grouping) worker(w *pipeline.Worker) *worker {
	return g.workers.Get(w, func() *worker { return &worker{part: g.newPart(), reduces: true, reviewAt: g.reviewGroups / 2} })
}

// add takes n rows for one program.
func (g *grouping) add(w *worker, program, n int, keys, inputs []*vector.Vector) error {
	if !w.reduces {
		return g.setAside(w, program, keys, inputs)
	}
	if err := w.add(program, n, keys, inputs); err != nil {
		return err
	}
	switch w.rowsSince += n; {
	case len(keys) == 0:
	case g.programs[program].Holistic():
		// Every row is kept anyway, and is better moved before it is linked to one of many groups.
		w.reduces = w.table.Len() < g.holisticGroups || w.table.Clustered()
	case w.table.Len() >= w.reviewAt:
		g.review(w)
	}
	return nil
}

// review stops a worker's aggregating if nearly every row starts a group, and its table is set to outgrow the cache.
func (g *grouping) review(w *worker) {
	const mostRepeats = 0.2
	groups := w.table.Len()
	// Among random keys, the share of rows that repeat is that of all groups which the table has.
	repeats, held := 1-float64(groups-w.groupsBefore)/float64(w.rowsSince), float64(groups+w.groupsBefore)/2
	useless := repeats < mostRepeats && held > repeats*float64(g.cachedGroups)
	fast := w.table.Clustered() || w.table.Dense(g.directDomain)
	w.reduces = !useless || fast || groups < g.reviewGroups || w.sample != nil
	w.reviewAt, w.groupsBefore, w.rowsSince = 2*groups, groups, 0
}

// setAside keeps rows for the merge. If their keys turn out to repeat after
// all, the worker aggregates again, so memory stays in proportion to the groups.
func (g *grouping) setAside(w *worker, program int, keys, inputs []*vector.Vector) error {
	const mostRowsPerGroup = 8
	if w.aside == nil {
		w.aside, w.sample = make([]*runWriter, len(g.programs)), &aggregate.DistinctSample{}
		g.env.Stats.Note("stopped pre-aggregating")
	}
	if w.aside[program] == nil {
		w.aside[program] = newRunWriter(g, len(keys)+len(inputs))
	}
	hashes, err := w.aside[program].add(keys, inputs)
	w.sample.Add(hashes)
	if w.rowsSince += len(hashes); w.rowsSince >= w.reviewAt && !g.programs[program].Holistic() {
		w.reviewAt += g.runRows
		w.reduces = float64(w.rowsSince) > mostRowsPerGroup*w.sample.Estimate()
	}
	return err
}
