package table

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
)

// A Registered is a source.Table over the caller's Arrow records. It is reference counted.
// A column's values are checked when a query first reads it, so unread columns cost nothing.
type Registered struct {
	references atomic.Int64
	records    []arrow.Record
	fields     []source.Field
	columns    []func() ([]*arrowio.Column, error) // each gives a chunk for each record
	morsels    [][]block
	rows       int64
}

// A block is at most arrowio.BlockRows rows of one record, from a multiple of that.
type block struct{ record, start, end int }

// Register returns a table, with one reference, that retains records of the given schema.
func Register(schema *arrow.Schema, records []arrow.Record) (*Registered, error) {
	for i, record := range records {
		if err := checkRecord(schema, record); err != nil {
			return nil, fmt.Errorf("record %d: %w", i+1, err)
		}
	}
	t := &Registered{records: slices.Clone(records)}
	for i, field := range schema.Fields() {
		sqlType, err := arrowio.TypeOf(field.Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		// Arrow does not enforce a field's nullability, so no column is NOT NULL.
		t.fields = append(t.fields, source.Field{Name: field.Name, Type: sqlType})
		t.columns = append(t.columns, sync.OnceValues(func() ([]*arrowio.Column, error) { return t.importColumn(i) }))
	}
	for _, record := range records {
		record.Retain()
	}
	t.cutMorsels()
	t.Retain()
	return t, nil
}

func checkRecord(schema *arrow.Schema, record arrow.Record) error {
	if record == nil || len(record.Columns()) != record.Schema().NumFields() {
		return errors.New("it is nil, or has been released")
	}
	if len(record.Columns()) != schema.NumFields() {
		return fmt.Errorf("it has %d columns, but the table has %d", record.NumCols(), schema.NumFields())
	}
	for i, column := range record.Columns() {
		field, name := schema.Field(i), record.ColumnName(i)
		if name != field.Name || !arrow.TypeEqual(column.DataType(), field.Type) {
			return fmt.Errorf("column %d is %q of type %s, but the table's is %q of type %s", i+1, name, column.DataType(), field.Name, field.Type)
		}
		if int64(column.Len()) < record.NumRows() {
			return fmt.Errorf("column %q has %d of its %d rows", name, column.Len(), record.NumRows())
		}
	}
	return nil
}

// cutMorsels makes each block a morsel, but puts small ones together.
func (t *Registered) cutMorsels() {
	filled := arrowio.BlockRows
	for i, record := range t.records {
		for start, rows := 0, int(record.NumRows()); start < rows; start += arrowio.BlockRows {
			next := block{record: i, start: start, end: min(start+arrowio.BlockRows, rows)}
			if filled += next.end - start; filled > arrowio.BlockRows {
				t.morsels, filled = append(t.morsels, nil), next.end-start
			}
			last := &t.morsels[len(t.morsels)-1]
			*last = append(*last, next)
		}
		t.rows += record.NumRows()
	}
}

func (t *Registered) importColumn(field int) ([]*arrowio.Column, error) {
	chunks := make([]arrow.Array, len(t.records))
	for i, record := range t.records {
		chunks[i] = record.Column(field)
	}
	columns, err := arrowio.NewColumns(chunks...)
	if err != nil {
		return nil, fmt.Errorf("column %q: %w", t.fields[field].Name, err)
	}
	return columns, nil
}

// Retain adds a reference.
func (t *Registered) Retain() { t.references.Add(1) }

// Release drops a reference. The last releases the records.
func (t *Registered) Release() {
	if t.references.Add(-1) == 0 {
		for _, record := range t.records {
			record.Release()
		}
	}
}

// Fields implements source.Table.
func (t *Registered) Fields() []source.Field { return t.fields }

// Rows implements source.Table.
func (t *Registered) Rows() int64 { return t.rows }

// Morsels implements source.Table.
func (t *Registered) Morsels() int { return len(t.morsels) }

// Bounds implements source.Table.
func (t *Registered) Bounds(morsel, field int) source.Bounds {
	chunks, err := t.columns[field]()
	if err != nil { // reading the column reports it
		return source.Bounds{}
	}
	var all vector.Range
	noNulls := true
	for i, b := range t.morsels[morsel] {
		values := chunks[b.record].BlockRange(b.start / arrowio.BlockRows)
		if i == 0 {
			all = values
		}
		all, noNulls = all.Union(values), noNulls && !chunks[b.record].MayHaveNulls()
	}
	return source.Bounds{Min: vector.IntValue(all.Min), Max: vector.IntValue(all.Max), HasMinMax: all.Known, NoNulls: noNulls}
}

// NewReader implements source.Table.
func (t *Registered) NewReader(fields []int, _ *memory.Account) source.Reader {
	return &registeredReader{table: t, fields: fields, windows: make([]arrowio.Window, len(fields))}
}

type registeredReader struct {
	cursor
	table   *Registered
	fields  []int
	record  int
	later   []block // of the morsel
	windows []arrowio.Window
}

func (r *registeredReader) Seek(morsel int) error {
	r.cursor, r.later = cursor{}, r.table.morsels[morsel]
	return nil
}

func (r *registeredReader) Next(limit int) (int, error) {
	if r.start+r.length == r.end && len(r.later) > 0 {
		next := r.later[0]
		r.cursor, r.record, r.later = cursor{start: next.start, end: next.end}, next.record, r.later[1:]
	}
	return r.cursor.Next(limit)
}

func (r *registeredReader) Column(column int, _ []int32) (vector.Loader, error) {
	chunks, err := r.table.columns[r.fields[column]]()
	if err != nil {
		return nil, err
	}
	window := &r.windows[column]
	window.Column, window.Start, window.Len = chunks[r.record], r.start, r.length
	return window, nil
}
