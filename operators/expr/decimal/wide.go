// Package decimal does exact arithmetic on 128-bit integers, and converts the
// numbers that they hold to and from text and floats.
//
// A number is an integer and a scale, kept apart: 12345 at scale 2 is 123.45.
// Integers are numbers of scale 0. Nothing wraps: an operation that may not fit says so.
package decimal

import (
	"math"
	"math/bits"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// Int is the integer that holds a number.
type Int = vector.Int128

var powers = func() (table [types.MaxPrecision + 1]Int) {
	table[0] = Int{Lo: 1}
	for i := 1; i < len(table); i++ {
		table[i], _ = Multiply(table[i-1], Int{Lo: 10})
	}
	return table
}()

// Pow10 returns 10 to the power of n, which is from 0 to 38.
func Pow10(n int) Int { return powers[n] }

// Negate returns -a.
func Negate(a Int) Int { return Int{}.Sub(a) }

// Abs returns the magnitude of a.
func Abs(a Int) Int {
	if a.Hi < 0 {
		return Negate(a)
	}
	return a
}

func withSign(magnitude Int, negative bool) Int {
	if negative {
		return Negate(magnitude)
	}
	return magnitude
}

// Add returns a + b, and whether it fits.
func Add(a, b Int) (Int, bool) {
	sum := a.Add(b)
	return sum, (a.Hi^sum.Hi)&(b.Hi^sum.Hi) >= 0
}

// Subtract returns a - b, and whether it fits.
func Subtract(a, b Int) (Int, bool) {
	difference := a.Sub(b)
	return difference, (a.Hi^b.Hi)&(a.Hi^difference.Hi) >= 0
}

// Multiply64 returns a * b, which always fits.
func Multiply64(a, b int64) Int {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	return Int{Lo: lo, Hi: int64(hi) - a>>63&b - b>>63&a}
}

// Multiply returns a * b, and whether it fits.
func Multiply(a, b Int) (Int, bool) {
	if a.IsInt64() && b.IsInt64() {
		return Multiply64(int64(a.Lo), int64(b.Lo)), true
	}
	negative := a.Hi^b.Hi < 0
	a, b = Abs(a), Abs(b)
	if b.Hi != 0 {
		a, b = b, a
	}
	carry, lo := bits.Mul64(a.Lo, b.Lo)
	lost, hi := bits.Mul64(uint64(a.Hi), b.Lo)
	hi, overflow := bits.Add64(hi, carry, 0)
	return withSign(Int{Lo: lo, Hi: int64(hi)}, negative), b.Hi == 0 && lost|overflow == 0 && hi <= math.MaxInt64
}

// Divide returns a / b, rounded towards zero, and the remainder, which has a's sign. b must not be zero.
func Divide(a, b Int) (quotient, remainder Int) {
	quotient, remainder = divideMagnitudes(Abs(a), Abs(b))
	return withSign(quotient, a.Hi^b.Hi < 0), withSign(remainder, a.Hi < 0)
}

func divideMagnitudes(a, b Int) (quotient, remainder Int) {
	if b.Hi == 0 {
		if a.Hi == 0 {
			return Int{Lo: a.Lo / b.Lo}, Int{Lo: a.Lo % b.Lo}
		}
		lo, rest := bits.Div64(uint64(a.Hi)%b.Lo, a.Lo, b.Lo)
		return Int{Lo: lo, Hi: int64(uint64(a.Hi) / b.Lo)}, Int{Lo: rest}
	}
	// Dividing by b's top 64 bits gives an estimate that is right or one too large.
	dropped := uint(bits.Len64(uint64(b.Hi)))
	top := uint64(b.Hi)<<(64-dropped) | b.Lo>>dropped
	estimate, _ := bits.Div64(uint64(a.Hi)>>dropped, uint64(a.Hi)<<(64-dropped)|a.Lo>>dropped, top)
	quotient = Int{Lo: max(estimate, 1) - 1}
	product, _ := Multiply(quotient, b)
	for remainder = a.Sub(product); remainder.Compare(b) >= 0; remainder = remainder.Sub(b) {
		quotient.Lo++
	}
	return quotient, remainder
}

// A Rounding says which neighbour stands for a quotient that is not whole.
type Rounding uint8

// The roundings.
const (
	HalfAway Rounding = iota // the nearer; on a tie, the one further from zero
	HalfEven                 // the nearer; on a tie, the even one
	Floor
	Ceiling
	Truncate
)

// DivideRounded returns a / b for a positive b.
func DivideRounded(a, b Int, rounding Rounding) Int {
	quotient, remainder := Divide(a, b)
	if remainder == (Int{}) {
		return quotient
	}
	negative := a.Hi < 0
	half := Abs(remainder).Compare(b.Sub(Abs(remainder)))
	var away bool
	switch rounding {
	case HalfAway:
		away = half >= 0
	case HalfEven:
		away = half > 0 || half == 0 && quotient.Lo&1 != 0
	case Floor:
		away = negative
	case Ceiling:
		away = !negative
	case Truncate:
	}
	if away {
		return quotient.Add(withSign(Int{Lo: 1}, negative))
	}
	return quotient
}

// Limits are the least and the greatest integer that hold a value of some type.
type Limits struct{ Min, Max Int }

// maxDays keeps dates within the 32 bits of Arrow's date32.
const maxDays = math.MaxInt32 - 1

// LimitsOf returns the limits of a type that is held as an integer.
func LimitsOf(t types.Type) Limits {
	between := func(low, high int64) Limits { return Limits{vector.Int128From(low), vector.Int128From(high)} }
	switch t.ID {
	case types.BooleanID:
		return between(0, 1)
	case types.TinyIntID, types.SmallIntID, types.IntegerID, types.BigIntID:
		low := int64(-1) << (Bits(t) - 1)
		return between(low, ^low)
	case types.UTinyIntID, types.USmallIntID, types.UIntegerID, types.UBigIntID:
		return Limits{Max: Int{Lo: math.MaxUint64 >> (64 - Bits(t))}}
	case types.DecimalID:
		high := powers[t.Precision].Sub(Int{Lo: 1})
		return Limits{Negate(high), high}
	case types.DateID:
		return between(-maxDays, maxDays)
	}
	return between(math.MinInt64, math.MaxInt64)
}

// Bits returns the size of an integer type.
func Bits(t types.Type) int { return 8 << ((t.ID - types.TinyIntID) % 4) }

// Contains reports whether a is within l.
func (l Limits) Contains(a Int) bool { return l.Min.Compare(a) <= 0 && a.Compare(l.Max) <= 0 }

// Covers reports whether all of other is within l.
func (l Limits) Covers(other Limits) bool { return l.Contains(other.Min) && l.Contains(other.Max) }

// Range returns l as a range, which is not known if it needs more than 64 bits.
func (l Limits) Range() vector.Range {
	return vector.Range{Min: int64(l.Min.Lo), Max: int64(l.Max.Lo), Known: l.Min.IsInt64() && l.Max.IsInt64()}
}
