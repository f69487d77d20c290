package compute

import (
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// A Builder copies vectors of one SQL type, in any forms and kinds, into a single
// vector about the size of a batch. The result is as wide as the widest part. It
// holds codes as long as all parts share one stable dictionary, and otherwise
// values, long strings included. The zero value is ready to use.
type Builder struct {
	out        vector.Vector // owns the long strings
	data, next []uint64
	valid      vector.Bitmap
	longBytes  int
}

// Reset empties the builder and keeps its memory.
func (b *Builder) Reset() { b.out.Len, b.longBytes = 0, 0 }

// Len returns the number of rows.
func (b *Builder) Len() int { return b.out.Len }

// LongBytes returns the size of the long strings that have been copied.
func (b *Builder) LongBytes() int { return b.longBytes }

// Vector returns the rows, of which there must be some. It is valid until the builder next changes.
func (b *Builder) Vector() *vector.Vector { return &b.out }

// Append adds a copy of v's rows.
func (b *Builder) Append(v *vector.Vector) {
	out := &b.out
	if v.Len == 0 {
		return
	}
	if out.Len == 0 {
		b.start(v)
	}
	if out.Dict != nil && v.Dict != out.Dict {
		b.decode()
	}
	values := v
	if v.Dict != nil && out.Dict == nil {
		values = &v.Dict.Values
	}
	if values.Kind > out.Kind {
		b.widen(values.Kind)
	}
	out.Range = out.Range.Union(values.Range)
	start := out.Len
	added := b.extend(v.Len)
	if out.Dict != nil {
		kernels.Convert(added, out.Kind, v.Data, v.Kind)
	} else {
		Write(added, out.Kind, v)
	}
	b.appendValidity(start, v)
	if out.Kind == vector.KindView {
		b.copyLongStrings(start, values.Buffers)
	}
}

func (b *Builder) start(v *vector.Vector) {
	values := v
	if v.Dict != nil && !v.Dict.Values.Stable {
		values = &v.Dict.Values
	}
	b.out.Reset(values.Kind, 0)
	b.out.Dict, b.out.Range = values.Dict, values.Range
}

// extend adds n slots and returns them.
func (b *Builder) extend(n int) []byte {
	out := &b.out
	start := out.Len * out.Kind.Width()
	out.Len += n
	size := out.Len * out.Kind.Width()
	if words := (size + 7) / 8; words > len(b.data) {
		b.data = slices.Grow(b.data, words-len(b.data))
		b.data = b.data[:cap(b.data)]
	}
	out.Data = memory.Cast[byte](b.data)[:size]
	return out.Data[start:]
}

// replaceData gives the rows so far fresh slots of another kind, and returns the rows as they were.
func (b *Builder) replaceData(kind vector.Kind) vector.Vector {
	before := b.out
	b.data, b.next = b.next, b.data
	b.out.Kind, b.out.Len = kind, 0
	b.extend(before.Len)
	return before
}

func (b *Builder) widen(kind vector.Kind) {
	before := b.replaceData(kind)
	kernels.Convert(b.out.Data, kind, before.Data, before.Kind)
}

func (b *Builder) decode() {
	values := &b.out.Dict.Values
	before := b.replaceData(values.Kind)
	Write(b.out.Data, values.Kind, &before)
	b.out.Dict, b.out.Range = nil, values.Range
	if values.Kind == vector.KindView {
		b.copyLongStrings(0, values.Buffers)
	}
}

func (b *Builder) appendValidity(start int, v *vector.Vector) {
	out := &b.out
	if out.Valid == nil && v.Valid == nil {
		return
	}
	words := vector.BitmapWords(out.Len)
	b.valid = slices.Grow(b.valid[:len(out.Valid)], words)[:words]
	if out.Valid == nil {
		b.valid.Fill()
	}
	out.Valid = b.valid
	switch {
	case !v.Const:
		out.Valid.Copy(start, v.Valid, 0, v.Len)
	case v.IsNull(0):
		for row := start; row < out.Len; row++ {
			out.Valid.Clear(row)
		}
	default:
		out.Valid.Copy(start, nil, 0, v.Len)
	}
}

func (b *Builder) copyLongStrings(start int, buffers [][]byte) {
	if len(buffers) == 0 {
		return
	}
	views := vector.Values[vector.View](&b.out)
	for row := start; row < len(views); row++ {
		switch view := &views[row]; {
		case view.Len() <= vector.MaxInline:
		case b.out.IsNull(row):
			*view = vector.View{}
		default:
			b.longBytes += view.Len()
			*view = b.out.AddString(view.Bytes(buffers))
		}
	}
}
