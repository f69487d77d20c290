package stats

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A formula is a column whose values follow from the row's number.
type formula struct {
	name  string
	t     types.Type
	value func(row int) vector.Value
	coded bool // each batch comes with a dictionary of its own
}

func integers(name string, value func(row int) int) formula {
	return formula{name: name, t: types.BigInt, value: func(row int) vector.Value { return vector.IntValue(int64(value(row))) }}
}

func texts(name string, coded bool, value func(row int) string) formula {
	return formula{name: name, t: types.String, coded: coded, value: func(row int) vector.Value { return vector.Value{Bytes: value(row)} }}
}

func scrambled(row, limit int) int { return int(kernels.Mix(uint64(row)) % uint64(limit)) }

type formulaTable struct {
	columns          []formula
	rows, morselRows int
	read             int // rows that readers have loaded
	broken           bool
}

type encodedTable struct{ *formulaTable }

func (encodedTable) Encoded() {}

func (t *formulaTable) Fields() []source.Field {
	fields := make([]source.Field, len(t.columns))
	for i, column := range t.columns {
		fields[i] = source.Field{Name: column.name, Type: column.t}
	}
	return fields
}

func (t *formulaTable) Rows() int64 { return int64(t.rows) }

func (t *formulaTable) Morsels() int { return (t.rows + t.morselRows - 1) / t.morselRows }

func (t *formulaTable) Bounds(morsel, field int) source.Bounds {
	if t.columns[field].t != types.BigInt {
		return source.Bounds{}
	}
	var e extremes
	for row := morsel * t.morselRows; row < min(t.rows, (morsel+1)*t.morselRows); row++ {
		if value := t.columns[field].value(row); !value.Null {
			e.Include(value, value)
		}
	}
	return source.Bounds{Min: e.Min, Max: e.Max, HasMinMax: e.HasMinMax, AllNulls: !e.HasMinMax}
}

func (t *formulaTable) NewReader(fields []int, _ *memory.Account) source.Reader {
	return &formulaReader{table: t, column: t.columns[fields[0]]}
}

type formulaReader struct {
	table              *formulaTable
	column             formula
	start, next, limit int
}

var errBroken = errors.New("the table is damaged")

func (r *formulaReader) Seek(morsel int) error {
	if r.table.broken {
		return errBroken
	}
	r.next, r.limit = morsel*r.table.morselRows, min(r.table.rows, (morsel+1)*r.table.morselRows)
	return nil
}

func (r *formulaReader) Next(limit int) (int, error) {
	r.start, r.next = r.next, min(r.limit, r.next+limit)
	return r.next - r.start, nil
}

func (r *formulaReader) Column(int, []int32) (vector.Loader, error) { return r, nil }

func (r *formulaReader) Close() {}

func (r *formulaReader) Load(out *vector.Vector, rows []int32) {
	if rows == nil {
		rows = compute.Identity(r.next - r.start)
	} else {
		r.table.read += len(rows)
	}
	values := make([]vector.Value, len(rows))
	for i, row := range rows {
		values[i] = r.column.value(r.start + int(row))
	}
	if !r.column.coded {
		out.SetValues(r.column.t, values...)
		return
	}
	dictionary := &vector.Dictionary{}
	dictionary.Values.SetValues(r.column.t, append(values, vector.Value{Bytes: "~unused"})...)
	out.Reset(vector.KindInt32, len(rows))
	copy(vector.Values[int32](out), compute.Identity(len(rows)))
	out.Dict = dictionary
}

func computeStats(ctx context.Context, t *testing.T, h *Handle, data source.Table) error {
	budget := memory.NewBudget(1 << 30)
	defer budget.Trim()
	err := h.Compute(ctx, pipeline.Config{Pool: pipeline.NewPool(3), Threads: 3, Nodes: 1}, budget, data)
	if budget.Used() != 0 {
		t.Errorf("%d bytes are still reserved", budget.Used())
	}
	return err
}

func expectNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > tolerance*want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// countByHand returns a column's statistics, and how often each value occurs.
func countByHand(column formula, rows int) (want Column, counts map[string]int) {
	counts = map[string]int{}
	var e extremes
	for row := range rows {
		value := column.value(row)
		if value.Null {
			want.Nulls++
			continue
		}
		e.Include(value, value)
		counts[valueKey(value)]++
		want.AverageBytes, want.MaxBytes = want.AverageBytes+float64(len(value.Bytes)), max(want.MaxBytes, int64(len(value.Bytes)))
	}
	want.Distinct, want.Min, want.Max, want.HasMinMax = int64(len(counts)), e.Min, e.Max, e.HasMinMax
	want.AverageBytes /= float64(max(1, int64(rows)-want.Nulls))
	return want, counts
}

func valueKey(v vector.Value) string { return fmt.Sprint(v.Int, vector.FloatKey(v.Float), v.Bytes) }

