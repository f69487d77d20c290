package function

import (
	"errors"
	"math"
	"time"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// IntervalKey is the function that gives intervals of equal length one value.
const IntervalKey = "normalized_interval"

var (
	errNoSuchTime  = errors.New("no such time of day")
	errBucketWidth = errors.New("the width must be positive, and either months or days and time")
)

var nanosecondTimestamp = types.Type{ID: types.TimestampID, Scale: 9}

func declareDates(r *registry) {
	r.group = Dates
	r.add("dayname", "x", "The English name of the day of the week.", plain,
		rows1(func(c *Call, t timestamp) text { return c.copyText(t.time().Weekday().String()) }))
	r.add("monthname", "x", "The English name of the month.", plain,
		rows1(func(c *Call, t timestamp) text { return c.copyText(t.time().Month().String()) }))
	r.add("last_day", "x", "The last day of the month.", plain, pure1(lastDay))
	r.add("date_trunc datetrunc", "unit, x", "The start of the unit, such as 'month', that x is in.", MayFail,
		rows2(truncate).shortcut(truncateAll), rows2(truncateInstant).shortcut(truncateAll), rows2(truncateInterval))
	r.add("date_diff datediff", "unit, from, to", "How many boundaries of the unit lie between two times.", MayFail,
		countUnits((*calendar.Unit).Boundaries, boundariesOfAll)...)
	r.add("date_sub datesub", "unit, from, to", "How many whole units lie between two times.", MayFail,
		countUnits((*calendar.Unit).Whole, func(*Call) bool { return false })...)
	r.add("age", "to, from", "to - from in years, months, days and time.", MayFail,
		rows2(func(c *Call, to, from timestamp) interval { return c.pack(calendar.Age(int64(from), int64(to))) }))
	r.add("time_bucket", "width, x [, origin | offset]", "The start of the bucket that x is in. Buckets count from 2000-01-03, or 2000-01-01 for months.",
		MayFail, timeBuckets()...)
	r.add("make_date", "year, month, day", "A date; with one argument, from days since 1970.", MayFail,
		signature(scaleUp(exact{Lo: 1}), types.Date, types.BigInt),
		rows3(func(c *Call, year, month, day int64) date { return date(c.must(calendar.MakeDate(year, month, day))) }))
	r.add("make_time", "hour, minute, seconds", "A time of day.", MayFail, rows3(makeTime))
	r.add("make_timestamp", "year, month, day, hour, minute, seconds", "A timestamp; with one argument, from microseconds since 1970.", MayFail,
		signature(unchanged, types.Timestamp, types.BigInt), rows3(makeTimestamp).plus(types.BigInt, types.BigInt, types.Double))
	r.add("to_timestamp", "seconds", "The instant that many seconds after 1970.", MayFail,
		rows1(func(c *Call, x float64) instant { return instant(c.wholeMicros(x * calendar.MicrosPerSecond)) }))
	r.add("epoch_ms", "x", "The milliseconds since 1970; given a number, the timestamp that many after.", MayFail, append(
		sinceEpoch(calendar.MicrosPerMilli), signature(scaleUp(exact{Lo: calendar.MicrosPerMilli}), types.Timestamp, types.BigInt))...)
	r.add("epoch_us", "x", "The microseconds since 1970.", plain, sinceEpoch(1)...)
	r.add("epoch_ns", "x", "The nanoseconds since 1970.", MayFail,
		signature(unchanged, types.BigInt, nanosecondTimestamp), signature(scaleUp(exact{Lo: calendar.NanosPerMicro}), types.BigInt, types.TimestampTZ))
	r.add("timezone", "zone, x", "x AT TIME ZONE zone: the zone's clock at an instant, or the instant at which its clock shows a timestamp.", MayFail,
		rows1(func(c *Call, t instant) int64 { return c.zone.Offset(int64(t)) / calendar.MicrosPerSecond }),
		rows2(func(c *Call, zone string, t timestamp) instant { return instant(c.zoneNamed(zone).Instant(int64(t))) }),
		rows2(func(c *Call, zone string, t instant) timestamp { return timestamp(c.zoneNamed(zone).Wall(int64(t))) }))
	declareFormats(r)
	for _, unit := range calendar.Units {
		r.add("to_"+unit.Plural, "count", "An interval of that many "+unit.Plural+".", MayFail, intervalsOf(unit.Length)...)
	}
	r.add(IntervalKey, "interval", "The interval of the same length with its time below a day and its days below 30.", plain,
		pure1(func(i interval) interval { return interval(calendar.Normalize(i.unpack()).Pack()) }))
}

func (c *Call) zoneNamed(name string) calendar.Zone {
	zone, _ := prepare(c, name, "", func(name, _ string) (calendar.Zone, error) { return calendar.LoadZone(name) })
	return zone
}

func (c *Call) unitNamed(name string) (*calendar.Unit, bool) {
	return prepare(c, name, "", func(name, _ string) (*calendar.Unit, error) { return calendar.FindUnit(name) })
}

func lastDay(t timestamp) date {
	year, month, _ := t.time().Date()
	return date(calendar.DateOf(year, int(month)+1, 0))
}

func truncate(c *Call, name string, t timestamp) timestamp {
	unit, ok := c.unitNamed(name)
	if !ok {
		return 0
	}
	return timestamp(c.must(unit.Truncate(int64(t))))
}

func truncateInterval(c *Call, name string, packed interval) interval {
	i := packed.unpack()
	switch unit, ok := c.unitNamed(name); {
	case !ok:
	case unit.Length.Months != 0:
		i = vector.Interval{Months: i.Months - i.Months%unit.Length.Months}
	case unit.Length.Days != 0:
		i.Days, i.Micros = i.Days-i.Days%unit.Length.Days, 0
	default:
		i.Micros -= i.Micros % unit.Length.Micros
	}
	return c.pack(calendar.MakeInterval(int64(i.Months), int64(i.Days), i.Micros))
}

// soleUnit returns the unit that the first argument names in all rows, if the others are ordinary times that need no offset.
func (c *Call) soleUnit() *calendar.Unit {
	const ordinary = 1 << 61
	if c.row = 0; c.args[0].Len > 1 || c.zone != (calendar.Zone{}) {
		return nil
	}
	for i := range c.args[1:] {
		if !vector.Between(-ordinary, ordinary).Covers(compute.RangeOf(&c.args[i+1].Vector)) {
			return nil
		}
	}
	unit, _ := c.unitNamed(c.stringAt(0))
	return unit
}

func truncateAll(c *Call) bool {
	unit := c.soleUnit()
	if unit == nil {
		return false
	}
	out, times := results[int64](c), load[int64](&c.args[1])
	if length := unit.Length.Micros; length != 0 {
		for row, t := range times {
			_, past := calendar.FloorDivide(t, length)
			out[row] = t - past
		}
		return true
	}
	if c.daysUnit != unit {
		c.daysUnit, c.days = unit, nil
	}
	c.answerByDay(out, times, true, func(day time.Time) int {
		start, _ := unit.Truncate(day.UnixMicro())
		return int(start / calendar.MicrosPerDay)
	})
	kernels.MultiplyInt64(out, out, []int64{calendar.MicrosPerDay})
	return true
}

func boundariesOfAll(c *Call) bool {
	unit := c.soleUnit()
	if unit == nil || unit.Length.Months != 0 || unit.Length.Days > 1 {
		return false
	}
	out, from, to, length := results[int64](c), load[int64](&c.args[1]), load[int64](&c.args[2]), unit.Length.Pack().Hi
	for row := range out {
		first, _ := calendar.FloorDivide(from.at(row), length)
		last, _ := calendar.FloorDivide(to.at(row), length)
		out[row] = last - first
	}
	return true
}

// truncateInstant keeps the offset for units below a day, so that an hour that comes twice stays two hours.
func truncateInstant(c *Call, name string, t instant) instant {
	offset := c.zone.Offset(int64(t))
	wall := int64(truncate(c, name, timestamp(int64(t)+offset)))
	if unit, ok := c.unitNamed(name); ok && unit.Length.Micros != 0 {
		return instant(wall - offset)
	}
	return instant(c.zone.Instant(wall))
}

func countUnits(count func(unit *calendar.Unit, from, to int64) (int64, error), fast func(*Call) bool) []overload {
	between := func(c *Call, name string, from, to int64) int64 {
		unit, ok := c.unitNamed(name)
		if !ok {
			return 0
		}
		if c.Params[1].Zone != "" && unit.Length.Micros == 0 {
			from, to = c.zone.Wall(from), c.zone.Wall(to)
		}
		return c.must(count(unit, from, to))
	}
	var overloads []overload
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ, types.Time} {
		overloads = append(overloads, rows3(between).shortcut(fast).taking(types.String, t, t))
	}
	return overloads
}

