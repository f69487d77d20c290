package function

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"time"

	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var partAliases = map[string]string{
	"dow": "dayofweek", "weekday": "dayofweek", "dayofweek": "dayofweek", "isodow": "isodow",
	"doy": "dayofyear", "dayofyear": "dayofyear", "isoyear": "isoyear", "yearweek": "yearweek", "era": "era",
	"epoch": "epoch", "julian": "julian", "jd": "julian", "nanosecond": "nanosecond", "nanoseconds": "nanosecond",
	"timezone": "timezone", "timezone_hour": "timezone_hour", "timezone_minute": "timezone_minute",
}

// Extractor returns the name of the function that extracts a part, such as "year" or "dow".
func Extractor(part string) (string, error) {
	if name, ok := partAliases[strings.ToLower(part)]; ok {
		return name, nil
	}
	unit, err := calendar.FindUnit(part)
	if err != nil {
		return "", fmt.Errorf("%q is not a part of a date, such as 'year', 'dow' or 'epoch'", part)
	}
	return unit.Name, nil
}

func declareDateParts(r *registry) {
	const monthsPerQuarter, julianEpoch = 3, 2440588
	r.group = Dates
	ofDate := func(names, summary string, part func(time.Time) int, ofInterval func(vector.Interval) int32) {
		overloads := []overload{
			signature(byDay(part), types.BigInt, types.Date), signature(byDay(part), types.BigInt, types.Timestamp),
		}
		if ofInterval != nil {
			overloads = append(overloads, pure1(func(i interval) int64 { return int64(ofInterval(i.unpack())) }))
		}
		r.add(names, "x", summary, plain, overloads...)
	}
	years := func(length int32) func(vector.Interval) int32 {
		return func(i vector.Interval) int32 { return i.Months / calendar.MonthsPerYear / length }
	}
	ofDate("millennium", "The millennium; the third began in 2001.", func(t time.Time) int { return period(t.Year(), 1000) }, years(1000))
	ofDate("century", "The century; the 21st began in 2001.", func(t time.Time) int { return period(t.Year(), 100) }, years(100))
	ofDate("decade", "The year divided by 10.", func(t time.Time) int { return t.Year() / 10 }, years(10))
	ofDate("year", "The year.", time.Time.Year, years(1))
	ofDate("quarter", "The quarter, from 1 to 4.", func(t time.Time) int { return (int(t.Month())-1)/monthsPerQuarter + 1 },
		func(i vector.Interval) int32 { return i.Months%calendar.MonthsPerYear/monthsPerQuarter + 1 })
	ofDate("month", "The month, from 1 to 12.", func(t time.Time) int { return int(t.Month()) },
		func(i vector.Interval) int32 { return i.Months % calendar.MonthsPerYear })
	ofDate("day dayofmonth", "The day of the month.", time.Time.Day, func(i vector.Interval) int32 { return i.Days })
	ofDate("dayofweek weekday", "The day of the week, from Sunday, 0, to 6.", func(t time.Time) int { return int(t.Weekday()) }, nil)
	ofDate("isodow", "The day of the week, from Monday, 1, to 7.", calendar.ISOWeekday, nil)
	ofDate("dayofyear", "The day of the year, from 1.", time.Time.YearDay, nil)
	ofDate("week weekofyear", "The ISO week.", calendar.ISOWeek, nil)
	ofDate("isoyear", "The year that the ISO week belongs to.", calendar.ISOYear, nil)
	ofDate("yearweek", "The ISO year times 100, plus the week.", yearWeek, nil)
	ofDate("era", "1 from the year 1 on, else 0.", func(t time.Time) int { return min(max(t.Year(), 0), 1) }, nil)

	ofClock := func(name, summary string, within, unit int64) {
		byWithin, byUnit := newReciprocal(uint64(within)), newReciprocal(uint64(unit))
		r.add(name, "x", summary, plain,
			pure1(func(t timestamp) int64 {
				_, micros := calendar.FloorDivide(int64(t), calendar.MicrosPerDay)
				_, micros = byWithin.divide(micros)
				count, _ := byUnit.divide(micros)
				return count
			}),
			pure1(func(t clock) int64 { return partOfSpan(int64(t), within, unit) }),
			pure1(func(i interval) int64 { return partOfSpan(i.unpack().Micros, within, unit) }))
	}
	ofClock("hour", "The hour.", calendar.MicrosPerDay, calendar.MicrosPerHour)
	ofClock("minute", "The minute.", calendar.MicrosPerHour, calendar.MicrosPerMinute)
	ofClock("second", "The whole seconds within the minute.", calendar.MicrosPerMinute, calendar.MicrosPerSecond)
	ofClock("millisecond", "The milliseconds within the minute.", calendar.MicrosPerMinute, calendar.MicrosPerMilli)
	ofClock("microsecond", "The microseconds within the minute.", calendar.MicrosPerMinute, 1)
	r.add("nanosecond", "x", "The nanoseconds within the minute.", plain, pure1(func(nanos int64) int64 {
		_, nanos = calendar.FloorDivide(nanos, int64(time.Minute))
		return nanos
	}).taking(nanosecondTimestamp))

	r.add("epoch", "x", "The seconds since 1970 as a DOUBLE, or those in a time or an interval.", plain,
		pure1(seconds[timestamp]), pure1(seconds[instant]), pure1(seconds[clock]), pure1(intervalSeconds))
	r.add("julian", "x", "The Julian day number, with the time as a fraction.", plain,
		pure1(func(t timestamp) float64 { return float64(t)/calendar.MicrosPerDay + julianEpoch }))
	r.add("timezone_hour", "x", "The hours by which the session's zone is ahead of UTC.", plain,
		rows1(func(c *Call, t instant) int64 { return c.zone.Offset(int64(t)) / calendar.MicrosPerHour }))
	r.add("timezone_minute", "x", "The minutes beyond timezone_hour.", plain,
		rows1(func(c *Call, t instant) int64 { return c.zone.Offset(int64(t)) / calendar.MicrosPerMinute % 60 }))
}

