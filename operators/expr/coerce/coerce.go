// Package coerce holds the rules by which values of different types meet: which
// type they have in common, and which casts happen without being written.
// The rules are DuckDB's, except that no digit is ever dropped silently.
package coerce

import (
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// An Operand is what is known of a value before the query runs.
type Operand struct {
	Type  types.Type
	Value *vector.Value // nil unless it is a constant
	// Literal marks a constant whose type is not settled: a string takes the type
	// of what it meets, and an integer any integer type that it fits.
	Literal bool
}

// IsText reports whether o is a string literal.
func (o Operand) IsText() bool { return o.Literal && o.Type.ID == types.StringID }

func (o Operand) isInteger() bool { return o.Literal && o.Type.IsInteger() }

func (o Operand) fits(t types.Type) bool {
	return o.isInteger() && t.IsInteger() && decimal.LimitsOf(t).Contains(o.Value.Int)
}

// CommonOf returns the type that all operands convert to. If there is none, it
// returns the type found so far and the position of the operand that does not
// go with it; otherwise the position is -1.
func CommonOf(operands []Operand) (common types.Type, misfit int) {
	hasText := false
	for _, integerLiterals := range [...]bool{false, true} {
		for i, operand := range operands {
			hasText = hasText || operand.IsText()
			if operand.IsText() || operand.isInteger() != integerLiterals || operand.fits(common) {
				continue
			}
			wider, ok := Common(common, operand.Type)
			if !ok {
				return common, i
			}
			common = wider
		}
	}
	if hasText && common.ID == types.NullID {
		return types.String, -1
	}
	return common, -1
}

// Common returns the narrowest type that holds the values of both a and b.
func Common(a, b types.Type) (types.Type, bool) {
	if a.ID > b.ID {
		a, b = b, a
	}
	switch {
	case a == b, a.ID == types.NullID, a.ID == types.BooleanID && b.IsNumeric(), a.IsNumeric() && b.IsFloat():
		return b, true
	case a.IsInteger() && b.IsInteger():
		return commonInteger(a, b), true
	case a.IsNumeric() && b.ID == types.DecimalID:
		a = AsDecimal(a)
		scale := max(a.Scale, b.Scale)
		whole := max(a.Precision-a.Scale, b.Precision-b.Scale)
		return types.Decimal(min(int(whole+scale), types.MaxPrecision), int(scale)), true
	case a.ID == types.DateID && b.ID == types.TimestampID:
		return b, true
	case a.ID == types.TimestampID && b.ID == types.TimestampID:
		if a.Zone == "" {
			a.Zone = b.Zone
		}
		a.Scale = max(a.Scale, b.Scale)
		return a, true
	}
	return types.Null, false
}

// commonInteger relies on the signed types coming before the unsigned ones, each in order of size.
func commonInteger(lower, higher types.Type) types.Type {
	if lower.IsUnsigned() == higher.IsUnsigned() {
		return higher
	}
	if higher.ID == types.UBigIntID {
		return AsDecimal(higher)
	}
	return types.Type{ID: max(lower.ID, higher.ID-types.UTinyIntID+types.SmallIntID)}
}

var integerDigits = [...]int{
	types.NullID: 1, types.BooleanID: 1,
	types.TinyIntID: 3, types.SmallIntID: 5, types.IntegerID: 10, types.BigIntID: 19,
	types.UTinyIntID: 3, types.USmallIntID: 5, types.UIntegerID: 10, types.UBigIntID: 20,
}

// AsDecimal returns the narrowest DECIMAL that holds an integer or decimal type.
func AsDecimal(t types.Type) types.Type {
	if t.ID == types.DecimalID {
		return t
	}
	return types.Decimal(integerDigits[t.ID], 0)
}

// The costs of implicit casts. A call takes the overload whose casts cost least in all.
const (
	costFree = iota
	costSameFamily
	costWidening
	costToFloat
	costToWallClock
	costFromText
	costTextToInteger
)

// Cost reports whether an argument may be cast to a parameter's type without
// that being written, and how reluctantly.
func Cost(from Operand, to types.Type) (int, bool) {
	switch {
	case from.Type == to:
		return costFree, true
	case from.Type.ID == types.NullID:
		return costSameFamily, true
	case from.IsText() && (to.IsInteger() || to.ID == types.DateID):
		return costTextToInteger, true // after DOUBLE and TIMESTAMP, which lose nothing of the text
	case from.IsText():
		return costFromText, true
	case from.Type.ID == types.TimestampID && to.ID == types.TimestampID:
		if (from.Type.Zone == "") == (to.Zone == "") {
			return costSameFamily, true
		}
		return costToWallClock, true
	case from.Type.ID == types.DateID && to.ID == types.TimestampID:
		if to.Zone != "" {
			return costToWallClock, true
		}
		return costWidening, true
	case from.Type.IsInteger() && to.IsInteger():
		// UBIGINT to BIGINT is checked row by row; without it no count or position could be unsigned.
		return costWidening, to == types.BigInt || from.fits(to) || decimal.LimitsOf(to).Covers(decimal.LimitsOf(from.Type))
	case from.Type.IsNumeric() && to.ID == types.DoubleID:
		return costToFloat, true
	}
	return 0, false
}

// Factor returns the number that a cast multiplies the held integer by, if that is all it does.
func Factor(from, to types.Type) (decimal.Int, bool) {
	const secondsPerDay = 24 * 60 * 60
	switch {
	case IsExact(from) && IsExact(to) && from.Scale <= to.Scale,
		from.ID == types.TimestampID && to.ID == types.TimestampID && from.Scale <= to.Scale && sameClock(from, to):
		return decimal.Pow10(int(to.Scale - from.Scale)), true
	case from.ID == types.DateID && to.ID == types.TimestampID && sameClock(from, to):
		return decimal.Multiply(decimal.Pow10(int(to.Scale)), vector.Int128From(secondsPerDay))
	}
	return decimal.Int{}, false
}

// sameClock reports whether a cast needs no offset from a time zone.
func sameClock(a, b types.Type) bool {
	return (a.Zone == "") == (b.Zone == "") || a.Zone+b.Zone == types.TimestampTZ.Zone
}

// IsExact reports whether t is an integer or decimal type.
func IsExact(t types.Type) bool { return t.IsInteger() || t.ID == types.DecimalID }
