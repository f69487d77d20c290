package aggregate

import (
	"fmt"
	"math"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func readSum(r *Reader, out *vector.Vector) error {
	if sums, ok := r.accumulator().(*floatSums); ok {
		gatherInto(r.newFloats(out), sums.states, r.groups)
		return nil
	}
	return readIntegerSum(r, out, decimal.LimitsOf(r.call.result))
}

// readPartialSum uses all 128 bits: only the final sum has to fit its type.
func readPartialSum(r *Reader, out *vector.Vector) error {
	return readIntegerSum(r, out, decimal.Limits{Min: vector.Int128{Hi: math.MinInt64}, Max: vector.Int128{Hi: math.MaxInt64, Lo: math.MaxUint64}})
}

// readWrappedSum gives the low 128 bits of each sum, as a signed number.
func readWrappedSum(r *Reader, out *vector.Vector) error {
	sums := r.accumulator().(*integerSums)
	if len(sums.wide) == 0 {
		return readPartialSum(r, out)
	}
	results := r.newWideIntegers()
	for i, group := range r.groups {
		results[i] = sums.sum(group).low
	}
	return r.narrow(out)
}

// readCarry gives what readWrappedSum leaves out, in units of 2^128.
func readCarry(r *Reader, out *vector.Vector) error {
	sums, carries := r.accumulator().(*integerSums), r.newIntegers()
	if clear(carries); len(sums.wide) > 0 {
		for i, group := range r.groups {
			sum := sums.sum(group)
			carries[i] = sum.high - sum.low.Hi>>63
		}
	}
	return r.narrow(out)
}

// readIntegerSum takes limits that cover all 64-bit integers.
func readIntegerSum(r *Reader, out *vector.Vector, limits decimal.Limits) error {
	sums := r.accumulator().(*integerSums)
	if len(sums.wide) == 0 {
		gatherInto(r.newIntegers(), sums.narrow, r.groups)
		return r.narrow(out)
	}
	results := r.newWideIntegers()
	for i, group := range r.groups {
		sum := sums.sum(group)
		if results[i] = sum.low; !sum.fits128() || !limits.Contains(sum.low) {
			return sumOverflow(r.call.result)
		}
	}
	return r.narrow(out)
}

func sumOverflow(t types.Type) error {
	if t == types.BigInt {
		return fmt.Errorf("overflow in sum: the result is out of range for %s; cast the argument to DECIMAL(38,0) or DOUBLE", t)
	}
	return fmt.Errorf("overflow in sum: the result is out of range for %s; cast the argument to DOUBLE", t)
}

func readAverage(r *Reader, out *vector.Vector) error {
	switch sums := r.accumulator().(type) {
	case *floatSums:
		means := r.newFloats(out)
		for i, group := range r.groups {
			means[i] = sums.states[group] / float64(r.counts[i])
		}
	case *intervalSums:
		means := r.newWideIntegers()
		for i, group := range r.groups {
			means[i] = sums.states[group].mean(max(r.counts[i], 1)).Pack()
		}
		return r.narrow(out)
	case *integerSums:
		if r.call.result != types.Double {
			return readMeanTime(r, out, sums)
		}
		means, unit := r.newFloats(out), math.Pow10(decimalScale(r.call.argument))
		for i, group := range r.groups {
			sum := float64(sums.narrow[group])
			if len(sums.wide) > 0 {
				sum = sums.sum(group).float()
			}
			means[i] = sum / (float64(r.counts[i]) * unit)
		}
	}
	return nil
}

// readMeanTime rounds to the nearest unit, and a half towards zero.
func readMeanTime(r *Reader, out *vector.Vector, sums *integerSums) error {
	means := r.newIntegers()
	for i, group := range r.groups {
		count := max(r.counts[i], 1)
		mean, remainder := decimal.Divide(sums.sum(group).low, vector.Int128From(count))
		means[i] = int64(mean.Lo) + int64(remainder.Lo)/(count/2+1)
	}
	return r.narrow(out)
}

func (w wideSum) float() float64 {
	if w.fits128() {
		return decimal.ToFloat(w.low, 0)
	}
	return math.Ldexp(decimal.ToFloat(vector.Int128{Hi: w.high, Lo: uint64(w.low.Hi)}, 0), 64)
}

// mean hands what is left of the months down to the days, and of those to the microseconds.
func (s intervalSum) mean(count int64) vector.Interval {
	const daysPerMonth, microsPerDay = 30, 24 * 60 * 60 * 1_000_000
	days := s.days + s.months%count*daysPerMonth
	micros, _ := decimal.Divide(s.micros.Add(decimal.Multiply64(days%count, microsPerDay)), vector.Int128From(count))
	return vector.Interval{Months: int32(s.months / count), Days: int32(days / count), Micros: int64(micros.Lo)}
}
