package oribi

import (
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/oribi-db/oribi/internal/engine"
)

// A Result streams the rows of a query, in order, to one goroutine. The query runs only a
// little ahead of the reader, and holds no thread while it waits. So it can still fail after
// some records: check Err once Next has returned false.
//
// The result of a statement that gives no rows, such as INSERT, has no columns.
type Result struct {
	rows       *engine.Rows
	record     arrow.Record
	err        error
	references atomic.Int64
}

var _ array.RecordReader = (*Result)(nil)

func newResult(rows *engine.Rows) *Result {
	result := &Result{rows: rows}
	result.references.Store(1)
	return result
}

// Schema describes the records. Each SQL type always has the same Arrow type.
func (r *Result) Schema() *arrow.Schema { return r.rows.Schema() }

// Next waits for the next record, and returns false at the end or after an error.
func (r *Result) Next() bool {
	r.dropRecord()
	r.record, r.err = r.rows.Next()
	return r.record != nil
}

// Record returns the current record, which is not empty. It is valid until Next or
// Release; retain it to keep it for longer, even after the database is closed.
func (r *Result) Record() arrow.Record { return r.record }

// Err returns the error that ended the result, if one did.
func (r *Result) Err() error { return r.err }

// Retain adds a reference to the result.
func (r *Result) Retain() { r.references.Add(1) }

// Release drops a reference. Dropping the last one stops the query and frees its memory.
func (r *Result) Release() {
	if r.references.Add(-1) == 0 {
		r.dropRecord()
		r.rows.Close()
	}
}

func (r *Result) dropRecord() {
	if r.record != nil {
		r.record.Release()
		r.record = nil
	}
}
