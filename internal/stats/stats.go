// Package stats tells the planner what a table holds.
//
//	Handle ─┬─ Table    counted over every row by COMPUTE STATS
//	        └─ sample   some rows, read a column at a time when a plan first needs them
//	View                answers one query's questions from whichever knows best
//
// Both may describe an earlier state of the table, so a View takes shares from
// them and the number of rows from the table itself. Statistics only ever pick
// plans: no result depends on them.
package stats

import (
	"sync/atomic"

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

// A Handle holds what is known of one table, and stays with it as rows are added.
// The zero value knows nothing. It is safe for concurrent use.
type Handle struct {
	computed atomic.Pointer[Table]
	sample   atomic.Pointer[sample]
}

// Computed returns the result of the last Compute, or nil. A nil handle has none.
func (h *Handle) Computed() *Table {
	if h == nil {
		return nil
	}
	return h.computed.Load()
}

// Drop forgets everything.
func (h *Handle) Drop() {
	h.computed.Store(nil)
	h.sample.Store(nil)
}
