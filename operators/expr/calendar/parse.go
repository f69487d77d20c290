package calendar

import (
	"errors"
	"strings"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
)

var (
	errDateSyntax     = errors.New("expected YYYY-MM-DD, then perhaps HH:MM:SS and a time zone")
	errTimeSyntax     = errors.New("expected HH:MM:SS")
	errIntervalSyntax = errors.New("expected amounts and units, such as '1 day 2 hours'")
	errInfinity       = errors.New("infinite dates are not supported")
)

const (
	nanoDigits     = 9
	nanosPerSecond = MicrosPerSecond * NanosPerMicro
)

// A scanner consumes text from its start.
type scanner struct{ text string }

func (s *scanner) skipSpace() {
	for s.text != "" && (s.text[0] == ' ' || '\t' <= s.text[0] && s.text[0] <= '\r') {
		s.text = s.text[1:]
	}
}

// accept consumes a word if it is next, in any case.
func (s *scanner) accept(word string) bool {
	if len(s.text) < len(word) || !strings.EqualFold(s.text[:len(word)], word) {
		return false
	}
	s.text = s.text[len(word):]
	return true
}

// number consumes up to most digits, and returns their value and how many they were.
func (s *scanner) number(most int) (value int64, digits int) {
	for ; digits < min(most, len(s.text)) && s.text[digits]-'0' <= 9; digits++ {
		value = value*10 + int64(s.text[digits]-'0')
	}
	s.text = s.text[digits:]
	return value, digits
}

// fraction consumes the digits after a point, and returns them in billionths.
func (s *scanner) fraction() int64 {
	value, digits := s.number(nanoDigits)
	s.text = strings.TrimLeft(s.text, "0123456789")
	return value * TicksPerSecond(nanoDigits-digits)
}

func (s *scanner) letters() string {
	end := 0
	for end < len(s.text) && (s.text[end]|0x20)-'a' < 26 {
		end++
	}
	word := s.text[:end]
	s.text = s.text[end:]
	return word
}

func (s *scanner) date() (int64, error) {
	negative := s.accept("-")
	year, yearDigits := s.number(nanoDigits)
	if yearDigits < 2 || s.text == "" || !strings.Contains(`-/\ `, s.text[:1]) {
		switch word := strings.ToLower(s.letters()); {
		case yearDigits == 0 && word == "epoch":
			return 0, nil
		case word == "infinity" || word == "inf":
			return 0, errInfinity
		}
		return 0, errDateSyntax
	}
	separator := s.text[:1]
	s.accept(separator)
	month, monthDigits := s.number(2)
	separated := s.accept(separator)
	day, dayDigits := s.number(3)
	if monthDigits == 0 || !separated || dayDigits == 0 {
		return 0, errDateSyntax
	}
	if negative {
		year = -year
	} else if s.accept(" (BC)") {
		year = 1 - year
	}
	return MakeDate(year, month, day)
}

// clock consumes H:MM[:SS[.fraction]].
func (s *scanner) clock() (seconds, nanos int64, ok bool) {
	hours, hourDigits := s.number(nanoDigits + 1)
	if hourDigits == 0 || !s.accept(":") {
		return 0, 0, false
	}
	minutes, digits := s.number(2)
	if digits > 0 && s.accept(":") {
		if seconds, digits = s.number(2); s.accept(".") {
			nanos = s.fraction()
		}
	}
	return hours*3600 + minutes*60 + seconds, nanos, digits > 0 && minutes < 60 && seconds < 60
}

// timeOfDay is clock, up to 24:00:00, in nanoseconds.
func (s *scanner) timeOfDay() (int64, bool) {
	seconds, nanos, ok := s.clock()
	return seconds*nanosPerSecond + nanos, ok && seconds+min(nanos, 1) <= SecondsPerDay
}

// offset consumes +HH, +HHMM or +HH:MM[:SS], and returns it in seconds.
func (s *scanner) offset() (int64, bool) {
	sign := int64(1)
	if s.accept("-") {
		sign = -1
	} else if !s.accept("+") {
		return 0, false
	}
	hours, digits := s.number(2)
	s.accept(":")
	minutes, _ := s.number(2)
	var seconds int64
	if s.accept(":") {
		seconds, _ = s.number(2)
	}
	return sign * (hours*3600 + minutes*60 + seconds), digits == 2 && minutes < 60 && seconds < 60
}

// A Reading is a date and a time as they were written, with the zone if one was.
type Reading struct {
	Date, Nanos int64
	Zoned       bool
	Offset      int64 // in seconds ahead of UTC, if Zoned
}

