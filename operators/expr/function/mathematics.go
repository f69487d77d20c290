package function

import (
	"cmp"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var errNegative = errors.New("the argument is negative")

func declareMathematics(r *registry) {
	r.group = Mathematics
	ofDouble := func(names, summary string, f func(float64) float64) { r.add(names, "x", summary, plain, pure1(f)) }
	r.add("abs", "x", "The magnitude of x.", MayFail,
		within(ErrOverflow, pure1(decimal.Abs)).shortcut(narrowAbs).deriving(exacts(1, MayFail)),
		pure1(math.Abs).deriving(floats(1, plain)))
	r.add("sign", "x", "-1, 0 or 1, as x is negative, zero or positive.", plain, pure1(sign).returning(types.TinyInt))
	ofDouble("sqrt", "The square root.", math.Sqrt)
	ofDouble("cbrt", "The cube root.", math.Cbrt)
	r.add("pow power ^", "x, y", "x to the power of y.", plain, pure2(math.Pow))
	ofDouble("exp", "e to the power of x.", math.Exp)
	ofDouble("ln", "The natural logarithm.", math.Log)
	ofDouble("log2", "The logarithm to base 2.", math.Log2)
	ofDouble("log10", "The logarithm to base 10.", log10)
	r.add("log", "[base,] x", "The logarithm, to base 10 unless another is given.", plain,
		pure1(log10), pure2(func(base, x float64) float64 { return log10(x) / log10(base) }))
	ofDouble("gamma", "The gamma function: (x - 1)! for whole numbers.", math.Gamma)
	ofDouble("lgamma", "The natural logarithm of the magnitude of gamma(x).", func(x float64) float64 {
		logarithm, _ := math.Lgamma(x)
		return logarithm
	})
	r.add("fdiv", "x, y", "x / y, rounded down.", plain, pure2(func(x, y float64) float64 { return math.Floor(x / y) }))
	r.add("fmod", "x, y", "The remainder of fdiv(x, y), with the sign of y.", plain, pure2(func(x, y float64) float64 { return x - y*math.Floor(x/y) }))
	r.add("factorial", "n", "1 * 2 * ... * n.", MayFail, rows1(factorial))
	r.add("gcd greatest_common_divisor", "a, b", "The greatest common divisor.", MayFail,
		within(ErrOverflow, pure2(gcd)).taking(types.BigInt, types.BigInt).returning(types.BigInt))
	r.add("lcm least_common_multiple", "a, b", "The least common multiple.", MayFail,
		within(ErrOverflow, pure2(lcm)).taking(types.BigInt, types.BigInt).returning(types.BigInt))
	ofDouble("sin", "The sine of an angle in radians.", math.Sin)
	ofDouble("cos", "The cosine.", math.Cos)
	ofDouble("tan", "The tangent.", math.Tan)
	ofDouble("cot", "The cotangent.", func(x float64) float64 { return 1 / math.Tan(x) })
	ofDouble("asin", "The inverse sine.", math.Asin)
	ofDouble("acos", "The inverse cosine.", math.Acos)
	ofDouble("atan", "The inverse tangent.", math.Atan)
	r.add("atan2", "y, x", "The angle of the point (x, y).", plain, pure2(math.Atan2))
	ofDouble("sinh", "The hyperbolic sine.", math.Sinh)
	ofDouble("cosh", "The hyperbolic cosine.", math.Cosh)
	ofDouble("tanh", "The hyperbolic tangent.", math.Tanh)
	ofDouble("asinh", "The inverse hyperbolic sine.", math.Asinh)
	ofDouble("acosh", "The inverse hyperbolic cosine.", math.Acosh)
	ofDouble("atanh", "The inverse hyperbolic tangent.", math.Atanh)
	ofDouble("degrees", "Radians as degrees.", func(x float64) float64 { return x * (180 / math.Pi) })
	ofDouble("radians", "Degrees as radians.", func(x float64) float64 { return x * (math.Pi / 180) })
	r.add("pi", "", "3.14159...", plain, rows0(func(*Call) float64 { return math.Pi }))
	r.add("random", "", "A random DOUBLE from 0 up to 1, new for each row.", Volatile, rows0(func(*Call) float64 { return rand.Float64() }))
	r.add("isnan", "x", "Whether x is NaN.", plain, pure1(math.IsNaN))
	r.add("isinf", "x", "Whether x is infinite.", plain, pure1(func(x float64) bool { return math.IsInf(x, 0) }))
	r.add("isfinite", "x", "Whether x is neither infinite nor NaN.", plain,
		pure1(func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }), pure1(func(timestamp) bool { return true }))
	r.add("signbit", "x", "Whether x is negative or -0.", plain, pure1(math.Signbit))
	r.add("nextafter", "x, y", "The DOUBLE next to x, towards y.", plain, pure2(math.Nextafter))
}

// narrowAbs computes in 64 bits where nothing can overflow.
func narrowAbs(c *Call) bool {
	bounds := compute.RangeOf(&c.args[0].Vector)
	if !bounds.Known || bounds.Min == math.MinInt64 || !decimal.LimitsOf(c.Result).Contains(vector.Int128From(max(-bounds.Min, 0))) {
		return false
	}
	out := results[int64](c)
	c.out.Range = vector.Between(0, max(-bounds.Min, bounds.Max))
	for row, value := range load[int64](&c.args[0]) {
		out[row] = max(value, -value)
	}
	return true
}

func sign(x float64) int64 {
	if math.IsNaN(x) {
		return 0
	}
	return int64(cmp.Compare(x, 0))
}

// log10 is exact at the powers of ten, where Go's is not always.
func log10(x float64) float64 {
	logarithm := math.Log10(x)
	if nearest := math.Round(logarithm); math.Abs(logarithm-nearest) < 1e-9 && math.Pow10(int(nearest)) == x {
		return nearest
	}
	return logarithm
}

func factorial(c *Call, n int64) exact {
	product, fits := exact{Lo: 1}, true
	if n < 0 {
		c.check(errNegative)
	}
	for factor := int64(2); factor <= n && fits; factor++ {
		product, fits = decimal.Multiply(product, exact{Lo: uint64(factor)})
	}
	if !fits {
		c.check(ErrOverflow)
	}
	return product
}

func gcd(a, b exact) exact {
	for b != (exact{}) {
		_, remainder := decimal.Divide(a, b)
		a, b = b, remainder
	}
	return decimal.Abs(a)
}

// lcm takes BIGINT values, so the product fits.
func lcm(a, b exact) exact {
	if a == (exact{}) {
		return a
	}
	share, _ := decimal.Divide(b, gcd(a, b))
	product, _ := decimal.Multiply(a, share)
	return decimal.Abs(product)
}
