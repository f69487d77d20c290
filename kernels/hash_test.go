package kernels_test

import (
	"math/rand/v2"
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
	"github.com/oribi-db/oribi/vector"
)

func FuzzHash(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkHash(t, kernels.HashInt8, kernels.CombineInt8)
		checkHash(t, kernels.HashInt16, kernels.CombineInt16)
		checkHash(t, kernels.HashInt32, kernels.CombineInt32)
		checkHash(t, kernels.HashInt64, kernels.CombineInt64)
	})
}

func checkHash[T int8 | int16 | int32 | int64](t trial, hash func([]uint64, []T, uint64), combine func([]uint64, []T)) {
	first, second, hashes, seed := noise[T](t, t.n), noise[T](t, t.n), noise[uint64](t, t.n), t.Uint64()
	hash(hashes, first, seed)
	combine(hashes, second)
	for i, got := range hashes {
		if want := kernels.Mix(kernels.Mix(seed^uint64(first[i])) ^ uint64(second[i])); got != want {
			t.Fatalf("%T: hash %d is %x, want %x", first, i, got, want)
		}
	}
}

// Partitions, groups and tags each use their own bits of a hash, so all must depend on all of the key.
func TestMixAvalanches(t *testing.T) {
	const samples = 2000
	random := rand.New(rand.NewPCG(1, 2))
	for in := range 64 {
		var flips [64]int
		for range samples {
			x := random.Uint64()
			changed := kernels.Mix(x) ^ kernels.Mix(x^1<<in)
			for out := range flips {
				flips[out] += int(changed >> out & 1)
			}
		}
		for out, count := range flips {
			if count < samples*40/100 || count > samples*60/100 {
				t.Errorf("bit %d flips bit %d in %d of %d hashes", in, out, count, samples)
			}
		}
	}
}

func FuzzBloom(f *testing.F) {
	salts := [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}
	fuzzTiers(f, func(t trial) {
		// The larger size takes the loop that prefetches.
		blocks := guard.Make[kernels.BloomBlock](t, []int{1 + t.n/40, 10_000}[t.IntN(2)])
		hashes, inserted := noise[uint64](t, t.n), t.IntN(t.n+1)
		type bit struct{ block, word, position uint64 }
		bitOf := func(hash uint64, word int) bit {
			return bit{hash >> 32 * uint64(len(blocks)) >> 32, uint64(word), uint64(uint32(hash) * salts[word] >> 27)}
		}
		set := map[bit]bool{}
		for _, hash := range hashes[:inserted] {
			for word := range salts {
				set[bitOf(hash, word)] = true
			}
		}
		kernels.BloomInsert(blocks, guard.Copy(t, hashes[:inserted]))
		mask := noise[uint64](t, vector.BitmapWords(t.n))
		kernels.BloomTest(mask, blocks, hashes)
		for i, hash := range hashes {
			want := true
			for word := range salts {
				want = want && set[bitOf(hash, word)]
			}
			if bitAt(mask, i) != want {
				t.Fatalf("hash %d of %d inserted: got %t", i, inserted, !want)
			}
		}
	})
}
