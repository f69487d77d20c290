package groupby

import (
	"slices"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A result is a grouping's groups, each exactly once, in morsels.
type result struct {
	morsels int
	// morsel returns the groups of one. They last until the worker's next call.
	morsel func(w *pipeline.Worker, i int) (span, error)
}

// merge ends the input, and joins what the workers hold in the cheapest way.
func (g *grouping) merge() (result, error) {
	if len(g.kinds) == 0 {
		// The only group exists even without rows.
		if _, err := g.worker(g.env.First()).table.Find(1, nil); err != nil {
			return result{}, err
		}
	}
	workers := slices.DeleteFunc(g.workers.Used(), func(w *worker) bool { return w.table.Len() == 0 && w.aside == nil })
	if len(workers) == 0 {
		return result{}, nil
	}
	if err := g.sealAll(workers); err != nil {
		return result{}, err
	}
	parts, total, anyAside := make([]*part, len(workers)), 0, false
	for i, w := range workers {
		if len(g.kinds) > 0 {
			g.env.Stats.Note(w.table.Form())
		}
		parts[i], total, anyAside = w.part, total+w.table.Len(), anyAside || w.aside != nil
	}
	if anyAside {
		return g.mergeByPartition(workers)
	}
	largest := slices.MaxFunc(parts, func(a, b *part) int { return a.table.Len() - b.table.Len() })
	others := total - largest.table.Len()
	if others > g.serialGroups && len(g.kinds) > 0 {
		if own, shared, ok := separate(parts, len(g.kinds)); ok {
			return g.mergeShared(own, shared)
		}
		// By partition, every group is moved, and at about twice the cost.
		if others > 2*total/g.env.Threads {
			return g.mergeByPartition(workers)
		}
	}
	return g.mergeInto(largest, parts)
}

func (g *grouping) sealAll(workers []*worker) error {
	seal := func(_, i int) error {
		for _, runs := range workers[i].aside {
			if runs == nil {
				continue
			}
			if err := runs.seal(); err != nil {
				return err
			}
		}
		return workers[i].seal()
	}
	if workers[0].aside == nil && !g.holistic() {
		return hashtable.Serial(len(workers), seal)
	}
	return g.env.Parallel(len(workers), seal)
}

func (g *grouping) holistic() bool {
	return slices.ContainsFunc(g.programs, (*aggregate.Program).Holistic)
}

func (g *grouping) mergeInto(target *part, parts []*part) (result, error) {
	for _, p := range parts {
		if p == target {
			continue
		}
		if err := target.absorbSpan(g, p.whole(), g.env.First().Check); err != nil {
			return result{}, err
		}
		p.account.Close()
	}
	return g.resultOf(target.whole()), target.seal()
}

// mergeShared merges only the spans that may have groups in common.
func (g *grouping) mergeShared(own, shared []span) (result, error) {
	g.env.Stats.Note("merged in key order")
	merged := g.newPart()
	for _, from := range shared {
		if err := merged.absorbSpan(g, from, g.env.First().Check); err != nil {
			return result{}, err
		}
	}
	return g.resultOf(append(own, merged.whole())...), merged.seal()
}

// resultOf cuts spans that share no key into morsels.
func (g *grouping) resultOf(spans ...span) result {
	const morselsPerThread = 4
	var morsels []span
	for _, s := range spans {
		size := g.serialGroups
		if g.holistic() {
			// A few groups may be a lot of work.
			size = min(size, (s.end-s.start)/(morselsPerThread*g.env.Threads)+1)
		}
		for start := s.start; start < s.end; start += size {
			morsels = append(morsels, span{part: s.part, start: start, end: min(start+size, s.end)})
		}
	}
	return result{morsels: len(morsels), morsel: func(_ *pipeline.Worker, i int) (span, error) { return morsels[i], nil }}
}

// A partitionMerger builds one partition after another, for one goroutine.
type partitionMerger struct {
	*part
	hasher  compute.Hasher
	hashes  []uint64
	slices  []vector.Vector
	columns []*vector.Vector
}

func (g *grouping) mergeByPartition(workers []*worker) (result, error) {
	g.env.Stats.Note("merged by partition")
	var runs []groupRun
	for _, w := range workers {
		for start := 0; start < w.table.Len(); start += g.runRows {
			runs = append(runs, groupRun{span: span{part: w.part, start: start, end: min(start+g.runRows, w.table.Len())}})
		}
	}
	mergers := make([]partitionMerger, g.env.Threads)
	merger := func(worker int) *partitionMerger {
		if mergers[worker].part == nil {
			mergers[worker].part = g.newPart()
		}
		return &mergers[worker]
	}
	err := g.env.Parallel(len(runs), func(worker, i int) error { return merger(worker).sortRun(g, &runs[i]) })
	return result{morsels: partitions, morsel: func(w *pipeline.Worker, partition int) (span, error) {
		m := merger(w.Index)
		err := m.build(g, w, partition, runs, workers)
		return m.whole(), err
	}}, err
}

func (m *partitionMerger) sortRun(g *grouping, run *groupRun) (err error) {
	m.hashes = m.hashes[:0]
	for start := run.start; start < run.end; start += vector.DefaultBatchSize {
		m.groups = compute.Sequence(m.groups, start, min(vector.DefaultBatchSize, run.end-start))
		m.hashes = append(m.hashes, m.hasher.Hash(partitionSeed, m.loadKeys(run.part, m.groups, g.allColumns)...)...)
	}
	if run.order, err = memory.Alloc[int32](g.env.Memory, len(m.hashes)); err == nil {
		run.ends = sortByPartition(run.order, int32(run.start), m.hashes)
	}
	return err
}

func (m *partitionMerger) build(g *grouping, w *pipeline.Worker, partition int, runs []groupRun, workers []*worker) error {
	m.reset()
	for i := range runs {
		if start, end := runs[i].ends.bounds(partition); start < end {
			if err := m.absorb(runs[i].part, runs[i].order[start:end], g.allColumns, len(g.programs)); err != nil {
				return err
			}
		}
	}
	for _, from := range workers {
		for program, rows := range from.aside {
			if err := w.Check(); err != nil {
				return err
			}
			if err := m.addRows(program, rows, partition, len(g.kinds)); err != nil {
				return err
			}
		}
	}
	return m.seal()
}

func (m *partitionMerger) addRows(program int, rows *runWriter, partition, keys int) error {
	if rows == nil {
		return nil
	}
	for i, chunk := range rows.buffer.Chunks {
		start, end := rows.ends[i].bounds(partition)
		if start == end {
			continue
		}
		m.slices, m.columns = vector.Resize(m.slices, len(chunk.Columns)), m.columns[:0]
		for k := range m.slices {
			compute.Slice(&m.slices[k], &chunk.Columns[k], start, end-start)
			m.columns = append(m.columns, &m.slices[k])
		}
		if err := m.add(program, end-start, m.columns[:keys], m.columns[keys:]); err != nil {
			return err
		}
	}
	return nil
}
