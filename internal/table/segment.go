package table

import (
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	// maxSegmentRows keeps a morsel's own cost under a thousandth of the cheapest scan of it.
	maxSegmentRows = 1 << 15
	// maxSegmentCells bounds what a worker holds while it fills a segment of a wide table.
	maxSegmentCells = 1 << 21
	// bytesPerRow is how many bytes of strings fill a segment as much as one row does.
	bytesPerRow = 512
)

func segmentRowsFor(columns int) int {
	batches := maxSegmentCells / max(columns, 1) / vector.DefaultBatchSize
	return min(max(batches, 1)*vector.DefaultBatchSize, maxSegmentRows)
}

// A segment holds consecutive rows.
type segment struct {
	start  int64 // the number of its first row
	rows   int
	weight int   // how full it is, in rows
	place  int64 // orders the segments of one write
	chunks []chunk

	// A small segment is likely to be merged, so it has memory of its own.
	account    *memory.Account
	references atomic.Int64
}

func (s *segment) isSmall() bool { return s.account != nil }

func (s *segment) holds(row int64) bool { return s.start <= row && row < s.start+int64(s.rows) }

func (s *segment) retain() { s.references.Add(1) }

func (s *segment) release() {
	if s.references.Add(-1) == 0 {
		s.account.Close()
	}
}

// A chunk is one column of a segment.
type chunk struct {
	values vector.Vector
	coded  bool // values holds codes of the column's dictionary
	bounds source.Bounds
}

// store makes c a copy of staged, which is flat and whose buffers hold only its own strings. It may change staged.
func (c *chunk) store(allocate func(size int) ([]byte, error), staged *vector.Vector) (err error) {
	nulls := fillNulls(staged)
	*c = chunk{
		values: vector.Vector{Kind: staged.Kind, Stable: true, Len: staged.Len},
		bounds: source.Bounds{NoNulls: nulls == 0, AllNulls: nulls == staged.Len},
	}
	v := &c.values
	if v.Kind.IsInteger() {
		v.Range = compute.MeasureRange(staged)
		v.Kind = v.Range.Kind()
	}
	if v.Data, err = allocate(v.Len * v.Kind.Width()); err != nil {
		return err
	}
	kernels.Convert(v.Data, v.Kind, staged.Data, staged.Kind)
	keep := func(bytes []byte) (kept []byte) {
		if err == nil {
			kept, err = allocate(len(bytes))
			copy(kept, bytes)
		}
		return kept
	}
	if nulls > 0 {
		v.Valid = memory.Cast[uint64](keep(memory.Cast[byte](staged.Valid)))
	}
	for _, buffer := range staged.Buffers {
		v.Buffers = append(v.Buffers, keep(buffer))
	}
	return err
}

// fillNulls puts one of v's own values under each NULL, so that NULLs widen neither its kind nor its bounds.
// It returns how many there are.
func fillNulls(v *vector.Vector) (nulls int) {
	if v.Valid == nil {
		return 0
	}
	first, width := 0, v.Kind.Width()
	for first < v.Len && !v.Valid.Get(first) {
		first++
	}
	if first == v.Len {
		clear(v.Data)
		return v.Len
	}
	filler := v.Data[first*width:][:width]
	for row := range v.Valid.Unset(v.Len) {
		copy(v.Data[row*width:], filler)
		nulls++
	}
	return nulls
}
