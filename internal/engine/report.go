package engine

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/planner/explain"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

// startReport gives the statement a result whose columns are all text.
func (st *statement) startReport(columns ...string) {
	for _, name := range columns {
		st.report.Fields = append(st.report.Fields, source.Field{Name: name, Type: types.String})
	}
}

func (st *statement) addReportRow(cells ...string) {
	row := make([]vector.Value, len(cells))
	for i, cell := range cells {
		row[i].Bytes = cell
	}
	st.report.Rows = append(st.report.Rows, row)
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
