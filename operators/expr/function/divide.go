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
	general := within(ErrOverflow, rows2(func(c *Call, a, b exact) exact {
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
			divideByConstant(out, load[int64](a), newReciprocal(uint64(load[int64](b)[0])), wantRemainder)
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

// A reciprocal divides by multiplying, which is several times faster.
type reciprocal struct{ divisor, fraction uint64 }

func newReciprocal(divisor uint64) reciprocal { return reciprocal{divisor, math.MaxUint64 / divisor} }

// divide takes a value that is not negative, for which the product is at most 1 too small.
func (r reciprocal) divide(value int64) (quotient, remainder int64) {
	estimate, _ := bits.Mul64(uint64(value), r.fraction)
	remainder = value - int64(estimate*r.divisor)
	short := (int64(r.divisor) - 1 - remainder) >> 63
	return int64(estimate) - short, remainder - int64(r.divisor)&short
}

func divideByConstant(out, values []int64, by reciprocal, wantRemainder bool) {
	out = out[:len(values)]
	if wantRemainder {
		for row, value := range values {
			_, out[row] = by.divide(value)
		}
		return
	}
	for row, value := range values {
		out[row], _ = by.divide(value)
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
