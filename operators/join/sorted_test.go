package join

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/runtimefilter"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A rangeProblem joins two inputs of a key, two values and a tag.
type rangeProblem struct {
	*rand.Rand
	node  plan.Join
	sides [2]expr.Layout
	rows  [2][]streamtest.Row
}

func newRangeProblem(seed uint64) *rangeProblem {
	p := &rangeProblem{Rand: rand.New(rand.NewPCG(seed, 0))}
	t := streamtest.Pick(p.Rand, streamtest.OrderedTypes...)
	keys, values := streamtest.Pick(p.Rand, int64(2), 5, 1000), streamtest.Values(p.Rand, t)
	for side := range p.sides {
		for i, t := range []types.Type{types.BigInt, t, t, types.BigInt} {
			p.sides[side] = append(p.sides[side], expr.Column{ID: expr.ColumnID(4*side + i), Type: t})
		}
		inStep := p.IntN(4) == 0
		for range streamtest.Pick(p.Rand, 0, 6, 25, 25, 25+175*side, 25+175*side) {
			row := streamtest.Row{vector.IntValue(p.Int64N(keys)), values(), values(), vector.IntValue(p.Int64N(3))}
			if inStep {
				row[2] = row[1]
			}
			if p.IntN(20) == 0 {
				row[0] = vector.NullValue
			}
			p.rows[side] = append(p.rows[side], row)
		}
	}
	if p.IntN(3) == 0 {
		p.node.Keys = []plan.JoinKey{{Left: p.sides[0][0].Ref(), Right: p.sides[1][0].Ref(), NullSafe: p.IntN(2) == 0}}
	}
	if p.IntN(3) == 0 {
		p.node.Residual = []*expr.Expr{comparison(expr.OpNotEqual, p.sides[0][3].Ref(), p.sides[1][3].Ref())}
	}
	return p
}

func comparison(op expr.Op, a, b *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: op, Type: types.Boolean, Args: []*expr.Expr{a, b}}
}

func (p *rangeProblem) drawInequality() *expr.Expr {
	op := streamtest.Pick(p.Rand, expr.OpLess, expr.OpLessOrEqual, expr.OpGreater, expr.OpGreaterOrEqual)
	return comparison(op, p.sides[0][1+p.IntN(2)].Ref(), p.sides[1][1+p.IntN(2)].Ref())
}

// run returns the sorted rows of a join, and the form of its table.
func (p *rangeProblem) run(t *testing.T, node plan.Join) ([]streamtest.Row, string) {
	env := streamtest.NewEnv(t.Context(), p.Rand, 100, memory.NewBudget(1<<30))
	left, right := streamtest.NewStream(env.Instance, p.Rand, p.sides[0], p.rows[0]), streamtest.NewStream(env.Instance, p.Rand, p.sides[1], p.rows[1])
	s, err := New(env, &node, left, right, slices.Concat(p.sides[0], p.sides[1]).Set(), &runtimefilter.Board{})
	if err != nil {
		t.Fatal(err)
	}
	rows, err := streamtest.Drain(env, s)
	if err != nil {
		t.Fatal(err)
	}
	// Put the columns in the order of their ids.
	for r, row := range rows {
		rows[r] = make(streamtest.Row, 2*len(p.sides[0])+1)
		for i, column := range s.Columns() {
			rows[r][column.ID] = row[i]
		}
	}
	slices.SortFunc(rows, streamtest.Compare)
	notes, _ := env.Stats.Details()
	return rows, strings.Join(notes, " ")
}

// hidden returns a join whose inequalities the planning of a search does not see.
func hidden(node plan.Join) plan.Join {
	node.Residual = []*expr.Expr{{Op: expr.OpCoalesce, Type: types.Boolean, Args: []*expr.Expr{expr.And(node.Residual...), expr.Bool(false)}}}
	return node
}

func TestRangeJoinsAgreeWithTestingEveryPair(t *testing.T) {
	forms := map[string]int{}
	for seed := range uint64(600) {
		p := newRangeProblem(seed)
		p.node.Kind, p.node.Mark = plan.JoinKind(p.IntN(int(plan.Mark)+1)), expr.Column{ID: 8, Type: types.Boolean}
		for range 1 + p.IntN(3) {
			e := p.drawInequality()
			p.node.Residual = append(p.node.Residual, streamtest.Pick(p.Rand, e, comparison(e.Op, e.Args[1], e.Args[0])))
		}
		got, form := p.run(t, p.node)
		want, plainForm := p.run(t, hidden(p.node))
		if t.Logf("seed %d, %s", seed, form); strings.Contains(plainForm, "sorted") {
			t.Fatal("the reference searched too")
		}
		streamtest.Check(t, got, want)
		forms[strings.Split(form, ",")[0]]++
	}
	for _, form := range []string{"sorted", "sorted intervals", "sorted within each key", "sorted intervals within each key"} {
		if forms["table: "+form] == 0 {
			t.Errorf("no table was %s: %v", form, forms)
		}
	}
}

func TestAsOfJoinsPickTheNearestMatch(t *testing.T) {
	for seed := range uint64(400) {
		p := newRangeProblem(seed)
		asOf := p.drawInequality()
		// Tags tell the left rows apart. Of right rows that are equally near, any may be picked.
		for r := range p.rows[0] {
			p.rows[0][r][3] = vector.IntValue(int64(r))
		}
		p.node.Kind = streamtest.Pick(p.Rand, plan.Inner, plan.LeftOuter)
		everyPair := p.node
		everyPair.Residual, p.node.AsOf = append(slices.Clip(p.node.Residual), asOf), asOf
		pairs, _ := p.run(t, hidden(everyPair))
		got, _ := p.run(t, p.node)
		time, latest := asOf.Args[1].Column, asOf.Op >= expr.OpGreater
		nearest := map[vector.Value]vector.Value{}
		for _, pair := range pairs {
			if best, ok := nearest[pair[3]]; !ok || streamtest.CompareKeys(pair[time], best, latest, false) < 0 {
				nearest[pair[3]] = pair[time]
			}
		}
		for _, row := range got {
			best, ok := nearest[row[3]]
			if _, isPair := slices.BinarySearchFunc(pairs, row, streamtest.Compare); !ok || !isPair || best.Compare(row[time]) != 0 {
				t.Fatalf("seed %d: got %v, but the nearest is %v", seed, row, best)
			}
			delete(nearest, row[3])
		}
		if len(nearest) > 0 {
			t.Fatalf("seed %d: %d rows are missing", seed, len(nearest))
		}
	}
}
