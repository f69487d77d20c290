package aggregate

import (
	"math"
	"math/bits"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func newSums(t types.Type, account *memory.Account) accumulator {
	switch {
	case t.IsFloat():
		return &floatSums{perGroup[float64]{account: account}}
	case t == types.Interval:
		return &intervalSums{perGroup[intervalSum]{account: account}}
	}
	return &integerSums{account: account}
}

// A wideSum is a 192-bit integer, which no number of 128-bit addends overflows.
type wideSum struct {
	low  vector.Int128 // both halves count as unsigned
	high int64
}

func widen(x vector.Int128) wideSum { return wideSum{low: x, high: x.Hi >> 63} }

func (w *wideSum) add(other wideSum) {
	low, carry := bits.Add64(w.low.Lo, other.low.Lo, 0)
	middle, carry := bits.Add64(uint64(w.low.Hi), uint64(other.low.Hi), carry)
	*w = wideSum{low: vector.Int128{Lo: low, Hi: int64(middle)}, high: w.high + other.high + int64(carry)}
}

func (w wideSum) fits128() bool { return w.high == w.low.Hi>>63 }

// integerSums adds in 64 bits, unchecked, for as long as the ranges and numbers
// of the rows prove that no sum overflows. A group's sum is narrow plus wide.
type integerSums struct {
	account *memory.Account
	narrow  []int64
	wide    []wideSum // empty until it is needed
	bound   uint64    // no narrow sum is further from zero
	// unmeasured counts the rows since bound was last measured, which pay for measuring it again.
	unmeasured      int
	flat, converted vector.Vector
}

func (s *integerSums) resize(n int) (err error) {
	if n == 0 {
		s.bound = 0
	}
	if s.narrow, err = memory.Grow(s.account, s.narrow, n); err != nil || len(s.wide) == 0 {
		return err
	}
	return s.growWide()
}

func (s *integerSums) growWide() (err error) {
	s.wide, err = memory.Grow(s.account, s.wide, len(s.narrow))
	return err
}

func (s *integerSums) sum(group int32) wideSum {
	sum := widen(vector.Int128From(s.narrow[group]))
	if len(s.wide) > 0 {
		sum.add(s.wide[group])
	}
	return sum
}

// addCarries takes the second input of partial sums, which counts in units of 2^128.
func (s *integerSums) addCarries(in *rows) error {
	carries := vector.Values[int64](in.as(1, vector.KindInt64))
	if low, high := kernels.MinMaxInt64(carries); low == 0 && high == 0 {
		return nil
	}
	if err := s.growWide(); err != nil {
		return err
	}
	for i, group := range in.groups() {
		s.wide[group].high += carries[i]
	}
	return nil
}

func (s *integerSums) update(in *rows) error {
	if len(in.spec.inputs) > 1 {
		if err := s.addCarries(in); err != nil {
			return err
		}
	}
	// Adding every row and taking a few back is cheaper than gathering the rest.
	groups, v, excess := in.all, in.whole(0), in.dropped
	if len(excess) > len(groups)/4 || v.ValueKind() == vector.KindInt128 {
		groups, v, excess = in.groups(), in.column(0), nil
	}
	if v = compute.Flatten(&s.flat, v); v.Kind != vector.KindInt128 && len(s.narrow) == 1 {
		return s.addToOnlyGroup(v, excess)
	}
	fits, err := s.makeRoom(compute.RangeOf(v), len(groups))
	if err != nil {
		return err
	}
	if !fits {
		return s.addWide(in.groups(), in.as(0, vector.KindInt128))
	}
	switch v = compute.Convert(&s.converted, v, min(v.Kind, vector.KindInt64)); v.Kind {
	case vector.KindInt8:
		kernels.SumByGroupInt8(s.narrow, groups, vector.Values[int8](v))
	case vector.KindInt16:
		kernels.SumByGroupInt16(s.narrow, groups, vector.Values[int16](v))
	case vector.KindInt32:
		kernels.SumByGroupInt32(s.narrow, groups, vector.Values[int32](v))
	default:
		kernels.SumByGroupInt64(s.narrow, groups, vector.Values[int64](v))
	}
	for _, row := range excess {
		s.narrow[groups[row]] -= v.Int64(int(row))
	}
	return nil
}

func (s *integerSums) addToOnlyGroup(v *vector.Vector, excess []int32) error {
	sum := sumOf(v).Add(vector.Int128From(s.narrow[0]))
	if len(excess) > 0 {
		compute.Gather(&s.converted, v, excess)
		sum = sum.Sub(sumOf(&s.converted))
	}
	if sum.IsInt64() {
		s.narrow[0] = int64(sum.Lo)
		s.bound = magnitude(s.narrow[0])
		return nil
	}
	if err := s.growWide(); err != nil {
		return err
	}
	s.wide[0].add(widen(sum))
	s.narrow[0], s.bound = 0, 0
	return nil
}

func sumOf(v *vector.Vector) vector.Int128 {
	switch v.Kind {
	case vector.KindInt8:
		return kernels.SumInt8(vector.Values[int8](v))
	case vector.KindInt16:
		return kernels.SumInt16(vector.Values[int16](v))
	case vector.KindInt32:
		return kernels.SumInt32(vector.Values[int32](v))
	default:
		return kernels.SumInt64(vector.Values[int64](v))
	}
}

func magnitude(x int64) uint64 { return uint64((x ^ x>>63) - x>>63) }

// makeRoom reports whether the narrow sums can take n more values within bounds, and if so counts them in.
func (s *integerSums) makeRoom(bounds vector.Range, n int) (bool, error) {
	const limit = math.MaxInt64
	overflow, needed := bits.Mul64(max(magnitude(bounds.Min), magnitude(bounds.Max)), uint64(n))
	if !bounds.Known || overflow != 0 || needed > limit/2 {
		return false, nil
	}
	if s.unmeasured += n; s.bound > limit-needed {
		if s.unmeasured < len(s.narrow) {
			return false, nil
		}
		low, high := kernels.MinMaxInt64(s.narrow)
		if s.bound, s.unmeasured = max(magnitude(low), magnitude(high)), 0; s.bound > limit/2 {
			if err := s.moveToWide(); err != nil {
				return false, err
			}
		}
	}
	s.bound += needed
	return true, nil
}

func (s *integerSums) moveToWide() error {
	if err := s.growWide(); err != nil {
		return err
	}
	for group, sum := range s.narrow {
		s.wide[group].add(widen(vector.Int128From(sum)))
	}
	clear(s.narrow)
	s.bound = 0
	return nil
}

func (s *integerSums) addWide(groups []int32, v *vector.Vector) error {
	if err := s.growWide(); err != nil {
		return err
	}
	for i, value := range vector.Values[vector.Int128](v) {
		s.wide[groups[i]].add(widen(value))
	}
	return nil
}

func (s *integerSums) combine(into []int32, from accumulator, groups []int32) error {
	other, bound := from.(*integerSums), s.bound
	for i, group := range into {
		ours, theirs := s.narrow[group], other.narrow[groups[i]]
		sum := ours + theirs
		if overflowed := (ours^sum)&(theirs^sum) < 0; overflowed || len(other.wide) > 0 {
			if err := s.growWide(); err != nil {
				return err
			}
			s.wide[group].add(other.sum(groups[i]))
			continue
		}
		s.narrow[group], bound = sum, max(bound, magnitude(sum))
	}
	s.bound = bound
	return nil
}

type floatSums struct{ perGroup[float64] }

func (s *floatSums) update(in *rows) error {
	const lanes, fewGroups = 4, 16
	sums, groups, values := s.states, in.groups(), in.floats(0)
	switch {
	case len(sums) == 1:
		sums[0] += kernels.SumFloat64(values)
	case len(sums) <= fewGroups:
		// Several sums for each group keep neighbouring rows from waiting for one another.
		var partial [fewGroups * lanes]float64
		for i, group := range groups {
			partial[int(group)*lanes+i&(lanes-1)] += values[i]
		}
		for i, sum := range partial[:len(sums)*lanes] {
			sums[i/lanes] += sum
		}
	default:
		for i, group := range groups {
			sums[group] += values[i]
		}
	}
	return nil
}

func (s *floatSums) combine(into []int32, from accumulator, groups []int32) error {
	addPairs(s.states, into, from.(*floatSums).states, groups)
	return nil
}

// An intervalSum adds up each part of intervals on its own.
type intervalSum struct {
	months, days int64
	micros       vector.Int128
}

func (s *intervalSum) add(other intervalSum) {
	*s = intervalSum{months: s.months + other.months, days: s.days + other.days, micros: s.micros.Add(other.micros)}
}

type intervalSums struct{ perGroup[intervalSum] }

func (s *intervalSums) update(in *rows) error {
	values := vector.Values[vector.Int128](in.as(0, vector.KindInt128))
	for i, group := range in.groups() {
		value := vector.UnpackInterval(values[i])
		s.states[group].add(intervalSum{int64(value.Months), int64(value.Days), vector.Int128From(value.Micros)})
	}
	return nil
}

func (s *intervalSums) combine(into []int32, from accumulator, groups []int32) error {
	for i, group := range into {
		s.states[group].add(from.(*intervalSums).states[groups[i]])
	}
	return nil
}
