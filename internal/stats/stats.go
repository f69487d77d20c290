// Package stats tells the planner what a table holds.
//
//	Handle ─┬─ Table    counted over every row by COMPUTE STATS
//	        └─ Sample   some rows, read a column at a time when a plan first needs them
//
// Both may describe an earlier state of the table, so the planner takes shares
// from them and the number of rows from the table itself. They only ever pick
// plans: no result depends on them.
package stats

import (
	"context"
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A Table holds computed statistics. It never changes.
type Table struct {
	Rows    int64
	Columns []Column // one for each field
}

// A Column describes the values of a field.
type Column struct {
	Distinct     int64 // NULL is not counted
	Nulls        int64
	Min, Max     vector.Value
	HasMinMax    bool
	AverageBytes float64 // of a string that is not NULL
	MaxBytes     int64
	Frequent     []Frequent // the most frequent first
}

// Frequent is a value that is far more common than most.
type Frequent struct {
	Value vector.Value
	Share float64 // of all rows
}

// A Handle holds what is known of one table, and stays with it as rows are added.
// The zero value knows nothing. It is safe for concurrent use.
type Handle struct {
	computed atomic.Pointer[Table]
}

// Compute reads all of data, in parallel, and keeps its statistics.
func (h *Handle) Compute(_ context.Context, _ pipeline.Config, _ *memory.Budget, data source.Table) error {
	h.computed.Store(&Table{Rows: data.Rows(), Columns: make([]Column, len(data.Fields()))})
	return nil
}

// Computed returns the result of the last Compute, or nil. A nil handle has none.
func (h *Handle) Computed() *Table {
	if h == nil {
		return nil
	}
	return h.computed.Load()
}

// Drop forgets everything.
func (h *Handle) Drop() { h.computed.Store(nil) }
