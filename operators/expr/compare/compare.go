// Package compare tests the values of vectors, giving masks with a bit for each row.
//
// Floats compare as in SQL: -0 equals 0, and NaN equals NaN and is above all
// numbers. Strings compare by their bytes. NULLs are the caller's business: the
// bit of a NULL row is arbitrary.
package compare

import (
	"bytes"
	"math/bits"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// Scratch is the working memory of one goroutine's comparisons. The zero value is ready to use.
type Scratch struct {
	operands, doubles, codes [2]vector.Vector
	mask                     vector.Bitmap
}

// widen returns a flat vector of float32 as float64, and any other as it is.
func (s *Scratch) widen(side int, v *vector.Vector) *vector.Vector {
	if v.Kind != vector.KindFloat32 {
		return v
	}
	return compute.Doubles(&s.doubles[side], v)
}

// pair returns two vectors, of any form, flat and of one kind.
func (s *Scratch) pair(a, b *vector.Vector) (left, right *vector.Vector) {
	kind := max(a.ValueKind(), b.ValueKind())
	return s.widen(0, compute.Convert(&s.operands[0], a, kind)), s.widen(1, compute.Convert(&s.operands[1], b, kind))
}

// Less marks the rows where a is less than b.
func (s *Scratch) Less(mask vector.Bitmap, a, b *vector.Vector) {
	switch a, b = s.pair(a, b); a.Kind {
	case vector.KindInt8:
		apply(kernels.LessInt8, mask, a, b)
	case vector.KindInt16:
		apply(kernels.LessInt16, mask, a, b)
	case vector.KindInt32:
		apply(kernels.LessInt32, mask, a, b)
	case vector.KindInt64:
		apply(kernels.LessInt64, mask, a, b)
	case vector.KindInt128:
		left, right := vector.Values[vector.Int128](a), vector.Values[vector.Int128](b)
		fill(mask, a.Len, func(i int) bool { return left[i].Compare(right[i]) < 0 })
	case vector.KindView:
		left, right := vector.Values[vector.View](a), vector.Values[vector.View](b)
		fill(mask, a.Len, func(i int) bool { return compareViews(&left[i], a.Buffers, &right[i], b.Buffers) < 0 })
	default:
		apply(kernels.LessFloat64, mask, a, b)
	}
}

// Equal marks the rows where a equals b.
func (s *Scratch) Equal(mask vector.Bitmap, a, b *vector.Vector) {
	if a.Dict != nil && a.Dict == b.Dict && a.Dict.Distinct {
		s.codes = [2]vector.Vector{*a, *b}
		a, b = &s.codes[0], &s.codes[1]
		a.Dict, b.Dict = nil, nil
	}
	switch a, b = s.pair(a, b); a.Kind {
	case vector.KindInt8:
		apply(kernels.EqualInt8, mask, a, b)
	case vector.KindInt16:
		apply(kernels.EqualInt16, mask, a, b)
	case vector.KindInt32:
		apply(kernels.EqualInt32, mask, a, b)
	case vector.KindInt64:
		apply(kernels.EqualInt64, mask, a, b)
	case vector.KindInt128:
		left, right := vector.Values[vector.Int128](a), vector.Values[vector.Int128](b)
		fill(mask, a.Len, func(i int) bool { return left[i] == right[i] })
	case vector.KindView:
		left, right := vector.Values[vector.View](a), vector.Values[vector.View](b)
		fill(mask, a.Len, func(i int) bool {
			x, y := &left[i], &right[i]
			return x.Head() == y.Head() && (x.Len() <= vector.MaxInline && x.Tail() == y.Tail() ||
				bytes.Equal(x.Bytes(a.Buffers), y.Bytes(b.Buffers)))
		})
	default:
		apply(kernels.EqualFloat64, mask, a, b)
	}
}

func apply[T vector.Element](kernel func([]uint64, []T, []T), mask vector.Bitmap, a, b *vector.Vector) {
	kernel(mask, vector.Values[T](a), vector.Values[T](b))
}

// fill sets n bits of mask. It is small enough to be inlined, and holds with it.
func fill(mask vector.Bitmap, n int, holds func(row int) bool) {
	clear(mask)
	for row := range n {
		var bit uint64
		if holds(row) {
			bit = 1
		}
		mask[row>>6] |= bit << (row & 63)
	}
}

// compareViews reads past the views only if the first four bytes are the same.
func compareViews(a *vector.View, aBuffers [][]byte, b *vector.View, bBuffers [][]byte) int {
	x, y := bits.ReverseBytes32(uint32(a.Head()>>32)), bits.ReverseBytes32(uint32(b.Head()>>32))
	if x != y {
		return int((int64(x)-int64(y))>>63 | 1)
	}
	return bytes.Compare(a.Bytes(aBuffers), b.Bytes(bBuffers))
}