// byDay returns the kernel of a function of the day that a date or a timestamp is in.
func byDay(part func(time.Time) int) kernel {
	return func(c *Call) {
		c.answerByDay(results[int64](c), load[int64](&c.args[0]), c.Params[0].ID == types.TimestampID, part)
	}
}

// answerByDay keeps the answers for recent days, since rows tend to share them.
func (c *Call) answerByDay(out, values []int64, areTimestamps bool, answer func(time.Time) int) {
	const mostDays = 1 << 12
	if size := min(1<<bits.Len(uint(2*c.rows)), mostDays); len(c.days) < size {
		c.days = slices.Repeat([]dayAnswer{{day: math.MinInt64}}, size)
	}
	known := c.days
	for row, day := range values {
		if areTimestamps {
			day, _ = calendar.FloorDivide(day, calendar.MicrosPerDay)
		}
		slot := &known[int(day)&(len(known)-1)]
		if slot.day != day {
			*slot = dayAnswer{day: day, answer: int64(answer(calendar.Midnight(day)))}
		}
		out[row] = slot.answer
	}
}

type dayAnswer struct{ day, answer int64 }

func (t timestamp) time() time.Time { return time.UnixMicro(int64(t)).UTC() }

// period numbers centuries or millennia, of which there is no 0th.
func period(year, length int) int {
	if year > 0 {
		return (year-1)/length + 1
	}
	return year/length - 1
}

func yearWeek(t time.Time) int {
	year, week := t.ISOWeek()
	if year <= 0 {
		week = -week
	}
	return year*100 + week
}

// partOfSpan keeps the sign, and lets the hours run past a day.
func partOfSpan(micros, within, unit int64) int64 {
	if within == calendar.MicrosPerDay {
		return micros / unit
	}
	return micros % within / unit
}

func seconds[T timestamp | instant | clock](t T) float64 {
	return float64(t) / calendar.MicrosPerSecond
}

func intervalSeconds(packed interval) float64 {
	const daysPerYear = 365.25
	i := packed.unpack()
	days := float64(i.Months/calendar.MonthsPerYear)*daysPerYear + float64(i.Months%calendar.MonthsPerYear*calendar.DaysPerMonth) + float64(i.Days)
	return days*calendar.SecondsPerDay + seconds(clock(i.Micros))
}
