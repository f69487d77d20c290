package groupby

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// The columns of the test table.
const (
	ascendingColumn expr.ColumnID = iota
	smallColumn
	bigColumn
	wideColumn
	floatColumn
	textColumn
	flagColumn
	columnCount
)

var tableLayout = func() (layout expr.Layout) {
	for id, t := range []types.Type{types.BigInt, types.Integer, types.Decimal(18, 0), types.Decimal(38, 0), types.Double, types.String, types.Boolean} {
		layout = append(layout, expr.Column{ID: expr.ColumnID(id), Type: t, Name: fmt.Sprint("c", id)})
	}
	return layout
}()

func drawRows(random *rand.Rand, n int) []row {
	rows, run := make([]row, n), 1+random.IntN(5)
	var distinct [columnCount]int
	var nullsFrom [columnCount]int
	for id := range columnCount {
		distinct[id], nullsFrom[id] = 1+random.IntN(1<<random.IntN(14)), random.IntN(3*n+1)-n
	}
	for i := range rows {
		draw := func(id expr.ColumnID) int64 { return int64(random.IntN(distinct[id]) - distinct[id]/3) }
		rows[i] = row{
			vector.IntValue(int64(i/run) * 1_000_003),
			vector.IntValue(draw(smallColumn)),
			vector.IntValue(draw(bigColumn) * (1e18 / int64(distinct[bigColumn]+1))),
			{Int: vector.Int128{Lo: uint64(draw(wideColumn)), Hi: draw(wideColumn) % 3}},
			{Float: float64(draw(floatColumn)) / 8},
			{Bytes: strings.Repeat(fmt.Sprint(draw(textColumn)), 1+distinct[textColumn]%7)},
			vector.BoolValue(draw(flagColumn)%3 != 0),
		}
		for id := smallColumn; id < columnCount; id++ {
			if i >= nullsFrom[id] && random.IntN(2+distinct[id]%9) == 0 {
				rows[i][id] = vector.NullValue
			}
		}
	}
	return rows
}

// A harness runs nodes over rows, under random settings.
type harness struct {
	*testing.T
	*rand.Rand
	nextID expr.ColumnID
	limit  int64
	stats  pipeline.Stats
}

func newHarness(t *testing.T, seed uint64) *harness {
	return &harness{T: t, Rand: rand.New(rand.NewPCG(seed, 3)), nextID: columnCount, limit: 1 << 30}
}

func (h *harness) newColumn(name string, t types.Type) expr.Column {
	h.nextID++
	return expr.Column{ID: h.nextID, Type: t, Name: name}
}

func (h *harness) call(name string, args ...*expr.Expr) plan.Call {
	name, args, result, err := aggregate.Resolve(name, args)
	if err != nil {
		h.Fatal(err)
	}
	return plan.Call{Column: h.newColumn(name, result), Func: name, Args: args}
}

func (h *harness) column(choices ...expr.ColumnID) *expr.Expr {
	if len(choices) == 0 {
		return tableLayout[h.IntN(len(tableLayout))].Ref()
	}
	return tableLayout[choices[h.IntN(len(choices))]].Ref()
}

func (h *harness) drawCall() plan.Call {
	number, float := h.column(smallColumn, bigColumn, wideColumn, floatColumn), h.column(floatColumn)
	calls := []plan.Call{
		h.call("count"), h.call("count", h.column()), h.call("sum", number), h.call("avg", number),
		h.call("min", h.column()), h.call("max", h.column()), h.call("bit_xor", h.column(smallColumn)),
		h.call("var_pop", float), h.call("covar_pop", float, float),
		h.call("first", h.column()), h.call("last", h.column()), h.call("any_value", h.column()),
		h.call("arg_min", h.column(), h.column()), h.call("arg_max", h.column(), h.column()), h.call("arg_min_null", h.column(), h.column()),
		h.call("mode", h.column()), h.call("string_agg", h.column(textColumn)),
		h.call("quantile_disc", h.column(), expr.Const(types.Double, vector.Value{Float: 0.25})),
	}
	call := calls[h.IntN(1+h.IntN(len(calls)))]
	if h.IntN(2) == 0 {
		call = calls[h.IntN(len(calls))]
	}
	if h.IntN(4) == 0 {
		call.Filter = h.column(flagColumn)
	}
	call.Distinct = len(call.Args) > 0 && h.IntN(4) == 0
	if dependsOnOrder(call) && (call.Distinct || h.IntN(2) == 0) {
		key, descending := h.column(), h.IntN(2) == 0
		if call.Distinct {
			key = call.Args[0]
		}
		call.OrderBy = []plan.SortKey{{Expr: key, Descending: descending, NullsFirst: descending}}
	}
	return call
}

