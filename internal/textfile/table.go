// Package textfile reads CSV and JSON Lines files as a source.Table.
//
//	file ─ decompress, decode ─ cut ─▶ blocks ─ split ─▶ cells ─┬─ survey ─▶ rows, types
//	                                  (morsels)                 └─ parse ──▶ vectors
//
// Opening a file surveys all of it. One worker at a time cuts off the next block at
// the end of a record, and then checks and profiles that block alongside the others.
// So the types hold every value, the number of rows is exact, and a block can later
// be read alone. A Cache spares later queries the survey of a file that has not changed.
//
// A scan splits a block into cells, and parses only the columns and rows that are
// asked for. Each block's checksum proves that it is still what the survey saw.
// Text that cannot be read from its middle, as that of a gzip file, is kept in memory,
// lightly compressed.
package textfile

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/textvalue"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector/types"
)

// The formats.
const (
	CSV  fileset.Format = "CSV"
	JSON fileset.Format = "JSON Lines"
)

// A Choice is an option that is inferred unless it is set.
type Choice uint8

// The choices.
const (
	Infer Choice = iota
	Yes
	No
)

func (c Choice) or(inferred bool) bool { return c == Yes || c == Infer && inferred }

// Options say how to read files. What they leave unset is inferred.
type Options struct {
	Syntax
	Names   []string       // for the first columns of each file, in place of its own
	Types   []source.Field // of the columns with these names
	AllText bool           // the other columns are STRING
	Instant types.Type     // the type of times that have a zone
}

// Syntax is the part of the options that a survey depends on.
type Syntax struct {
	Format      fileset.Format
	Encoding    string              // a name from the WHATWG Encoding Standard
	Excluded    textvalue.Spellings // of numbers and dates
	DateFormats []string            // as for strptime

	// The rest is for CSV.
	Delimiter     byte
	Quote, Escape byte // a double quote if 0
	Unquoted      bool // no character quotes
	Header        Choice
	Skip          int // lines, if HasSkip
	HasSkip       bool
	Nulls         []string // cells that are NULL, besides the empty one
	Trim          Choice   // spaces around cells are dropped
	QuotedNulls   Choice   // a cell in quotes may be NULL too
	NullPadding   bool     // a row may lack its last cells
	KeepEmptyRows bool     // a row of bare delimiters is a row of NULLs

	blockSize int // for tests
}

// A Host lends what opening files takes.
type Host struct {
	Files    fs.FS
	Cache    *Cache
	Instance *pipeline.Instance // which must be running
	Memory   *memory.Account    // for kept text; it must outlive the table
}

// A Table is the rows of one or more files, in order. It keeps no file open.
type Table struct {
	format  fileset.Format
	fields  []source.Field
	morsels []morsel
	rows    int64
}

// A morsel is a block that has rows.
type morsel struct {
	file  *file
	block *block
}

// A file is one of a table's files.
type file struct {
	*survey
	columns fileset.Columns
	forms   []textvalue.Form // by column
}

// Open surveys the files that patterns name or match. Their columns are united by name.
func Open(host Host, options Options, patterns ...string) (*Table, error) {
	names, err := options.Format.Match(host.Files, patterns)
	if err != nil {
		return nil, err
	}
	surveys, err := host.surveyAll(names, options.Syntax)
	if err != nil {
		return nil, err
	}
	t, union, files := &Table{format: options.Format}, fileset.Union{Format: options.Format}, make([]file, len(surveys))
	for i, s := range surveys {
		if files[i], err = t.add(s, &union, options.Names); err != nil {
			return nil, err
		}
		for j := range s.blocks {
			t.morsels, t.rows = append(t.morsels, morsel{&files[i], &s.blocks[j]}), t.rows+int64(s.blocks[j].rows)
		}
	}
	if t.fields = union.Fields(); len(t.fields) == 0 {
		return nil, t.format.Error(names[0], errNoColumns)
	}
	for field := range t.fields {
		t.infer(field, files, &options)
	}
	return t, t.setTypes(options.Types)
}

func (t *Table) add(s *survey, union *fileset.Union, names []string) (f file, err error) {
	if len(names) > len(s.names) && len(s.names) > 0 {
		return f, t.format.Error(s.Name, fmt.Errorf("it has %d columns, but the options name %d", len(s.names), len(names)))
	}
	columns := make([]source.Field, len(s.names))
	for i, name := range s.names {
		if columns[i].Name = name; i < len(names) {
			columns[i].Name = names[i]
		}
	}
	f = file{survey: s, forms: make([]textvalue.Form, len(columns))}
	f.columns, err = union.Add(s.Name, columns)
	return f, err
}

// infer gives a field the type that holds its values in all files.
func (t *Table) infer(field int, files []file, options *Options) {
	var united textvalue.Profile
	for _, f := range files {
		if column := f.columns.Of(field); column >= 0 {
			united.Unite(f.profiles[column])
		}
	}
	for _, f := range files {
		if column := f.columns.Of(field); column >= 0 {
			f.forms[column] = f.profiles[column].Form(&f.conventions, &united)
		}
	}
	if t.fields[field].Type = united.Type(options.Instant); options.AllText {
		t.fields[field].Type = types.String
	}
}

func (t *Table) setTypes(given []source.Field) error {
	for _, column := range given {
		field := slices.IndexFunc(t.fields, func(f source.Field) bool { return strings.EqualFold(f.Name, column.Name) })
		if field < 0 {
			return fmt.Errorf("the options give a type to the column %q, which no %s file has", column.Name, t.format)
		}
		t.fields[field].Type = column.Type
	}
	return nil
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
	return &reader{table: t, fields: fields, account: account, parsers: make([]*textvalue.Parser, len(fields))}
}