// ParseTimestamp reads a date, which a time and a zone may follow.
func ParseTimestamp(text string) (r Reading, err error) {
	s := scanner{strings.TrimSpace(text)}
	if r.Date, err = s.date(); err != nil || s.text == "" {
		return r, err
	}
	ok := s.accept("T") || s.accept(" ")
	if s.skipSpace(); ok {
		r.Nanos, ok = s.timeOfDay()
	}
	if !ok {
		return r, errDateSyntax
	}
	err = s.zone(&r)
	return r, err
}

// zone consumes what is left, which is nothing, an offset or the name of a zone.
func (s *scanner) zone(r *Reading) error {
	if s.skipSpace(); s.text == "" {
		return nil
	}
	if s.text[0] == '+' || s.text[0] == '-' {
		if r.Offset, r.Zoned = s.offset(); !r.Zoned || s.text != "" {
			return errDateSyntax
		}
		return nil
	}
	zone, err := LoadZone(s.text)
	*r = r.In(zone)
	return err
}

// In returns r as a reading of a zone's clocks, unless it has a zone already.
func (r Reading) In(zone Zone) Reading {
	if !r.Zoned {
		r.Zoned, r.Offset = true, zone.WallOffset(r.Date*MicrosPerDay+r.Nanos/NanosPerMicro)/MicrosPerSecond
	}
	return r
}

// Wall returns the time as it was written, in 10^-digits seconds since 1970.
func (r Reading) Wall(digits int) (int64, error) {
	unit := TicksPerSecond(nanoDigits - digits)
	if digits < microDigits { // coarse timestamps round, as casts to them do
		r.Nanos += unit / 2
	}
	return narrow(decimal.Multiply64(r.Date*SecondsPerDay, TicksPerSecond(digits)).Add(vector.Int128From(r.Nanos / unit)))
}

// UTC is like Wall, but takes the offset away.
func (r Reading) UTC(digits int) (int64, error) {
	days, nanos := FloorDivide(r.Nanos-r.Offset*nanosPerSecond, SecondsPerDay*nanosPerSecond)
	return Reading{Date: r.Date + days, Nanos: nanos}.Wall(digits)
}

// ParseTime reads a time of day, alone or within a timestamp.
func ParseTime(text string) (int64, error) {
	s := scanner{strings.TrimSpace(text)}
	if nanos, ok := s.timeOfDay(); ok && s.zone(&Reading{}) == nil {
		return nanos / NanosPerMicro, nil
	}
	if reading, err := ParseTimestamp(text); err == nil {
		return reading.Nanos / NanosPerMicro, nil
	}
	return 0, errTimeSyntax
}

// ParseInterval reads an interval such as "1 year 2.5 days -03:00:00 ago". A bare number is seconds.
func ParseInterval(text string) (total vector.Interval, err error) {
	s := scanner{strings.TrimSpace(text)}
	s.accept("@")
	for first := true; ; first = false {
		s.skipSpace()
		if !first && s.text == "" {
			return total, nil
		}
		if !first && strings.EqualFold(s.text, "ago") {
			return Negate(total), nil
		}
		negative := s.accept("-")
		term, err := s.intervalTerm(first)
		if err != nil {
			return total, err
		}
		if negative {
			term = Negate(term)
		}
		if total, err = AddIntervals(total, term); err != nil {
			return total, err
		}
	}
}

func (s *scanner) intervalTerm(first bool) (vector.Interval, error) {
	const mostDigits = 18
	s.accept("+")
	ahead := *s
	if seconds, nanos, ok := ahead.clock(); ok {
		*s = ahead
		micros, err := Combine(seconds/SecondsPerDay, seconds%SecondsPerDay*MicrosPerSecond+nanos/NanosPerMicro)
		return vector.Interval{Micros: micros}, err
	}
	count, digits := s.number(mostDigits)
	var billionths int64
	if s.accept(".") {
		billionths = s.fraction()
	}
	s.skipSpace()
	name := s.letters()
	if first && name == "" && s.text == "" {
		name = "second"
	}
	unit := unitsByName[strings.ToLower(name)]
	if digits == 0 || unit == nil {
		return vector.Interval{}, errIntervalSyntax
	}
	whole, err := Times(unit.Length, count)
	if err != nil || billionths == 0 {
		return whole, err
	}
	part, _ := Scale(unit.Length, func(x float64) float64 { return x * float64(billionths) / nanosPerSecond })
	if unit.Length.Months != 0 { // a fraction is carried into the next smaller field only
		if part.Micros = 0; unit.Length.Months >= MonthsPerYear {
			part.Days = 0
		}
	}
	return AddIntervals(whole, part)
}
