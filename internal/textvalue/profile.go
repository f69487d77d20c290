package textvalue

import (
	"errors"
	"strconv"
	"strings"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	// A DOUBLE keeps any exactDigits digits, and is told from its neighbours by printedDigits.
	exactDigits, printedDigits = 15, 17
	// amountScale is the most digits after the point that are taken for an amount without a second look.
	amountScale = 9
)

// A Profile sums up the values of a column. The zero value has seen none.
type Profile struct {
	excluded Spellings
	hasCells bool // perhaps only words for NULL
	hasValue bool

	asPoint, asComma digits // the numbers, in either spelling
	hasComma         bool
	traits           traits // of the dates
}

// digits sums up numbers.
type digits struct {
	whole, scale int
	isFloat      bool
	pastBigInt   bool
	pastDouble   bool // some number would lose digits as a DOUBLE
}

func (d *digits) merge(other digits) {
	d.whole, d.scale, d.isFloat = max(d.whole, other.whole), max(d.scale, other.scale), d.isFloat || other.isFloat
	d.pastBigInt, d.pastDouble = d.pastBigInt || other.pastBigInt, d.pastDouble || other.pastDouble
}

func digitsOf(n *number) digits {
	d := digits{whole: n.whole, scale: n.scale, isFloat: n.isFloat}
	if n.isFloat {
		return d
	}
	// Long fractions are how programs print floats. Other long numbers are ids and amounts.
	d.pastDouble = n.significant > printedDigits || n.significant > exactDigits && n.scale <= 2
	if n.scale == 0 && n.whole > plainDigits {
		_, err := strconv.ParseInt(memory.AsString(n.canonical), 10, 64)
		d.pastBigInt = errors.Is(err, strconv.ErrRange)
	}
	return d
}

func (d digits) sqlType() types.Type {
	precision := d.whole + d.scale
	switch {
	case (d.isFloat || d.scale > amountScale) && !d.pastDouble:
		return types.Double
	case d.isFloat || precision > types.MaxPrecision:
		return types.String
	case d.scale == 0 && !d.pastBigInt:
		return types.BigInt
	case precision <= plainDigits:
		return types.Decimal(plainDigits, d.scale)
	}
	return types.Decimal(types.MaxPrecision, d.scale)
}

// traits is a set of things that some date of a column has.
type traits uint8

const (
	withClock traits = 1 << iota
	withNanos
	withZone
	withoutZone
)

func (t traits) sqlType(instant types.Type) types.Type {
	result := types.Timestamp
	switch {
	case t&withClock == 0:
		return types.Date
	case t&withZone != 0 && t&withoutZone != 0:
		return types.String
	case t&withZone != 0:
		result = instant
	}
	if t&withNanos != 0 {
		result.Scale = 9
	}
	return result
}

// IsText reports whether the column is known to be text, so that more values would change nothing.
func (p *Profile) IsText() bool { return p.excluded == everything }

// IsTyped reports whether the column has values, and they are not text.
func (p *Profile) IsTyped() bool { return p.hasValue && !p.IsText() }

// IsEmpty reports whether the column has no cells at all.
func (p *Profile) IsEmpty() bool { return !p.hasCells }

// Merge adds the values that another profile of the same file's column has seen.
func (p *Profile) Merge(other *Profile) {
	p.excluded, p.traits = p.excluded|other.excluded, p.traits|other.traits
	p.hasCells, p.hasValue, p.hasComma = p.hasCells || other.hasCells, p.hasValue || other.hasValue, p.hasComma || other.hasComma
	p.asPoint.merge(other.asPoint)
	p.asComma.merge(other.asComma)
}

// Add adds cells of text.
func (p *Profile) Add(conventions *Conventions, text []byte, cells []Cell) {
	p.excluded, p.hasCells = p.excluded|conventions.Excluded, p.hasCells || len(cells) > 0
	var n number
	var m moment
	for len(cells) > 0 && !p.IsText() {
		p.addAny(cells[0].in(text), cells[0].IsString, conventions.Layouts, &n, &m)
		switch cells = cells[1:]; {
		case p.excluded|numbers == everything && !p.IsText():
			cells = p.addPlainNumbers(text, cells)
		case p.excluded|dates == everything && conventions.Layouts == nil:
			cells = p.addISODates(text, cells)
		}
	}
}

// AddValue adds one value, in any spelling.
func (p *Profile) AddValue(value string) {
	p.Add(&Conventions{}, memory.AsBytes(value), []Cell{{End: int32(len(value))}})
}

