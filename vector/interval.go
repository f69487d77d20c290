package vector

const (
	microsPerDay = 24 * 60 * 60 * 1_000_000
	daysPerMonth = 30
)

// An Interval is a span of calendar time.
type Interval struct {
	Months, Days int32
	Micros       int64
}

// Pack returns the integer that holds the interval. Its high half is the length
// in microseconds, at 30 days a month, so the integers sort as the intervals do.
// The length must fit in 64 bits.
func (i Interval) Pack() Int128 {
	return Int128{
		Hi: i.Micros + calendarMicros(i.Months, i.Days),
		Lo: uint64(uint32(i.Months))<<32 | uint64(uint32(i.Days)),
	}
}

// UnpackInterval undoes Pack.
func UnpackInterval(packed Int128) Interval {
	months, days := int32(packed.Lo>>32), int32(packed.Lo)
	return Interval{Months: months, Days: days, Micros: packed.Hi - calendarMicros(months, days)}
}

func calendarMicros(months, days int32) int64 {
	return (int64(months)*daysPerMonth + int64(days)) * microsPerDay
}