func timeBuckets() []overload {
	onDates := func(o overload, more ...types.Type) overload {
		inner := o.kernel
		o.kernel = func(c *Call) {
			inner(c)
			for row, micros := range vector.Values[int64](&c.out) {
				vector.Values[int64](&c.out)[row], _ = calendar.FloorDivide(micros, calendar.MicrosPerDay)
			}
		}
		return o.taking(types.Interval, types.Date).plus(more...).returning(types.Date)
	}
	o := rows2(timeBucket)
	overloads := []overload{onDates(o), onDates(o, types.Date), onDates(o, types.Interval)}
	for _, t := range []types.Type{types.Timestamp, types.TimestampTZ} {
		o := o.taking(types.Interval, t).returning(t)
		overloads = append(overloads, o, o.plus(t), o.plus(types.Interval))
	}
	return overloads
}

func timeBucket(c *Call, packed interval, t int64) int64 {
	width, unit := packed.unpack(), int64(1)
	if c.Params[1].ID == types.DateID {
		unit = calendar.MicrosPerDay
	}
	origin := calendar.DateOf(2000, 1, 3) * calendar.MicrosPerDay
	if width.Months != 0 {
		origin = calendar.DateOf(2000, 1, 1) * calendar.MicrosPerDay
	}
	var offset vector.Interval
	if len(c.args) > 2 && c.Params[2].ID == types.IntervalID {
		offset = vector.UnpackInterval(c.valueAt(2).Int)
	} else if len(c.args) > 2 {
		origin = c.intAt(2) * unit
	}
	if packed.Hi <= 0 || width.Months != 0 && (width.Days != 0 || width.Micros != 0) {
		return c.must(0, errBucketWidth)
	}
	start := c.must(calendar.Bucket(c.must(calendar.Add(t*unit, calendar.Negate(offset))), origin, width))
	return c.must(calendar.Add(start, offset))
}