func dependsOnOrder(call plan.Call) bool {
	return slices.Contains(strings.Fields("first last any_value arg_min arg_max arg_min_null mode string_agg"), call.Func)
}

func (h *harness) drawNode() *plan.Aggregate {
	node := &plan.Aggregate{}
	for range h.IntN(4) {
		key := h.column()
		node.Groups = append(node.Groups, plan.Binding{Column: h.newColumn("key", key.Type), Expr: key})
	}
	for range h.IntN(5) {
		node.Calls = append(node.Calls, h.drawCall())
	}
	if h.IntN(4) == 0 {
		node.SetIndex = h.newColumn("set", types.Integer)
		for range 1 + h.IntN(4) {
			node.Sets = append(node.Sets, h.Perm(len(node.Groups))[:h.IntN(len(node.Groups)+1)])
		}
	}
	return node
}

func (h *harness) run(node *plan.Aggregate, layout expr.Layout, rows []row) (results []row, err error) {
	threads := 1 + h.IntN(5)
	instance := pipeline.NewInstance(context.Background(), pipeline.Config{
		Pool: pipeline.NewPool(1 + h.IntN(threads)), Threads: threads, BatchSize: 1 + h.IntN(len(rows)/8+3), Nodes: 1,
	})
	budget := memory.NewBudget(h.limit)
	env := pipeline.Env{Instance: instance, Memory: budget.NewAccount("an aggregate"), Stats: &h.stats}
	defer func() {
		if env.Memory.Close(); budget.Used() != 0 {
			h.Errorf("%d bytes are still reserved", budget.Used())
		}
	}()
	node.Input = &plan.Values{}
	stream, err := New(env, node, streamtest.NewStream(instance, h.Rand, layout, rows), node.Columns().Set())
	if err != nil {
		return nil, err
	}
	if h.IntN(4) > 0 {
		stream.(*operator).limits = thresholds{reviewGroups: 2 + h.IntN(60), holisticGroups: h.IntN(100), runRows: 1 + h.IntN(900), serialGroups: 1 + h.IntN(50)}
	}
	var mu sync.Mutex
	collect := pipeline.PushFunc(func(batch *vector.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range batch.Len {
			var result row
			for column := range batch.Width() {
				result = append(result, batch.Column(column).Value(i))
			}
			results = append(results, result)
		}
		return nil
	})
	err = instance.Run(func() error {
		return stream.Run(func(*pipeline.Worker) (pipeline.Consumer, error) { return collect, nil })
	})
	return results, err
}

func (h *harness) mustRun(node *plan.Aggregate, layout expr.Layout, rows []row) []row {
	results, err := h.run(node, layout, rows)
	if err != nil {
		h.Fatal(err)
	}
	return results
}

func (h *harness) compare(node *plan.Aggregate, got, want []row) {
	if len(got) != len(want) {
		h.Fatalf("%d rows, want %d", len(got), len(want))
	}
	for _, rows := range [][]row{got, want} {
		slices.SortFunc(rows, func(a, b row) int {
			order := slices.CompareFunc(a[:len(node.Groups)], b[:len(node.Groups)], compareValues)
			if order == 0 && node.Sets != nil {
				return compareValues(a[len(a)-1], b[len(b)-1])
			}
			return order
		})
	}
	for i := range got {
		for column, value := range got[i] {
			wanted := want[i][column]
			if math.Abs(value.Float-wanted.Float) <= 1e-9*(1+math.Abs(wanted.Float)) {
				value.Float = wanted.Float
			}
			if value != wanted {
				h.Fatalf("row %d, column %d (%s) is %v, want %v", i, column, node.Columns()[column].Name, value, wanted)
			}
		}
	}
}

