package engine

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/explain"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

// readAhead is how many finished records may wait for the reader.
const readAhead = 8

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

// stream plans a query and starts it on a goroutine of its own.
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
	go func() {
		defer close(rows.records)
		defer st.end()
		rows.failure = pipeline.Guard(func() error { return st.run(query, shape.sink(rows.sendInOrder)) })
	}()
	return rows, nil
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

func reportRows(report explain.Report) (*Rows, error) {
	shape := shapeOf(report.Fields)
	var records []arrow.Record
	builder := arrowio.NewRecordBuilder(shape.schema, shape.types, func(record arrow.Record) error {
		records = append(records, record)
		return nil
	})
	if len(report.Rows) > 0 {
		if err := builder.Push(reportBatch(report)); err != nil {
			return nil, err
		}
	}
	err := builder.Flush()
	rows := &Rows{schema: shape.schema, records: make(chan arrow.Record, len(records)), ctx: context.Background(), stop: func(error) {}}
	for _, record := range records {
		rows.records <- record
	}
	close(rows.records)
	return rows, err
}

func reportBatch(report explain.Report) *vector.Batch {
	batch := &vector.Batch{}
	batch.Reset(len(report.Fields), len(report.Rows))
	values := make([]vector.Value, len(report.Rows))
	for i, field := range report.Fields {
		for row := range values {
			values[row] = report.Rows[row][i]
		}
		column := &vector.Vector{}
		column.SetValues(field.Type, values...)
		batch.Set(i, column)
	}
	return batch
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
