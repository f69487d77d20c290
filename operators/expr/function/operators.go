package function

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// maxNarrowPrecision is the precision at which DuckDB stops a product of two narrower decimals.
const maxNarrowPrecision = 18

func declareOperators(r *registry) {
	r.group = Operators
	r.add("+ add", "x, y", "The sum of two numbers or intervals, or a date or time moved forward by an interval or by days.", MayFail,
		slices.Concat([]overload{
			{derive: addition.bindSum, kernel: addition.kernel},
			{derive: floats(2, Cheap), kernel: floatKernel(kernels.AddFloat64)},
			{derive: numbers(1, Cheap), kernel: unchanged},
		}, calendarSums())...)
	r.add("- subtract", "x, y", "The difference of two numbers, dates (in days), timestamps or intervals, or a date or time moved back. -x negates.", MayFail,
		slices.Concat([]overload{
			{derive: subtraction.bindSum, kernel: subtraction.kernel},
			{derive: floats(2, Cheap), kernel: floatKernel(kernels.SubtractFloat64)},
			{derive: exacts(1, Cheap|MayFail), kernel: multiplication.withConstant(vector.Int128From(-1))},
			pure1(func(x float64) float64 { return -x }).deriving(floats(1, Cheap)),
		}, calendarDifferences())...)
	r.add("* multiply", "x, y", "The product of two numbers, or of an interval and a number.", MayFail,
		slices.Concat([]overload{
			{derive: bindProduct, kernel: multiplication.kernel},
			{derive: floats(2, Cheap), kernel: floatKernel(kernels.MultiplyFloat64)},
		}, intervalProducts())...)
	r.add("/", "x, y", "The quotient as a DOUBLE (inf or nan if y is 0), or a part of an interval.", MayFail,
		overload{derive: asFloats(Cheap), kernel: floatKernel(kernels.DivideFloat64)}, rows2(divideInterval))
	r.add("// divide", "x, y", "The quotient of integers, rounded towards zero; of other numbers, x / y. Also written DIV. y must not be 0.", MayFail,
		overload{derive: divisor(bindWholeQuotient), kernel: divideKernel(false)},
		rows2(divideFloats).deriving(divisor(asFloats(MayFail))))
	r.add("% mod", "x, y", "The remainder of x // y, with the sign of x.", MayFail,
		overload{derive: divisor(exacts(2, MayFail)), kernel: divideKernel(true)}, pure2(math.Mod).deriving(floats(2, plain)))
	r.add("||", "x, y", "The text of x, then that of y. NULL if either is.", plain,
		rows0(concatenate).deriving(bindConcatenation))
}

// unchanged is the kernel of a function that returns its first argument.
func unchanged(c *Call) { c.out.Refer(&c.args[0].Vector) }

// A derivation is the derive of an overload.
type derivation = func(b *Binding, args []coerce.Operand) bool

// commonNumber returns the numeric type that all arguments convert to.
func commonNumber(args []coerce.Operand) (types.Type, bool) {
	common, misfit := coerce.CommonOf(args)
	if common.ID == types.NullID {
		common = types.BigInt
	}
	hasBoolean := slices.ContainsFunc(args, func(arg coerce.Operand) bool { return arg.Type.ID == types.BooleanID })
	if common.ID == types.DecimalID && slices.ContainsFunc(args, coerce.Operand.IsText) {
		common = types.Double // the text may have more digits than the decimal
	}
	return common, misfit < 0 && common.IsNumeric() && !hasBoolean
}

// uniform derives the signatures whose parameters and result have one numeric type, which accepts picks.
func uniform(count int, traits Traits, accepts func(types.Type) bool) derivation {
	return func(b *Binding, args []coerce.Operand) bool {
		common, ok := commonNumber(args)
		if len(args) != count || !ok || !accepts(common) {
			return false
		}
		b.Params, b.Result, b.Traits = slices.Repeat([]types.Type{common}, count), common, traits
		return true
	}
}

func numbers(count int, traits Traits) derivation {
	return uniform(count, traits, types.Type.IsNumeric)
}
func exacts(count int, traits Traits) derivation { return uniform(count, traits, coerce.IsExact) }
func integers(count int, traits Traits) derivation {
	return uniform(count, traits, types.Type.IsInteger)
}
func floats(count int, traits Traits) derivation { return uniform(count, traits, types.Type.IsFloat) }

