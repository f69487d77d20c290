package aggregate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSelectNth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	for range 500 {
		values, distinct := make([]int64, 1+random.IntN(500)), 1+random.Int64N(1<<random.IntN(10))
		for i := range values {
			values[i] = math.MaxInt64 - random.Int64N(distinct)
		}
		sorted, n := slices.Sorted(slices.Values(values)), random.IntN(len(values))
		if got := selectNth(values, n); got != sorted[n] || n+1 < len(values) && slices.Min(values[n+1:]) != sorted[n+1] {
			t.Fatalf("value %d of %v is not %d", n, sorted, got)
		}
	}
}
