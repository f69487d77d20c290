package hashtable

import (
	"fmt"
	"testing"

	dolthub "github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const groupedRows = 1 << 21

// groupBatches returns batches of keys, made from numbers below distinct in a random order.
func groupBatches(t types.Type, distinct int, key func(k uint64) vector.Value) (batches []*vector.Vector) {
	values := make([]vector.Value, vector.DefaultBatchSize)
	for start := 0; start < groupedRows; start += len(values) {
		for i := range values {
			values[i] = key(kernels.Mix(uint64(start+i)) % uint64(distinct))
		}
		batches = append(batches, new(vector.Vector))
		batches[len(batches)-1].SetValues(t, values...)
	}
	return batches
}

func BenchmarkGroupTable(b *testing.B) {
	for _, shape := range []struct {
		name string
		t    types.Type
		key  func(k uint64) vector.Value
	}{
		{"dense", types.BigInt, func(k uint64) vector.Value { return vector.IntValue(int64(k)) }},
		{"sparse", types.BigInt, func(k uint64) vector.Value { return vector.IntValue(int64(kernels.Mix(k))) }},
		{"short", types.String, func(k uint64) vector.Value { return vector.Value{Bytes: fmt.Sprint(k)} }},
		{"long", types.String, func(k uint64) vector.Value { return vector.Value{Bytes: fmt.Sprintf("customer number %09d", k)} }},
	} {
		for _, distinct := range []int{4, 1000, 50_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, distinct), func(b *testing.B) {
				batches := groupBatches(shape.t, distinct, shape.key)
				b.Run("oribi", func(b *testing.B) { benchmarkFind(b, vector.NarrowestKind(shape.t), batches) })
				if shape.t == types.BigInt {
					b.Run("dolthub", func(b *testing.B) { benchmarkFindByKey(b, batches) })
				}
			})
		}
	}
}

func benchmarkFind(b *testing.B, kind vector.Kind, batches []*vector.Vector) {
	budget := memory.NewBudget(1 << 32)
	defer budget.Trim()
	for b.Loop() {
		account := budget.NewAccount("benchmark")
		table := NewGroupTable(account, []vector.Kind{kind})
		for i, batch := range batches {
			if _, err := table.Find(batch.Len, batches[i:i+1]); err != nil {
				b.Fatal(err)
			}
		}
		account.Close()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*groupedRows), "ns/row")
}

func benchmarkFindByKey(b *testing.B, batches []*vector.Vector) {
	for b.Loop() {
		table := dolthub.NewMap[int64, int32](8)
		for _, batch := range batches {
			for row := range batch.Len {
				if key := batch.Int64(row); !table.Has(key) {
					table.Put(key, int32(table.Count()))
				}
			}
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*groupedRows), "ns/row")
}