// asFloats derives a function of two numbers that computes in DOUBLE, unless their common type is FLOAT.
func asFloats(traits Traits) derivation {
	anyNumbers := numbers(2, traits)
	return func(b *Binding, args []coerce.Operand) bool {
		ok := anyNumbers(b, args)
		if ok && !b.Result.IsFloat() {
			b.Params[0], b.Params[1], b.Result = types.Double, types.Double, types.Double
		}
		return ok
	}
}

// divisor notes that dividing by a positive constant cannot fail.
func divisor(derive derivation) derivation {
	return func(b *Binding, args []coerce.Operand) bool {
		ok := derive(b, args)
		if ok && args[1].Value != nil && args[1].Value.Compare(vector.Value{}) > 0 {
			b.Traits &^= MayFail
		}
		return ok
	}
}

var twoExacts = exacts(2, Cheap|MayFail)

// bindSum derives + and - of exact numbers. A decimal result has one more digit than their common type.
func (o *arithmetic) bindSum(b *Binding, args []coerce.Operand) bool {
	if !twoExacts(b, args) {
		return false
	}
	if b.Result.ID == types.DecimalID {
		b.Result.Precision = min(b.Result.Precision+1, types.MaxPrecision)
		for i, arg := range args {
			if arg.Type.ID == types.DecimalID && arg.Type.Scale == b.Result.Scale {
				b.Params[i] = arg.Type
			}
		}
	}
	o.proveSafe(b, args)
	return true
}

// bindProduct derives * of exact numbers. Decimals keep their scales, which add up.
func bindProduct(b *Binding, args []coerce.Operand) bool {
	if !twoExacts(b, args) {
		return false
	}
	if b.Result.ID == types.DecimalID {
		left, right := coerce.AsDecimal(args[0].Type), coerce.AsDecimal(args[1].Type)
		precision, scale := int(left.Precision+right.Precision), int(left.Scale+right.Scale)
		if scale > types.MaxPrecision {
			b.refusal = errScale
		}
		if max(left.Precision, right.Precision) <= maxNarrowPrecision && scale < maxNarrowPrecision {
			precision = min(precision, maxNarrowPrecision)
		}
		b.Params[0], b.Params[1], b.Result = left, right, types.Decimal(min(precision, types.MaxPrecision), scale)
	}
	multiplication.proveSafe(b, args)
	return true
}

// proveSafe clears MayFail if no values of the parameters' types overflow the result.
func (o *arithmetic) proveSafe(b *Binding, args []coerce.Operand) {
	var operands [2]decimal.Limits
	for i, arg := range args {
		if operands[i] = decimal.LimitsOf(b.Params[i]); arg.Value != nil && arg.Type == b.Params[i] {
			operands[i] = decimal.Limits{Min: arg.Value.Int, Max: arg.Value.Int}
		}
	}
	if bounds, ok := o.bounds(operands[0], operands[1]); ok && decimal.LimitsOf(b.Result).Covers(bounds) {
		b.Traits &^= MayFail
	}
}

// bindWholeQuotient derives // of integers. Those that no integer type covers are DECIMAL(38,0), which stands for HUGEINT.
func bindWholeQuotient(b *Binding, args []coerce.Operand) bool {
	huge := typeOf[exact]()
	// Long literals, and the common type of UBIGINT and a signed type, are whole decimals of 19 digits or more.
	const wideDigits = 19
	isFraction := func(arg coerce.Operand) bool {
		return arg.Type.ID == types.DecimalID && (arg.Type.Scale > 0 || arg.Type.Precision < wideDigits)
	}
	if slices.ContainsFunc(args, isFraction) || !exacts(2, MayFail)(b, args) {
		return false
	}
	if b.Result.ID == types.DecimalID {
		b.Params[0], b.Params[1], b.Result = huge, huge, huge
	}
	return true
}

func divideFloats(c *Call, x, y float64) float64 {
	if y == 0 {
		c.check(errDivisionByZero)
	}
	return x / y
}

// bindConcatenation derives ||, which joins two BINARY values as such, and anything else as text.
func bindConcatenation(b *Binding, args []coerce.Operand) bool {
	if b.Result = types.String; len(args) == 2 && args[0].Type == types.Binary && args[1].Type == types.Binary {
		b.Result = types.Binary
	}
	b.Params = []types.Type{b.Result, b.Result}
	return len(args) == 2
}
