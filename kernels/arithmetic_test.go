package kernels_test

import (
	"math"
	"testing"

	"github.com/oribi-db/oribi/kernels"
)

type operand interface {
	int8 | int16 | int32 | int64 | float64
}

func plus[T operand](a, b T) T  { return a + b }
func minus[T operand](a, b T) T { return a - b }
func times[T operand](a, b T) T { return a * b }

func FuzzArithmetic(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkOperation(t, kernels.AddInt8, plus)
		checkOperation(t, kernels.AddInt16, plus)
		checkOperation(t, kernels.AddInt32, plus)
		checkOperation(t, kernels.AddInt64, plus)
		checkOperation(t, kernels.AddFloat64, plus)
		checkOperation(t, kernels.SubtractInt8, minus)
		checkOperation(t, kernels.SubtractInt16, minus)
		checkOperation(t, kernels.SubtractInt32, minus)
		checkOperation(t, kernels.SubtractInt64, minus)
		checkOperation(t, kernels.SubtractFloat64, minus)
		checkOperation(t, kernels.MultiplyInt16, times)
		checkOperation(t, kernels.MultiplyInt32, times)
		checkOperation(t, kernels.MultiplyInt64, times)
		checkOperation(t, kernels.MultiplyFloat64, times)
		checkOperation(t, kernels.MultiplyInt32ToInt64, func(a, b int32) int64 { return int64(a) * int64(b) })
		checkOperation(t, kernels.DivideFloat64, func(a, b float64) float64 { return a / b })

		values, floats := noise[int64](t, t.n), noise[float64](t, t.n)
		for i := range values {
			values[i] %= kernels.SmallIntLimit
		}
		kernels.SmallIntsToFloat64(floats, values)
		for i, value := range values {
			if floats[i] != float64(value) {
				t.Fatalf("%d became %v", value, floats[i])
			}
		}
	})
}

func checkOperation[In, Out operand](t trial, kernel func(out []Out, left, right []In), want func(a, b In) Out) {
	isNaN := func(x Out) bool { return math.IsNaN(float64(x)) }
	for _, lengths := range [][2]int{{t.n, t.n}, {1, t.n}, {t.n, 1}, {1, 1}} {
		out, left, right := noise[Out](t, t.n), noise[In](t, lengths[0]), noise[In](t, lengths[1])
		kernel(out, left, right)
		for i, got := range out {
			a, b := left[i%len(left)], right[i%len(right)]
			if got != want(a, b) && (!isNaN(got) || !isNaN(want(a, b))) {
				t.Fatalf("%T: %v and %v give %v, want %v", left, a, b, got, want(a, b))
			}
		}
	}
}
