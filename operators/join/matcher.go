package join

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// pairs are rows of a probe batch with rows of a table. There are 1 to BatchSize of them.
type pairs struct {
	left, right []int32 // left is ascending
	// whole says that left is each row of the batch, once.
	whole bool
}

// leftRows returns the probe rows as compute.Selector.SelectInto takes them.
func (p pairs) leftRows() []int32 {
	if p.whole {
		return nil
	}
	return p.left
}

// A matcher finds the matches of probe batches in a table, for one worker.
type matcher struct {
	*table
	worker *pipeline.Worker
	side   side
	finder finder

	// What the call in progress works on. The visitors are made once, so that a batch allocates nothing.
	batch                   *vector.Batch
	emit                    func(pairs) error
	visitAll, visitUntilOne func(*runs) error
	noteFound               func(pairs) error

	expanded pairs
	residual residualTester
	found    vector.Bitmap
	spread   vector.Bitmap
	round    runs
	rest     []int32
	nearest  nearestMatcher
}

func (t *table) newMatcher(w *pipeline.Worker) *matcher {
	m := &matcher{table: t, worker: w, side: newSide(t.leftFilter, t.leftKeys), finder: t.index.newFinder()}
	m.visitAll, m.visitUntilOne = m.expand, m.expandUntilFound
	if t.asOf != nil {
		m.visitAll = m.expandNearest
	}
	m.noteFound = func(p pairs) error {
		kernels.SetBits(m.found, p.left)
		return nil
	}
	if t.pairFilter != nil {
		m.residual.filter = t.pairFilter.NewFilter()
	}
	return m
}

// candidates passes visit the runs that the index finds for a batch, all of whose rows take part.
func (m *matcher) candidates(batch *vector.Batch, visit func(*runs) error) error {
	if m.rows == 0 {
		return nil
	}
	_, _, keys, err := m.side.evaluate(batch)
	if err != nil {
		return err
	}
	m.batch = batch
	return m.finder.find(batch.Len, keys, visit)
}

// matches passes every matching pair to emit.
func (m *matcher) matches(batch *vector.Batch, emit func(pairs) error) error {
	m.emit = emit
	return m.candidates(batch, m.visitAll)
}

// expand turns runs into pairs, a batch at a time, and emits those that pass the residual.
func (m *matcher) expand(found *runs) error {
	if found.ends == nil {
		return m.test(pairs{left: found.rows, right: found.starts, whole: len(found.rows) == m.batch.Len})
	}
	total := 0
	for i := 0; i < len(found.ends) && total < m.env.BatchSize; i++ {
		total += int(found.ends[i] - found.starts[i])
	}
	room, out := min(total, m.env.BatchSize), &m.expanded
	out.left, out.right = vector.Resize(out.left, room+kernels.ExpandSlack), vector.Resize(out.right, room+kernels.ExpandSlack)
	for next := 0; room > 0 && next < len(found.rows); {
		if err := m.worker.Check(); err != nil {
			return err
		}
		done, count := kernels.ExpandRuns(out.left, out.right, found.rows[next:], found.starts[next:], found.ends[next:])
		if next += done; count == 0 {
			break
		}
		if err := m.test(pairs{left: out.left[:count], right: out.right[:count]}); err != nil {
			return err
		}
	}
	return nil
}

// A residualTester holds the scratch for testing pairs.
type residualTester struct {
	filter      *expr.Filter
	batch       vector.Batch
	selector    compute.Selector
	left, right []int32
}

// test emits the candidates that pass the residual.
func (m *matcher) test(candidates pairs) error {
	r := &m.residual
	if r.filter == nil {
		return m.emit(candidates)
	}
	r.batch.Reset(len(m.pairLeft)+len(m.pairRight), len(candidates.left))
	r.selector.SelectInto(&r.batch, m.batch, m.pairLeft, candidates.leftRows())
	for i, column := range m.pairRight {
		r.batch.Defer(len(m.pairLeft)+i, m.index.payload(column), candidates.right)
	}
	passed, err := r.filter.Select(&r.batch)
	switch {
	case err != nil || len(passed) == 0:
		return err
	case len(passed) == r.batch.Len:
		return m.emit(candidates)
	}
	r.left, r.right = vector.Resize(r.left, len(passed)), vector.Resize(r.right, len(passed))
	compute.GatherRows(r.left, candidates.left, passed)
	compute.GatherRows(r.right, candidates.right, passed)
	return m.emit(pairs{left: r.left, right: r.right})
}
