// Package arrowfile reads Arrow IPC files and streams as a source.Table.
//
//	[ARROW1] schema │ dictionary │ batch │ batch │ dictionary │ batch │ … [footer ARROW1]
//	                               (morsels)
//
// A file holds a stream, so both are read as one. Opening visits only the metadata
// of each message. A scan gives Arrow's decoder the schema, the dictionaries so far
// and then one batch, so workers decode batches side by side, and each holds only one.
//
// A file is not trusted. The counts that Arrow's decoder would allocate by are checked
// first, its buffers count against the memory limit, and arrowio checks the values.
package arrowfile

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector/arrowio"
)

const fileFormat fileset.Format = "Arrow"

// A Table is the rows of one or more files, in order. It keeps no file open.
type Table struct {
	fields  []source.Field
	morsels []morsel
	rows    int64
}

// A morsel is a record batch that has rows.
type morsel struct {
	file         *file
	batch        *message
	dictionaries int // how many of the file's come before it
}

type file struct {
	fileset.File
	schema       *message
	dictionaries []*message
	columns      fileset.Columns
}

// Open reads the metadata of the files that patterns name or match. Their columns are united by name.
func Open(files fs.FS, patterns ...string) (*Table, error) {
	names, err := fileFormat.Match(files, patterns)
	if err != nil {
		return nil, err
	}
	t, union := &Table{}, fileset.Union{Format: fileFormat}
	for _, name := range names {
		f := &file{}
		columns, err := t.add(f, files, name)
		if err != nil {
			return nil, fileFormat.Error(name, err)
		}
		if f.columns, err = union.Add(name, columns); err != nil {
			return nil, err
		}
	}
	if t.fields = union.Fields(); len(t.fields) == 0 {
		return nil, fileFormat.Error(names[0], errors.New("it has no columns"))
	}
	return t, nil
}

// add adds the morsels of a file, and returns its columns.
func (t *Table) add(f *file, files fs.FS, name string) (_ []source.Field, err error) {
	var handle fileset.Handle
	if f.File, handle, err = fileset.Open(files, name); err != nil {
		return nil, err
	}
	defer handle.Close()
	messages, err := readMessages(handle, f.Size)
	if err != nil {
		return nil, err
	}
	f.schema = messages[0]
	for _, m := range messages[1:] {
		if m.kind == dictionaryMessage {
			f.dictionaries = append(f.dictionaries, m)
		} else if m.rows > 0 {
			t.morsels, t.rows = append(t.morsels, morsel{f, m, len(f.dictionaries)}), t.rows+m.rows
		}
	}
	var d decoder
	if err := d.begin(f); err != nil {
		return nil, err
	}
	var columns []source.Field
	for i, field := range d.records.Schema().Fields() {
		sqlType, err := arrowio.TypeOf(field.Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		if decimal, ok := f.schema.decimals[i]; ok {
			sqlType = decimal
		}
		columns = append(columns, source.Field{Name: field.Name, Type: sqlType})
	}
	return columns, nil
}

// Fields implements source.Table.
func (t *Table) Fields() []source.Field { return t.fields }

// Rows implements source.Table.
func (t *Table) Rows() int64 { return t.rows }

// Encoded implements source.Encoded.
func (*Table) Encoded() {}

// Morsels implements source.Table.
func (t *Table) Morsels() int { return len(t.morsels) }

// Bounds implements source.Table.
func (t *Table) Bounds(morsel, field int) source.Bounds {
	return source.Bounds{AllNulls: t.morsels[morsel].file.columns.Of(field) < 0}
}

// NewReader implements source.Table.
func (t *Table) NewReader(fields []int, account *memory.Account) source.Reader {
	return &reader{table: t, fields: fields, columns: make([]column, len(fields)), decoder: decoder{account: account}}
}
