// Package table holds the tables that live in memory: loaded tables, in the
// engine's own layout; registered Arrow records, which are not copied; and ranges of integers.
//
// A loaded table is a series of snapshots that share one store:
//
//	snapshot   [ sealed | sealed | sealed ] [ tail | tail ]    a segment is a morsel
//	segment    a chunk for each column: a vector and its min-max
//	store      the sealed segments' memory, a dictionary for each string column, an index for each key
//
// A chunk holds integers in the narrowest kind that fits, and strings as codes of
// the column's dictionary unless too few of them repeat. Segments never change.
// Dictionaries only grow, so a snapshot sees a prefix and its codes stay valid.
//
// The tail holds the small segments that small writes leave. Each is merged into
// its successor once that is nearly as large, so there are few of them and a row
// is copied only a logarithmic number of times. A tail segment is freed with the
// last snapshot that holds it, and all the rest with the table's last snapshot.
//
// Rows have ascending numbers, by which key indexes and Delete refer to them.
package table

import (
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A Definition describes a loaded table.
type Definition struct {
	Name       string
	Fields     []source.Field
	PrimaryKey []int   // positions in Fields
	Unique     [][]int // like PrimaryKey, but a row with a NULL in a key conflicts with no other
}

// A store holds what the snapshots of a table share.
type store struct {
	Definition
	budget      *memory.Budget
	segmentRows int
	snapshots   atomic.Int64

	mu           sync.Mutex // held throughout a write
	version      int        // of the latest snapshot
	accounts     []*memory.Account
	adopted      []*segment    // small segments that have left the tail
	dictionaries []*dictionary // for each column; nil unless it holds bytes
	keys         []*keyIndex
}

// A Loaded is a snapshot of a loaded table, and a source.Table. It is reference counted.
type Loaded struct {
	store      *store
	references atomic.Int64
	version    int

	sealed, tail []*segment
	rows         int64
	end          int64 // the number of the next row; Delete leaves gaps before sealed segments and before the tail
	replaced     int64 // how many rows' memory Delete has left unused
	columns      []columnView
}

// A columnView holds what is the same in all the vectors of a snapshot's column.
type columnView struct {
	dictionary *vector.Dictionary
	ranges     [vector.KindInt128]vector.Range // of the chunks of each kind
}

// New returns an empty table with one reference.
func New(definition Definition, budget *memory.Budget) *Loaded {
	return newTable(definition, budget, segmentRowsFor(len(definition.Fields)))
}

func newTable(definition Definition, budget *memory.Budget, segmentRows int) *Loaded {
	s := &store{Definition: definition, budget: budget, segmentRows: segmentRows}
	s.Fields = slices.Clone(s.Fields)
	for _, column := range s.PrimaryKey {
		s.Fields[column].NotNull = true
	}
	account := s.newAccount()
	s.accounts = append(s.accounts, account)
	s.dictionaries = make([]*dictionary, len(s.Fields))
	for i, field := range s.Fields {
		if field.Type.HeldAsBytes() {
			s.dictionaries[i] = newDictionary(account)
		}
	}
	if len(s.PrimaryKey) > 0 {
		s.keys = append(s.keys, newKeyIndex("PRIMARY KEY", s.PrimaryKey, account))
	}
	for _, columns := range s.Unique {
		s.keys = append(s.keys, newKeyIndex("UNIQUE", columns, account))
	}
	return (&Loaded{store: s, columns: make([]columnView, len(s.Fields))}).publish()
}

func (s *store) newAccount() *memory.Account { return s.budget.NewAccount("table " + s.Name) }

// publish makes t the latest snapshot, and gives it its first reference.
func (t *Loaded) publish() *Loaded {
	t.store.version++
	t.version = t.store.version
	t.store.snapshots.Add(1)
	for _, s := range t.tail {
		s.retain()
	}
	t.Retain()
	return t
}

// Definition returns the table's definition, in which the primary key's fields are NOT NULL.
func (t *Loaded) Definition() Definition { return t.store.Definition }

// Empty returns a new table of the same definition.
func (t *Loaded) Empty() *Loaded {
	return newTable(t.store.Definition, t.store.budget, t.store.segmentRows)
}

// Retain adds a reference.
func (t *Loaded) Retain() { t.references.Add(1) }

// Release drops a reference. After the last, no vector that was read from t may be used.
func (t *Loaded) Release() {
	if t.references.Add(-1) > 0 {
		return
	}
	for _, s := range t.tail {
		s.release()
	}
	if t.store.snapshots.Add(-1) > 0 {
		return
	}
	for _, s := range t.store.adopted {
		s.release()
	}
	for _, account := range t.store.accounts {
		account.Close()
	}
}

// Fields implements source.Table.
func (t *Loaded) Fields() []source.Field { return t.store.Fields }

// Rows implements source.Table.
func (t *Loaded) Rows() int64 { return t.rows }

// Morsels implements source.Table.
func (t *Loaded) Morsels() int { return len(t.sealed) + len(t.tail) }

// Bounds implements source.Table.
func (t *Loaded) Bounds(morsel, field int) source.Bounds {
	return t.segment(morsel).chunks[field].bounds
}

func (t *Loaded) segment(i int) *segment {
	if i < len(t.sealed) {
		return t.sealed[i]
	}
	return t.tail[i-len(t.sealed)]
}

// segmentOf returns the position of the last segment that starts at or before a row number, or -1.
func (t *Loaded) segmentOf(row int64) int {
	return sort.Search(t.Morsels(), func(i int) bool { return t.segment(i).start > row }) - 1
}

// slice makes out n rows of a segment's column.
func (t *Loaded) slice(out *vector.Vector, s *segment, column, start, n int) {
	c, view := &s.chunks[column], &t.columns[column]
	compute.Slice(out, &c.values, start, n)
	if c.coded {
		out.Dict = view.dictionary
	}
	if out.Range.Known {
		out.Range = view.ranges[out.Kind]
	}
}

// NewReader implements source.Table.
func (t *Loaded) NewReader(fields []int, _ *memory.Account) source.Reader { return t.newReader(fields) }

func (t *Loaded) newReader(fields []int) *loadedReader {
	return &loadedReader{table: t, fields: fields, windows: make([]vector.Vector, len(fields))}
}

type loadedReader struct {
	cursor
	table   *Loaded
	fields  []int
	segment *segment
	windows []vector.Vector
}

func (r *loadedReader) Seek(morsel int) error {
	r.segment = r.table.segment(morsel)
	r.cursor = cursor{end: r.segment.rows}
	return nil
}

func (r *loadedReader) Column(column int, _ []int32) (vector.Loader, error) {
	window := &r.windows[column]
	r.table.slice(window, r.segment, r.fields[column], r.start, r.length)
	return compute.Loader(window), nil
}

// A cursor steps through consecutive rows. It is the part of a source.Reader that all tables here share.
type cursor struct{ start, length, end int }

func (c *cursor) Next(limit int) (int, error) {
	c.start += c.length
	c.length = min(limit, c.end-c.start)
	return c.length, nil
}

func (*cursor) Close() {}
