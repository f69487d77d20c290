package stats

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// extremes are the least and the greatest of the values seen.
type extremes struct {
	source.Bounds
}

// integers returns the extremes of a type that is held as an integer.
func (e *extremes) integers() vector.Range {
	if !e.HasMinMax || !e.Min.Int.IsInt64() || !e.Max.Int.IsInt64() {
		return vector.Range{}
	}
	return vector.Between(int64(e.Min.Int.Lo), int64(e.Max.Int.Lo))
}

// add includes a flat vector that has rows and no NULLs.
func (e *extremes) add(v *vector.Vector) {
	switch v.Kind {
	case vector.KindInt128:
		values := vector.Values[vector.Int128](v)
		e.Include(vector.Value{Int: slices.MinFunc(values, vector.Int128.Compare)},
			vector.Value{Int: slices.MaxFunc(values, vector.Int128.Compare)})
	case vector.KindFloat32:
		e.Include(floatExtremes(vector.Values[float32](v)))
	case vector.KindFloat64:
		e.Include(floatExtremes(vector.Values[float64](v)))
	case vector.KindView:
		e.addStrings(v)
	default:
		bounds := compute.MeasureRange(v)
		e.Include(vector.IntValue(bounds.Min), vector.IntValue(bounds.Max))
	}
}

func floatExtremes[T float32 | float64](values []T) (low, high vector.Value) {
	low.Float, high.Float = math.NaN(), math.Inf(-1)
	for _, value := range values {
		// NaN is the greatest value in SQL.
		if x := float64(value); x < low.Float || math.IsNaN(low.Float) {
			low.Float = x
		}
		if x := float64(value); x > high.Float || math.IsNaN(x) {
			high.Float = x
		}
	}
	return low, high
}

func (e *extremes) addStrings(v *vector.Vector) {
	if !e.HasMinMax {
		e.Include(v.Value(0), v.Value(0))
	}
	low, high := memory.AsBytes(e.Min.Bytes), memory.AsBytes(e.Max.Bytes)
	lowPrefix, highPrefix := prefix(low), prefix(high)
	views := vector.Values[vector.View](v)
	for i := range views {
		view := &views[i]
		if start := binary.BigEndian.Uint32(view[4:]); lowPrefix < start && start < highPrefix {
			continue
		}
		if text := view.Bytes(v.Buffers); bytes.Compare(text, high) > 0 {
			high, highPrefix = text, prefix(text)
		} else if bytes.Compare(text, low) < 0 {
			low, lowPrefix = text, prefix(text)
		}
	}
	e.Min.Bytes, e.Max.Bytes = string(low), string(high)
}

// prefix returns a string's first four bytes as a number that sorts as they do.
func prefix(text []byte) uint32 {
	var padded [4]byte
	copy(padded[:], text)
	return binary.BigEndian.Uint32(padded[:])
}
