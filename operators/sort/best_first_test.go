package sort_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A morselTable has one column, and a batch in each morsel. It is for one thread.
type morselTable struct {
	morsels [][]vector.Value
	bounds  []source.Bounds
	seeks   int
	unread  []vector.Value
	batch   vector.Vector
}

func (t *morselTable) Fields() []source.Field                         { return []source.Field{{Type: types.BigInt}} }
func (t *morselTable) Rows() int64                                    { return -1 }
func (t *morselTable) Morsels() int                                   { return len(t.morsels) }
func (t *morselTable) Bounds(morsel, _ int) source.Bounds             { return t.bounds[morsel] }
func (t *morselTable) NewReader([]int, *memory.Account) source.Reader { return t }
func (t *morselTable) Column(int, []int32) (vector.Loader, error) {
	return compute.Loader(&t.batch), nil
}
func (t *morselTable) Close() {}

func (t *morselTable) Seek(morsel int) error {
	t.seeks, t.unread = t.seeks+1, t.morsels[morsel]
	return nil
}

func (t *morselTable) Next(int) (int, error) {
	t.batch.SetValues(types.BigInt, t.unread...)
	t.unread = nil
	return t.batch.Len, nil
}

// newMorselTable returns morsels whose values roughly ascend.
func newMorselTable(random *rand.Rand, nullShare, unknownShare float64) *morselTable {
	t := &morselTable{}
	for morsel := range int64(40) {
		values := make([]vector.Value, 1+random.IntN(20))
		for i := range values {
			if values[i] = vector.IntValue(10*morsel + random.Int64N(25)); random.Float64() < nullShare {
				values[i] = vector.NullValue
			}
		}
		present := slices.DeleteFunc(slices.Clone(values), func(v vector.Value) bool { return v.Null })
		bounds := source.Bounds{NoNulls: len(present) == len(values), AllNulls: len(present) == 0}
		if len(present) > 0 && random.Float64() >= unknownShare {
			bounds.Min, bounds.Max, bounds.HasMinMax = slices.MinFunc(present, vector.Value.Compare), slices.MaxFunc(present, vector.Value.Compare), true
		}
		t.morsels, t.bounds = append(t.morsels, values), append(t.bounds, bounds)
	}
	return t
}

func TestTopSkipsMorselsPastItsCutoff(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		nullShare, unknownShare := streamtest.Pick(random, 0, 0.01, 0.97), streamtest.Pick(random, 0, 0.1)
		table, column := newMorselTable(random, nullShare, unknownShare), expr.Column{Type: types.BigInt}
		key := plan.SortKey{Expr: column.Ref(), Descending: random.IntN(2) == 0, NullsFirst: random.IntN(2) == 0}
		node := &plan.Sort{Input: &plan.Scan{Output: expr.Layout{column}, Fields: []int{0}}, Keys: []plan.SortKey{key}, Top: 1 + random.Int64N(30)}
		var got, want []streamtest.Row
		options := operators.Options{Pool: pipeline.NewPool(1), Budget: memory.NewBudget(1 << 30), Threads: 1, BatchSize: 64}
		if err := operators.Run(t.Context(), &plan.Plan{Root: node, Output: node.Columns()}, []source.Table{table}, options, streamtest.Into(&got, 64)); err != nil {
			t.Fatal(err)
		}
		for _, value := range slices.Concat(table.morsels...) {
			want = append(want, streamtest.Row{value})
		}
		slices.SortFunc(want, func(a, b streamtest.Row) int {
			return streamtest.CompareKeys(a[0], b[0], key.Descending, key.NullsFirst)
		})
		streamtest.Check(t, got, want[:node.Top])
		if nullShare == 0 && unknownShare == 0 && table.seeks > len(table.morsels)/3 {
			t.Errorf("seed %d: read %d morsels", seed, table.seeks)
		}
	}
}
