package function

import (
	"errors"
	"math/bits"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector/types"
)

var errNegativeShift = errors.New("neither side of << may be negative")

func declareBits(r *registry) {
	r.group = Operators
	r.add("&", "x, y", "The bits that both integers have.", plain, bitwise(func(x, y int64) int64 { return x & y })...)
	r.add("|", "x, y", "The bits that either integer has.", plain, bitwise(func(x, y int64) int64 { return x | y })...)
	r.add("xor", "x, y", "The bits that just one integer has.", plain, bitwise(func(x, y int64) int64 { return x ^ y })...)
	r.add("~", "x", "The bits that an integer lacks.", plain, within(errOverflow, rows1(complement)).deriving(integers(1, plain)))
	r.add("<<", "x, count", "x times 2 to the power of count.", MayFail, within(errOverflow, rows2(shiftLeft)).deriving(integers(2, MayFail)))
	r.add(">>", "x, count", "x divided by 2 to the power of count, rounded down.", plain,
		within(errOverflow, rows2(shiftRight)).deriving(integers(2, plain)))
	r.add("bit_count", "x", "The number of bits that an integer has set.", plain,
		rows1(func(c *Call, x exact) int64 { return int64(bits.OnesCount64(x.Lo << (64 - decimal.Bits(c.Params[0])))) }).
			deriving(func(b *Binding, args []coerce.Operand) bool {
				ok := integers(1, plain)(b, args)
				b.Result = types.TinyInt
				return ok
			}))
}

// bitwise returns the overloads of an operation on each bit. Only UBIGINT needs more than 64 bits to hold.
func bitwise(operation func(x, y int64) int64) []overload {
	return []overload{
		pure2(operation).deriving(uniform(2, plain, func(t types.Type) bool { return t.IsInteger() && t != types.UBigInt })),
		pure2(func(x, y exact) exact { return exact{Lo: uint64(operation(int64(x.Lo), int64(y.Lo)))} }).deriving(integers(2, plain)),
	}
}

func complement(c *Call, x exact) exact {
	limits := decimal.LimitsOf(c.Result)
	return limits.Min.Add(limits.Max).Sub(x)
}

func shiftLeft(c *Call, x, count exact) exact {
	switch {
	case x.Hi < 0 || count.Hi < 0:
		c.check(errNegativeShift)
	case x.Lo != 0 && count.Lo >= 64:
		c.check(errOverflow)
	}
	return exact{Lo: x.Lo << count.Lo, Hi: int64(x.Lo >> (64 - count.Lo))}
}

// shiftRight gives 0 for a count that is negative or more than the type has bits, as DuckDB does.
func shiftRight(c *Call, x, count exact) exact {
	if count.Lo >= uint64(decimal.Bits(c.Result)) {
		return exact{}
	}
	return exact{Lo: x.Lo>>count.Lo | uint64(x.Hi)<<(64-count.Lo), Hi: x.Hi}
}
