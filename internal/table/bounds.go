package table

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
)

// maxBoundBytes is the most of a string that is kept as a bound.
const maxBoundBytes = 48

// setMinMax bounds the slots of a flat vector that is not empty.
func setMinMax(bounds *source.Bounds, v *vector.Vector) {
	bounds.HasMinMax = true
	switch v.Kind {
	case vector.KindInt128:
		values := vector.Values[vector.Int128](v)
		low, high := values[0], values[0]
		for _, value := range values {
			if value.Compare(low) < 0 {
				low = value
			} else if value.Compare(high) > 0 {
				high = value
			}
		}
		bounds.Min.Int, bounds.Max.Int = low, high
	case vector.KindFloat32:
		bounds.Min.Float, bounds.Max.Float = floatMinMax(vector.Values[float32](v))
	case vector.KindFloat64:
		bounds.Min.Float, bounds.Max.Float = floatMinMax(vector.Values[float64](v))
	case vector.KindView:
		low, high := stringMinMax(v)
		bounds.Min.Bytes = string(low[:min(len(low), maxBoundBytes)])
		bounds.Max.Bytes, bounds.HasMinMax = shortUpperBound(high)
	default:
		bounds.Min, bounds.Max = vector.IntValue(v.Range.Min), vector.IntValue(v.Range.Max)
	}
}

func floatMinMax[T float32 | float64](values []T) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, value := range values {
		x := float64(value)
		if x < low {
			low = x
		}
		if x > high || math.IsNaN(x) {
			high = x
		}
	}
	return low, high
}

func stringMinMax(v *vector.Vector) (low, high []byte) {
	prefixOf := func(view *vector.View) uint32 { return bits.ReverseBytes32(uint32(view.Head() >> 32)) }
	views := vector.Values[vector.View](v)
	low, high = views[0].Bytes(v.Buffers), views[0].Bytes(v.Buffers)
	lowPrefix, highPrefix := prefixOf(&views[0]), prefixOf(&views[0])
	for i := range views {
		prefix := prefixOf(&views[i])
		if lowPrefix < prefix && prefix < highPrefix {
			continue
		}
		if text := views[i].Bytes(v.Buffers); bytes.Compare(text, high) > 0 {
			high, highPrefix = text, prefix
		} else if bytes.Compare(text, low) < 0 {
			low, lowPrefix = text, prefix
		}
	}
	return low, high
}

// shortUpperBound returns a short string that is not less than text, if there is one.
func shortUpperBound(text []byte) (string, bool) {
	if len(text) <= maxBoundBytes {
		return string(text), true
	}
	for i := maxBoundBytes - 1; i >= 0; i-- {
		if text[i] < math.MaxUint8 {
			return string(append(text[:i:i], text[i]+1)), true
		}
	}
	return "", false
}