// addPlainNumbers adds cells up to the first that needs a closer look, and returns the rest.
func (p *Profile) addPlainNumbers(text []byte, cells []Cell) []Cell {
	point, _ := (^p.excluded).marks()
	undecided := p.excluded&numbers == 0
	var seen digits
	for ; len(cells) > 0; cells = cells[1:] {
		cell := cells[0]
		_, whole, scale, ok := scanPlain(text[cell.Start:cell.End], point)
		if !ok || cell.IsString || scale > 0 && undecided || whole+scale > exactDigits && scale <= 2 {
			break
		}
		seen.whole, seen.scale = max(seen.whole, whole), max(seen.scale, scale)
	}
	p.asPoint.merge(seen)
	p.asComma.merge(seen)
	return cells
}

// addISODates is like addPlainNumbers.
func (p *Profile) addISODates(text []byte, cells []Cell) []Cell {
	for starts := monthStarts(); len(cells) > 0; cells = cells[1:] {
		value := text[cells[0].Start:cells[0].End]
		if _, _, ok := scanISO(value, starts); !ok {
			break
		}
		if p.traits |= withoutZone; len(value) > isoDateLength {
			p.traits |= withClock
		}
	}
	return cells
}

func (p *Profile) addAny(value string, isString bool, layouts []calendar.Layout, n *number, m *moment) {
	if isString {
		p.excluded |= numbers | truthWord
	} else if value = strings.TrimSpace(value); isNullWord(value) {
		return
	}
	p.hasValue, p.hasComma = true, p.hasComma || strings.Contains(value, ",")
	for left := everything &^ p.excluded; left != 0; left &= left - 1 {
		if spelling := left & -left; !p.addAs(spelling, value, layouts, n, m) {
			p.excluded |= spelling
		}
	}
}

// addAs reports whether a value fits one spelling.
func (p *Profile) addAs(spelling Spellings, value string, layouts []calendar.Layout, n *number, m *moment) bool {
	switch spelling {
	case truthWord:
		return isTruthWord(value)
	case timeOfDay:
		return isTimeOfDay(value)
	case DecimalPoint, DecimalComma:
		ok := n.scan(value, spelling) && !n.isCode
		if ok {
			p.digitsAs(spelling).merge(digitsOf(n))
		}
		return ok
	}
	if !m.scan(value, spelling, layouts) {
		return false
	}
	p.traits |= m.traits()
	return true
}

func (m *moment) traits() traits {
	t := withoutZone
	if m.Zoned {
		t = withZone
	}
	if m.hasClock {
		t |= withClock
	}
	if m.Nanos%calendar.NanosPerMicro != 0 {
		t |= withNanos
	}
	return t
}

func (p *Profile) digitsAs(spellings Spellings) *digits {
	if spellings&DecimalPoint != 0 {
		return &p.asPoint
	}
	return &p.asComma
}

// Settle lets the columns of one file whose numbers have only one spelling decide for
// those that fit both. Failing that, if pointIsUsual, 1.234 has a decimal point.
func Settle(profiles []Profile, pointIsUsual bool) {
	var shown Spellings
	for i := range profiles {
		if p := &profiles[i]; p.hasValue && p.excluded&numbers != 0 {
			shown |= numbers &^ p.excluded
		}
	}
	for i := range profiles {
		switch p := &profiles[i]; {
		case p.excluded&numbers != 0:
		case shown == DecimalPoint || shown == DecimalComma:
			p.excluded |= numbers &^ shown
		case pointIsUsual && !p.hasComma:
			p.excluded |= DecimalComma
		}
	}
}

// Unite adds a settled profile of the same column in another file, which may spell its numbers differently.
func (p *Profile) Unite(other Profile) {
	if other.excluded&numbers != numbers {
		other.asPoint, other.excluded = *other.digitsAs(^other.excluded), other.excluded&^numbers
	}
	p.Merge(&other)
}

// Type returns the narrowest usual type that holds all values of a united profile. Times with a zone get the type instant.
func (p *Profile) Type(instant types.Type) types.Type {
	switch left := ^p.excluded; {
	case !p.IsTyped():
	case left&dates != 0:
		return p.traits.sqlType(instant)
	case left&numbers != 0:
		return p.asPoint.sqlType()
	case left&truthWord != 0:
		return types.Boolean
	case left&timeOfDay != 0:
		return types.Time
	}
	return types.String
}

// Form returns how to parse the values of one file's column, given the united profile of all files.
func (p *Profile) Form(conventions *Conventions, united *Profile) Form {
	form := Form{layouts: conventions.Layouts}
	for _, family := range [...]Spellings{numbers, dates} {
		// A column that was given its type may fit no spelling. Its values are then judged one by one.
		left := family &^ conventions.Excluded
		for _, excluded := range [...]Spellings{p.excluded, united.excluded} {
			if left&^excluded != 0 {
				left &^= excluded
			}
		}
		form.spellings |= left
	}
	return form
}
