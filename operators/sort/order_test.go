package sort

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func BenchmarkOrderRows(b *testing.B) {
	const rows = 4 << 20
	random := rand.New(rand.NewPCG(1, 0))
	words := []string{"final ", "quickly ", "deposits ", "the ", "regular ", "ironic ", "packages ", "sleep "}
	for _, key := range []struct {
		name  string
		t     types.Type
		value func() vector.Value
	}{
		{"dates", types.Date, func() vector.Value { return vector.IntValue(random.Int64N(2500)) }},
		{"integers", types.BigInt, func() vector.Value { return vector.IntValue(random.Int64()) }},
		{"doubles", types.Double, func() vector.Value { return vector.Value{Float: random.NormFloat64()} }},
		{"names", types.String, func() vector.Value { return vector.Value{Bytes: fmt.Sprint("customer-", random.Int64())} }},
		{"sentences", types.String, func() (text vector.Value) {
			for range 3 + random.IntN(6) {
				text.Bytes += words[random.IntN(len(words))]
			}
			return text
		}},
	} {
		b.Run(key.name, func(b *testing.B) {
			chunks, values := make([]*vector.Vector, rows/vector.DefaultBatchSize), make([]vector.Value, vector.DefaultBatchSize)
			for i := range chunks {
				for row := range values {
					values[row] = key.value()
				}
				chunks[i] = new(vector.Vector)
				chunks[i].SetValues(key.t, values...)
			}
			instance := pipeline.NewInstance(b.Context(), pipeline.Config{Threads: 1})
			env := pipeline.Env{Instance: instance, Memory: memory.NewBudget(8 << 30).NewAccount("a sort")}
			for b.Loop() {
				if _, err := OrderRows(env, Request{Keys: []Key{{Chunks: chunks}}, Alone: true}); err != nil {
					b.Fatal(err)
				}
				env.Memory.Close()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*rows), "ns/row")
		})
	}
}
