package vector

import (
	"cmp"
	"math"
	"strings"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector/types"
)

// A Value is a single value, for constants and statistics; operators never
// process rows this way. Its SQL type, kept elsewhere, says which field holds
// it, and the other fields are zero.
type Value struct {
	Null  bool
	Int   Int128
	Float float64
	Bytes string
}

// NullValue is NULL, of any type.
var NullValue = Value{Null: true}

// IntValue returns the value of a type that is held as an integer.
func IntValue(x int64) Value { return Value{Int: Int128From(x)} }

// BoolValue returns a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return IntValue(1)
	}
	return IntValue(0)
}

// Compare orders two values of one type that are not NULL.
func (a Value) Compare(b Value) int {
	return cmp.Or(a.Int.Compare(b.Int), CompareFloats(a.Float, b.Float), strings.Compare(a.Bytes, b.Bytes))
}

// CompareFloats orders floats as SQL does: -0 equals 0, and NaN equals NaN and is above all numbers.
func CompareFloats(a, b float64) int {
	// cmp.Compare puts NaN below all numbers, so compare the negations the other way round.
	return cmp.Compare(-b, -a)
}

// FloatKey returns bits that are equal exactly when CompareFloats finds the floats equal.
func FloatKey(x float64) uint64 {
	const nan = 0x7ff8000000000000
	if math.IsNaN(x) {
		return nan
	}
	return math.Float64bits(x + 0) // -0 + 0 is 0
}

// Value returns a copy of one row.
func (v *Vector) Value(row int) Value {
	if v.IsNull(row) {
		return NullValue
	}
	if v.Const {
		row = 0
	}
	switch v.Kind {
	case KindInt128:
		return Value{Int: Values[Int128](v)[row]}
	case KindFloat32:
		return Value{Float: float64(Values[float32](v)[row])}
	case KindFloat64:
		return Value{Float: Values[float64](v)[row]}
	case KindView:
		return Value{Bytes: string(Values[View](v)[row].Bytes(v.Buffers))}
	}
	if v.Dict != nil {
		return v.Dict.Values.Value(int(v.Int64(row)))
	}
	return IntValue(v.Int64(row))
}

// Int64 returns a slot of Data, whose kind must be an integer of at most 64 bits.
func (v *Vector) Int64(slot int) int64 {
	switch v.Kind {
	case KindInt8:
		return int64(int8(v.Data[slot]))
	case KindInt16:
		return int64(Values[int16](v)[slot])
	case KindInt32:
		return int64(Values[int32](v)[slot])
	}
	return Values[int64](v)[slot]
}

// SetConst makes v a constant vector of n rows.
func (v *Vector) SetConst(t types.Type, value Value, n int) {
	v.SetValues(t, value)
	v.Const, v.Len = true, n
}

// SetValues makes v a flat vector of values of type t, in the narrowest kind that fits.
func (v *Vector) SetValues(t types.Type, values ...Value) {
	kind := NarrowestKind(t)
	var bounds Range
	if kind.IsInteger() && len(values) > 0 {
		bounds = values[0].intRange()
		for _, value := range values[1:] {
			bounds = bounds.Union(value.intRange())
		}
		kind = bounds.Kind()
	}
	v.Reset(kind, len(values))
	v.Range = bounds
	for row, value := range values {
		if value.Null {
			v.SetNull(row)
		}
		v.setSlot(row, value)
	}
}

func (a Value) intRange() Range {
	return Range{Min: int64(a.Int.Lo), Max: int64(a.Int.Lo), Known: a.Int.IsInt64()}
}

func (v *Vector) setSlot(slot int, value Value) {
	switch v.Kind {
	case KindInt8:
		Values[int8](v)[slot] = int8(value.Int.Lo)
	case KindInt16:
		Values[int16](v)[slot] = int16(value.Int.Lo)
	case KindInt32:
		Values[int32](v)[slot] = int32(value.Int.Lo)
	case KindInt64:
		Values[int64](v)[slot] = int64(value.Int.Lo)
	case KindInt128:
		Values[Int128](v)[slot] = value.Int
	case KindFloat32:
		Values[float32](v)[slot] = float32(value.Float)
	case KindFloat64:
		Values[float64](v)[slot] = value.Float
	case KindView:
		Values[View](v)[slot] = v.AddString(memory.AsBytes(value.Bytes))
	}
}
