package operators

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/oribi-db/oribi/internal/memory"
	_ "github.com/oribi-db/oribi/internal/seeded"
	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A subplan has one column, and knows its rows.
type subplan struct {
	node plan.Node
	rows []int64
}

func (s subplan) column() expr.Column { return s.node.Columns()[0] }

type planMaker struct {
	plan   plan.Plan
	shared []subplan
	nextID int
}

func (m *planMaker) newColumn() expr.Column {
	m.nextID++
	return expr.Column{ID: expr.ColumnID(m.nextID), Type: types.BigInt}
}

func (m *planMaker) add(node plan.Node, rows []int64) subplan {
	m.nextID++
	node.Info().ID = m.nextID
	return subplan{node: node, rows: rows}
}

func (m *planMaker) values(rows []int64) subplan {
	node := &plan.Values{Output: expr.Layout{m.newColumn()}}
	for _, x := range rows {
		node.Tuples = append(node.Tuples, []*expr.Expr{expr.BigInt(x)})
	}
	return m.add(node, rows)
}

func (m *planMaker) limit(input subplan, offset, count int64) subplan {
	rows := input.rows[min(offset, int64(len(input.rows))):]
	if count != plan.Unlimited {
		rows = rows[:min(count, int64(len(rows)))]
	}
	return m.add(&plan.Limit{Input: input.node, Offset: offset, Count: count}, rows)
}

func (m *planMaker) scan(shared int) subplan {
	from := m.shared[shared]
	return m.add(&plan.SharedScan{Shared: shared, Output: expr.Layout{m.newColumn()}, Fields: []expr.ColumnID{from.column().ID}}, from.rows)
}

func (m *planMaker) share(s subplan) int {
	m.shared, m.plan.Shared = append(m.shared, s), append(m.plan.Shared, s.node)
	return len(m.shared) - 1
}

func (m *planMaker) union(a, b subplan) subplan {
	node := &plan.Union{Branches: []plan.Node{a.node, b.node}, Output: expr.Layout{m.newColumn()}, Sources: [][]*expr.Expr{{a.column().Ref()}, {b.column().Ref()}}}
	return m.add(node, slices.Concat(a.rows, b.rows))
}

func (m *planMaker) draw(t *rapid.T, depth int) subplan {
	if depth == 0 {
		return m.values(rapid.SliceOfN(rapid.Int64Range(0, 99), 0, 80).Draw(t, "values"))
	}
	input, bound := m.draw(t, depth-1), rapid.Int64Range(0, 99).Draw(t, "bound")
	switch rapid.SampledFrom([]string{"limit", "filter", "sort", "shared", "union"}).Draw(t, "node") {
	case "limit":
		return m.limit(input, bound%8, rapid.SampledFrom([]int64{plan.Unlimited, 0, bound, math.MaxInt64}).Draw(t, "count"))
	case "filter":
		above := &expr.Expr{Op: expr.OpGreater, Type: types.Boolean, Args: []*expr.Expr{input.column().Ref(), expr.BigInt(bound)}}
		rows := slices.DeleteFunc(slices.Clone(input.rows), func(x int64) bool { return x <= bound })
		return m.add(&plan.Filter{Input: input.node, Predicates: []*expr.Expr{above}}, rows)
	case "sort":
		return m.add(&plan.Sort{Input: input.node, Keys: []plan.SortKey{{Expr: input.column().Ref()}}}, slices.Sorted(slices.Values(input.rows)))
	case "shared":
		shared := m.share(input)
		return m.union(m.scan(shared), m.scan(shared))
	}
	return m.union(input, m.draw(t, depth-1))
}

func (m *planMaker) finish(root subplan) *plan.Plan {
	m.plan.Root, m.plan.Output = root.node, root.node.Columns()
	return &m.plan
}

func newOptions(threads, batchSize int) Options {
	return Options{Pool: pipeline.NewPool(2), Budget: memory.NewBudget(1 << 30), Threads: threads, BatchSize: batchSize}
}

func TestPlansKeepTheOrderOfTheirRows(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m planMaker
		root := m.draw(t, rapid.IntRange(0, 4).Draw(t, "depth"))
		p, options := m.finish(root), newOptions(rapid.IntRange(1, 4).Draw(t, "threads"), rapid.IntRange(1, 9).Draw(t, "batch size"))
		if rapid.Bool().Draw(t, "profiled") {
			options.Profile = NewProfile(p)
		}
		var got []streamtest.Row
		err := Run(context.Background(), p, nil, options, streamtest.Into(&got, options.BatchSize))
		if err != nil || !slices.EqualFunc(got, root.rows, func(row streamtest.Row, x int64) bool { return row[0] == vector.IntValue(x) }) {
			t.Fatalf("got %v (%v), want %v", got, err, root.rows)
		}
		if used := options.Budget.Used(); used != 0 {
			t.Fatalf("%d bytes are still reserved", used)
		}
	})
}

func TestProfileShowsThatNoWorkIsWasted(t *testing.T) {
	var m planMaker
	once, endless := m.values(make([]int64, 30)), m.values(make([]int64, 5000))
	shared := m.share(once)
	first := m.scan(shared)
	root := m.limit(m.union(m.union(first, m.scan(shared)), endless), 0, 75)
	p, options := m.finish(root), newOptions(1, 10)
	options.Profile = NewProfile(p)
	if err := Run(t.Context(), p, nil, options, streamtest.Into(new([]streamtest.Row), 10)); err != nil {
		t.Fatal(err)
	}
	for want, s := range map[int64]subplan{30: once, 20: endless, 75: root} {
		if got := options.Profile[s.node.Info().ID].Rows.Load(); got != want {
			t.Errorf("a %T yielded %d rows, want %d", s.node, got, want)
		}
	}
	if options.Profile[first.node.Info().ID].PeakMemory.Load() == 0 {
		t.Error("the scan that computed the shared rows shows no memory")
	}
}

func TestPanicFreesMemory(t *testing.T) {
	var m planMaker
	p, options := m.finish(m.scan(m.share(m.values(make([]int64, 500))))), newOptions(3, 10)
	err := Run(t.Context(), p, nil, options, func(*pipeline.Worker) (pipeline.Consumer, error) { panic("on purpose") })
	if fault := new(*pipeline.PanicError); !errors.As(err, fault) || options.Budget.Used() != 0 {
		t.Errorf("error %v, with %d bytes reserved", err, options.Budget.Used())
	}
}
