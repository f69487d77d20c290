package arrowio

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// BlockRows is the number of rows for which a Column knows one range.
const BlockRows = 1 << 15

// A Column is a checked array, from which vectors are loaded. It is safe for concurrent use,
// and is valid for as long as the array is.
type Column struct {
	*layout
	// direct holds every slot, if convert is nil. Its Valid is unused.
	direct  vector.Vector
	convert converter
	text    [][]byte       // the buffers of the views that are made of offsets
	blocks  []vector.Range // of the slots of each block, for a type that is held as an integer
	bounds  vector.Range   // of the slots of all the chunks that were imported together
}

// A converter fills out with the given rows, counted from start, or if rows is nil with
// the n rows from there. It need not mark the rows that the array's own bitmap makes NULL.
type converter func(out *vector.Vector, start, n int, rows []int32)

// Import returns a vector of all the rows of an array, which must outlive it.
func Import(values arrow.Array) (*vector.Vector, error) {
	columns, err := NewColumns(values)
	if err != nil {
		return nil, err
	}
	return columns[0].whole(), nil
}

// NewColumns checks the chunks of one column. Their vectors share one Range, and
// share a dictionary where the chunks do.
func NewColumns(chunks ...arrow.Array) ([]*Column, error) {
	checked, in := checker{}, importer{}
	columns := make([]*Column, len(chunks))
	for i, chunk := range chunks {
		l, err := checked.check(chunk.Data(), chunk.DataType())
		if err != nil {
			return nil, fmt.Errorf("malformed Arrow array: %w", err)
		}
		if columns[i], err = in.column(l, chunk.DataType()); err != nil {
			return nil, err
		}
	}
	shareBounds(columns)
	return columns, nil
}

// An importer remembers the dictionaries that it has made, by their values.
type importer map[*layout]*dictionary

func (in importer) column(l *layout, dataType arrow.DataType) (*Column, error) {
	c := &Column{layout: l}
	var err error
	switch t, computed := computedType(dataType); {
	case dataType.ID() == arrow.DICTIONARY || dataType.ID() == arrow.RUN_END_ENCODED:
		err = c.importEncoded(in)
	case !computed:
		c.convert = c.serializeRows
	case t.ID == types.NullID:
		c.convert = nullConverter(vector.KindInt8)
	case t.HeldAsBytes():
		c.importStrings()
	case t.IsFloat():
		c.importFloats()
	default:
		err = c.importIntegers(t)
	}
	return c, err
}

// shareBounds gives the columns of each physical kind one range, so that operators see it steady.
func shareBounds(columns []*Column) {
	var byKind [vector.KindInt128 + 1]vector.Range
	for _, c := range columns {
		if c.bounds.Known {
			if shared := &byKind[c.direct.Kind]; shared.Known {
				*shared = shared.Union(c.bounds)
			} else {
				*shared = c.bounds
			}
		}
	}
	for _, c := range columns {
		if c.bounds.Known {
			c.bounds = byKind[c.direct.Kind]
			c.direct.Range = c.bounds
		}
	}
}

// Len returns the number of rows.
func (c *Column) Len() int { return c.length }

// BlockRange returns the range of the values of a block's rows, if it is known.
func (c *Column) BlockRange(block int) vector.Range {
	if c.blocks == nil {
		return vector.Range{}
	}
	return c.blocks[block]
}

// MayHaveNulls reports whether any row could be NULL.
func (c *Column) MayHaveNulls() bool {
	l := c.layout
	for l.nulls == 0 && (l.shape == shapeDictionary || l.shape == shapeRuns) {
		l = l.values()
	}
	return l.nulls > 0 || l.shape == shapeNull
}

func (c *Column) setDirect(kind vector.Kind) {
	c.direct = vector.Vector{Kind: kind, Stable: true, Len: c.length, Data: c.slots, Buffers: c.buffers}
}

func (c *Column) whole() *vector.Vector {
	window, out := Window{Column: c, Len: c.length}, &vector.Vector{}
	window.Load(out, nil)
	return out
}

// A Window is a vector.Loader of consecutive rows of a column.
type Window struct {
	Column     *Column
	Start, Len int

	slice vector.Vector
}

// Load implements vector.Loader.
func (w *Window) Load(out *vector.Vector, rows []int32) {
	c, n := w.Column, w.Len
	if rows != nil {
		n = len(rows)
	}
	switch {
	case c.convert != nil:
		c.convert(out, w.Start, n, rows)
	case rows == nil:
		compute.Slice(out, &c.direct, w.Start, n)
	default:
		compute.Slice(&w.slice, &c.direct, w.Start, w.Len)
		compute.Gather(out, &w.slice, rows)
	}
	if c.valid != nil && out.Valid == nil && n > 0 {
		out.Stable = false
		loadBits(out.ResetValid(), c.valid, c.offset+w.Start, n, rows)
	}
}

func loadBits(out vector.Bitmap, from []byte, start, n int, rows []int32) {
	if rows == nil {
		bitutil.CopyBitmap(from, start, n, memory.Cast[byte](out), 0)
		return
	}
	clear(out)
	for i, row := range rows {
		bit := start + int(row)
		out[i>>6] |= uint64(from[bit>>3]>>(bit&7)&1) << (i & 63)
	}
}

// rowAt returns the array's row for position i of a converter's output.
func rowAt(start, i int, rows []int32) int {
	if rows == nil {
		return start + i
	}
	return start + int(rows[i])
}

func nullConverter(kind vector.Kind) converter {
	return func(out *vector.Vector, _, n int, _ []int32) {
		out.Reset(kind, 1)
		clear(out.Data)
		out.SetNull(0)
		out.Const, out.Len, out.Range.Known = true, n, kind.IsInteger()
	}
}
