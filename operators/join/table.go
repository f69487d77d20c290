package join

import (
	"slices"

	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// An index finds candidates among a table's rows. It never changes once built.
type index interface {
	// payload returns the loader of a stored column.
	payload(column int) vector.Loader
	newFinder() finder
	form() string
}

// A finder searches an index, for one worker.
type finder interface {
	// find passes visit the candidates of n probe rows, in one or more parts, which visit may change.
	find(n int, keys []*vector.Vector, visit func(*runs) error) error
}

// runs pair probe rows with stretches of build rows.
type runs struct {
	rows         []int32 // ascending; never changed, only replaced
	starts, ends []int32 // if ends is nil, each run is the one row at its start
}

// A table is a join's right input, made searchable for one condition.
type table struct {
	condition
	env    pipeline.Env
	rows   int
	index  index
	search *search // nil if the condition has no inequality between the sides
	// What the residual may read.
	left, payload expr.Layout

	// The buffer's columns are the keys and then the payload.
	buffer  *rowstore.Buffer
	writers pipeline.PerWorker[tableWriter]

	leftKeys, rightColumns  *expr.Program
	leftFilter, rightFilter *expr.Predicate
	// pairFilter tests the residual on some left columns followed by some of the payload.
	pairFilter          *expr.Predicate
	pairLeft, pairRight []int
}

// newTable prepares a table whose payload starts with the stored columns.
func (j *join) newTable(c condition, stored expr.Layout) (t *table, err error) {
	left, right := j.left.Columns(), j.right.Columns()
	t = &table{condition: c, env: j.env, writers: pipeline.NewPerWorker[tableWriter](j.env.Instance)}
	var tested expr.ColumnSet
	tested.AddReadBy(c.residual...)
	payload := slices.Clip(stored)
	for _, column := range right {
		if tested.Has(column.ID) && payload.Position(column.ID) < 0 {
			payload = append(payload, column)
		}
	}
	var rightColumns []*expr.Expr
	for _, key := range c.keys {
		rightColumns = append(rightColumns, key.Right)
	}
	for _, column := range payload {
		rightColumns = append(rightColumns, column.Ref())
	}
	if t.search = planSearch(c, left, right); t.search != nil {
		rightColumns = t.search.addColumns(rightColumns, len(c.keys))
	}
	t.left, t.payload = left, payload
	t.buffer = rowstore.NewBuffer(j.env.Memory, len(rightColumns))
	if t.rightColumns, err = expr.Compile(rightColumns, right); err != nil {
		return nil, err
	}
	if t.leftFilter, err = compileOptional(c.onlyLeft, left); err != nil {
		return nil, err
	}
	if t.rightFilter, err = compileOptional(c.onlyRight, right); err != nil {
		return nil, err
	}
	return t, t.compileProbing(nil, c.residual)
}

// compileProbing prepares what a probe evaluates: the keys, its side of the inequalities that the index answers, and the residual.
func (t *table) compileProbing(answered []inequality, residual []*expr.Expr) (err error) {
	var values []*expr.Expr
	for _, key := range t.keys {
		values = append(values, key.Left)
	}
	for _, q := range answered {
		values = append(values, q.probe)
	}
	t.pairFilter = nil
	if t.leftKeys, err = expr.Compile(values, t.left); err != nil || len(residual) == 0 {
		return err
	}
	var tested expr.ColumnSet
	tested.AddReadBy(residual...)
	var testedLeft, testedRight expr.Layout
	testedLeft, t.pairLeft = t.left.Keep(tested)
	testedRight, t.pairRight = t.payload.Keep(tested)
	t.pairFilter, err = expr.CompilePredicate(residual, slices.Concat(testedLeft, testedRight))
	return err
}

func compileOptional(predicate *expr.Expr, layout expr.Layout) (*expr.Predicate, error) {
	if predicate == nil {
		return nil, nil
	}
	return expr.CompilePredicate([]*expr.Expr{predicate}, layout)
}

// A tableWriter is one worker's way into a table's buffer.
type tableWriter struct {
	*rowstore.Writer
	side     side
	columns  []*vector.Vector
	flatKeys []vector.Vector
}

func (t *table) add(worker *pipeline.Worker, batch *vector.Batch) error {
	w := t.writers.Get(worker, func() *tableWriter {
		return &tableWriter{
			Writer: t.buffer.NewWriter(), side: newSide(t.rightFilter, t.rightColumns), flatKeys: make([]vector.Vector, len(t.keys)),
		}
	})
	batch, _, columns, err := w.side.evaluate(batch)
	if err != nil || batch == nil {
		return err
	}
	w.columns = append(w.columns[:0], columns...)
	for i := range w.flatKeys {
		w.columns[i] = compute.Flatten(&w.flatKeys[i], columns[i])
	}
	return w.Append(batch.Len, w.columns)
}

func (t *table) finish() (err error) {
	if err := t.buffer.Seal(); err != nil {
		return err
	}
	var hashed *hashIndex
	if t.rows = t.buffer.Len; len(t.keys) > 0 {
		if hashed, err = buildHashIndex(t); err != nil {
			return err
		}
	}
	switch {
	case t.search != nil && worthSearching(t, hashed):
		if t.index, err = buildSortedIndex(t, hashed); err == nil {
			err = t.compileProbing(t.search.all(), t.search.rest(t.residual))
		}
	case hashed != nil:
		t.index = *hashed
	default:
		t.index, err = buildLoopIndex(t)
	}
	return err
}

// A side evaluates expressions on those rows of one input that take part in a condition.
type side struct {
	filter    *expr.Filter // nil if all rows do
	selector  compute.Selector
	evaluator *expr.Evaluator
}

func newSide(only *expr.Predicate, program *expr.Program) side {
	s := side{evaluator: program.NewEvaluator()}
	if only != nil {
		s.filter = only.NewFilter()
	}
	return s
}

// evaluate returns a batch of the rows that take part, or nil if none does; which rows those are, or nil for all; and the values.
func (s *side) evaluate(batch *vector.Batch) (taking *vector.Batch, rows []int32, values []*vector.Vector, err error) {
	if s.filter != nil {
		if rows, err = s.filter.Select(batch); err != nil || len(rows) == 0 {
			return nil, nil, nil, err
		}
		batch = s.selector.Select(batch, rows)
	}
	values, err = s.evaluator.Eval(batch)
	return batch, rows, values, err
}
