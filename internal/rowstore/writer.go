package rowstore

import (
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	thinRows    = 512     // shorter batches are merged, so that a chunk's overhead stays small
	mergedBytes = 1 << 20 // of long strings, after which merging stops
	stringBlock = 1 << 30 // keeps a string's offset within 32 bits
)

// A Writer adds rows to a buffer, from one goroutine.
type Writer struct {
	values, strings memory.Arena
	chunks          []Chunk
	maxLens         []int
	order           int64

	thin    []compute.Builder
	thinLen int
	flat    vector.Vector
}

// NewWriter returns a writer. It is safe for concurrent use.
func (b *Buffer) NewWriter() *Writer {
	w := &Writer{maxLens: make([]int, len(b.Shapes))}
	w.values.Account, w.strings.Account = b.account, b.account
	b.mu.Lock()
	defer b.mu.Unlock()
	b.writers = append(b.writers, w)
	return w
}

// SetOrder gives the rows that follow their place in the buffer: after all with a lower order.
func (w *Writer) SetOrder(order int64) (err error) {
	if order != w.order {
		err = w.flush()
		w.order = order
	}
	return err
}

// Append adds n rows. It copies whatever is not stable.
func (w *Writer) Append(n int, columns []*vector.Vector) error {
	if w.thinLen == 0 && (n >= thinRows || len(w.chunks) == 0) {
		return w.addChunk(n, func(i int) *vector.Vector { return columns[i] })
	}
	if w.thin == nil {
		w.thin = make([]compute.Builder, len(columns))
	}
	w.thinLen += n
	full := w.thinLen >= vector.DefaultBatchSize-thinRows
	for i, v := range columns {
		w.thin[i].Append(v)
		full = full || w.thin[i].LongBytes() > mergedBytes
	}
	if full {
		return w.flush()
	}
	return nil
}

func (w *Writer) flush() error {
	if w.thinLen == 0 {
		return nil
	}
	err := w.addChunk(w.thinLen, func(i int) *vector.Vector { return w.thin[i].Vector() })
	w.thinLen = 0
	for i := range w.thin {
		w.thin[i].Reset()
	}
	return err
}

func (w *Writer) addChunk(n int, column func(i int) *vector.Vector) error {
	chunk := Chunk{Len: n, Columns: make([]vector.Vector, len(w.maxLens)), order: w.order}
	for i := range chunk.Columns {
		kept := &chunk.Columns[i]
		if err := w.keep(kept, column(i)); err != nil {
			return err
		}
		w.maxLens[i] = max(w.maxLens[i], maxLen(kept))
	}
	w.chunks = append(w.chunks, chunk)
	return nil
}

// keep makes out a lasting form of v.
func (w *Writer) keep(out, v *vector.Vector) (err error) {
	if v.Const || v.Dict != nil && !v.Dict.Values.Stable {
		v = compute.Flatten(&w.flat, v)
	}
	out.Refer(v)
	if v.Valid != nil && v.Valid.Count(v.Len) == v.Len {
		out.Valid = nil
	}
	if out.Valid != nil {
		return w.copyWithNulls(out)
	}
	if out.Range = compute.MeasureRange(v); v.Stable {
		return nil
	}
	if v.Kind.IsInteger() {
		out.Kind = out.Range.Kind()
	}
	if out.Data, err = memory.Carve[byte](&w.values, v.Len*out.Kind.Width()); err != nil {
		return err
	}
	kernels.Convert(out.Data, out.Kind, v.Data, v.Kind)
	return w.copyLongStrings(out)
}

// copyWithNulls moves v's memory into the buffer. What lay under its NULLs
// must not widen the range, so a real value takes its place.
func (w *Writer) copyWithNulls(v *vector.Vector) (err error) {
	data, valid, width := v.Data, v.Valid, v.Kind.Width()
	if v.Data, err = memory.Carve[byte](&w.values, len(data)); err != nil {
		return err
	}
	if v.Valid, err = memory.Carve[uint64](&w.values, vector.BitmapWords(v.Len)); err != nil {
		return err
	}
	copy(v.Data, data)
	copy(v.Valid, valid)
	var filler [16]byte
	for row := 0; row < v.Len && v.Kind.IsInteger(); row++ {
		if valid.Get(row) {
			copy(filler[:width], data[row*width:])
			break
		}
	}
	for row := range valid.Unset(v.Len) {
		copy(v.Data[row*width:], filler[:width])
	}
	v.Range = compute.MeasureRange(v)
	return w.copyLongStrings(v)
}

// copyLongStrings finishes a copy whose views are already in the buffer.
func (w *Writer) copyLongStrings(v *vector.Vector) error {
	from := v.Buffers
	if v.Stable = false; len(from) == 0 {
		return nil
	}
	v.Buffers = nil
	views := vector.Values[vector.View](v)
	for len(views) > 0 {
		count, size := 0, 0
		for ; count < len(views) && size < stringBlock; count++ {
			if length := views[count].Len(); length > vector.MaxInline {
				size += length
			}
		}
		if size == 0 {
			break
		}
		block, err := memory.Carve[byte](&w.strings, size)
		if err != nil {
			return err
		}
		offset := 0
		for i := range views[:count] {
			if view := &views[i]; view.Len() > vector.MaxInline {
				text := view.Bytes(from)
				*view = vector.LongView(text, len(v.Buffers), offset)
				offset += copy(block[offset:], text)
			}
		}
		v.Buffers, views = append(v.Buffers, block), views[count:]
	}
	return nil
}

func maxLen(v *vector.Vector) (longest int) {
	switch {
	case v.ValueKind() != vector.KindView:
		return 0
	case v.Dict != nil:
		return math.MaxInt32
	}
	views := vector.Values[vector.View](v)
	for i := range views {
		longest = max(longest, views[i].Len())
	}
	return longest
}
