package function

import (
	"math"
	"math/bits"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
)

// divideKernel returns the kernel of // or % on numbers that are held as integers, at one scale.
func divideKernel(wantRemainder bool) kernel {
	general := within(errOverflow, rows2(func(c *Call, a, b exact) exact {
		if b == (exact{}) {
			c.check(errDivisionByZero)
			return b
		}
		quotient, remainder := decimal.Divide(a, b)
		if wantRemainder {
			return remainder
		}
		return quotient
	})).kernel
	return func(c *Call) {
		a, b := &c.args[0], &c.args[1]
		dividends, divisors := compute.RangeOf(&a.Vector), compute.RangeOf(&b.Vector)
		if !dividends.Known || !divisors.Known || divisors.Min < 0 {
			general(c)
			return
		}
		c.out.Reset(vector.KindInt64, c.rows)
		if out := vector.Values[int64](&c.out); b.Len == 1 && divisors.Min > 1 && dividends.Min >= 0 {
			divideByConstant(out, load[int64](a), uint64(load[int64](b)[0]), wantRemainder)
		} else {
			c.divideRows(out, load[int64](a), load[int64](b), wantRemainder)
		}
		c.out.Range = vector.Between(min(dividends.Min, 0), max(dividends.Max, 0))
		if wantRemainder {
			largest := max(divisors.Max-1, 0)
			c.out.Range = vector.Between(max(c.out.Range.Min, -largest), min(c.out.Range.Max, largest))
		} else if divisors.Min > 0 {
			c.out.Range = vector.Between(c.out.Range.Min/divisors.Min, c.out.Range.Max/divisors.Min)
		}
	}
}

// divideByConstant multiplies values that are not negative by the divisor's reciprocal, which gives a quotient at most 1 too small.
func divideByConstant(out, values []int64, divisor uint64, wantRemainder bool) {
	reciprocal := math.MaxUint64 / divisor
	for row, value := range values {
		quotient, _ := bits.Mul64(uint64(value), reciprocal)
		remainder := value - int64(quotient*divisor)
		short := (int64(divisor) - 1 - remainder) >> 63
		if wantRemainder {
			out[row] = remainder - int64(divisor)&short
		} else {
			out[row] = int64(quotient) - short
		}
	}
}

// divideRows takes divisors that are not negative, so nothing overflows.
func (c *Call) divideRows(out []int64, dividends, divisors slots[int64], wantRemainder bool) {
	for row := range out {
		switch divisor := divisors.at(row); {
		case divisor == 0:
			out[row] = 0
			c.failRow(row, errDivisionByZero)
		case wantRemainder:
			out[row] = dividends.at(row) % divisor
		default:
			out[row] = dividends.at(row) / divisor
		}
	}
}