func FuzzGroupBy(f *testing.F) {
	for seed := range uint64(400) {
		f.Add(seed, uint16(seed*seed*seed%1200))
	}
	f.Fuzz(func(t *testing.T, seed uint64, n uint16) {
		h := newHarness(t, seed)
		node, rows := h.drawNode(), drawRows(h.Rand, int(n%4000))
		h.compare(node, h.mustRun(node, tableLayout, rows), reference(node, rows))
	})
}

func TestTwoPhasesAgreeWithOne(t *testing.T) {
	for seed := range uint64(200) {
		h := newHarness(t, seed)
		whole, rows := h.drawNode(), drawRows(h.Rand, h.IntN(600))
		first, second, calls := &plan.Aggregate{Groups: whole.Groups, Partial: true}, &plan.Aggregate{}, whole.Calls
		whole.Sets, whole.Calls = nil, nil
		for _, group := range whole.Groups {
			second.Groups = append(second.Groups, plan.Binding{Column: group.Column, Expr: group.Column.Ref()})
		}
		for _, call := range calls {
			if split, ok := aggregate.Split(call, h.newColumn); ok {
				whole.Calls, first.Calls, second.Calls = append(whole.Calls, call), append(first.Calls, split.Partial...), append(second.Calls, split.Final)
			}
		}
		cut := h.IntN(len(rows) + 1)
		var partial []row
		for _, share := range [][]row{nil, rows[:cut], rows[cut:]} {
			partial = append(partial, h.mustRun(first, tableLayout, share)...)
		}
		// A partial aggregate that emits early does not keep the order of rows.
		if len(whole.Groups) == 0 || !slices.ContainsFunc(whole.Calls, dependsOnOrder) {
			h.compare(whole, h.mustRun(second, first.Columns(), partial), reference(whole, rows))
		}
	}
}

func TestEveryMergeIsReached(t *testing.T) {
	h := newHarness(t, 1)
	for range 40 {
		key := h.column(ascendingColumn, wideColumn)
		node := &plan.Aggregate{Groups: []plan.Binding{{Column: h.newColumn("key", key.Type), Expr: key}}, Calls: []plan.Call{h.call("count")}}
		rows := drawRows(h.Rand, 3000)
		h.compare(node, h.mustRun(node, tableLayout, rows), reference(node, rows))
	}
	notes, _ := h.stats.Details()
	for _, want := range []string{"stopped pre-aggregating", "merged by partition", "merged in key order"} {
		if !slices.Contains(notes, want) {
			t.Errorf("no run noted %q, only %q", want, notes)
		}
	}
}

func TestMemoryLimitIsAnError(t *testing.T) {
	failures := 0
	for seed := range uint64(150) {
		h := newHarness(t, seed)
		node, rows := h.drawNode(), drawRows(h.Rand, 400)
		h.limit = h.Int64N(40_000)
		var limit *memory.LimitError
		switch got, err := h.run(node, tableLayout, rows); {
		case err == nil:
			h.compare(node, got, reference(node, rows))
		case errors.As(err, &limit):
			failures++
		default:
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if failures == 0 {
		t.Error("no run passed its limit")
	}
}

func TestDistinctCountEstimates(t *testing.T) {
	h := newHarness(t, 1)
	node := &plan.Aggregate{Calls: []plan.Call{h.call("ndv", h.column(ascendingColumn))}}
	for _, distinct := range []int{0, 1, 14, 15, 300, 5000, 40_000} {
		var rows []row
		for i := range 2 * distinct {
			rows = append(rows, row{vector.IntValue(int64(i % distinct))})
		}
		got := float64(h.mustRun(node, tableLayout[:1], rows)[0][0].Int.Lo)
		if math.Abs(got-float64(distinct)) > 0.06*float64(distinct) {
			t.Errorf("%d distinct values are estimated as %v", distinct, got)
		}
	}
}
