// Package textvalue finds the type of a column of text, and converts the column to it.
//
//	cells ─ Profile.Add ─▶ Profile ─ Settle, Infer ─▶ Form ─ Parser.Parse ─▶ Vector
//
// A Profile sees every value of its column, and rules out the spellings that any
// of them does not fit. So an inferred type holds every value without loss, and
// what fits nothing else is text. Where two spellings remain that give different
// values, as for 03/04/2025, parsing fails with the name of the option to set.
package textvalue

import (
	"strings"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/expr/calendar"
)

// A Cell is a value that is not NULL: a stretch of some text, and the row that it is in.
type Cell struct {
	Start, End, Row int32
	// IsString marks what its format declares to be a string. It may be a date, but is no number, boolean or NULL.
	IsString bool
}

func (c Cell) in(text []byte) string { return memory.AsString(text[c.Start:c.End]) }

// Spellings is a set of ways to write a value.
type Spellings uint8

// The spellings. A date that starts with its year or names its month fits both orders.
const (
	DecimalPoint Spellings = 1 << iota // 1,234.5
	DecimalComma                       // 1.234,5
	DayFirst
	MonthFirst
	truthWord
	timeOfDay

	numbers    = DecimalPoint | DecimalComma
	dates      = DayFirst | MonthFirst
	everything = numbers | dates | truthWord | timeOfDay
)

// Conventions are what is known of a file's values beforehand.
type Conventions struct {
	Excluded Spellings
	Layouts  []calendar.Layout // of dates and timestamps, tried before the usual ones
}

// isNullWord reports whether a trimmed value stands for NULL in a column that is not text.
func isNullWord(value string) bool {
	switch value {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", `\N`:
		return true
	}
	return false
}

func isTruthWord(value string) bool {
	return strings.EqualFold(value, "true") || strings.EqualFold(value, "false")
}

// IsLabel reports whether a value can only be text.
func IsLabel(value string) bool {
	var p Profile
	p.AddValue(value)
	return p.IsText()
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// cutDigits splits off leading digits.
func cutDigits(text string) (digits, rest string) {
	end := 0
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	return text[:end], text[end:]
}
