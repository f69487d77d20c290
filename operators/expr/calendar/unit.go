package calendar

import (
	"fmt"
	"strings"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
)

// A Unit is a length of time that has a name.
type Unit struct {
	Name    string // singular
	Plural  string
	Length  vector.Interval // only one of its fields is set
	aliases string
}

// Units lists the units, longest first.
var Units = []Unit{
	{"millennium", "millennia", vector.Interval{Months: 1000 * MonthsPerYear}, "mil mils millenniums"},
	{"century", "centuries", vector.Interval{Months: 100 * MonthsPerYear}, "c cent"},
	{"decade", "decades", vector.Interval{Months: 10 * MonthsPerYear}, "dec decs"},
	{"year", "years", vector.Interval{Months: MonthsPerYear}, "y yr yrs"},
	{"quarter", "quarters", vector.Interval{Months: 3}, ""},
	{"month", "months", vector.Interval{Months: 1}, "mon mons"},
	{"week", "weeks", vector.Interval{Days: DaysPerWeek}, "w weekofyear"},
	{"day", "days", vector.Interval{Days: 1}, "d dayofmonth"},
	{"hour", "hours", vector.Interval{Micros: MicrosPerHour}, "h hr hrs"},
	{"minute", "minutes", vector.Interval{Micros: MicrosPerMinute}, "m min mins"},
	{"second", "seconds", vector.Interval{Micros: MicrosPerSecond}, "s sec secs"},
	{"millisecond", "milliseconds", vector.Interval{Micros: MicrosPerMilli}, "ms msec msecs msecond mseconds"},
	{"microsecond", "microseconds", vector.Interval{Micros: 1}, "us usec usecs usecond useconds"},
}

var (
	oneMonth = Unit{Length: vector.Interval{Months: 1}}
	oneDay   = Unit{Length: vector.Interval{Days: 1}}
)

var unitsByName = func() map[string]*Unit {
	byName := map[string]*Unit{}
	for i, unit := range Units {
		for name := range strings.FieldsSeq(unit.Name + " " + unit.Plural + " " + unit.aliases) {
			byName[name] = &Units[i]
		}
	}
	return byName
}()

// FindUnit returns the unit with a name or an abbreviation, in any case.
func FindUnit(name string) (*Unit, error) {
	if unit := unitsByName[strings.ToLower(name)]; unit != nil {
		return unit, nil
	}
	return nil, fmt.Errorf("%q is not a unit of time, such as 'year', 'day' or 'second'", name)
}

// firstMonday is the date from which weeks are counted.
const firstMonday = -3

// index numbers the units of the calendar, and returns the one that a timestamp is in.
func (u *Unit) index(timestamp int64) (index int64) {
	date, _ := FloorDivide(timestamp, MicrosPerDay)
	switch {
	case u.Length.Months != 0:
		year, month, _ := Midnight(date).Date()
		index, _ = FloorDivide(int64(year)*MonthsPerYear+int64(month-1), int64(u.Length.Months))
	case u.Length.Days != 0:
		index, _ = FloorDivide(date-firstMonday, int64(u.Length.Days))
	default:
		index, _ = FloorDivide(timestamp, u.Length.Micros)
	}
	return index
}

// Truncate returns the start of the unit that a timestamp is in.
func (u *Unit) Truncate(timestamp int64) (int64, error) {
	switch index := u.index(timestamp); {
	case u.Length.Months != 0:
		return Combine(DateOf(0, int(index)*int(u.Length.Months)+1, 1), 0)
	case u.Length.Days != 0:
		return Combine(firstMonday+index*int64(u.Length.Days), 0)
	default:
		return narrow(decimal.Multiply64(index, u.Length.Micros))
	}
}

// Boundaries returns how many units start after one timestamp and up to another. Weeks are whole weeks of days.
func (u *Unit) Boundaries(from, to int64) (int64, error) {
	if u.Length.Days != 0 {
		return (oneDay.index(to) - oneDay.index(from)) / int64(u.Length.Days), nil
	}
	return narrow(vector.Int128From(u.index(to)).Sub(vector.Int128From(u.index(from))))
}

// Whole returns how many complete units lie between two timestamps.
func (u *Unit) Whole(from, to int64) (int64, error) {
	if u.Length.Months == 0 {
		micros, err := narrow(vector.Int128From(to).Sub(vector.Int128From(from)))
		return micros / u.Length.Pack().Hi, err
	}
	if from > to {
		count, err := u.Whole(to, from)
		return -count, err
	}
	months := oneMonth.index(to) - oneMonth.index(from)
	reached, err := Add(from, vector.Interval{Months: int32(months)})
	if reached > to {
		months--
	}
	return months / int64(u.Length.Months), err
}

// Bucket returns the last of origin plus a multiple of width that is not after a timestamp.
// width is positive. If it has months it has nothing else, and only origin's month counts.
func Bucket(timestamp, origin int64, width vector.Interval) (int64, error) {
	if width.Months == 0 {
		_, phase := FloorDivide(origin, width.Pack().Hi)
		_, past := FloorDivide(timestamp, width.Pack().Hi)
		_, past = FloorDivide(past-phase, width.Pack().Hi)
		return Add(timestamp, vector.Interval{Micros: -past})
	}
	_, past := FloorDivide(oneMonth.index(timestamp)-oneMonth.index(origin), int64(width.Months))
	return Combine(DateOf(0, int(oneMonth.index(timestamp)-past)+1, 1), 0)
}
