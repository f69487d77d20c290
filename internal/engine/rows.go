package engine

import (
	"context"
	"errors"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	// readAhead is how many finished records may wait for the reader.
	readAhead = 8
	// A query of at most tinyRows runs on the caller's goroutine, as starting another would be much of its cost.
	tinyRows = 1 << 14
)

// Rows hands the records of a result to one goroutine.
type Rows struct {
	schema  *arrow.Schema
	records chan arrow.Record // closed once the statement has ended
	failure error             // of the statement; set before records is closed
	ctx     context.Context   // the caller's
	stop    context.CancelCauseFunc

	ended bool
	err   error // as the reader has seen it
}

// Schema describes the records.
func (r *Rows) Schema() *arrow.Schema { return r.schema }

// Next returns a record that the caller must release, or nil at the end.
func (r *Rows) Next() (arrow.Record, error) {
	if r.ended {
		return nil, r.err
	}
	if r.ctx.Err() != nil {
		r.Close()
		r.err = context.Cause(r.ctx)
		return nil, r.err
	}
	record, ok := <-r.records
	if !ok {
		r.ended, r.err = true, r.failure
	}
	return record, r.err
}

// Close stops the statement and waits for it to end.
func (r *Rows) Close() {
	r.stop(nil)
	for record := range r.records {
		record.Release()
	}
	r.ended = true
}

// stream plans a query and starts it.
func (s *Session) stream(ctx context.Context, node *sql.Query, parameters []*expr.Expr) (*Rows, error) {
	st, err := s.begin(ctx, parameters)
	if err != nil {
		return nil, err
	}
	var query *logical.Query
	var shape resultShape
	err = pipeline.Guard(func() (err error) {
		if query, err = st.plan(bind.Query(node, st.bindOptions())); err == nil {
			shape = shapeOf(outputFields(query))
		}
		return err
	})
	if err != nil {
		st.end()
		return nil, err
	}
	rows := &Rows{schema: shape.schema, records: make(chan arrow.Record, readAhead), ctx: ctx, stop: st.cancel}
	run := func(send func(*pipeline.Worker, arrow.Record) error) {
		rows.failure = pipeline.Guard(func() error { return st.run(query, shape.sink(send)) })
	}
	end := func() {
		st.end()
		close(rows.records)
	}
	if isTiny(query) {
		if run(rows.sendWithoutWaiting); !errors.Is(rows.failure, errNoRoom) {
			end()
			return rows, nil
		}
		for range len(rows.records) {
			(<-rows.records).Release()
		}
	}
	go func() {
		defer end()
		run(rows.sendInOrder)
	}()
	return rows, nil
}

// isTiny reports whether no step of a query can see more than tinyRows rows, however its joins match.
func isTiny(query *logical.Query) bool {
	bound := 1.0
	plan.Walk(query.Root, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Scan:
			bound *= float64(uint64(query.Tables[node.Source].Data.Rows())) + 1 // Unknown, -1, counts as huge.
		case *plan.Values:
			bound *= float64(len(node.Tuples) + 1)
		case *plan.Aggregate:
			bound *= float64(len(node.Sets) + 1)
		}
	})
	return bound <= tinyRows && len(query.Shared) == 0 && len(query.Recursions) == 0 && query.Nodes <= 1
}

// errNoRoom stops a tiny query whose rows are so long that it must be streamed after all.
var errNoRoom = errors.New("the result does not fit its buffer")

func (r *Rows) sendWithoutWaiting(w *pipeline.Worker, record arrow.Record) error {
	return w.InOrder(func(*pipeline.Worker) error {
		select {
		case r.records <- record:
			return nil
		default:
			return errNoRoom
		}
	})
}

func (r *Rows) sendInOrder(w *pipeline.Worker, record arrow.Record) error {
	return w.InOrder(func(w *pipeline.Worker) error {
		select {
		case r.records <- record:
			return nil
		default:
		}
		return w.Wait(func(stop <-chan struct{}) {
			select {
			case r.records <- record:
			case <-stop:
			}
		})
	})
}

// discardRows builds a query's records all the same, so that it does the work and meets the errors that a reader would.
func (st *statement) discardRows(node *sql.Query) error {
	query, err := st.plan(bind.Query(node, st.bindOptions()))
	if err != nil {
		return err
	}
	return st.run(query, shapeOf(outputFields(query)).sink(func(_ *pipeline.Worker, record arrow.Record) error {
		record.Release()
		return nil
	}))
}

// A resultShape is the columns of a result, in Arrow's terms and in ours.
type resultShape struct {
	schema *arrow.Schema
	types  []types.Type
}

func shapeOf(fields []source.Field) resultShape {
	arrowFields, sqlTypes := make([]arrow.Field, len(fields)), make([]types.Type, len(fields))
	for i, field := range fields {
		arrowFields[i] = arrow.Field{Name: field.Name, Type: arrowio.DataType(field.Type), Nullable: true}
		sqlTypes[i] = field.Type
	}
	return resultShape{arrow.NewSchema(arrowFields, nil), sqlTypes}
}

func (s resultShape) sink(emit func(*pipeline.Worker, arrow.Record) error) pipeline.Sink {
	return func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return arrowio.NewRecordBuilder(s.schema, s.types, func(record arrow.Record) error { return emit(w, record) }), nil
	}
}

func outputFields(query *logical.Query) []source.Field {
	fields := make([]source.Field, len(query.Output))
	for i, column := range query.Output {
		fields[i] = source.Field{Name: column.Name, Type: column.Type}
	}
	return fields
}
