package parquet

import (
	"fmt"

	"github.com/oribi-db/oribi/vector"
)

// A reader steps through morsels. Stepping only counts rows: the columns catch up when they are asked for.
type reader struct {
	table   *Table
	fields  []int
	columns []columnReader
	input   input

	morsel     morsel
	start, end int // the batch's rows within the row group
}

// Seek moves to just before the first batch of a morsel.
func (r *reader) Seek(index int) error {
	next := r.table.morsels[index]
	// Within a row group, each column goes back only if it has to.
	if next != r.morsel {
		r.morsel = morsel{}
		for i, field := range r.fields {
			if err := r.columns[i].begin(next, field); err != nil {
				return r.columnError(next.file, i, err)
			}
		}
	}
	r.morsel, r.start, r.end = next, 0, 0
	return nil
}

// Next moves to the next batch and returns its length.
func (r *reader) Next(limit int) (int, error) {
	r.start, r.end = r.end, min(int(r.morsel.group.Rows), r.end+limit)
	return r.end - r.start, nil
}

// Column decodes the given rows of a column of the batch.
func (r *reader) Column(column int, rows []int32) (vector.Loader, error) {
	if err := r.input.use(r.morsel.file); err != nil {
		return nil, fileFormat.Error(r.morsel.file.Name, err)
	}
	loader, err := r.columns[column].load(r.start, r.end-r.start, rows)
	if err != nil {
		return nil, r.columnError(r.morsel.file, column, err)
	}
	return loader, nil
}

func (r *reader) columnError(f *file, column int, err error) error {
	return fmt.Errorf("cannot read column %q of Parquet file %q: %w", r.table.fields[r.fields[column]].Name, f.Name, err)
}

// Close frees the buffers and closes the file.
func (r *reader) Close() {
	for i := range r.columns {
		r.columns[i].free()
	}
	r.input.compressed.free()
	r.input.handle.Close()
	r.input.file = nil
}
