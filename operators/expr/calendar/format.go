package calendar

import (
	"bytes"
	"strconv"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
)

const microDigits = 6

// appendNumber appends a number, with zeros in front up to a width unless it is negative.
func appendNumber(text []byte, number int64, width int) []byte {
	if width == 2 && uint64(number) < 100 {
		return append(text, '0'+byte(number/10), '0'+byte(number%10))
	}
	for limit := int64(10); width > 1; width, limit = width-1, limit*10 {
		if number >= 0 && number < limit {
			text = append(text, '0')
		}
	}
	return strconv.AppendInt(text, number, 10)
}

// AppendDate appends a date as 2020-01-31, or 0044-03-15 (BC).
func AppendDate(text []byte, date int64) []byte {
	year, month, day := Midnight(date).Date()
	text = appendNumber(text, int64(max(year, 1-year)), 4)
	text = appendNumber(append(text, '-'), int64(month), 2)
	text = appendNumber(append(text, '-'), int64(day), 2)
	if year < 1 {
		text = append(text, " (BC)"...)
	}
	return text
}

// AppendTime appends microseconds as 23:59:59.25.
func AppendTime(text []byte, micros int64) []byte { return appendClock(text, micros, microDigits) }

// appendClock appends a time that is counted in 10^-digits seconds.
func appendClock(text []byte, ticks int64, digits int) []byte {
	if ticks < 0 {
		text, ticks = append(text, '-'), max(-ticks, -(ticks+1))
	}
	seconds, fraction := FloorDivide(ticks, TicksPerSecond(digits))
	text = appendNumber(text, seconds/3600, 2)
	text = appendNumber(append(text, ':'), seconds/60%60, 2)
	text = appendNumber(append(text, ':'), seconds%60, 2)
	if fraction == 0 {
		return text
	}
	return bytes.TrimRight(appendNumber(append(text, '.'), fraction, digits), "0")
}

// TicksPerSecond returns how many units of a timestamp with so many digits make a second.
func TicksPerSecond(digits int) int64 { return int64(decimal.Pow10(digits).Lo) }

// AppendTimestamp appends a wall-clock time that is counted in 10^-digits seconds.
func AppendTimestamp(text []byte, ticks int64, digits int) []byte {
	date, clock := FloorDivide(ticks, SecondsPerDay*TicksPerSecond(digits))
	return appendClock(append(AppendDate(text, date), ' '), clock, digits)
}

// AppendInstant is AppendTimestamp for an instant, which it shows on a zone's clocks, with their offset.
func AppendInstant(text []byte, ticks int64, digits int, zone Zone) []byte {
	seconds, _ := FloorDivide(ticks, TicksPerSecond(digits))
	offset := zone.Offset(seconds*MicrosPerSecond) / MicrosPerSecond
	return appendOffset(AppendTimestamp(text, ticks+offset*TicksPerSecond(digits), digits), offset)
}

// appendOffset appends seconds as +02 or -03:30.
func appendOffset(text []byte, seconds int64) []byte {
	if seconds >= 0 {
		text = append(text, '+')
	}
	text = bytes.TrimSuffix(appendClock(text, seconds, 0), []byte(":00"))
	if seconds%60 == 0 {
		text = bytes.TrimSuffix(text, []byte(":00"))
	}
	return text
}

// AppendInterval appends an interval as 1 year 2 months -3 days 04:05:06.
func AppendInterval(text []byte, interval vector.Interval) []byte {
	start := len(text)
	counts := [...]int32{interval.Months / MonthsPerYear, interval.Months % MonthsPerYear, interval.Days}
	for i, unit := range [...]string{" year", " month", " day"} {
		if count := counts[i]; count != 0 {
			text = append(strconv.AppendInt(text, int64(count), 10), unit...)
			if count != 1 && count != -1 {
				text = append(text, 's')
			}
			text = append(text, ' ')
		}
	}
	if interval.Micros == 0 && len(text) > start {
		return text[:len(text)-1]
	}
	return AppendTime(text, interval.Micros)
}