func TestComputeAgreesWithCounting(t *testing.T) {
	columns := []formula{
		integers("dense", func(row int) int { return row/3 - 100 }),
		integers("sparse", func(row int) int { return scrambled(row, 1<<50) }),
		integers("skewed", func(row int) int { return max(0, scrambled(row, 1000)-300) }),
		texts("long", false, func(row int) string { return fmt.Sprint(strings.Repeat("ab", row%9), scrambled(row, 700)) }),
		texts("coded", true, func(row int) string { return fmt.Sprint("value ", row%7*row%11) }),
		{name: "floats", t: types.Double, value: func(row int) vector.Value {
			return []vector.Value{{Float: math.NaN()}, {Float: math.Copysign(0, -1)}, {}, {Float: -2.5}, vector.NullValue}[row%5]
		}},
		{name: "wide", t: types.Decimal(38, 0), value: func(row int) vector.Value { return vector.Value{Int: vector.Int128{Hi: int64(row%50 - 20)}} }},
		{name: "nulls", t: types.BigInt, value: func(int) vector.Value { return vector.NullValue }},
	}
	for _, rows := range []int{0, 1, 1000, 40_000} {
		var h Handle
		if err := computeStats(t.Context(), t, &h, &formulaTable{columns: columns, rows: rows, morselRows: 3000}); err != nil {
			t.Fatal(err)
		}
		expectNear(t, "rows", float64(h.Computed().Rows), float64(rows), 0)
		for i, column := range columns {
			got, name := h.Computed().Columns[i], fmt.Sprint(column.name, " of ", rows)
			want, counts := countByHand(column, rows)
			if want.Distinct > maxExactHashes {
				expectNear(t, name+": distinct", float64(got.Distinct), float64(want.Distinct), 0.02)
				want.Distinct = got.Distinct
			}
			if got.Distinct != want.Distinct || got.Nulls != want.Nulls || got.AverageBytes != want.AverageBytes || got.MaxBytes != want.MaxBytes ||
				got.HasMinMax != want.HasMinMax || got.Min.Compare(want.Min) != 0 || got.Max.Compare(want.Max) != 0 {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
			if column.name == "skewed" && rows >= 1000 {
				expectNear(t, name+": top share", got.Frequent[0].Share, float64(counts[valueKey(vector.IntValue(0))])/float64(rows), 0.15)
			}
		}
	}
}

func TestFailedComputeChangesNothing(t *testing.T) {
	var h Handle
	data := &formulaTable{columns: []formula{integers("k", func(row int) int { return row })}, rows: 10, morselRows: 4}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := computeStats(cancelled, t, &h, data); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v after cancelling", err)
	}
	data.broken = true
	if err := computeStats(t.Context(), t, &h, data); !errors.Is(err, errBroken) || h.Computed() != nil {
		t.Errorf("got %v and %v from a damaged table", err, h.Computed())
	}
	if view := h.View(data); view.Batches(0) != nil || view.Distinct(0) != 10 {
		t.Errorf("a table that cannot be read has a sample, or does not fall back on its bounds")
	}
}

func TestSampledDistinct(t *testing.T) {
	const rows, wide = 600_000, 1_000_003 // a factor that keeps the range from giving the answer away
	table := &formulaTable{rows: rows, morselRows: 20_000, columns: []formula{
		integers("unique", func(row int) int { return row * wide }),
		integers("short runs", func(row int) int { return row / 4 * wide }),
		integers("long runs", func(row int) int { return row / 1000 * wide }),
		integers("random", func(row int) int { return scrambled(row, 50_000) * wide }),
		integers("periodic", func(row int) int { return row % 73 * wide }),
		{name: "broken runs", t: types.BigInt, value: func(row int) vector.Value {
			if scrambled(row, 10) == 0 {
				return vector.NullValue
			}
			return vector.IntValue(int64(scrambled(row/60, 1<<40)))
		}},
		integers("four for each random", func(row int) int { return (scrambled(row, 50_000)*7 + scrambled(-row, 4)*1000) % 5000 }),
	}}
	for _, data := range []source.Table{table, encodedTable{table}} {
		view := (&Handle{}).View(data)
		for field, want := range []float64{rows, rows / 4, rows / 1000, 50_000, 73, rows / 60} {
			expectNear(t, fmt.Sprintf("%s in a %T", table.columns[field].name, data), view.Distinct(field), want, 0.2)
		}
		// Three draws for each of 200,000 combinations miss one in twenty.
		expectNear(t, "a composite key", view.Distinct(3, 6), 190_000, 0.25)
		if patchy := view.IsPatchy(0); patchy != isEncoded(data) || view.IsPatchy(3) {
			t.Errorf("the sample of a %T is patchy: %v", data, patchy)
		}
	}
}

func TestSampleIsKeptAndBounded(t *testing.T) {
	var h Handle
	data := &formulaTable{rows: 100_000, morselRows: 8192, columns: []formula{
		integers("k", func(row int) int { return row }),
		integers("twice", func(row int) int { return 2 * row }),
		texts("document", false, func(int) string { return strings.Repeat("x", 1000) }),
	}}
	keys := h.View(data).Batches(0)
	read := data.read
	if data.rows += 1000; &h.View(data).Batches(0)[0] != &keys[0] || data.read != read || read > sampleRows {
		t.Errorf("%d rows were read, and %d more after a small insert", read, data.read-read)
	}
	view := h.View(data)
	for i, twice := range view.Batches(1) {
		for row := range twice.Len {
			if twice.Int64(row) != 2*keys[i].Int64(row) {
				t.Fatalf("the columns of the sample hold different rows")
			}
		}
	}
	if kept := view.Batches(2)[0].Value(0).Bytes; len(kept) != maxSampledBytes || view.AverageBytes(2) != 1000 {
		t.Errorf("the sample keeps %d bytes of strings that it measures at %v", len(kept), view.AverageBytes(2))
	}
}

func TestStaleStatisticsFollowTheTable(t *testing.T) {
	var h Handle
	data := &formulaTable{rows: 1000, morselRows: 512, columns: []formula{
		integers("key", func(row int) int { return 3 * row }),
		integers("flag", func(row int) int { return row % 5 * 100 }),
	}}
	if err := computeStats(t.Context(), t, &h, data); err != nil {
		t.Fatal(err)
	}
	for _, data.rows = range []int{1500, 10_000, 10} {
		expectNear(t, "keys", h.View(data).Distinct(0), float64(data.rows), 0.01)
		expectNear(t, "flags", h.View(data).Distinct(1), 5, 0)
	}
	if h.Drop(); h.Computed() != nil {
		t.Error("Drop kept the statistics")
	}
}
