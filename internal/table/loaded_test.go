package table

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oribi-db/oribi/internal/memory"
	_ "github.com/oribi-db/oribi/internal/seeded"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/vectortest"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var errProducer = errors.New("the producer failed")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func text(s string) vector.Value { return vector.Value{Bytes: s} }

func generate(n int, value func(row int) vector.Value) []vector.Value {
	values := make([]vector.Value, n)
	for row := range values {
		values[row] = value(row)
	}
	return values
}

func define(columnTypes ...types.Type) Definition {
	definition := Definition{Name: "t"}
	for i, t := range columnTypes {
		definition.Fields = append(definition.Fields, source.Field{Name: fmt.Sprint("c", i), Type: t})
	}
	return definition
}

// newBudget returns a budget that must be unused by the end of the test.
func newBudget(t interface {
	rapid.TB
	Cleanup(func())
}, limit int64,
) *memory.Budget {
	budget := memory.NewBudget(limit)
	t.Cleanup(func() {
		if budget.Trim(); budget.Used() != 0 {
			t.Errorf("%d bytes were never freed", budget.Used())
		}
	})
	return budget
}

// An insert appends columns of values, in batches of random forms, on three threads.
type insert struct {
	columns               [][]vector.Value
	batchRows, morselRows int
	shared                bool  // most batches of a column have one dictionary
	err                   error // with which the producer ends
}

func rowsOf(columns ...[]vector.Value) insert {
	return insert{columns: columns, batchRows: vector.DefaultBatchSize, morselRows: 50_000}
}

