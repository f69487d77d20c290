package hashtable_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const probeRows = 1 << 22

// sparseKeys returns n keys that are spread over all 64 bits, drawn in turn or at random from those numbered below limit.
func sparseKeys(n, limit int) *vector.Vector {
	v, random := new(vector.Vector), rand.New(rand.NewPCG(1, 2))
	v.Reset(vector.KindInt64, n)
	for i := range n {
		k := i
		if n != limit {
			k = random.IntN(limit)
		}
		vector.Values[int64](v)[i] = int64(kernels.Mix(uint64(k)))
	}
	return v
}

// BenchmarkProbe looks up sparse 64-bit keys, of which half are in the table.
func BenchmarkProbe(b *testing.B) {
	for _, size := range []int{8 << 10, 1 << 20, 16 << 20} {
		b.Run(fmt.Sprint("keys=", size), func(b *testing.B) {
			keys, probes := sparseKeys(size, size), sparseKeys(probeRows, 2*size)
			for _, tier := range kernels.Tiers() {
				b.Run(string(tier), func(b *testing.B) {
					defer kernels.Use(tier)()
					benchmarkJoinTable(b, keys, probes)
				})
			}
			b.Run("dolthub-swiss", func(b *testing.B) {
				table := swiss.NewMap[int64, int32](uint32(size))
				benchmarkMap(b, keys, probes, table.Put, table.Has)
			})
			b.Run("go-map", func(b *testing.B) {
				table := make(map[int64]int32, size)
				benchmarkMap(b, keys, probes, func(key int64, row int32) { table[key] = row }, func(key int64) bool { _, ok := table[key]; return ok })
			})
		})
	}
}

func benchmarkJoinTable(b *testing.B, keys, probes *vector.Vector) {
	table, err := hashtable.NewJoinTable([]*vector.Vector{keys}, nil)
	if err != nil {
		b.Fatal(err)
	}
	prober, batch := table.NewProber(), new(vector.Vector)
	measure(b, func() (found int) {
		for start := 0; start < probeRows; start += vector.DefaultBatchSize {
			compute.Slice(batch, probes, start, vector.DefaultBatchSize)
			found += prober.Contains(batch).Count(batch.Len)
		}
		return found
	})
}

func benchmarkMap(b *testing.B, keys, probes *vector.Vector, put func(int64, int32), has func(int64) bool) {
	for row, key := range vector.Values[int64](keys) {
		put(key, int32(row))
	}
	measure(b, func() (found int) {
		for _, key := range vector.Values[int64](probes) {
			if has(key) {
				found++
			}
		}
		return found
	})
}

func measure(b *testing.B, probe func() (found int)) {
	for b.Loop() {
		if found := probe(); found < probeRows*45/100 || found > probeRows*55/100 {
			b.Fatalf("found %d of %d keys, want about half", found, probeRows)
		}
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*probeRows), "ns/key")
}
