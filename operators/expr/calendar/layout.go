package calendar

import (
	"fmt"
	"strings"
	"time"
)

// A Layout is a compiled format of strftime and strptime, such as %Y-%m-%d.
type Layout []element

// An element is literal text, then a field unless letter is 0.
type element struct {
	literal  string
	letter   byte
	unpadded bool
}

// A numeral is a field that is written as a number.
type numeral struct {
	width       int
	least, most int64
	of          func(time.Time) int
}

var numerals = [...]numeral{
	'Y': {4, 0, 9999, time.Time.Year},
	'G': {4, 0, 9999, ISOYear},
	'y': {2, 0, 99, func(t time.Time) int { return max(t.Year(), -t.Year()) % 100 }},
	'm': {2, 1, 12, func(t time.Time) int { return int(t.Month()) }},
	'd': {2, 1, 31, time.Time.Day},
	'j': {3, 1, 366, time.Time.YearDay},
	'w': {1, 0, 6, func(t time.Time) int { return int(t.Weekday()) }},
	'u': {1, 1, 7, ISOWeekday},
	'V': {2, 1, 53, ISOWeek},
	'U': {2, 0, 53, func(t time.Time) int { return (t.YearDay() + 6 - int(t.Weekday())) / DaysPerWeek }},
	'W': {2, 0, 53, func(t time.Time) int { return (t.YearDay() + DaysPerWeek - ISOWeekday(t)) / DaysPerWeek }},
	'H': {2, 0, 23, time.Time.Hour},
	'I': {2, 1, 12, func(t time.Time) int { return (t.Hour()+11)%12 + 1 }},
	'M': {2, 0, 59, time.Time.Minute},
	'S': {2, 0, 59, time.Time.Second},
	'g': {3, 0, 999, func(t time.Time) int { return t.Nanosecond() / MicrosPerSecond }},
	'f': {6, 0, 999_999, func(t time.Time) int { return t.Nanosecond() / NanosPerMicro }},
	'n': {9, 0, 999_999_999, time.Time.Nanosecond},
	'z': {},
}

var shorthands = map[byte]string{'c': "%Y-%m-%d %H:%M:%S", 'x': "%Y-%m-%d", 'X': "%H:%M:%S", 'T': "%H:%M:%S", 'h': "%b"}

// ParseLayout compiles a format.
func ParseLayout(format string) (Layout, error) {
	var layout Layout
	for {
		literal, rest, found := strings.Cut(format, "%")
		if !found {
			return append(layout, element{literal: literal}), nil
		}
		rest, unpadded := strings.CutPrefix(rest, "-")
		if rest == "" {
			return nil, fmt.Errorf("the format ends within a %% field")
		}
		next := element{literal: literal, letter: rest[0], unpadded: unpadded}
		switch format = rest[1:]; {
		case next.letter == '%':
			next = element{literal: literal + "%"}
		case shorthands[next.letter] != "":
			expanded, _ := ParseLayout(literal + shorthands[next.letter])
			layout, next = append(layout, expanded...), element{}
		case next.numeral() == nil && !strings.Contains("aAbBpzZ", rest[:1]):
			return nil, fmt.Errorf("the format has an unknown field %%%.1s", rest)
		}
		layout = append(layout, next)
	}
}

func (e element) numeral() *numeral {
	if int(e.letter) >= len(numerals) || numerals[e.letter].of == nil {
		return nil
	}
	return &numerals[e.letter]
}

// HasZone reports whether the layout has an offset or the name of a zone.
func (l Layout) HasZone() bool {
	for _, e := range l {
		if e.letter == 'z' || e.letter == 'Z' {
			return true
		}
	}
	return false
}

const abbreviated = 3

// Append appends a wall-clock time, which is offset microseconds ahead of UTC in the zone of that name.
func (l Layout) Append(text []byte, t time.Time, zone string, offset int64) []byte {
	for _, e := range l {
		switch text = append(text, e.literal...); e.letter {
		case 0:
		case 'a':
			text = append(text, t.Weekday().String()[:abbreviated]...)
		case 'A':
			text = append(text, t.Weekday().String()...)
		case 'b':
			text = append(text, t.Month().String()[:abbreviated]...)
		case 'B':
			text = append(text, t.Month().String()...)
		case 'p':
			text = append(text, "AP"[t.Hour()/12], 'M')
		case 'z':
			text = appendOffset(text, offset/MicrosPerSecond)
		case 'Z':
			text = append(text, zone...)
		default:
			n := e.numeral()
			width := n.width
			if e.unpadded {
				width = 0
			}
			text = appendNumber(text, int64(n.of(t)), width)
		}
	}
	return text
}
