package function

import (
	"errors"
	"math/bits"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var errNegativeShift = errors.New("neither side of << may be negative")

func declareBits(r *registry) {
	r.group = Operators
	r.add("&", "x, y", "The bits that both integers have.", plain, bitwise(-1, 0)...)
	r.add("|", "x, y", "The bits that either integer has.", plain, bitwise(-1, -1)...)
	r.add("xor", "x, y", "The bits that just one integer has.", plain, bitwise(0, -1)...)
	r.add("~", "x", "The bits that an integer lacks.", plain, within(ErrOverflow, rows1(complement)).deriving(integers(1, plain)))
	r.add("<<", "x, count", "x times 2 to the power of count.", MayFail, within(ErrOverflow, rows2(shiftLeft)).deriving(integers(2, MayFail)))
	r.add(">>", "x, count", "x divided by 2 to the power of count, rounded down.", plain,
		within(ErrOverflow, rows2(shiftRight)).shortcut(shiftAllRight).deriving(integers(2, plain)))
	r.add("bit_count", "x", "The number of bits that an integer has set.", plain,
		rows1(func(c *Call, x exact) int64 { return int64(bits.OnesCount64(x.Lo << (64 - decimal.Bits(c.Params[0])))) }).
			deriving(func(b *Binding, args []coerce.Operand) bool {
				ok := integers(1, plain)(b, args)
				b.Result = types.TinyInt
				return ok
			}))
}

// bitwise returns the overloads of an operation on each bit. Its masks say whether the result
// has the bits that both operands have, and those that just one has. Only UBIGINT needs more than 64 bits to hold.
func bitwise(both, one int64) []overload {
	narrow := func(c *Call) {
		out, left, right := results[int64](c), load[int64](&c.args[0]), load[int64](&c.args[1])
		for row := range out {
			x, y := left.at(row), right.at(row)
			out[row] = x&y&both | (x^y)&one
		}
	}
	return []overload{
		{derive: uniform(2, plain, func(t types.Type) bool { return t.IsInteger() && t != types.UBigInt }), kernel: narrow},
		pure2(func(x, y exact) exact { return exact{Lo: x.Lo&y.Lo&uint64(both) | (x.Lo^y.Lo)&uint64(one)} }).deriving(integers(2, plain)),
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
		c.check(ErrOverflow)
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

// shiftAllRight shifts values of 64 bits by a constant.
func shiftAllRight(c *Call) bool {
	bounds, count := compute.RangeOf(&c.args[0].Vector), c.args[1].Value(0).Int.Lo
	if c.args[1].Len > 1 || !bounds.Known || count >= uint64(decimal.Bits(c.Result)) {
		return false
	}
	out := results[int64](c)
	c.out.Range = vector.Between(bounds.Min>>count, bounds.Max>>count)
	for row, value := range load[int64](&c.args[0]) {
		out[row] = value >> count
	}
	return true
}
