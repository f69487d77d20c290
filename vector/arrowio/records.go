package arrowio

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	// A record is complete once it has this many rows.
	recordRows = 8192
	// The strings and opaque values of a record take at most this many bytes, unless it has only one row.
	recordBytes = 16 << 20
)

// A RecordBuilder turns batches into records, merging thin batches and cutting
// heavy ones. It is for one goroutine, and must not be used after an error.
type RecordBuilder struct {
	schema      *arrow.Schema
	emit        func(arrow.Record) error
	columns     []*exporter
	parts       []vector.Vector // the rows of the batch that are being added
	rows, bytes int
	expectFull  bool // the last record was complete, so the next is allocated at that size
}

// NewRecordBuilder returns a builder that passes each record, and its one reference, to emit.
// The schema's fields must have the DataType of each of columnTypes.
func NewRecordBuilder(schema *arrow.Schema, columnTypes []types.Type, emit func(arrow.Record) error) *RecordBuilder {
	b := &RecordBuilder{schema: schema, emit: emit, parts: make([]vector.Vector, len(columnTypes))}
	for i, t := range columnTypes {
		b.columns = append(b.columns, newExporter(t, schema.Field(i).Type))
	}
	return b
}

// Push copies a batch, and emits the records that it completes.
func (b *RecordBuilder) Push(batch *vector.Batch) error { return b.push(batch, 0, batch.Len) }

func (b *RecordBuilder) push(batch *vector.Batch, start, n int) error {
	bytes := 0
	for i, column := range b.columns {
		part := &b.parts[i]
		compute.Slice(part, batch.Column(i), start, n)
		if column.sqlType.HeldAsBytes() {
			bytes += compute.StringBytes(part)
		}
	}
	if bytes > recordBytes && n > 1 {
		if err := b.push(batch, start, n/2); err != nil {
			return err
		}
		return b.push(batch, start+n/2, n-n/2)
	}
	if b.bytes+bytes > recordBytes {
		if err := b.Flush(); err != nil {
			return err
		}
	}
	return b.add(n, bytes)
}

func (b *RecordBuilder) add(n, bytes int) error {
	for i, column := range b.columns {
		if b.rows == 0 && b.expectFull {
			column.reserve(&b.parts[i])
		}
		if err := column.add(&b.parts[i]); err != nil {
			return fmt.Errorf("column %q: %w", b.schema.Field(i).Name, err)
		}
	}
	b.rows, b.bytes = b.rows+n, b.bytes+bytes
	if b.rows >= recordRows {
		return b.Flush()
	}
	return nil
}

// reserve makes room for a complete record of rows like those of sample.
func (e *exporter) reserve(sample *vector.Vector) {
	if e.sqlType.ID == types.OpaqueID {
		return
	}
	e.slots = make([]byte, 0, (recordRows+1)*e.width)
	if e.shape == shapeBytes {
		expected := compute.StringBytes(sample) * recordRows / sample.Len
		e.extra = make([]byte, 0, min(expected+expected/16+vector.MaxInline, recordBytes/8))
	}
}

// Flush emits the rows that are held back, if there are any.
func (b *RecordBuilder) Flush() error {
	if b.rows == 0 {
		return nil
	}
	arrays := make([]arrow.Array, len(b.columns))
	for i, column := range b.columns {
		values, err := column.array()
		if err != nil {
			return fmt.Errorf("column %q: %w", b.schema.Field(i).Name, err)
		}
		defer values.Release()
		arrays[i] = values
	}
	record := array.NewRecord(b.schema, arrays, int64(b.rows))
	b.expectFull, b.rows, b.bytes = b.rows >= recordRows, 0, 0
	return b.emit(record)
}
