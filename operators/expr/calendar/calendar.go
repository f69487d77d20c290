// Package calendar computes on dates, times and intervals, and converts them to and from text.
//
// A date is days since 1970-01-01 in the proleptic Gregorian calendar. A time is
// microseconds since midnight. A timestamp is microseconds since 1970-01-01 00:00,
// either on a wall clock or, for an instant, in UTC; a Zone converts between the two.
//
// Errors are fixed values, so that a failing row allocates nothing.
package calendar

import (
	"errors"
	"math"
	"time"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
)

// Lengths of time.
const (
	MicrosPerMilli  = 1000
	MicrosPerSecond = 1000 * MicrosPerMilli
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	SecondsPerDay   = MicrosPerDay / MicrosPerSecond
	NanosPerMicro   = 1000
	DaysPerWeek     = 7
	DaysPerMonth    = 30 // where an interval's months must count as days
	MonthsPerYear   = 12
)

// maxYear is a little past the last year of a 32-bit date.
const maxYear = 6_000_000

// ErrRange says that a result is too early, too late or too long for its type.
var ErrRange = decimal.ErrRange

var errNoSuchDay = errors.New("no such day in the calendar")

// FloorDivide returns a / b rounded down, and what remains, for a positive b.
func FloorDivide(a, b int64) (quotient, remainder int64) {
	quotient, remainder = a/b, a%b
	return quotient + remainder>>63, remainder + b&(remainder>>63)
}

// Midnight returns the start of a date, in UTC.
func Midnight(date int64) time.Time { return time.Unix(date*SecondsPerDay, 0).UTC() }

// DateOf returns a date. Months and days outside their ranges carry over.
func DateOf(year, month, day int) int64 {
	return time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC).Unix() / SecondsPerDay
}

// MakeDate is DateOf for numbers that may be no date.
func MakeDate(year, month, day int64) (int64, error) {
	if year < -maxYear || year > maxYear {
		return 0, ErrRange
	}
	if month < 1 || month > MonthsPerYear || day < 1 || day > int64(DaysIn(int(year), int(month))) {
		return 0, errNoSuchDay
	}
	date := DateOf(int(year), int(month), int(day))
	if date <= -math.MaxInt32 || date >= math.MaxInt32 {
		return 0, ErrRange
	}
	return date, nil
}

// DaysIn returns the length of a month.
func DaysIn(year, month int) int {
	if month == int(time.February) && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]
}

// ISOWeekday returns the day of the week, from Monday, 1, to Sunday, 7.
func ISOWeekday(t time.Time) int { return (int(t.Weekday())+DaysPerWeek-1)%DaysPerWeek + 1 }

// ISOWeek returns the week of the year, where the first is the one with a Thursday.
func ISOWeek(t time.Time) int {
	_, week := t.ISOWeek()
	return week
}

// ISOYear returns the year that ISOWeek counts in.
func ISOYear(t time.Time) int {
	year, _ := t.ISOWeek()
	return year
}

// Combine returns the timestamp that is some microseconds after the start of a date.
func Combine(date, micros int64) (int64, error) {
	return narrow(decimal.Multiply64(date, MicrosPerDay).Add(vector.Int128From(micros)))
}

func narrow(wide vector.Int128) (int64, error) {
	if !wide.IsInt64() {
		return 0, ErrRange
	}
	return int64(wide.Lo), nil
}

// addMonths keeps the day of the month, or takes the month's last.
func addMonths(date, months int64) int64 {
	if months == 0 {
		return date
	}
	year, month, day := Midnight(date).Date()
	newYear, newMonth := FloorDivide(int64(year)*MonthsPerYear+int64(month-1)+months, MonthsPerYear)
	return DateOf(int(newYear), int(newMonth+1), min(day, DaysIn(int(newYear), int(newMonth+1))))
}

// Add returns a wall-clock timestamp plus an interval.
func Add(timestamp int64, interval vector.Interval) (int64, error) {
	date, clock := FloorDivide(timestamp, MicrosPerDay)
	days, micros := FloorDivide(interval.Micros, MicrosPerDay)
	return Combine(addMonths(date, int64(interval.Months))+int64(interval.Days)+days, clock+micros)
}

