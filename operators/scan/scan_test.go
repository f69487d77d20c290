package scan

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	_ "github.com/oribi-db/oribi/internal/seeded"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/runtimefilter"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	layout = expr.Layout{
		{ID: 0, Name: "id", Type: types.BigInt},     // the row's number
		{ID: 1, Name: "mixed", Type: types.Integer}, // 0 to 99 in no order, or NULL
		{ID: 2, Name: "word", Type: types.String},   // ascends slowly
	}
	id, mixed, word = layout[0].Ref(), layout[1].Ref(), layout[2].Ref()
)

// A fakeTable has exact bounds, and readers that panic if the scan breaks their contract.
type fakeTable struct {
	rows, morselRows int
	columns          [3]vector.Vector
	bounds           [][3]source.Bounds
}

func newFakeTable(rows, morselRows int) *fakeTable {
	t := &fakeTable{rows: rows, morselRows: morselRows, bounds: make([][3]source.Bounds, divideUp(rows, morselRows))}
	for field := range t.columns {
		values := make([]vector.Value, rows)
		for row := range values {
			values[row] = [3]vector.Value{vector.IntValue(int64(row)), mixedAt(row), {Bytes: fmt.Sprintf("w%03d", row/50)}}[field]
		}
		t.columns[field].SetValues(layout[field].Type, values...)
		for morsel := range t.bounds {
			all := slices.Clone(values[morsel*morselRows : min((morsel+1)*morselRows, rows)])
			known := slices.DeleteFunc(all, func(value vector.Value) bool { return value.Null })
			bounds := source.Bounds{NoNulls: len(known) == len(all), AllNulls: len(known) == 0, HasMinMax: len(known) > 0}
			if bounds.HasMinMax {
				bounds.Min, bounds.Max = slices.MinFunc(known, vector.Value.Compare), slices.MaxFunc(known, vector.Value.Compare)
			}
			t.bounds[morsel][field] = bounds
		}
	}
	return t
}

func mixedAt(row int) vector.Value {
	if row/100%4 == 1 && row%3 > 0 || row/100%8 == 3 {
		return vector.NullValue
	}
	return vector.IntValue(int64(row * 37 % 100))
}

func (*fakeTable) Fields() []source.Field                   { return nil }
func (t *fakeTable) Rows() int64                            { return int64(t.rows) }
func (t *fakeTable) Morsels() int                           { return len(t.bounds) }
func (t *fakeTable) Bounds(morsel, field int) source.Bounds { return t.bounds[morsel][field] }

func (t *fakeTable) NewReader(fields []int, _ *memory.Account) source.Reader {
	return &fakeReader{table: t, fields: fields}
}

type fakeReader struct {
	table         *fakeTable
	fields        []int
	start, n, end int
	asked         [3]bool
}

func (r *fakeReader) Seek(morsel int) error {
	r.start, r.n, r.end = morsel*r.table.morselRows, 0, min((morsel+1)*r.table.morselRows, r.table.rows)
	return nil
}

func (r *fakeReader) Next(limit int) (int, error) {
	r.start += r.n
	r.n, r.asked = min(limit, r.end-r.start), [3]bool{}
	return r.n, nil
}

func (r *fakeReader) Column(column int, rows []int32) (vector.Loader, error) {
	if r.asked[column] || rows != nil && (len(rows) == 0 || !slices.IsSorted(rows)) {
		panic("a column was asked for twice, or for bad rows")
	}
	r.asked[column] = true
	loader := &fakeLoader{allowed: slices.Clone(rows)}
	compute.Slice(&loader.values, &r.table.columns[r.fields[column]], r.start, r.n)
	return loader, nil
}

func (*fakeReader) Close() {}

type fakeLoader struct {
	values  vector.Vector
	allowed []int32
}

func (l *fakeLoader) Load(out *vector.Vector, rows []int32) {
	forbidden := func(row int32) bool { _, found := slices.BinarySearch(l.allowed, row); return !found }
	if l.allowed != nil && (rows == nil || slices.ContainsFunc(rows, forbidden)) {
		panic("a row was loaded that had not been asked for")
	}
	compute.Loader(&l.values).Load(out, rows)
}

// A query is a scan of a fakeTable for its ids.
type query struct {
	table      *fakeTable
	config     pipeline.Config
	predicates []*expr.Expr
	target     *expr.Expr // of a runtime filter, if not nil
	keys       []int64

	counters map[string]int64
	batches  int
}

func newQuery(table *fakeTable, predicates ...*expr.Expr) *query {
	return &query{table: table, predicates: predicates, config: pipeline.Config{Threads: 1, BatchSize: vector.DefaultBatchSize, Nodes: 1}}
}

