package function

import (
	"math"

	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func (i interval) unpack() vector.Interval { return vector.UnpackInterval(exact(i)) }

func (i interval) negated() interval { return interval(calendar.Negate(i.unpack()).Pack()) }

// pack is Call.must for intervals.
func (c *Call) pack(value vector.Interval, err error) interval {
	if !c.check(err) {
		return interval{}
	}
	return interval(value.Pack())
}

// bothWays returns the overloads of a function whose arguments may come in either order.
func bothWays[A, B param, R result](f func(*Call, A, B) R) []overload {
	return []overload{rows2(f), rows2(func(c *Call, b B, a A) R { return f(c, a, b) })}
}

// backwards returns the overload that subtracts an interval, given the function that adds one.
func backwards[T held](add func(*Call, T, interval) T) overload {
	return rows2(func(c *Call, x T, i interval) T { return add(c, x, i.negated()) })
}

func signature(k kernel, result types.Type, params ...types.Type) overload {
	return overload{params: params, result: result, kernel: k}
}

func calendarSums() []overload {
	sums := []overload{
		signature(addition.kernel, types.Date, types.Date, types.BigInt),
		signature(addition.kernel, types.Date, types.BigInt, types.Date),
		rows2(addIntervals),
	}
	for _, pair := range [][]overload{bothWays(addToTimestamp), bothWays(addToInstant), bothWays(addToClock), bothWays(dateAt)} {
		sums = append(sums, pair...)
	}
	return sums
}

func calendarDifferences() []overload {
	return []overload{
		signature(subtraction.kernel, types.BigInt, types.Date, types.Date),
		signature(subtraction.kernel, types.Date, types.Date, types.BigInt),
		rows2(func(c *Call, to, from timestamp) interval { return c.pack(calendar.Between(int64(from), int64(to))) }),
		rows2(func(c *Call, to, from instant) interval {
			return c.pack(calendar.Between(c.zone.Wall(int64(from)), c.zone.Wall(int64(to))))
		}),
		backwards(addIntervals), backwards(addToTimestamp), backwards(addToInstant), backwards(addToClock),
		pure1(interval.negated),
	}
}

func intervalProducts() []overload {
	return append(
		bothWays(func(c *Call, i interval, n int64) interval { return c.pack(calendar.Times(i.unpack(), n)) }),
		bothWays(func(c *Call, i interval, factor float64) interval {
			return c.pack(calendar.Scale(i.unpack(), func(x float64) float64 { return x * factor }))
		})...)
}

func divideInterval(c *Call, i interval, divisor float64) interval {
	if divisor == 0 {
		return c.pack(vector.Interval{}, errDivisionByZero)
	}
	if math.IsInf(divisor, 0) {
		return interval{}
	}
	return c.pack(calendar.Scale(i.unpack(), func(x float64) float64 { return x / divisor }))
}

func addIntervals(c *Call, a, b interval) interval {
	return c.pack(calendar.AddIntervals(a.unpack(), b.unpack()))
}

func addToTimestamp(c *Call, t timestamp, i interval) timestamp {
	return timestamp(c.must(calendar.Add(int64(t), i.unpack())))
}

func addToInstant(c *Call, t instant, i interval) instant {
	return instant(c.must(c.zone.Add(int64(t), i.unpack())))
}

func addToClock(_ *Call, t clock, i interval) clock {
	_, micros := calendar.FloorDivide(int64(t)+i.unpack().Micros%calendar.MicrosPerDay, calendar.MicrosPerDay)
	return clock(micros)
}

func dateAt(c *Call, day date, t clock) timestamp {
	return timestamp(c.must(calendar.Combine(int64(day), int64(t))))
}
