package compute

import (
	"math"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// RangeOf bounds the values of an integer vector, looking through a dictionary.
// It measures them unless the vector has a range. The result is unknown only if
// a value needs more than 64 bits, or if there is none.
func RangeOf(v *vector.Vector) vector.Range {
	switch {
	case v.Dict != nil:
		return RangeOf(&v.Dict.Values)
	case v.Range.Known:
		return v.Range
	}
	return MeasureRange(v)
}

// MeasureRange returns the exact range of the slots of v.Data, those under NULLs included.
func MeasureRange(v *vector.Vector) vector.Range {
	if len(v.Data) == 0 {
		return vector.Range{}
	}
	switch v.Kind {
	case vector.KindInt8:
		return between(kernels.MinMaxInt8(vector.Values[int8](v)))
	case vector.KindInt16:
		return between(kernels.MinMaxInt16(vector.Values[int16](v)))
	case vector.KindInt32:
		return between(kernels.MinMaxInt32(vector.Values[int32](v)))
	case vector.KindInt64:
		return between(kernels.MinMaxInt64(vector.Values[int64](v)))
	case vector.KindInt128:
		low, high := int64(math.MaxInt64), int64(math.MinInt64)
		for _, value := range vector.Values[vector.Int128](v) {
			if !value.IsInt64() {
				return vector.Range{}
			}
			low, high = min(low, int64(value.Lo)), max(high, int64(value.Lo))
		}
		return vector.Between(low, high)
	}
	return vector.Range{}
}

func between[T int8 | int16 | int32 | int64](low, high T) vector.Range {
	return vector.Between(int64(low), int64(high))
}

// Offsets sets offsets[i] to a slot of v.Data minus bounds.Min, or to -1 if it is
// NULL or out of bounds. The bounds must be less than 2^31 apart.
func Offsets(offsets []int32, v *vector.Vector, bounds vector.Range) {
	switch v.Kind {
	case vector.KindInt8:
		kernels.OffsetsInt8(offsets, vector.Values[int8](v), bounds.Min, bounds.Max)
	case vector.KindInt16:
		kernels.OffsetsInt16(offsets, vector.Values[int16](v), bounds.Min, bounds.Max)
	case vector.KindInt32:
		kernels.OffsetsInt32(offsets, vector.Values[int32](v), bounds.Min, bounds.Max)
	case vector.KindInt64:
		kernels.OffsetsInt64(offsets, vector.Values[int64](v), bounds.Min, bounds.Max)
	default:
		for i, value := range vector.Values[vector.Int128](v) {
			offsets[i] = -1
			if offset := value.Lo - uint64(bounds.Min); value.IsInt64() && offset <= bounds.Span() {
				offsets[i] = int32(offset)
			}
		}
	}
	for row := range v.Valid.Unset(v.Slots()) {
		offsets[row] = -1
	}
}

// Members sets each bit of mask to the bit of set for a slot of v.Data, or clears it if the slot is
// out of bounds. set has a bit for each value within bounds and then at least one more, which are clear.
func Members(mask vector.Bitmap, v *vector.Vector, set vector.Bitmap, bounds vector.Range) {
	switch v.Kind {
	case vector.KindInt8:
		kernels.MembersInt8(mask, set, vector.Values[int8](v), bounds.Min, bounds.Max)
	case vector.KindInt16:
		kernels.MembersInt16(mask, set, vector.Values[int16](v), bounds.Min, bounds.Max)
	case vector.KindInt32:
		kernels.MembersInt32(mask, set, vector.Values[int32](v), bounds.Min, bounds.Max)
	case vector.KindInt64:
		kernels.MembersInt64(mask, set, vector.Values[int64](v), bounds.Min, bounds.Max)
	default:
		clear(mask[:vector.BitmapWords(v.Slots())])
		for i, value := range vector.Values[vector.Int128](v) {
			if offset := value.Lo - uint64(bounds.Min); value.IsInt64() && offset <= bounds.Span() && set.Get(int(offset)) {
				mask.Set(i)
			}
		}
	}
}
