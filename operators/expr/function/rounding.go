package function

import (
	"errors"
	"math"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var errVariableDigits = errors.New("the digits to round a DECIMAL to must be a constant; cast the number to DOUBLE")

func declareRounding(r *registry) {
	r.group = Mathematics
	const traits = MayFail | readsConstants
	r.add("round", "x [, digits]", "x rounded to digits after the point, or before it if negative. A tie goes away from zero.",
		traits, rounding(decimal.HalfAway, roundHalfAway)...)
	r.add("round_even roundbankers", "x [, digits]", "As round, but a tie goes to the even neighbour.",
		traits, rounding(decimal.HalfEven, math.RoundToEven)...)
	r.add("trunc", "x [, digits]", "As round, but always towards zero.", traits, rounding(decimal.Truncate, math.Trunc)...)
	r.add("floor", "x", "The greatest whole number that is not above x.", plain, toWhole(decimal.Floor, math.Floor)...)
	r.add("ceil ceiling", "x", "The least whole number that is not below x.", plain, toWhole(decimal.Ceiling, math.Ceil)...)
	r.add("even", "x", "The next even number, away from zero.", plain,
		pure1(func(x float64) float64 { return math.Copysign(2*math.Ceil(math.Abs(x)/2), x) }))
}

// roundHalfAway is math.Round without its branches.
func roundHalfAway(x float64) float64 {
	const justBelowHalf = 0.49999999999999994
	return math.Trunc(x + math.Copysign(justBelowHalf, x))
}

func toWhole(mode decimal.Rounding, whole func(float64) float64) []overload {
	decimals := uniform(1, plain, func(t types.Type) bool { return t.ID == types.DecimalID })
	return []overload{
		roundExact(mode).deriving(func(b *Binding, args []coerce.Operand) bool {
			ok := decimals(b, args)
			b.Result.Scale = 0
			return ok
		}),
		pure1(whole).deriving(floats(1, plain)), pure1(whole),
	}
}

func rounding(mode decimal.Rounding, whole func(float64) float64) []overload {
	toDigits := func(x float64, digits int64) float64 {
		const farthest = 400
		power := math.Pow10(int(min(max(digits, -max(digits, -farthest)), farthest)))
		rounded, fallback := whole(x*power)/power, x
		if digits < 0 {
			rounded, fallback = whole(x/power)*power, 0
		}
		if math.Abs(rounded) <= math.MaxFloat64 {
			return rounded
		}
		return fallback
	}
	return []overload{
		roundExact(mode).deriving(bindRound),
		pure1(whole).deriving(floats(1, plain)), pure1(whole),
		pure2(toDigits), pure2(toDigits).taking(types.Float, types.BigInt).returning(types.Float),
	}
}

// bindRound derives the rounding of exact numbers. A decimal keeps only the digits asked for.
func bindRound(b *Binding, args []coerce.Operand) bool {
	if len(args) == 0 || len(args) > 2 || !coerce.IsExact(args[0].Type) {
		return false
	}
	b.Params, b.Result = []types.Type{args[0].Type, types.BigInt}[:len(args)], args[0].Type
	var digits int64
	if len(args) == 2 {
		if _, ok := coerce.Cost(args[1], types.BigInt); !ok || args[1].Type.ID == types.StringID {
			return false
		}
		if args[1].Value == nil {
			if b.Result.ID == types.DecimalID {
				b.refusal = errVariableDigits
			}
			return true
		}
		digits = int64(args[1].Value.Int.Lo)
	}
	if b.Result.Scale = uint8(min(max(digits, 0), int64(b.Result.Scale))); digits >= 0 {
		b.Traits &^= MayFail
	} else if b.Result.ID == types.DecimalID && b.Params[0].Scale == 0 {
		b.Result.Precision = min(b.Result.Precision+1, types.MaxPrecision)
	}
	return true
}

func roundExact(mode decimal.Rounding) overload {
	round := func(c *Call, x exact, digits int64) exact {
		scale := int64(c.Params[0].Scale)
		if digits >= scale {
			return x
		}
		if digits < scale-types.MaxPrecision {
			return exact{}
		}
		x = decimal.DivideRounded(x, decimal.Pow10(int(scale-digits)), mode)
		if digits < 0 {
			x, _ = decimal.Multiply(x, decimal.Pow10(int(-digits)))
		}
		return x
	}
	whole, toDigits := rows1(func(c *Call, x exact) exact { return round(c, x, 0) }), rows2(round)
	return within(ErrOverflow, overload{kernel: func(c *Call) {
		if len(c.args) == 1 {
			whole.kernel(c)
		} else {
			toDigits.kernel(c)
		}
	}}).shortcut(func(c *Call) bool {
		var digits exact
		if len(c.args) > 1 {
			digits = c.args[1].Value(0).Int
		}
		scale := uint64(c.Params[0].Scale)
		return (len(c.args) == 1 || c.args[1].Len == 1) && digits.Lo <= scale && c.dropDigits(int(scale-digits.Lo), mode)
	})
}

// dropDigits divides the first argument by a power of ten, if 64 bits suffice and the result is sure to fit its type.
func (c *Call) dropDigits(count int, mode decimal.Rounding) bool {
	const safeMagnitude, mostDigits = 1 << 62, 18
	bounds := compute.RangeOf(&c.args[0].Vector)
	if mode == decimal.HalfEven || count > mostDigits || !vector.Between(-safeMagnitude, safeMagnitude).Covers(bounds) {
		return false
	}
	power, limits := decimal.Pow10(count), limitsOfRange(bounds)
	limits = decimal.Limits{Min: decimal.DivideRounded(limits.Min, power, mode), Max: decimal.DivideRounded(limits.Max, power, mode)}
	if !decimal.LimitsOf(c.Result).Covers(limits) {
		return false
	}
	// Each mode is a division of the magnitude, rounded down, after adding a bias that may depend on the sign.
	var positiveBias, negativeBias int64
	switch divisor := int64(power.Lo); mode {
	case decimal.HalfAway:
		positiveBias, negativeBias = divisor/2, divisor/2
	case decimal.Floor:
		negativeBias = divisor - 1
	case decimal.Ceiling:
		positiveBias = divisor - 1
	}
	c.out.Reset(vector.KindInt64, c.rows)
	c.out.Range = limits.Range()
	out, by := vector.Values[int64](&c.out), newReciprocal(power.Lo)
	for row, value := range load[int64](&c.args[0]) {
		sign := value >> 63
		quotient, _ := by.divide((value ^ sign) - sign + positiveBias&^sign + negativeBias&sign)
		out[row] = (quotient ^ sign) - sign
	}
	return true
}
