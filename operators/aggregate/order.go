package aggregate

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/oribi-db/oribi/vector"
)

// An orderKey is one of the columns by which a state orders its rows.
type orderKey struct {
	column                 int
	descending, nullsFirst bool
}

// compareRows orders row i of the columns a and row j of the columns b, which are as in cells.
func compareRows(order []orderKey, a []*vector.Vector, i int32, b []*vector.Vector, j int32) int {
	for _, key := range order {
		left, right := a[key.column], b[key.column]
		switch leftNull, rightNull := left.IsNull(int(i)), right.IsNull(int(j)); {
		case leftNull && rightNull:
		case leftNull || rightNull:
			if leftNull == key.nullsFirst {
				return -1
			}
			return 1
		default:
			if result := compareCells(left, i, right, j); result != 0 && key.descending {
				return -result
			} else if result != 0 {
				return result
			}
		}
	}
	return 0
}

func compareCells(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
	switch a.Kind {
	case vector.KindInt128:
		return vector.Values[vector.Int128](a)[i].Compare(vector.Values[vector.Int128](b)[j])
	case vector.KindFloat32:
		return vector.CompareFloats(float64(vector.Values[float32](a)[i]), float64(vector.Values[float32](b)[j]))
	case vector.KindFloat64:
		return vector.CompareFloats(vector.Values[float64](a)[i], vector.Values[float64](b)[j])
	case vector.KindView:
		return bytes.Compare(vector.Values[vector.View](a)[i].Bytes(a.Buffers), vector.Values[vector.View](b)[j].Bytes(b.Buffers))
	default:
		return cmp.Compare(vector.Values[int64](a)[i], vector.Values[int64](b)[j])
	}
}

// A prefix is the start of a row's place in an order. Of two rows the one with
// the greater prefix comes first, so only rows with equal ones need compareRows.
type prefix struct{ high, low uint64 }

func (p prefix) below(other prefix) bool {
	_, borrow := bits.Sub64(p.low, other.low, 0)
	_, borrow = bits.Sub64(p.high, other.high, borrow)
	return borrow != 0
}

// prefixBytes is how much of a string a prefix holds. Its last byte is the length, up to one more than this.
const prefixBytes = 15

// prefixes sets out to the prefix of each row of a column, which is as in cells.
func (k orderKey) prefixes(out []prefix, v *vector.Vector) {
	const sign = 1 << 63
	flip := uint64(math.MaxUint64)
	if k.descending {
		flip = 0
	}
	switch v.Kind {
	case vector.KindInt128:
		for i, value := range vector.Values[vector.Int128](v) {
			out[i] = prefix{high: uint64(value.Hi) ^ sign ^ flip, low: value.Lo ^ flip}
		}
	case vector.KindFloat32:
		for i, value := range vector.Values[float32](v) {
			out[i] = prefix{high: uint64(orderedFloat(float64(value)+0)) ^ sign ^ flip}
		}
	case vector.KindFloat64:
		for i, value := range vector.Values[float64](v) {
			out[i] = prefix{high: uint64(orderedFloat(value+0)) ^ sign ^ flip} // -0 + 0 is 0
		}
	case vector.KindView:
		stringPrefixes(out, v, flip)
	default:
		for i, value := range vector.Values[int64](v) {
			out[i] = prefix{high: uint64(value) ^ sign ^ flip}
		}
	}
	for row := range v.Valid.Unset(v.Len) {
		if out[row] = (prefix{}); k.nullsFirst {
			out[row] = prefix{high: math.MaxUint64, low: math.MaxUint64}
		}
	}
}

func stringPrefixes(out []prefix, v *vector.Vector, flip uint64) {
	views := vector.Values[vector.View](v)
	for i := range views {
		var high, low uint64
		switch view, n := &views[i], views[i].Len(); {
		case n <= vector.MaxInline:
			high, low = binary.BigEndian.Uint64(view[4:]), uint64(binary.BigEndian.Uint32(view[12:]))<<32|uint64(n)
		case n <= prefixBytes:
			text := view.Bytes(v.Buffers)
			high, low = binary.BigEndian.Uint64(text), binary.BigEndian.Uint64(text[n-8:])<<(8*(16-n))|uint64(n)
		default:
			text := view.Bytes(v.Buffers)
			high, low = binary.BigEndian.Uint64(text), binary.BigEndian.Uint64(text[8:])&^0xff|(prefixBytes+1)
		}
		out[i] = prefix{high: high ^ flip, low: low ^ flip}
	}
}

// holdsAllOf reports whether a row's prefix holds the whole of its value, which is not NULL.
func holdsAllOf(v *vector.Vector, row int) bool {
	return v.Kind != vector.KindView || vector.Values[vector.View](v)[row].Len() <= prefixBytes
}
