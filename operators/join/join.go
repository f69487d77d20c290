// Package join joins two streams.
//
//	right ─▶ table: buffer ─▶ index ──▶ runtime filters
//	                            │
//	left ──▶ matcher: runs of candidates ─▶ pairs ─▶ residual ─▶ the kind's output
//
// An index answers one question: for each probe row, which runs of consecutive
// build rows may match? A hash index gives the rows of the key, a sorted index those
// that satisfy inequalities, and a nested loop gives all. Everything after that is
// shared: residual conditions, and what each kind of join makes of the matches.
//
// No values are copied on the way out. Output columns are promises, of probe rows
// and of build rows, which a later operator loads if it still needs them.
package join

import (
	"errors"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/runtimefilter"
	"github.com/oribi-db/oribi/vector"
)

// ErrSeveralRows is the error of a single join that finds two matches.
var ErrSeveralRows = errors.New("a scalar subquery returned more than one row")

type join struct {
	env         pipeline.Env
	node        *plan.Join
	left, right pipeline.Stream
	board       *runtimefilter.Board

	main *table
	// unknowns find, for a join with a Membership, the rows for which that is NULL.
	unknowns []*table

	// The output is fromLeft, then fromRight, then the mark.
	columns   expr.Layout
	fromLeft  []int // positions in the left input
	fromRight []int // positions in the main table's payload

	// matchedRight holds the build rows that each worker has matched, if the kind needs them.
	matchedRight pipeline.PerWorker[vector.Bitmap]
}

// New returns the stream of a join.
func New(env pipeline.Env, node *plan.Join, left, right pipeline.Stream, needed expr.ColumnSet, board *runtimefilter.Board) (pipeline.Stream, error) {
	j := &join{env: env, node: node, left: left, right: right, board: board}
	if node.Kind.YieldsLeft() {
		j.columns, j.fromLeft = left.Columns().Keep(needed)
	}
	var stored expr.Layout
	if node.Kind.YieldsRight() {
		stored, _ = right.Columns().Keep(needed)
		stored = slices.DeleteFunc(stored, j.takeFromLeft)
	}
	main, unknowns := conditionsOf(node, left.Columns(), right.Columns())
	main.countsMatches = node.Kind.YieldsRight()
	var err error
	if j.main, err = j.newTable(main, stored); err != nil {
		return nil, err
	}
	for _, condition := range unknowns {
		unknown, err := j.newTable(condition, nil)
		if err != nil {
			return nil, err
		}
		j.unknowns = append(j.unknowns, unknown)
	}
	for i, column := range stored {
		j.columns, j.fromRight = append(j.columns, column), append(j.fromRight, i)
	}
	if node.Kind == plan.Mark {
		j.columns = append(j.columns, node.Mark)
	}
	return j, nil
}

// takeFromLeft outputs a right key column as its left twin, where the two are
// sure to be the same, so that the table need not store it. Equal floats may
// differ in the sign of zero.
func (j *join) takeFromLeft(column expr.Column) bool {
	if j.node.Kind != plan.Inner || column.Type.IsFloat() {
		return false
	}
	for _, key := range j.node.Keys {
		if key.Right.Op == expr.OpColumn && key.Right.Column == column.ID && key.Left.Op == expr.OpColumn {
			j.columns, j.fromLeft = append(j.columns, column), append(j.fromLeft, j.left.Columns().Position(key.Left.Column))
			return true
		}
	}
	return false
}

// Columns implements pipeline.Stream.
func (j *join) Columns() expr.Layout { return j.columns }

// Run implements pipeline.Stream.
func (j *join) Run(into pipeline.Sink) error {
	if err := j.build(); err != nil {
		return err
	}
	kind := j.node.Kind
	if j.main.rows == 0 && !kind.KeepsUnmatchedLeft() {
		return nil
	}
	if kind.KeepsUnmatchedRight() || kind == plan.RightSemi {
		j.matchedRight = pipeline.NewPerWorker[vector.Bitmap](j.env.Instance)
	}
	err := j.left.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) { return j.newProbe(w, into) })
	if err != nil || j.matchedRight == nil {
		return err
	}
	return j.emitRight(into)
}

// build runs the right input into the tables, indexes them and publishes the runtime filters.
func (j *join) build() error {
	tables := append([]*table{j.main}, j.unknowns...)
	err := j.right.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return pipeline.PushFunc(func(batch *vector.Batch) error {
			for _, t := range tables {
				if err := t.add(w, batch); err != nil {
					return err
				}
			}
			return nil
		}), nil
	})
	if err != nil {
		return err
	}
	for _, t := range tables {
		if err := t.finish(); err != nil {
			return err
		}
	}
	if j.env.Stats != nil {
		j.env.Stats.Note("table: " + j.main.index.form())
	}
	if err := j.publishFilters(); err != nil {
		return err
	}
	for _, t := range tables {
		t.buffer.DropChunks()
	}
	return nil
}

func (j *join) publishFilters() error {
	for _, filter := range j.node.Filters {
		keys := runtimefilter.Keys{
			Rows: j.main.buffer, Column: filter.Key, NullSafe: j.node.Keys[filter.Key].NullSafe, TargetRows: filter.TargetRows,
		}
		if hashed, ok := j.main.index.(hashIndex); ok {
			keys.Set = hashed.KeySet()
		}
		if err := j.board.Publish(j.env, filter.ID, keys); err != nil {
			return err
		}
	}
	return nil
}
