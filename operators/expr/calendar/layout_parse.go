package calendar

import (
	"errors"
	"strings"
	"time"
)

var errMismatch = errors.New("the text does not match the format")

// fields holds what was read, by the letter of each field.
type fields struct {
	values ['z' + 1]int32
	seen   ['z' + 1]bool
	zone   Zone
}

func (f *fields) set(letter byte, value int64) { f.values[letter], f.seen[letter] = int32(value), true }

func (f *fields) get(letter byte, otherwise int64) int64 {
	if f.seen[letter] {
		return int64(f.values[letter])
	}
	return otherwise
}

// Parse reads a time. Fields that the layout lacks are those of 1900-01-01 00:00.
func (l Layout) Parse(text string) (Reading, error) {
	s := scanner{text}
	var f fields
	s.skipSpace()
	for _, e := range l {
		if !s.literal(e.literal) || !s.field(e, &f) {
			return Reading{}, errMismatch
		}
	}
	if s.skipSpace(); s.text != "" {
		return Reading{}, errMismatch
	}
	date, err := f.date()
	hour := f.get('H', f.get('I', 0))
	if f.seen['p'] {
		hour = hour%12 + 12*f.get('p', 0)
	}
	seconds := hour*3600 + f.get('M', 0)*60 + f.get('S', 0)
	r := Reading{Date: date, Nanos: seconds*nanosPerSecond + f.get('n', 0), Zoned: f.seen['z'], Offset: f.get('z', 0)}
	if f.seen['Z'] {
		r = r.In(f.zone)
	}
	return r, err
}

// literal lets a space stand for any amount of white space.
func (s *scanner) literal(text string) bool {
	for text != "" {
		wanted, before := scanner{text}, len(s.text)
		if wanted.skipSpace(); wanted.text != text {
			if s.skipSpace(); len(s.text) == before {
				return false
			}
			text = wanted.text
			continue
		}
		if s.text == "" || s.text[0] != text[0] {
			return false
		}
		s.text, text = s.text[1:], text[1:]
	}
	return true
}

func (s *scanner) field(e element, f *fields) bool {
	switch e.letter {
	case 0:
		return true
	case 'a', 'A':
		return s.name(f, 'w', e.letter == 'a', 0, DaysPerWeek-1, func(day int) string { return time.Weekday(day).String() })
	case 'b', 'B':
		return s.name(f, 'm', e.letter == 'b', 1, MonthsPerYear, func(month int) string { return time.Month(month).String() })
	case 'p':
		return s.name(f, 'p', false, 0, 1, func(half int) string { return [...]string{"AM", "PM"}[half] })
	case 'z':
		offset, ok := s.offset()
		f.set('z', offset)
		return ok || s.accept("Z")
	case 'Z':
		name, _, _ := strings.Cut(s.text, " ")
		zone, err := LoadZone(name)
		s.text, f.zone, f.seen['Z'] = s.text[len(name):], zone, true
		return name != "" && err == nil
	}
	n := e.numeral()
	value, digits := s.number(n.width)
	if e.letter == 'g' || e.letter == 'f' || e.letter == 'n' {
		f.set('n', value*TicksPerSecond(nanoDigits-digits))
	} else {
		f.set(e.letter, value)
	}
	return digits > 0 && n.least <= value && value <= n.most
}

// name consumes the name of one of the numbers from first to last, and sets a field to that number.
func (s *scanner) name(f *fields, letter byte, short bool, first, last int, nameOf func(int) string) bool {
	for number := first; number <= last; number++ {
		if name := nameOf(number); short && s.accept(name[:abbreviated]) || !short && s.accept(name) {
			f.set(letter, int64(number))
			return true
		}
	}
	return false
}

func (f *fields) date() (int64, error) {
	const lastOfThisCentury = 68
	year := f.get('Y', 1900+f.get('y', 0))
	if f.seen['y'] && f.get('y', 0) <= lastOfThisCentury {
		year += 100
	}
	weekday := f.get('u', (f.get('w', 1)+DaysPerWeek-1)%DaysPerWeek+1) - 1 // from Monday
	// weekStart returns the last day that is no later than a day of January, and is the given number of days after a Monday.
	weekStart := func(year int64, day int, startDay int64) int64 {
		date := DateOf(int(year), 1, day)
		_, past := FloorDivide(date-firstMonday-startDay, DaysPerWeek)
		return date - past
	}
	switch {
	case f.seen['m'] || f.seen['d']:
	case f.seen['j']:
		return DateOf(int(year), 1, int(f.get('j', 1))), nil
	case f.seen['V'] || f.seen['G']:
		return weekStart(f.get('G', year), 4, 0) + (f.get('V', 1)-1)*DaysPerWeek + weekday, nil
	case f.seen['W']:
		return weekStart(year, 0, 0) + f.get('W', 0)*DaysPerWeek + weekday, nil
	case f.seen['U']:
		return weekStart(year, 0, DaysPerWeek-1) + f.get('U', 0)*DaysPerWeek + f.get('w', f.get('u', 0)%DaysPerWeek), nil
	}
	return MakeDate(year, f.get('m', 1), f.get('d', 1))
}
