// Package source defines what the engine needs from anything that holds rows:
// loaded tables, registered Arrow records, files and table functions.
//
// A table is read in morsels, and a morsel in batches. A source only decodes;
// the scan operator skips morsels by their bounds, applies predicates and runtime
// filters, and asks for each column when rows are left that need it.
package source

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A Field describes a column of a table.
type Field struct {
	Name    string
	Type    types.Type
	NotNull bool
}

// Bounds enclose the values of a column. They need not be tight.
type Bounds struct {
	Min, Max  vector.Value // of the values that are not NULL, in SQL's order, where NaN is highest
	HasMinMax bool
	NoNulls   bool // no value is NULL
	AllNulls  bool // every value is
}

// Include widens Min and Max to enclose low and high.
func (b *Bounds) Include(low, high vector.Value) {
	if !b.HasMinMax || low.Compare(b.Min) < 0 {
		b.Min = low
	}
	if !b.HasMinMax || high.Compare(b.Max) > 0 {
		b.Max = high
	}
	b.HasMinMax = true
}

// A Table is a snapshot, which never changes. It is safe for concurrent use.
type Table interface {
	Fields() []Field
	// Rows returns the number of rows, or -1 if it is not known.
	Rows() int64
	// Morsels returns how many pieces the rows come in.
	Morsels() int
	// Bounds returns what is known of a field within a morsel, without reading it.
	Bounds(morsel, field int) Bounds
	// NewReader returns a reader of the given fields, for one goroutine.
	NewReader(fields []int, account *memory.Account) Reader
}

// An Encoded table cannot load a row without decoding its neighbours, so the planner samples it sparingly.
type Encoded interface {
	Table
	// Encoded only marks the table.
	Encoded()
}

// A Reader steps through morsels. Its columns are numbered as the fields that it was made for.
type Reader interface {
	// Seek moves to just before the first batch of a morsel.
	Seek(morsel int) error
	// Next moves to the next batch and returns its length: at most limit, and 0 at the morsel's end.
	Next(limit int) (int, error)
	// Column returns a loader of one column of the batch, valid until Next. Only
	// the given rows, ascending, will be loaded from it, or any if rows is nil.
	// It is called at most once for a column and batch; a column that is not asked for costs next to nothing.
	Column(column int, rows []int32) (vector.Loader, error)
	// Close frees what the reader holds.
	Close()
}