func makeTime(c *Call, hour, minute int64, second float64) clock {
	micros := hour*calendar.MicrosPerHour + minute*calendar.MicrosPerMinute + int64(math.Round(second*calendar.MicrosPerSecond))
	if uint64(hour) > 24 || uint64(minute) >= 60 || !(second >= 0 && second <= 60) || micros > calendar.MicrosPerDay {
		return clock(c.must(0, errNoSuchTime))
	}
	return clock(micros)
}

func makeTimestamp(c *Call, year, month, day int64) timestamp {
	return dateAt(c, date(c.must(calendar.MakeDate(year, month, day))), makeTime(c, c.intAt(3), c.intAt(4), c.valueAt(5).Float))
}

func (c *Call) wholeMicros(micros float64) int64 {
	if !(math.Abs(micros) < math.MaxInt64) {
		return c.must(0, decimal.ErrRange)
	}
	return int64(math.RoundToEven(micros))
}

func sinceEpoch(unit int64) []overload {
	count := pure1(func(micros int64) int64 { return micros / unit })
	return []overload{
		count.taking(types.Timestamp), count.taking(types.TimestampTZ), count.taking(types.Time),
		pure1(func(i interval) int64 { return i.Hi / unit }),
	}
}

// intervalsOf returns the overloads that multiply a unit. A count with a fraction is cut short unless the unit is a second or less.
func intervalsOf(unit vector.Interval) []overload {
	whole := func(c *Call, count int64) interval { return c.pack(calendar.Times(unit, count)) }
	return []overload{rows1(whole), rows1(func(c *Call, count float64) interval {
		if unit.Micros == 0 || unit.Micros > calendar.MicrosPerSecond {
			return whole(c, c.wholeMicros(math.Trunc(count)))
		}
		return c.pack(vector.Interval{Micros: c.wholeMicros(count * float64(unit.Micros))}, nil)
	})}
}
