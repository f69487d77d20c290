package catalog

import (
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
