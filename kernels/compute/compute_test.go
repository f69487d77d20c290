package compute_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oribi-db/oribi/internal/rowstore"
	_ "github.com/oribi-db/oribi/internal/seeded"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A column is a type, a few values of it, and dictionaries of those.
type column struct {
	t            types.Type
	values       []vector.Value
	dictionaries []*vector.Dictionary
}

func drawColumn(t *rapid.T) column {
	c := rapid.SampledFrom([]column{
		{t: types.Decimal(38, 0), values: []vector.Value{
			vector.IntValue(1), vector.IntValue(-7), vector.IntValue(300), vector.IntValue(-70_000),
			vector.IntValue(math.MinInt64), {Int: vector.Int128{Lo: 1, Hi: 5}},
		}},
		{t: types.Double, values: []vector.Value{{Float: 0.5}, {Float: -3}, {Float: math.Inf(1)}}},
		{t: types.String, values: []vector.Value{
			{}, {Bytes: "twelve bytes"}, {Bytes: "thirteen byte"}, {Bytes: strings.Repeat("long", 200)},
		}},
	}).Draw(t, "type")
	c.values = c.values[:rapid.IntRange(1, len(c.values)).Draw(t, "values")]
	for _, stable := range []bool{true, true, false} {
		dict := &vector.Dictionary{}
		dict.Values.SetValues(c.t, c.values...)
		dict.Values.Stable = stable
		c.dictionaries = append(c.dictionaries, dict)
	}
	c.dictionaries = c.dictionaries[:rapid.IntRange(1, 3).Draw(t, "dictionaries")]
	return c
}

// draw returns a vector in any form, and its rows.
func (c column) draw(t *rapid.T) (*vector.Vector, []vector.Value) {
	picks := rapid.SliceOfN(rapid.IntRange(-1, len(c.values)-1), 1, 150).Draw(t, "rows")
	rows, codes := make([]vector.Value, len(picks)), make([]vector.Value, len(picks))
	for i, pick := range picks {
		if rows[i], codes[i] = vector.NullValue, vector.NullValue; pick >= 0 {
			rows[i], codes[i] = c.values[pick], vector.IntValue(int64(pick))
		}
	}
	v := new(vector.Vector)
	switch rapid.IntRange(0, 3).Draw(t, "form") {
	case 0:
		v.SetValues(c.t, rows...)
	case 1:
		v.SetConst(c.t, rows[0], len(rows))
		rows = slices.Repeat(rows[:1], len(rows))
	default:
		v.SetValues(types.Integer, codes...)
		v.Dict = rapid.SampledFrom(c.dictionaries).Draw(t, "dictionary")
	}
	return v, rows
}

func checkRows(t *rapid.T, what string, v *vector.Vector, want []vector.Value) {
	if v.Len != len(want) {
		t.Fatalf("%s has %d rows, want %d", what, v.Len, len(want))
	}
	for row := range want {
		if got := v.Value(row); got != want[row] {
			t.Fatalf("%s: row %d is %v, want %v", what, row, got, want[row])
		}
	}
	if v.Range.Known && !v.Range.Covers(compute.MeasureRange(v)) {
		t.Fatalf("%s claims the range %v but has %v", what, v.Range, compute.MeasureRange(v))
	}
}

func pick(values []vector.Value, rows []int32) (picked []vector.Value) {
	for _, row := range rows {
		picked = append(picked, values[row])
	}
	return picked
}

func drawRows(t *rapid.T, n int) []int32 {
	return rapid.SliceOfN(rapid.Int32Range(0, int32(n-1)), 1, 300).Draw(t, "picked")
}

func TestEveryFormGivesTheSameRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := drawColumn(t)
		v, want := c.draw(t)
		var scratch, plain vector.Vector
		checkRows(t, "Flatten", compute.Flatten(&scratch, v), want)

		start := rapid.IntRange(0, v.Len-1).Draw(t, "start")
		compute.Slice(&scratch, v, start, v.Len-start)
		checkRows(t, "Slice", &scratch, want[start:])

		var batch vector.Batch
		var first, second compute.Selector
		batch.Reset(1, v.Len)
		batch.Set(0, v)
		outer := drawRows(t, v.Len)
		inner := drawRows(t, len(outer))
		checkRows(t, "Select", second.Select(first.Select(&batch, outer), inner).Column(0), pick(pick(want, outer), inner))

		var hasher, other compute.Hasher
		for row, hash := range hasher.Hash(7, v, v) {
			if plain.SetValues(c.t, want[row]); other.Hash(7, &plain, &plain)[0] != hash {
				t.Fatalf("the hash of %v depends on its vector", want[row])
			}
		}
	})
}

func TestKeptRowsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, buffer := drawColumn(t), rowstore.NewBuffer(nil, 1)
		writer := buffer.NewWriter()
		var builder compute.Builder
		var want []vector.Value
		for order := range rapid.IntRange(1, 6).Draw(t, "parts") {
			v, rows := c.draw(t)
			builder.Append(v)
			if writer.SetOrder(int64(order/2)) != nil || writer.Append(v.Len, []*vector.Vector{v}) != nil {
				t.Fatal("a buffer without an account ran out of memory")
			}
			want = append(want, rows...)
			for _, borrowed := range append(v.Buffers, v.Data) {
				clear(borrowed)
			}
		}
		checkRows(t, "Builder", builder.Vector(), want)

		if err := buffer.Seal(); err != nil {
			t.Fatal(err)
		}
		store, err := rowstore.NewStore(buffer, []int{0}, 3)
		if err != nil {
			t.Fatal(err)
		}
		var scratch vector.Vector
		for i, chunk := range buffer.Chunks {
			store.Scatter(&buffer.Chunks[i], compute.Sequence(nil, chunk.Start, chunk.Len), &scratch)
		}
		rows := drawRows(t, len(want))
		store.Loader(0).Load(&scratch, rows)
		checkRows(t, "Store", &scratch, pick(want, rows))
	})
}
