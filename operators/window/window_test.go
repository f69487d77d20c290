package window

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// The columns of a problem. More are added for the bounds of RANGE frames.
const (
	partitionColumn = iota
	orderColumn
	valueColumn
	textColumn
	flagColumn
	offsetColumn
)

type problem struct {
	*rand.Rand
	layout expr.Layout
	rows   []streamtest.Row
	node   plan.Window
}

func (p *problem) addColumn(t types.Type, value func(streamtest.Row) vector.Value) *expr.Expr {
	column := expr.Column{ID: expr.ColumnID(len(p.layout)), Type: t, Name: fmt.Sprint("c", len(p.layout))}
	p.layout = append(p.layout, column)
	for r := range p.rows {
		p.rows[r] = append(p.rows[r], value(p.rows[r]))
	}
	return column.Ref()
}

func (p *problem) addIntegers(t types.Type, limit int64, nullShare float64) {
	p.addColumn(t, func(streamtest.Row) vector.Value {
		if p.Float64() < nullShare {
			return vector.NullValue
		}
		return vector.IntValue(p.Int64N(limit))
	})
}

func (p *problem) ref(column int) *expr.Expr { return p.layout[column].Ref() }

func newProblem(seed uint64, rows int) *problem {
	p := &problem{Rand: rand.New(rand.NewPCG(seed, 0)), rows: make([]streamtest.Row, rows)}
	nulls := func() float64 { return streamtest.Pick(p.Rand, 0, 0.1, 0.1, 0.9, 1) }
	spread := func() int64 { return streamtest.Pick[int64](p.Rand, 1, 3, 50, 2000) }
	p.addIntegers(types.BigInt, streamtest.Pick[int64](p.Rand, 1, 2, 30), streamtest.Pick(p.Rand, 0, 0.1))
	p.addIntegers(types.BigInt, spread(), nulls())
	p.addIntegers(types.BigInt, spread(), nulls())
	texts := streamtest.Values(p.Rand, types.Binary)
	p.addColumn(types.String, func(streamtest.Row) vector.Value { return texts() })
	p.addIntegers(types.Boolean, 2, 0.1)
	p.addIntegers(types.BigInt, spread(), 0)
	if p.IntN(4) > 0 {
		p.node.PartitionBy = []*expr.Expr{p.ref(partitionColumn)}
	}
	if p.IntN(6) > 0 {
		p.node.OrderBy = []plan.SortKey{{Expr: p.ref(orderColumn), Descending: p.IntN(2) == 0, NullsFirst: p.IntN(2) == 0}}
	}
	return p
}

func (p *problem) drawOffset() *expr.Expr {
	return streamtest.Pick(p.Rand, p.ref(offsetColumn), expr.BigInt(p.Int64N(4)), expr.BigInt(p.Int64N(400)), expr.BigInt(1<<62))
}

func (p *problem) drawFrame() plan.Frame {
	frame := plan.Frame{Unit: plan.FrameUnit(p.IntN(3))}
	start := plan.BoundKind(p.IntN(int(plan.UnboundedFollowing)))
	end := max(start, plan.Preceding)
	end += plan.BoundKind(p.IntN(int(plan.UnboundedFollowing-end) + 1))
	if p.node.OrderBy == nil && frame.Unit == plan.FrameRange {
		start, end = plan.UnboundedPreceding, plan.CurrentRow
	}
	frame.Start, frame.End = p.drawBound(frame.Unit, start), p.drawBound(frame.Unit, end)
	return frame
}

func (p *problem) drawBound(unit plan.FrameUnit, kind plan.BoundKind) plan.FrameBound {
	if kind != plan.Preceding && kind != plan.Following {
		return plan.FrameBound{Kind: kind}
	}
	offset := p.drawOffset()
	if unit != plan.FrameRange {
		return plan.FrameBound{Kind: kind, Value: offset}
	}
	return plan.FrameBound{Kind: kind, Value: p.addColumn(types.BigInt, func(row streamtest.Row) vector.Value {
		switch key := row[orderColumn]; {
		case key.Null:
			return key
		case (kind == plan.Following) == p.node.OrderBy[0].Descending:
			return vector.IntValue(integer(key) - integer(valueOf(offset, row)))
		default:
			return vector.IntValue(integer(key) + integer(valueOf(offset, row)))
		}
	})}
}

