package catalog

import (
	"slices"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/stats"
)

// Data is the rows of a table, which are freed when their last holder releases them.
type Data interface {
	source.Table
	Retain()
	Release()
}

// An Entry is a view, or else a table.
type Entry struct {
	Name string // as it was first spelled
	View *sql.CreateView

	Data       Data
	PrimaryKey []int      // positions among Data's fields, or nil
	Defaults   []sql.Expr // for each field, or nil; a field with no default has nil
	Stats      *stats.Handle
	Indexes    []Index
}

// An Index is what CREATE INDEX declared. No scan uses one, so only a unique index has an effect.
type Index struct {
	Name      string
	UniqueKey []int // positions among the table's fields; nil unless the index is unique
}

// FindIndex returns the position of an index in Indexes, or -1.
func (e *Entry) FindIndex(name string) int {
	return slices.IndexFunc(e.Indexes, func(index Index) bool { return keyOf(index.Name) == keyOf(name) })
}

func (e *Entry) retain() {
	if e != nil && e.Data != nil {
		e.Data.Retain()
	}
}

func (e *Entry) release() {
	if e != nil && e.Data != nil {
		e.Data.Release()
	}
}