// Between returns the interval from one timestamp to another, in days and less.
func Between(from, to int64) (vector.Interval, error) {
	micros, err := narrow(vector.Int128From(to).Sub(vector.Int128From(from)))
	return vector.Interval{Days: int32(micros / MicrosPerDay), Micros: micros % MicrosPerDay}, err
}

// MakeInterval returns an interval, if its fields, their negations and its whole length fit.
func MakeInterval(months, days, micros int64) (vector.Interval, error) {
	if max(months, days) > math.MaxInt32 || min(months, days) < -math.MaxInt32 || micros == math.MinInt64 {
		return vector.Interval{}, ErrRange
	}
	_, err := Combine(months*DaysPerMonth+days, micros)
	return vector.Interval{Months: int32(months), Days: int32(days), Micros: micros}, err
}

// AddIntervals returns a + b.
func AddIntervals(a, b vector.Interval) (vector.Interval, error) {
	micros, err := narrow(vector.Int128From(a.Micros).Add(vector.Int128From(b.Micros)))
	if err != nil {
		return vector.Interval{}, err
	}
	return MakeInterval(int64(a.Months)+int64(b.Months), int64(a.Days)+int64(b.Days), micros)
}

// Negate returns -a.
func Negate(a vector.Interval) vector.Interval {
	return vector.Interval{Months: -a.Months, Days: -a.Days, Micros: -a.Micros}
}

// Times returns an interval times a whole number.
func Times(a vector.Interval, n int64) (vector.Interval, error) {
	months, days, micros := decimal.Multiply64(int64(a.Months), n), decimal.Multiply64(int64(a.Days), n), decimal.Multiply64(a.Micros, n)
	if !months.IsInt64() || !days.IsInt64() || !micros.IsInt64() {
		return vector.Interval{}, ErrRange
	}
	return MakeInterval(int64(months.Lo), int64(days.Lo), int64(micros.Lo))
}

// Scale returns an interval with scale applied to each field. Fractions of months become days, and those of days time.
func Scale(a vector.Interval, scale func(float64) float64) (vector.Interval, error) {
	toMillionths := func(x float64) float64 { return math.RoundToEven(x*1e6) / 1e6 }
	months, monthFraction := math.Modf(scale(float64(a.Months)))
	days, dayFraction := math.Modf(scale(float64(a.Days)))
	monthDays, monthDayFraction := math.Modf(toMillionths(monthFraction * DaysPerMonth))
	seconds := toMillionths((dayFraction + monthDayFraction) * SecondsPerDay)
	carried := math.Trunc(seconds / SecondsPerDay)
	micros := math.RoundToEven(scale(float64(a.Micros)) + (seconds-carried*SecondsPerDay)*MicrosPerSecond)
	if !(math.Abs(months) <= math.MaxInt32 && math.Abs(days) <= math.MaxInt32 && math.Abs(micros) < math.MaxInt64) {
		return vector.Interval{}, ErrRange
	}
	return MakeInterval(int64(months), int64(days+monthDays+carried), int64(micros))
}

// Normalize returns the one interval, among those as long as a, whose days are less than a month and whose time less than a day.
func Normalize(a vector.Interval) vector.Interval {
	days, micros := FloorDivide(a.Pack().Hi, MicrosPerDay)
	months, days := FloorDivide(days, DaysPerMonth)
	return vector.Interval{Months: int32(months), Days: int32(days), Micros: micros}
}

// Age returns the interval from one timestamp to another in years, months, days and time, as people count ages.
func Age(from, to int64) (vector.Interval, error) {
	if from > to {
		age, err := Age(to, from)
		return Negate(age), err
	}
	fromDate, fromClock := FloorDivide(from, MicrosPerDay)
	toDate, toClock := FloorDivide(to, MicrosPerDay)
	fromYear, fromMonth, fromDay := Midnight(fromDate).Date()
	toYear, toMonth, toDay := Midnight(toDate).Date()
	borrowed, micros := FloorDivide(toClock-fromClock, MicrosPerDay)
	months, days := (toYear-fromYear)*MonthsPerYear+int(toMonth-fromMonth), toDay-fromDay+int(borrowed)
	if days < 0 {
		months, days = months-1, days+DaysIn(fromYear, int(fromMonth))
	}
	return MakeInterval(int64(months), int64(days), micros)
}
