package kernels_test

import (
	"math/rand/v2"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
)

// A trial is one fuzzed input, on one tier.
type trial struct {
	*testing.T
	*rand.Rand
	n int
}

// fuzzTiers runs check on every tier, with lengths around those of vectors and words.
func fuzzTiers(f *testing.F, check func(trial)) {
	for seed, n := range []uint16{0, 1, 3, 7, 8, 9, 31, 33, 63, 64, 65, 127, 129, 257, 1000, 2048, 2051} {
		f.Add(uint64(seed), n)
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint16) {
		for _, tier := range kernels.Tiers() {
			t.Run(string(tier), func(t *testing.T) {
				defer kernels.Use(tier)()
				check(trial{T: t, Rand: rand.New(rand.NewPCG(seed, 1)), n: int(n % 4200)})
			})
		}
	})
}

// noise returns n values of random bits, which end at a guard page.
func noise[T any](t trial, n int) []T {
	values := guard.Make[T](t, n)
	bytes := memory.Cast[byte](values)
	for i := range bytes {
		bytes[i] = byte(t.Uint32())
	}
	return values
}

// rowsBelow returns n random rows, which end at a guard page.
func (t trial) rowsBelow(limit, n int) []int32 {
	rows := guard.Make[int32](t, n)
	for i := range rows {
		rows[i] = t.Int32N(int32(limit))
	}
	return rows
}

func (t trial) wantPanic(what string, run func()) {
	t.Helper()
	defer func() {
		if recover() == nil {
			t.Errorf("%s did not panic", what)
		}
	}()
	run()
}

func bitAt(mask []uint64, i int) bool { return mask[i/64]>>(i%64)&1 == 1 }
