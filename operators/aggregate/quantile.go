package aggregate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A rank says where a quantile lies among sorted values: weight of the way from one to the next.
type rank struct {
	index  int
	weight float64
}

// rankOf counts from the greatest of n values if fraction is negative.
func rankOf(fraction float64, n int, continuous bool) rank {
	if continuous {
		place := math.Abs(fraction) * float64(n-1)
		if fraction < 0 {
			place = float64(n-1) - place
		}
		return rank{index: int(place), weight: place - math.Floor(place)}
	}
	// The margin keeps a product such as 0.28 * 25 from rounding up past a whole number.
	const margin = 1 - 1e-15
	index := max(1, int(math.Ceil(math.Abs(fraction)*float64(n)*margin))) - 1
	if fraction < 0 {
		index = n - 1 - index
	}
	return rank{index: index}
}

func readQuantile(r *Reader, out *vector.Vector) error {
	continuous := r.call.isContinuous()
	switch {
	case fitsWord(r.call.argument):
		return readNarrowQuantile(r, out, continuous)
	case continuous:
		return readWideQuantile(r, out)
	}
	return readChosen(r, out, func(_ *collector, chosen []int32) error {
		return eachGroup(r, func(i int, rows []int32, scratch []sortedRow) error {
			chosen[i] = r.sortRows(scratch, rows, []orderKey{{column: 0}})[r.rankIn(len(rows), false, i).index].row
			return nil
		})
	})
}

func readNarrowQuantile(r *Reader, out *vector.Vector, continuous bool) error {
	results := r.newIntegers()
	err := r.accumulator().(*numberLists).eachGroup(r.groups, func(i int, ordered []int64) {
		at := r.rankIn(len(ordered), continuous, i)
		low := selectNth(ordered, at.index)
		high := low
		if at.weight > 0 {
			high = slices.Min(ordered[at.index+1:])
		}
		switch {
		case r.call.argument.IsFloat():
			results[i] = orderedFloat(blend(floatFromOrdered(low), floatFromOrdered(high), at.weight))
		case r.call.result == types.Double:
			results[i] = orderedFloat(blend(float64(low), float64(high), at.weight))
		default:
			results[i] = int64(blendIntegers(vector.Int128From(low), vector.Int128From(high), at.weight, r.call.result).Lo)
		}
	})
	if err != nil {
		return err
	}
	return r.deliverOrdered(out, widestKind(r.call.result))
}

func readWideQuantile(r *Reader, out *vector.Vector) error {
	values, results := vector.Values[vector.Int128](r.accumulator().(*collector).stored[0]), r.newWideIntegers()
	var floats []float64
	if r.call.result == types.Double {
		floats = r.newFloats(out)
	}
	err := eachGroup(r, func(i int, rows []int32, sorted []vector.Int128) error {
		for k, row := range rows {
			sorted[k] = values[row]
		}
		slices.SortFunc(sorted, vector.Int128.Compare)
		at := r.rankIn(len(rows), true, i)
		switch low, high := sorted[at.index], sorted[min(at.index+1, len(rows)-1)]; {
		case floats != nil:
			floats[i] = blend(decimal.ToFloat(low, 0), decimal.ToFloat(high, 0), at.weight)
		case r.call.result == types.Interval:
			const microsPerDay = 24 * 60 * 60 * 1_000_000
			length := int64(blendIntegers(vector.Int128From(low.Hi), vector.Int128From(high.Hi), at.weight, types.Interval).Lo)
			if results[i] = low; at.weight > 0 {
				results[i] = vector.Interval{Days: int32(length / microsPerDay), Micros: length % microsPerDay}.Pack()
			}
		default:
			results[i] = blendIntegers(low, high, at.weight, r.call.result)
		}
		return nil
	})
	if err != nil || floats != nil {
		return err
	}
	return r.narrow(out)
}

func blend(low, high, weight float64) float64 {
	if weight == 0 {
		return low
	}
	return float64(low*(1-weight)) + float64(high*weight) // the conversions rule out a fused multiply-add
}

// blendIntegers rounds a decimal towards zero, and a time to the nearest.
func blendIntegers(low, high vector.Int128, weight float64, t types.Type) vector.Int128 {
	gap := high.Sub(low) // unsigned
	step := (math.Ldexp(float64(uint64(gap.Hi)), 64) + float64(gap.Lo)) * weight
	if t.ID != types.DecimalID {
		step = math.Round(step)
	}
	upper := math.Floor(math.Ldexp(step, -64))
	result := low.Add(vector.Int128{Hi: int64(uint64(upper)), Lo: uint64(step - math.Ldexp(upper, 64))})
	if result.Hi < 0 && step != math.Floor(step) {
		return result.Add(vector.Int128From(1))
	}
	return result
}

// selectNth returns the value that sorting would put at index n, and leaves no smaller one after it.
func selectNth(values []int64, n int) int64 {
	const few = 12
	for tries := 2 * bits.Len(uint(len(values))); len(values) > few && tries > 0; tries-- {
		a, b, c := values[len(values)/4], values[len(values)/2], values[len(values)/4*3]
		pivot := max(min(a, b), min(max(a, b), c))
		below := partitionBelow(values, pivot)
		if n < below {
			values = values[:below]
			continue
		}
		if below < len(values)/8 {
			// The pivot may be much repeated, so set its copies aside.
			if pivot == math.MaxInt64 {
				return pivot
			}
			if below += partitionBelow(values[below:], pivot+1); n < below {
				return pivot
			}
		}
		values, n = values[below:], n-below
	}
	slices.Sort(values)
	return values[n]
}

// partitionBelow moves the values below limit to the front, without a branch, and returns how many they are.
func partitionBelow(values []int64, limit int64) (below int) {
	for i, value := range values {
		values[i], values[below] = values[below], value
		step := 0
		if value < limit {
			step = 1
		}
		below += step
	}
	return below
}
