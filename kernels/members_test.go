package kernels_test

import (
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

func FuzzMembers(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		for range 8 {
			checkMembers(t, kernels.MembersInt8)
			checkMembers(t, kernels.MembersInt16)
			checkMembers(t, kernels.MembersInt32)
			checkMembers(t, kernels.MembersInt64)
		}
	})
}

func checkMembers[T int8 | int16 | int32 | int64](t trial, members func(mask, set []uint64, values []T, low, high int64)) {
	size := 1 + t.IntN(1<<t.IntN(14))
	low, set := int64(t.Uint64())>>(1+t.IntN(63)), vector.Bitmap(noise[uint64](t, size/64+1))
	for bit := size; bit < 64*len(set); bit++ {
		set.Clear(bit)
	}
	// Values drift across the set, among some that are anywhere.
	values, jitter, strays := noise[T](t, t.n), 1<<t.IntN(10), 1<<t.IntN(12)
	for i := range values {
		if t.IntN(strays) > 0 {
			values[i] = T(low + int64((size+40)*i/t.n-20+t.IntN(jitter)))
		}
	}
	mask := noise[uint64](t, vector.BitmapWords(t.n))
	members(mask, set, values, low, low+int64(size)-1)
	for i, value := range values {
		offset := int64(value) - low
		if want := int64(value) >= low && uint64(offset) < uint64(size) && set.Get(int(offset)); bitAt(mask, i) != want {
			t.Fatalf("%T %d, in a set of %d from %d: want %t", value, value, size, low, want)
		}
	}
}
