package table

import (
	"fmt"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A loader is one worker's part of a write. It stages rows, and stores them a segment at a time.
type loader struct {
	write   *write
	worker  *pipeline.Worker
	columns []columnLoader
	numbers memory.Arena // for the columns that hold no strings
	rows    int
	text    int        // the bytes of the staged strings, which are reserved
	made    []*segment // each small one with a reference
}

type columnLoader struct {
	staged  compute.Builder
	coded   bool // staged holds codes
	encoder encoder
	// A write may end by converting all of a string column's chunks of one form to
	// the other, so each form has its own arena, which can then be freed.
	plainArena, codeArena memory.Arena

	scratch, picked vector.Vector
	seen            vector.Bitmap
	usedCodes       compute.Rows
}

func newLoader(w *write) *loader {
	l := &loader{write: w, columns: make([]columnLoader, len(w.Fields)), numbers: memory.Arena{Account: w.account}}
	for i := range l.columns {
		c := &l.columns[i]
		c.encoder.dictionary = w.dictionaries[i]
		c.plainArena.Account, c.codeArena.Account = w.account, w.account
	}
	return l
}

// Push implements pipeline.Consumer.
func (l *loader) Push(batch *vector.Batch) error {
	if l.weight()+batch.Len > l.write.segmentRows {
		if err := l.Flush(); err != nil {
			return err
		}
	}
	for i := range l.columns {
		v := batch.Column(i)
		if field := &l.write.Fields[i]; field.NotNull && v.Valid != nil && v.Valid.Count(v.Slots()) < v.Slots() {
			return fmt.Errorf("NOT NULL constraint failed: column %q of table %q cannot hold NULL", field.Name, l.write.Name)
		}
		if l.rows == 0 {
			l.columns[i].coded = l.write.encodesAtOnce(i, v)
		}
		if err := l.stage(i, v); err != nil {
			return err
		}
	}
	l.rows += batch.Len
	return nil
}

// Flush implements pipeline.Consumer.
func (l *loader) Flush() error {
	if l.rows == 0 {
		return nil
	}
	s, err := l.storeSegment()
	s.place = l.worker.Place()
	return err
}

func (l *loader) weight() int { return l.rows + l.text/bytesPerRow }

// stage adds values to a column, in the form that the column's coded says.
func (l *loader) stage(column int, v *vector.Vector) (err error) {
	c := &l.columns[column]
	if c.coded {
		v, err = c.encoder.encode(v)
	} else if v = compute.Flatten(&c.scratch, v); len(v.Buffers) > 0 {
		text := compute.StringBytes(v)
		if err = l.write.account.Reserve(int64(text)); err == nil {
			l.text += text
		}
	}
	if err == nil {
		c.staged.Append(v)
	}
	return err
}

// stageChunk is stage for the given rows of a chunk, or for all if rows is nil.
func (l *loader) stageChunk(column int, stored *chunk, rows []int32) error {
	c := &l.columns[column]
	v := &c.picked
	compute.Loader(&stored.values).Load(v, rows)
	switch {
	case stored.coded && c.coded:
		c.staged.Append(v)
		return nil
	case stored.coded && stored.bounds.AllNulls:
		v.SetConst(types.Binary, vector.NullValue, v.Len)
	case stored.coded:
		v.Dict = &vector.Dictionary{Values: c.encoder.dictionary.values()}
	}
	return l.stage(column, v)
}

func (l *loader) storeSegment() (*segment, error) {
	s := &segment{rows: l.rows, weight: l.weight(), chunks: make([]chunk, len(l.columns))}
	if s.weight < l.write.segmentRows/2 {
		s.account = l.write.newAccount()
		s.retain()
	}
	l.made, l.rows = append(l.made, s), 0
	for i := range l.columns {
		if err := l.storeChunk(s, i); err != nil {
			return s, err
		}
	}
	return s, nil
}

// storeChunk makes the staged values a column of s.
func (l *loader) storeChunk(s *segment, column int) error {
	l.write.account.Release(int64(l.text))
	l.text = 0
	c, stored := &l.columns[column], &s.chunks[column]
	defer c.staged.Reset()
	if err := stored.store(l.allocator(s, column), c.staged.Vector()); err != nil {
		return err
	}
	stored.coded = c.coded
	switch {
	case stored.bounds.AllNulls || l.write.Fields[column].Type.ID == types.OpaqueID:
	case c.coded:
		setMinMax(&stored.bounds, c.usedStrings())
	default:
		setMinMax(&stored.bounds, &stored.values)
	}
	return nil
}

// allocator returns the source of a chunk's memory.
func (l *loader) allocator(s *segment, column int) func(size int) ([]byte, error) {
	arena := &l.numbers
	switch c := &l.columns[column]; {
	case s.isSmall():
		return func(size int) ([]byte, error) { return memory.Alloc[byte](s.account, size) }
	case c.coded:
		arena = &c.codeArena
	case c.encoder.dictionary != nil:
		arena = &c.plainArena
	}
	return func(size int) ([]byte, error) { return memory.Carve[byte](arena, size) }
}

// usedStrings returns the strings that the staged codes stand for, each at least once.
func (c *columnLoader) usedStrings() *vector.Vector {
	values, codes := c.encoder.dictionary.values(), compute.Codes(&c.scratch, c.staged.Vector())
	if values.Len < len(codes) {
		c.seen = vector.Resize(c.seen, vector.BitmapWords(values.Len))
		clear(c.seen)
		for _, code := range codes {
			if !c.seen.Get(int(code)) {
				c.seen.Set(int(code))
			}
		}
		codes = c.usedCodes.Set(c.seen, values.Len)
	}
	compute.Gather(&c.picked, &values, codes)
	return &c.picked
}

// recode changes one column of a new segment from codes to strings, or back.
func (l *loader) recode(s *segment, column int) error {
	l.columns[column].coded = !s.chunks[column].coded
	if err := l.stageChunk(column, &s.chunks[column], nil); err != nil {
		return err
	}
	return l.storeChunk(s, column)
}

// merge returns one segment with the rows of several that stay, or nil if none does.
func (l *loader) merge(parts []*segment, staying survivors) (*segment, error) {
	for i := range l.columns {
		l.columns[i].coded = allCoded(parts, i)
	}
	var listed compute.Rows
	for _, part := range parts {
		rows, n := []int32(nil), part.rows
		if mask := staying[part]; mask != nil {
			rows = listed.Set(mask, n)
			n = len(rows)
		}
		for i := 0; i < len(l.columns) && n > 0; i++ {
			if err := l.stageChunk(i, &part.chunks[i], rows); err != nil {
				return nil, err
			}
		}
		l.rows += n
	}
	if l.rows == 0 {
		return nil, nil
	}
	return l.storeSegment()
}
