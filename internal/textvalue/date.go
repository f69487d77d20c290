package textvalue

import (
	"strings"
	"sync"
	"time"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/expr/calendar"
)

const (
	isoDateLength      = len("2006-01-02")
	isoTimestampLength = len("2006-01-02 15:04:05")
	yearDigits         = 4

	firstListedYear, listedYears = 1900, 256
)

// monthStarts lists the first days of the months that most dates lie in.
var monthStarts = sync.OnceValue(func() []int32 {
	starts := make([]int32, listedYears*calendar.MonthsPerYear+1)
	for month := range starts {
		starts[month] = int32(calendar.DateOf(firstListedYear, month+1, 1))
	}
	return starts
})

// twoDigits returns a number that is too large for any field unless both bytes are digits.
func twoDigits(text []byte) uint {
	if !isDigit(text[0]) || !isDigit(text[1]) {
		return 1 << 16
	}
	return uint(text[0]-'0')*10 + uint(text[1]-'0')
}

// scanISO reads the usual date, which a time in whole seconds may follow. starts is monthStarts.
func scanISO(text []byte, starts []int32) (date, seconds int64, ok bool) {
	if len(text) != isoDateLength && len(text) != isoTimestampLength || text[4] != '-' || text[7] != '-' {
		return 0, 0, false
	}
	year, month, day := twoDigits(text)*100+twoDigits(text[2:])-firstListedYear, twoDigits(text[5:])-1, twoDigits(text[8:])-1
	if year >= listedYears || month >= calendar.MonthsPerYear {
		return 0, 0, false
	}
	month += year * calendar.MonthsPerYear
	date, ok = int64(starts[month])+int64(day), day < uint(starts[month+1]-starts[month])
	if len(text) == isoDateLength {
		return date, 0, ok
	}
	hour, minute, second := twoDigits(text[11:]), twoDigits(text[14:]), twoDigits(text[17:])
	ok = ok && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':' && hour < 24 && minute < 60 && second < 60
	return date, int64(hour*3600 + minute*60 + second), ok
}

// A moment is any date as it was written, with its time if it has one.
type moment struct {
	calendar.Reading
	hasClock bool
	scratch  []byte
}

// scan reads a trimmed date, in one order if it needs any.
func (m *moment) scan(text string, order Spellings, layouts []calendar.Layout) bool {
	var err error
	for _, layout := range layouts {
		if m.Reading, err = layout.Parse(text); err == nil {
			m.hasClock = m.Nanos != 0 || m.Zoned || strings.Contains(text, ":")
			return true
		}
	}
	date, rest, ok := scanDate(text, order)
	if m.Reading, m.hasClock = (calendar.Reading{}), rest != ""; ok && m.hasClock {
		ok = m.scanClock(rest)
	}
	m.Date = date
	return ok
}

// scanClock reads what follows a date.
func (m *moment) scanClock(text string) bool {
	const halfDay = 12 * int64(time.Hour)
	half := text[max(len(text)-2, 0):]
	isMorning, isAfternoon := strings.EqualFold(half, "AM"), strings.EqualFold(half, "PM")
	if isMorning || isAfternoon {
		text = text[:len(text)-2]
	}
	m.scratch = append(append(m.scratch[:0], "1970-01-01"...), strings.TrimPrefix(text, ",")...)
	var err error
	if m.Reading, err = calendar.ParseTimestamp(memory.AsString(m.scratch)); err != nil || !strings.Contains(text, ":") {
		return false
	}
	if !isMorning && !isAfternoon {
		return true
	}
	onDial := m.Nanos < halfDay+int64(time.Hour)
	if m.Nanos %= halfDay; isAfternoon {
		m.Nanos += halfDay
	}
	return onDial
}

// scanDate consumes 2025-01-31, 31/01/2025, 1/31/2025, 31.01.2025, 31 Jan 2025, January 31, 2025 and the like.
func scanDate(text string, order Spellings) (date int64, rest string, ok bool) {
	first, text := cutDatePart(text)
	separator, text := cutDateSeparator(text)
	second, text := cutDatePart(text)
	again, text := cutDateSeparator(text)
	third, rest := cutDigits(text)
	if first == "" || second == "" || separator == 0 || again != separator {
		return 0, "", false
	}
	year, month, day := third, second, first
	switch {
	case !isDigit(first[0]):
		month, day = first, second
	case separator == ' ' && isDigit(second[0]):
		return 0, "", false
	case len(first) == yearDigits:
		year, day = first, third
	case isDigit(second[0]) && separator != '.' && order&DayFirst == 0:
		month, day = first, second
	}
	if len(year) != yearDigits || len(day) > 2 {
		return 0, "", false
	}
	date, err := calendar.MakeDate(valueOfDigits(year), monthNumber(month), valueOfDigits(day))
	return date, rest, err == nil && valueOfDigits(year) > 0
}

// cutDatePart splits off leading digits or letters.
func cutDatePart(text string) (part, rest string) {
	end := 0
	for end < len(text) && (text[end]|0x20)-'a' < 26 {
		end++
	}
	if end == 0 {
		return cutDigits(text)
	}
	return text[:end], text[end:]
}

func cutDateSeparator(text string) (separator byte, rest string) {
	if strings.HasPrefix(text, ", ") {
		text = text[1:]
	}
	if text == "" || !strings.Contains("-/. ", text[:1]) {
		return 0, text
	}
	return text[0], text[1:]
}

// valueOfDigits returns 0 unless text is all digits.
func valueOfDigits(text string) (value int64) {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return 0
		}
		value = value*10 + int64(text[i]-'0')
	}
	return value
}

// monthNumber returns 0 unless text is a month's number or its English name, whole or in three letters.
func monthNumber(text string) int64 {
	if len(text) <= 2 {
		return valueOfDigits(text)
	}
	for month := time.January; month <= time.December; month++ {
		if name := month.String(); strings.EqualFold(text, name[:3]) || strings.EqualFold(text, name) {
			return int64(month)
		}
	}
	return 0
}

// isTimeOfDay reports whether text is 09:30, 9:30:00 or 09:30:00.25. A bare 9:30 may as well be a score.
func isTimeOfDay(text string) bool {
	if len(text) < len("09:30") || len(text) > len("09:30:00.000000") || strings.Trim(text, "0123456789:.") != "" {
		return false
	}
	_, err := calendar.ParseTime(text)
	return err == nil
}
