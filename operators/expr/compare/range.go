package compare

import (
	"math"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A Test compares values with constants. It is safe for concurrent use.
type Test interface {
	// Mark sets the bit of each row of a flat vector to whether the row passes.
	Mark(mask vector.Bitmap, v *vector.Vector, scratch *Scratch)
}

// A Bound is one end of a range. The zero value is no bound.
type Bound struct {
	Value    *vector.Value
	Excluded bool
}

// NewRange returns the test that values of type t lie between two bounds.
func NewRange(t types.Type, low, high Bound) Test {
	switch {
	case t.IsFloat():
		return newFloatRange(low, high)
	case t.HeldAsBytes():
		return &textRange{low: newTextBound(low), high: newTextBound(high)}
	}
	r := intRange{low: vector.Int128{Hi: math.MinInt64}, high: vector.Int128{Hi: math.MaxInt64, Lo: math.MaxUint64}}
	if low.Value != nil {
		r.low = low.Value.Int.Add(low.step())
	}
	if high.Value != nil {
		r.high = high.Value.Int.Sub(high.step())
	}
	return &r
}

func (b Bound) step() vector.Int128 {
	if b.Excluded {
		return vector.Int128{Lo: 1}
	}
	return vector.Int128{}
}

type intRange struct{ low, high vector.Int128 }

func (r *intRange) Mark(mask vector.Bitmap, v *vector.Vector, _ *Scratch) {
	if v.Kind == vector.KindInt128 {
		values := vector.Values[vector.Int128](v)
		fill(mask, v.Len, func(i int) bool { return r.low.Compare(values[i]) <= 0 && values[i].Compare(r.high) <= 0 })
		return
	}
	possible := v.Range
	if !possible.Known {
		least := int64(-1) << (8*v.Kind.Width() - 1)
		possible = vector.Between(least, ^least)
	}
	low, high := r.low, r.high
	if least := vector.Int128From(possible.Min); low.Compare(least) < 0 {
		low = least
	}
	if greatest := vector.Int128From(possible.Max); high.Compare(greatest) > 0 {
		high = greatest
	}
	switch wanted := vector.Between(int64(low.Lo), int64(high.Lo)); {
	case low.Compare(high) > 0:
		clear(mask)
	case wanted == possible:
		mask.Fill()
	case v.Kind == vector.KindInt8:
		between(kernels.BetweenInt8, mask, v, wanted)
	case v.Kind == vector.KindInt16:
		between(kernels.BetweenInt16, mask, v, wanted)
	case v.Kind == vector.KindInt32:
		between(kernels.BetweenInt32, mask, v, wanted)
	default:
		between(kernels.BetweenInt64, mask, v, wanted)
	}
}

func between[T int8 | int16 | int32 | int64](kernel func([]uint64, []T, T, T), mask vector.Bitmap, v *vector.Vector, r vector.Range) {
	kernel(mask, vector.Values[T](v), T(r.Min), T(r.Max))
}

// A floatRange is a closed range of numbers or, so as to take in NaN, everything outside one.
type floatRange struct {
	low, high float64
	outside   bool
}

func newFloatRange(low, high Bound) *floatRange {
	top, bottom := math.Inf(1), math.Inf(-1)
	nothing := &floatRange{low: top, high: bottom}
	first, last := bottom, math.NaN()
	if low.Value != nil {
		if first = low.Value.Float; low.Excluded {
			if math.IsNaN(first) {
				return nothing
			}
			first = floatAfter(first)
		}
	}
	if high.Value != nil {
		if last = high.Value.Float; high.Excluded {
			if last == bottom {
				return nothing
			}
			last = floatBefore(last)
		}
	}
	switch {
	case !math.IsNaN(last):
		return &floatRange{low: first, high: last}
	case first == bottom:
		nothing.outside = true
		return nothing
	}
	return &floatRange{low: bottom, high: floatBefore(first), outside: true}
}

func floatAfter(x float64) float64 {
	if math.IsInf(x, 1) {
		return math.NaN()
	}
	return math.Nextafter(x, math.Inf(1))
}

func floatBefore(x float64) float64 {
	if math.IsNaN(x) {
		return math.Inf(1)
	}
	return math.Nextafter(x, math.Inf(-1))
}

func (r *floatRange) Mark(mask vector.Bitmap, v *vector.Vector, scratch *Scratch) {
	kernels.BetweenFloat64(mask, vector.Values[float64](scratch.widen(0, v)), r.low, r.high)
	if r.outside {
		mask.Invert()
	}
}

type textRange struct{ low, high *textBound }

type textBound struct {
	view    vector.View
	buffers [][]byte
	margin  int // by how much a comparison must clear the bound
}

func newTextBound(b Bound) *textBound {
	if b.Value == nil {
		return nil
	}
	var v vector.Vector
	v.SetValues(types.String, *b.Value)
	return &textBound{view: vector.Values[vector.View](&v)[0], buffers: v.Buffers, margin: int(b.step().Lo)}
}

func (r *textRange) Mark(mask vector.Bitmap, v *vector.Vector, _ *Scratch) {
	views, low, high := vector.Values[vector.View](v), r.low, r.high
	fill(mask, v.Len, func(i int) bool {
		return (low == nil || compareViews(&views[i], v.Buffers, &low.view, low.buffers) >= low.margin) &&
			(high == nil || compareViews(&high.view, high.buffers, &views[i], v.Buffers) >= high.margin)
	})
}
