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
	"fmt"
	"io/fs"
	"strings"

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
	var united unitedSchema
	table := &Table{}
	for _, pattern := range patterns {
		names, err := match(files, pattern)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			f, err := readFile(files, footers, name)
			if err != nil {
				return nil, fileError(name, err)
			}
			if err := united.add(f); err != nil {
				return nil, err
			}
			table.addMorsels(f)
		}
	}
	table.fields = united.finish()
	return table, nil
}

// match lists the files of a pattern. A file whose very name is the pattern wins.
func match(files fs.FS, pattern string) ([]string, error) {
	if _, err := fs.Stat(files, pattern); err == nil || !strings.ContainsAny(pattern, "*?[") {
		return []string{pattern}, nil
	}
	matches, err := fs.Glob(files, pattern)
	if err != nil {
		return nil, fileError(pattern, err)
	}
	var names []string
	for _, name := range matches {
		if info, err := fs.Stat(files, name); err != nil || !info.IsDir() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("no file matches %q", pattern)
	}
	return names, nil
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