// run returns the ids that the nodes find, one node after another.
func (q *query) run() (ids []int64, err error) {
	var stats pipeline.Stats
	config := q.config
	config.Pool = pipeline.NewPool(2)
	for config.Node = 0; config.Node < config.Nodes && err == nil; config.Node++ {
		env := pipeline.Env{Instance: pipeline.NewInstance(context.Background(), config), Stats: &stats}
		err = env.Run(func() error {
			found, err := q.runNode(env)
			ids = append(ids, found...)
			return err
		})
	}
	q.counters = map[string]int64{}
	_, counters := stats.Details()
	for _, counter := range counters {
		q.counters[counter.Name] = counter.Value
	}
	return ids, err
}

func (q *query) runNode(env pipeline.Env) (ids []int64, err error) {
	node, board := &plan.Scan{Output: layout, Fields: []int{0, 1, 2}, Predicates: q.predicates}, &runtimefilter.Board{}
	if q.target != nil {
		node.Filters = []plan.FilterTarget{{Expr: q.target}}
		must(0, board.Publish(env, 0, runtimefilter.Keys{Rows: bufferOf(q.keys), TargetRows: 1e9}))
	}
	err = must(New(env, node, q.table, id.Columns(), board)).Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return pipeline.PushFunc(func(batch *vector.Batch) error {
			if batch.Len == 0 || batch.Len > env.BatchSize || batch.Width() != 1 || batch.Column(0).Len != batch.Len {
				return fmt.Errorf("a batch has %d rows and %d columns", batch.Len, batch.Width())
			}
			found := slices.Clone(vector.Values[int64](compute.Convert(new(vector.Vector), batch.Column(0), vector.KindInt64)))
			return w.InOrder(func(*pipeline.Worker) error {
				ids, q.batches = append(ids, found...), q.batches+1
				return nil
			})
		}), nil
	})
	return ids, err
}

func bufferOf(keys []int64) *rowstore.Buffer {
	buffer := rowstore.NewBuffer(nil, 1)
	if len(keys) > 0 {
		v := &vector.Vector{Kind: vector.KindInt64, Len: len(keys), Data: memory.Cast[byte](keys)}
		must(0, buffer.NewWriter().Append(len(keys), []*vector.Vector{v}))
	}
	return must(buffer, buffer.Seal())
}

func comparison(e *expr.Expr, op expr.Op, constant int) *expr.Expr {
	return must(expr.Compare(op, e, expr.BigInt(int64(constant))))
}

func drawCondition(t *rapid.T, depth int) *expr.Expr {
	op := expr.Op(rapid.IntRange(int(expr.OpEqual), int(expr.OpNotDistinct)).Draw(t, "op"))
	n := rapid.IntRange(0, 100).Draw(t, "constant")
	switch rapid.IntRange(0, 7+3*min(depth, 1)).Draw(t, "shape") {
	case 0:
		return comparison(id, op, n*10)
	case 1:
		return comparison(mixed, op, n)
	case 2:
		return must(expr.Compare(op, word, expr.Text(fmt.Sprintf("w%03d", n/5))))
	case 3:
		return must(expr.Compare(op, mixed, id))
	case 4:
		return expr.IsNull(mixed)
	case 5:
		return must(expr.In(id, expr.BigInt(int64(n)), expr.BigInt(int64(n*9)), expr.Null(types.BigInt)))
	case 6:
		return must(expr.Call("like", word, expr.Text(fmt.Sprintf("w%02d%%", n%3))))
	case 7:
		return must(expr.In(word, expr.Text("w000"), expr.Text(fmt.Sprintf("w%03d", n/5))))
	case 8:
		return expr.Not(drawCondition(t, depth-1))
	case 9:
		return expr.Or(drawCondition(t, depth-1), drawCondition(t, depth-1))
	}
	return expr.And(drawCondition(t, depth-1), drawCondition(t, depth-1))
}

// passing returns the ids for which every predicate is true, from one evaluation over the whole table.
func passing(table *fakeTable, predicates []*expr.Expr) (ids []int64) {
	var batch vector.Batch
	batch.Reset(len(layout), table.rows)
	for i := range layout {
		batch.Set(i, &table.columns[i])
	}
	truth := must(must(expr.Compile([]*expr.Expr{expr.And(predicates...)}, layout)).NewEvaluator().Eval(&batch))[0]
	for row := range table.rows {
		if truth.Value(row) == vector.BoolValue(true) {
			ids = append(ids, int64(row))
		}
	}
	return ids
}

func TestScanAgreesWithPlainEvaluation(t *testing.T) {
	tables := []*fakeTable{newFakeTable(3, 10), newFakeTable(1000, 50), newFakeTable(1000, 999), newFakeTable(20_000, 20_000)}
	rapid.Check(t, func(t *rapid.T) {
		q := newQuery(tables[rapid.IntRange(0, len(tables)-1).Draw(t, "table")])
		q.config.Threads, q.config.Nodes = rapid.IntRange(1, 3).Draw(t, "threads"), rapid.IntRange(1, 8).Draw(t, "nodes")
		q.config.BatchSize = rapid.SampledFrom([]int{3, 70, 2048}).Draw(t, "batch size")
		for range rapid.IntRange(0, 4).Draw(t, "predicates") {
			q.predicates = append(q.predicates, drawCondition(t, 2))
		}
		if got, want := must(q.run()), passing(q.table, q.predicates); !slices.Equal(got, want) {
			t.Fatalf("%v: got %d rows, want %d", q.predicates, len(got), len(want))
		}
	})
}

