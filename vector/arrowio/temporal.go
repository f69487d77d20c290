package arrowio

import (
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	nanosPerMicro  = 1000
	microsPerMilli = 1000
	millisPerDay   = 24 * 60 * 60 * 1000
	microsPerDay   = millisPerDay * microsPerMilli
)

// A temporalReader returns a row as its SQL type holds it, and whether the type can.
type temporalReader func(row int) (vector.Int128, bool)

// importTemporal imports dates, times and intervals whose Arrow units are not ours.
func (c *Column) importTemporal(t types.Type) error {
	read := c.temporalReader()
	err := c.checkRows(fmt.Sprintf("a value of Arrow type %s is out of range for %s", c.dataType, t), func(row int) bool {
		_, ok := read(row)
		return ok
	})
	c.convert = func(out *vector.Vector, start, n int, rows []int32) {
		if t.ID == types.IntervalID {
			out.Reset(vector.KindInt128, n)
		} else {
			out.Reset(vector.KindInt64, n)
		}
		wide, plain := memory.Cast[vector.Int128](out.Data), memory.Cast[int64](out.Data)
		for i := range n {
			value, ok := read(rowAt(start, i, rows))
			if !ok { // under a NULL
				value = vector.Int128{}
			}
			if out.Kind == vector.KindInt128 {
				wide[i] = value
			} else {
				plain[i] = int64(value.Lo)
			}
		}
	}
	return err
}

func (c *Column) temporalReader() temporalReader {
	integer := func(row int) int64 { return int64(integerAt(c.slots, c.width, row)) }
	switch t := c.dataType.(type) {
	case *arrow.DurationType:
		return func(row int) (vector.Int128, bool) {
			micros, ok := toMicros(integer(row), t.Unit)
			return vector.Interval{Micros: micros}.Pack(), ok
		}
	case arrow.TemporalWithUnit:
		return func(row int) (vector.Int128, bool) {
			micros, ok := toMicros(integer(row), t.TimeUnit())
			return vector.Int128From(micros), ok && 0 <= micros && micros <= microsPerDay
		}
	case *arrow.MonthIntervalType:
		return func(row int) (vector.Int128, bool) { return pack(vector.Interval{Months: int32(integer(row))}) }
	case *arrow.DayTimeIntervalType:
		return func(row int) (vector.Int128, bool) {
			value := memory.Cast[arrow.DayTimeInterval](c.slots)[row]
			return pack(vector.Interval{Days: value.Days, Micros: int64(value.Milliseconds) * microsPerMilli})
		}
	case *arrow.MonthDayNanoIntervalType:
		return func(row int) (vector.Int128, bool) {
			value := memory.Cast[arrow.MonthDayNanoInterval](c.slots)[row]
			return pack(vector.Interval{Months: value.Months, Days: value.Days, Micros: value.Nanoseconds / nanosPerMicro})
		}
	}
	return func(row int) (vector.Int128, bool) {
		millis := integer(row)
		days := millis / millisPerDay
		if millis%millisPerDay < 0 {
			days--
		}
		return vector.Int128From(days), days == int64(int32(days))
	}
}

func toMicros(count int64, unit arrow.TimeUnit) (int64, bool) {
	if unit == arrow.Nanosecond {
		return count / nanosPerMicro, true
	}
	factor := int64(unit.Multiplier() / time.Microsecond)
	return count * factor, math.MinInt64/factor <= count && count <= math.MaxInt64/factor
}

// pack packs an interval, and reports whether its length fits, with a day to spare.
func pack(interval vector.Interval) (vector.Int128, bool) {
	const daysPerMonth, maxDays = 30, math.MaxInt64 / microsPerDay
	days := int64(interval.Months)*daysPerMonth + int64(interval.Days) + interval.Micros/microsPerDay
	return interval.Pack(), -maxDays < days && days < maxDays
}