func (in insert) into(test rapid.TB, t *Loaded) (*Loaded, error) {
	config := pipeline.Config{Pool: pipeline.NewPool(3), Threads: 3, BatchSize: in.batchRows}
	forms := make([]vectortest.Column, len(in.columns))
	for i, field := range t.Fields() {
		if forms[i].Type = field.Type; in.shared {
			forms[i].Shared = vectortest.NewDictionary(field.Type, in.columns[i])
		}
	}
	rows := len(in.columns[0])
	open := func(_ *pipeline.Worker, into pipeline.Consumer) (func(int) error, error) {
		return func(morsel int) error {
			random, end := rand.New(rand.NewPCG(uint64(rows), uint64(morsel))), min((morsel+1)*in.morselRows, rows)
			for start := morsel * in.morselRows; start < end; start += in.batchRows {
				var batch vector.Batch
				batch.Reset(len(forms), min(in.batchRows, end-start))
				for i, form := range forms {
					batch.Set(i, form.Vector(random, in.columns[i][start:][:batch.Len]))
				}
				if err := into.Push(&batch); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}
	test.Helper()
	return t.Append(context.Background(), config, func(into pipeline.Sink) error {
		instance := pipeline.NewInstance(context.Background(), config)
		return errors.Join(in.err, instance.Run(func() error {
			return instance.Drive(pipeline.Source{Morsels: (rows + in.morselRows - 1) / in.morselRows, Open: open}, into)
		}))
	})
}

// replace makes *t the result of an insert, which must succeed.
func (in insert) replace(test rapid.TB, t **Loaded) {
	next, err := in.into(test, *t)
	if err != nil {
		test.Fatal(err)
	}
	(*t).Release()
	*t = next
}

// deleteRows returns t without the rows at positions start to end-1.
func deleteRows(t *Loaded, start, end int) *Loaded {
	var numbers []vector.Value
	eachVector(t.Numbered(), len(t.Fields()), func(_ int, v *vector.Vector) {
		for row := range v.Len {
			numbers = append(numbers, v.Value(row))
		}
	})
	var doomed vector.Vector
	var batch vector.Batch
	doomed.SetValues(types.BigInt, numbers[start:end]...)
	batch.Reset(1, doomed.Len)
	batch.Set(0, &doomed)
	config := pipeline.Config{Pool: pipeline.NewPool(3), Threads: 3}
	return must(t.Delete(context.Background(), config, func(into pipeline.Sink) error { return must(into(nil)).Push(&batch) }))
}

// eachVector reads a column in batches of an awkward size.
func eachVector(t source.Table, field int, visit func(morsel int, v *vector.Vector)) {
	reader := t.NewReader([]int{field}, nil)
	defer reader.Close()
	for morsel := range t.Morsels() {
		must(0, reader.Seek(morsel))
		for must(reader.Next(1000)) > 0 {
			var v vector.Vector
			must(reader.Column(0, nil)).Load(&v, nil)
			visit(morsel, &v)
		}
	}
}

// checkColumns checks a table's values, and that its bounds and ranges hold.
func checkColumns(test rapid.TB, t source.Table, columns ...[]vector.Value) {
	test.Helper()
	for field, want := range columns {
		row := 0
		eachVector(t, field, func(morsel int, v *vector.Vector) {
			if v.Range.Known && !v.Range.Covers(compute.MeasureRange(v)) {
				test.Fatalf("column %d has range %v, but holds %v", field, v.Range, compute.MeasureRange(v))
			}
			if v.Dict != nil && compute.MeasureRange(v).Max >= int64(v.Dict.Values.Len) {
				test.Fatalf("column %d has a code outside its dictionary", field)
			}
			bounds := t.Bounds(morsel, field)
			for i := range v.Len {
				value := v.Value(i)
				if value.Null != want[row].Null || value.Compare(want[row]) != 0 {
					test.Fatalf("column %d, row %d: got %v, want %v", field, row, value, want[row])
				}
				outside := bounds.HasMinMax && (value.Compare(bounds.Min) < 0 || value.Compare(bounds.Max) > 0)
				if value.Null && bounds.NoNulls || !value.Null && (outside || bounds.AllNulls) {
					test.Fatalf("column %d, row %d: %v is outside %+v", field, row, value, bounds)
				}
				row++
			}
		})
		if row != len(want) || t.Rows() != int64(row) {
			test.Fatalf("read %d rows of %d, want %d", row, t.Rows(), len(want))
		}
	}
}

func drawValues(t *rapid.T, sqlType types.Type, n int) []vector.Value {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	nulls := rapid.SampledFrom([]float64{0, 0, 0.3, 1}).Draw(t, "share of NULLs")
	spread := rapid.SampledFrom([]int64{1, 100, 30000, 1 << 40}).Draw(t, "spread")
	return generate(n, func(int) vector.Value {
		x := random.Int64N(spread)
		switch {
		case random.Float64() < nulls:
			return vector.NullValue
		case sqlType.HeldAsBytes():
			return text(strings.Repeat("\xff", int(x%3)*30) + fmt.Sprint(x)[1:])
		case sqlType.IsFloat():
			return vector.Value{Float: []float64{float64(x), -1, math.Inf(-1), math.NaN()}[x%4]}
		case sqlType.ID == types.DecimalID && x%50 == 49:
			return vector.Value{Int: vector.Int128{Hi: x - 60}}
		}
		return vector.IntValue(x - spread/2)
	})
}

// TestSnapshots appends to, fails to append to, deletes from and releases snapshots at random.
func TestSnapshots(t *testing.T) {
	type snapshot struct {
		table   *Loaded
		columns [][]vector.Value
	}
	columnTypes := []types.Type{types.BigInt, types.Decimal(38, 0), types.Double, types.Binary}
	rapid.Check(t, func(t *rapid.T) {
		empty := newTable(define(columnTypes...), newBudget(t, 1<<30), 256)
		live := []snapshot{{empty, make([][]vector.Value, len(columnTypes))}}
		for range rapid.IntRange(1, 12).Draw(t, "writes") {
			base := live[len(live)-1-rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "age")%len(live)]
			in := insert{batchRows: rapid.IntRange(20, 300).Draw(t, "batch"), morselRows: rapid.IntRange(30, 700).Draw(t, "morsel")}
			in.shared, in.err = rapid.Bool().Draw(t, "shared"), rapid.SampledFrom([]error{nil, nil, nil, errProducer}).Draw(t, "error")
			next, rows := snapshot{}, rapid.IntRange(0, 900).Draw(t, "rows")
			for i, sqlType := range columnTypes {
				in.columns = append(in.columns, drawValues(t, sqlType, rows))
				next.columns = append(next.columns, slices.Concat(base.columns[i], in.columns[i]))
			}
			var err error
			used := empty.store.budget.Used()
			if next.table, err = in.into(t, base.table); !errors.Is(err, in.err) || err != nil && empty.store.budget.Used() != used {
				t.Fatalf("error %v; memory went from %d to %d", err, used, empty.store.budget.Used())
			}
			if err == nil {
				live = append(live, next)
			}
			if last := live[len(live)-1]; last.table.Rows() > 0 && rapid.Bool().Draw(t, "delete") {
				start := rapid.IntRange(0, int(last.table.Rows())-1).Draw(t, "rows after the deleted")
				end := int(last.table.Rows()) - start
				start = max(end-rapid.IntRange(1, 400).Draw(t, "deleted"), 0)
				smaller := snapshot{table: deleteRows(last.table, start, end)}
				for _, column := range last.columns {
					smaller.columns = append(smaller.columns, slices.Concat(column[:start], column[end:]))
				}
				live = append(live, smaller)
			}
			for len(live) > 2 {
				checkColumns(t, live[0].table, live[0].columns...)
				live[0].table.Release()
				live = live[1:]
			}
		}
		for _, s := range live {
			checkColumns(t, s.table, s.columns...)
			s.table.Release()
		}
	})
}

func TestIntegersAreNarrowAndRangesSteady(t *testing.T) {
	table := New(define(types.BigInt), newBudget(t, 1<<30))
	defer func() { table.Release() }()
	values := generate(70_000, func(row int) vector.Value {
		if row%7 == 0 {
			return vector.NullValue
		}
		return vector.IntValue(int64(1000 + row/100))
	})
	rowsOf(values).replace(t, &table)
	eachVector(table, 0, func(_ int, v *vector.Vector) {
		if v.Kind != vector.KindInt16 || v.Range != vector.Between(1000, 1699) {
			t.Fatalf("kind %d, range %v", v.Kind, v.Range)
		}
	})
	if bounds := table.Bounds(0, 0); table.Morsels() < 2 || bounds.Max != vector.IntValue(1327) {
		t.Errorf("%d morsels, of which the first has bounds %+v", table.Morsels(), bounds)
	}
}

// dictionariesOf counts a column's rows by their dictionary.
func dictionariesOf(t *Loaded, field int) map[*vector.Dictionary]int {
	rows := map[*vector.Dictionary]int{}
	eachVector(t, field, func(_ int, v *vector.Vector) { rows[v.Dict] += v.Len })
	return rows
}

func TestStringsThatRepeatShareOneDictionary(t *testing.T) {
	const rows = 150_000
	words := func(distinct int) []vector.Value {
		return generate(rows, func(row int) vector.Value { return text(fmt.Sprint("long string ", row%distinct)) })
	}
	columns := [][]vector.Value{words(7), words(60_000), words(rows)}
	for _, shared := range []bool{false, true} {
		table := New(define(types.String, types.String, types.String), newBudget(t, 1<<30))
		in := rowsOf(columns...)
		in.shared = shared
		in.replace(t, &table)
		rowsOf(columns[0][:1], columns[1][:1], columns[2][:1]).replace(t, &table)
		for field, entries := range []int{7, 60_000, 0} {
			checked := dictionariesOf(table, field)
			for dictionary := range checked {
				if len(checked) > 1 || (dictionary == nil) != (entries == 0) || entries > 0 && dictionary.Values.Len != entries {
					t.Errorf("column %d has %d dictionaries, or not %d entries", field, len(checked), entries)
				}
			}
		}
		again := func(i int) []vector.Value { return slices.Concat(columns[i], columns[i][:1]) }
		checkColumns(t, table, again(0), again(1), again(2))
		table.Release()
	}
}

func TestDictionaryOverflowLeavesOldSnapshotsWhole(t *testing.T) {
	values := generate(maxEntries+40_000, func(row int) vector.Value { return text(strconv.Itoa(row)) })
	small := New(define(types.String), newBudget(t, 1<<30))
	rowsOf(values[:10]).replace(t, &small)
	defer small.Release()
	large := must(rowsOf(values[10:]).into(t, small))
	defer large.Release()
	checkColumns(t, small, values[:10])
	checkColumns(t, large, values)
	if plain := dictionariesOf(large, 0)[nil]; plain < len(values)-10 {
		t.Errorf("only %d rows are stored as they are", plain)
	}
}

func TestSingleRowInsertsLeaveFewSegments(t *testing.T) {
	definition, budget := define(types.BigInt, types.String), newBudget(t, 1<<30)
	definition.PrimaryKey = []int{0}
	table := newTable(definition, budget, 2048)
	defer func() { table.Release() }()
	const rows = 10_000
	keys := generate(rows, func(row int) vector.Value { return vector.IntValue(int64(row)) })
	words := generate(rows, func(row int) vector.Value { return text(fmt.Sprint(row % 50)) })
	for row := range rows {
		rowsOf(keys[row:row+1], words[row:row+1]).replace(t, &table)
	}
	checkColumns(t, table, keys, words)
	if table.Morsels() > 15 || budget.Used() > 40*rows {
		t.Errorf("%d morsels in %d bytes", table.Morsels(), budget.Used())
	}
}

func TestDeleteCopiesOnlyWhatItMust(t *testing.T) {
	budget := newBudget(t, 1<<30)
	table := newTable(define(types.BigInt), budget, 256)
	defer func() { table.Release() }()
	values := generate(5000, func(row int) vector.Value { return vector.IntValue(int64(row)) })
	insert{columns: [][]vector.Value{values}, batchRows: 256, morselRows: 1024}.replace(t, &table)
	// Two bytes a row, half as much again that is replaced, and arenas that may be half empty.
	limit, moves := int64(2*len(values)*3/2*2), 0
	for range 40 {
		before := table
		if table = deleteRows(before, 3000, 3001); table.store != before.store {
			moves++
		}
		if before.Release(); budget.Used() > limit {
			t.Fatalf("memory grew to %d bytes", budget.Used())
		}
	}
	if checkColumns(t, table, slices.Delete(values, 3000, 3040)); moves < 1 || moves > 4 {
		t.Errorf("the whole table was copied %d times", moves)
	}
}

func TestMemoryLimit(t *testing.T) {
	values := generate(60_000, func(row int) vector.Value { return text(fmt.Sprint("long string ", row)) })
	for limit := int64(1 << 10); limit < 2<<20; limit *= 6 {
		budget := newBudget(t, limit)
		table := New(define(types.String), budget)
		var over *memory.LimitError
		if _, err := rowsOf(values).into(t, table); !errors.As(err, &over) || over.Owner != "table t" || budget.Used() != 0 {
			t.Errorf("limit %d: error %v, and %d bytes in use", limit, err, budget.Used())
		}
		table.Release()
	}
}