func (p *problem) drawCall(t *testing.T, name string) plan.WindowCall {
	call, resolve := plan.WindowCall{Frame: p.drawFrame()}, Resolve
	value := streamtest.Pick(p.Rand, p.ref(valueColumn), p.ref(textColumn))
	distance := streamtest.Pick(p.Rand, p.drawOffset(), p.ref(valueColumn), expr.BigInt(-2))
	var args []*expr.Expr
	switch name {
	case "ntile":
		args = []*expr.Expr{expr.BigInt(1 + p.Int64N(20))}
	case "lag", "lead":
		args = []*expr.Expr{value, distance, value}[:1+p.IntN(3)]
	case "nth_value":
		args = []*expr.Expr{value, distance}
	case "first_value", "last_value", "min", "last", "count", "quantile_disc":
		args = []*expr.Expr{value}
	case "sum", "median":
		args = []*expr.Expr{p.ref(valueColumn)}
	case "string_agg":
		args = []*expr.Expr{p.ref(textColumn)}
	}
	if name == "quantile_disc" {
		args = append(args, expr.Const(types.Double, vector.Value{Float: 0.25}))
	}
	if IsWindowOnly(name) {
		call.IgnoreNulls = p.IntN(2) == 0
	} else if resolve, call.Distinct = aggregate.Resolve, p.IntN(3) == 0; p.IntN(3) == 0 {
		call.Filter = p.ref(flagColumn)
	}
	var err error
	if call.Func, call.Args, call.Column.Type, err = resolve(name, args); err != nil {
		t.Fatal(err)
	}
	call.Column.ID = expr.ColumnID(100 + len(p.node.Calls))
	return call
}

var aggregates = []string{"count", "sum", "min", "last", "median", "quantile_disc", "string_agg"}

func (p *problem) check(t *testing.T, names ...string) {
	for _, name := range names {
		call := p.drawCall(t, name)
		t.Logf("%+v", call)
		p.node.Calls = append(p.node.Calls, call)
	}
	needed := p.layout.Set()
	for _, call := range p.node.Calls {
		needed.Add(call.Column.ID)
	}
	env := streamtest.NewEnv(t.Context(), p.Rand, len(p.rows), memory.NewBudget(1<<30))
	s, err := New(env, &p.node, streamtest.NewStream(env.Instance, p.Rand, p.layout, p.rows), needed)
	if err != nil {
		t.Fatal(err)
	}
	got, err := streamtest.Drain(env, s)
	if err != nil {
		t.Fatal(err)
	}
	// The reference is quadratic, so it checks only some rows of a large problem.
	const mostChecked = 60
	if len(got) != len(p.rows) {
		t.Fatalf("got %d rows of %d", len(got), len(p.rows))
	}
	var want, checked []streamtest.Row
	for _, partition := range partitionsOf(&p.node, p.rows) {
		for i, row := range partition.rows {
			if p.IntN(len(p.rows)) < mostChecked {
				want, checked = append(want, slices.Concat(row, partition.results(i))), append(checked, got[i])
			}
		}
		got = got[len(partition.rows):]
	}
	streamtest.Check(t, checked, want)
}

func FuzzWindow(f *testing.F) {
	for seed := range uint64(600) {
		f.Add(seed, []uint16{1, 7, 60, 60, 400, 400}[seed%6])
	}
	// These span several tasks, and need trees.
	for seed := range uint64(8) {
		f.Add(seed, uint16(taskRows+2000))
	}
	f.Fuzz(func(t *testing.T, seed uint64, rows uint16) {
		p, choices := newProblem(seed, int(rows)), aggregates
		if rows > 1000 {
			choices = choices[:4] // the others may take time in proportion to each frame
		}
		p.check(t, streamtest.Pick(p.Rand, Names()...), streamtest.Pick(p.Rand, choices...), streamtest.Pick(p.Rand, choices...))
	})
}
