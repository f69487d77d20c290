// Package parquet reads Parquet files as a source.Table.
//
//	file ─ row group ─ column chunk ─ page ─ decompress ─┬─ codes ──▶ dictionary vector, or narrow numbers
//	       (morsels)                                     ├─ strings ▶ views into the page
//	                                                     └─ others ─▶ a flat vector, lent in slices
//
// Nothing is read ahead. A page is fetched and decompressed when one of its
// rows is first asked for; pages before it cost one header each. Codes and
// strings are decoded a batch at a time, and only for the rows that are wanted.
//
// A file is not trusted. Every size, count and code is checked before it is
// used, and statistics only ever become Bounds, never a vector's Range.
package parquet

import (
	"io/fs"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
)

// A Table is the rows of one or more files, in order. It keeps no file open.
type Table struct {
	fields  []source.Field
	morsels []morsel
	rows    int64
}

// A morsel is a row group that has rows.
type morsel struct {
	file  *file
	group *rowGroup
}

// Open reads the footers of the files that patterns name or match, as in
// fs.Glob. Their columns are united by name: one that a file lacks is NULL there.
func Open(files fs.FS, footers *Footers, patterns ...string) (*Table, error) {
	names, err := fileFormat.Match(files, patterns)
	if err != nil {
		return nil, err
	}
	table, opened := &Table{}, make([]*file, len(names))
	for i, name := range names {
		if opened[i], err = readFile(files, footers, name); err != nil {
			return nil, fileFormat.Error(name, err)
		}
		table.addMorsels(opened[i])
	}
	if table.fields, err = unite(opened); err != nil {
		return nil, err
	}
	return table, nil
}

func (t *Table) addMorsels(f *file) {
	for i := range f.groups {
		if group := &f.groups[i]; group.Rows > 0 {
			t.morsels, t.rows = append(t.morsels, morsel{file: f, group: group}), t.rows+group.Rows
		}
	}
}

// Fields returns the columns. A nested or unsupported one is opaque, and reading it is an error.
func (t *Table) Fields() []source.Field { return t.fields }

// Rows returns the number of rows in all files.
func (t *Table) Rows() int64 { return t.rows }

// Encoded implements source.Encoded.
func (*Table) Encoded() {}

// Morsels returns how many pieces the rows come in.
func (t *Table) Morsels() int { return len(t.morsels) }

// Bounds returns what the statistics of a morsel's row group say of a field.
func (t *Table) Bounds(morsel, field int) source.Bounds {
	m := t.morsels[morsel]
	c := m.file.column(field)
	switch {
	case c == nil:
		return source.Bounds{AllNulls: true}
	case c.unsupported != "":
		return source.Bounds{}
	}
	return c.bounds(&m.group.Chunks[c.leaf].Meta.Statistics, m.group.Rows)
}

// NewReader returns a reader of the given fields, whose buffers count against account.
func (t *Table) NewReader(fields []int, account *memory.Account) source.Reader {
	r := &reader{table: t, fields: fields, columns: make([]columnReader, len(fields))}
	r.input.compressed.account = account
	for i := range r.columns {
		r.columns[i].init(&r.input, t.fields[fields[i]].Type, account)
	}
	return r
}