var large = newFakeTable(200_000, 20_000)

func TestBoundsSkipMorsels(t *testing.T) {
	q := newQuery(large, comparison(id, expr.OpGreaterOrEqual, 30_000), comparison(id, expr.OpLess, 80_000))
	if ids := must(q.run()); len(ids) != 50_000 || q.counters["morsels skipped"] != 7 || q.counters["rows read"] != 60_000 {
		t.Errorf("%d rows, with counters %v", len(ids), q.counters)
	}
	if rejected := q.counters["rejected by id >= 30000 AND id < 80000"]; rejected != 10_000 {
		t.Errorf("counters %v", q.counters)
	}
}

func TestRuntimeFilters(t *testing.T) {
	var most []int64
	for key := range int64(large.rows) {
		if key%100 > 0 {
			most = append(most, key)
		}
	}
	cases := map[string]struct {
		target           *expr.Expr
		keys             []int64
		minRows, maxRows int
		skipped          int64
	}{
		"empty":                  {id, nil, 0, 0, 0},
		"bitmap":                 {id, []int64{25_000, 25_002}, 2, 2, 9},
		"bloom":                  {id, []int64{45_000, 1 << 50}, 1, 500, 2},
		"through a cast":         {must(expr.Cast(mixed, types.BigInt)), []int64{100, 101}, 0, 0, 10},
		"one that rejects a few": {id, most, large.rows - 500, large.rows - 1, 0},
	}
	for name, c := range cases {
		q := newQuery(large)
		q.target, q.keys = c.target, c.keys
		ids := must(q.run())
		if len(ids) < c.minRows || len(ids) > c.maxRows || q.counters["morsels skipped"] != c.skipped {
			t.Errorf("%s: %d rows, with counters %v", name, len(ids), q.counters)
		}
		for _, key := range c.keys {
			if _, found := slices.BinarySearch(ids, key); !found && c.target == id && key < int64(large.rows) {
				t.Fatalf("%s: key %d was rejected", name, key)
			}
		}
	}
}

func TestSelectiveScansPassOnFewBatches(t *testing.T) {
	q := newQuery(large, comparison(mixed, expr.OpEqual, 0))
	if must(q.run()); q.batches > 25 {
		t.Errorf("%d batches", q.batches)
	}
}

func TestFailingPredicatesSeeOnlyKeptRows(t *testing.T) {
	// The product overflows for any id above 99,999.
	overflows := comparison(must(expr.Call("*", id, expr.BigInt(92_234_000_000_000))), expr.OpGreaterOrEqual, 0)
	guard := expr.Or(comparison(id, expr.OpLess, 100_000), must(expr.Call("like", word, expr.Text("%none"))))
	if ids, err := newQuery(large, overflows, guard, comparison(id, expr.OpNotEqual, 5)).run(); err != nil || len(ids) != 99_999 {
		t.Errorf("%d rows, error %v", len(ids), err)
	}
	if _, err := newQuery(large, overflows).run(); err == nil || !strings.Contains(strings.ToLower(err.Error()), "overflow") {
		t.Errorf("without the guard: error %v", err)
	}
}

func TestSmallTablesSpread(t *testing.T) {
	for _, c := range []struct{ rows, threads, nodes, pieces int }{{25, 2, 1, 1}, {25, 2, 8, 1}, {20_000, 2, 1, 2}, {20_000, 1, 1, 1}} {
		table := &fakeTable{rows: c.rows, bounds: make([][3]source.Bounds, 1)}
		for node := range c.nodes {
			s := shareOf(table, pipeline.Config{Threads: c.threads, Node: node, Nodes: c.nodes})
			if _, start, end := s.piece(0); s.pieces != c.pieces || start >= min(end, c.rows) {
				t.Errorf("%+v: node %d has %d pieces, the first from %d to %d", c, node, s.pieces, start, end)
			}
		}
	}
}

func TestStepsAreOrderedByCostPerRejectedRow(t *testing.T) {
	s := schedule{steps: []*step{
		{test: &test{name: "guarded", guarded: true}, measures: measures{cost: 0.1, tested: 1000}},
		{test: &test{name: "cheap but weak"}, measures: measures{cost: 0.1, tested: 1000, passed: 999}},
		{test: &test{name: "costly"}, measures: measures{cost: 20, tested: 1000, passed: 10}},
		{test: &test{name: "best"}, measures: measures{cost: 1, tested: 1000, passed: 100}},
	}}
	s.sort()
	for i, want := range []string{"best", "costly", "cheap but weak", "guarded"} {
		if s.steps[i].name != want {
			t.Errorf("step %d is %q, want %q", i, s.steps[i].name, want)
		}
	}
}
