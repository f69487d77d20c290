package sort

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A problem is rows of some keys followed by the row's number.
type problem struct {
	*rand.Rand
	layout expr.Layout
	keys   []plan.SortKey
	rows   []streamtest.Row
}

func newProblem(seed uint64, rows int) *problem {
	p := &problem{Rand: rand.New(rand.NewPCG(seed, 0)), rows: make([]streamtest.Row, rows)}
	for i := range 1 + p.IntN(3) {
		column := expr.Column{ID: expr.ColumnID(i), Type: streamtest.Pick(p.Rand, streamtest.OrderedTypes...)}
		p.layout = append(p.layout, column)
		p.keys = append(p.keys, plan.SortKey{Expr: column.Ref(), Descending: p.IntN(2) == 0, NullsFirst: p.IntN(2) == 0})
		next := streamtest.Values(p.Rand, column.Type)
		for r := range p.rows {
			p.rows[r] = append(p.rows[r], next())
		}
	}
	if p.IntN(4) == 0 {
		if slices.SortFunc(p.rows, p.compare); p.IntN(3) > 0 {
			slices.Reverse(p.rows)
		}
	}
	p.layout = append(p.layout, expr.Column{ID: expr.ColumnID(len(p.keys)), Type: types.BigInt})
	for r := range p.rows {
		p.rows[r] = append(p.rows[r], vector.IntValue(int64(r)))
	}
	return p
}

// firstDifference returns the first key in which two rows differ, and how.
func (p *problem) firstDifference(a, b streamtest.Row) (key, order int) {
	for i, key := range p.keys {
		if order := streamtest.CompareKeys(a[i], b[i], key.Descending, key.NullsFirst); order != 0 {
			return i, order
		}
	}
	return len(p.keys), 0
}

func (p *problem) compare(a, b streamtest.Row) int {
	_, order := p.firstDifference(a, b)
	return order
}

func (p *problem) sort(ctx context.Context, top, limit int64) ([]streamtest.Row, error) {
	env := streamtest.NewEnv(ctx, p.Rand, len(p.rows), memory.NewBudget(limit))
	s, err := New(env, &plan.Sort{Keys: p.keys, Top: top}, streamtest.NewStream(env.Instance, p.Rand, p.layout, p.rows), p.layout.Set())
	if err != nil {
		return nil, err
	}
	return streamtest.Drain(env, s)
}

func addSeeds(f *testing.F) {
	for seed := range uint64(150) {
		f.Add(seed, []uint32{0, 1, 2, 30, 500, 2500}[seed%6])
	}
	// These are large enough to be partitioned.
	for seed := range uint64(10) {
		f.Add(seed, uint32(2*blockRows+3000))
	}
}

const mostRows = 100_000

func FuzzSortAndTop(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, seed uint64, rows uint32) {
		p := newProblem(seed, int(rows%mostRows))
		want := slices.SortedStableFunc(slices.Values(p.rows), p.compare)
		for _, top := range []int{0, 1 + p.IntN(10), 1 + p.IntN(len(want)+5)} {
			got, err := p.sort(t.Context(), int64(top), 1<<30)
			if err != nil {
				t.Fatal(err)
			}
			if top == 0 || top > len(want) {
				top = len(want)
			}
			streamtest.Check(t, got, want[:top])
		}
	})
}

// withTable sorts a problem's rows, with breaks.
func (p *problem) withTable(t *testing.T, leading int, use func(pipeline.Env, *Table) error) {
	env := streamtest.NewEnv(t.Context(), p.Rand, len(p.rows), memory.NewBudget(1<<30))
	defer env.Memory.Close()
	err := env.Run(func() error {
		buffer, err := env.Collect(streamtest.NewStream(env.Instance, p.Rand, p.layout, p.rows))
		if err != nil {
			return err
		}
		var terms []Term
		for i, key := range p.keys {
			terms = append(terms, Term{Column: i, Descending: key.Descending, NullsFirst: key.NullsFirst})
		}
		table, err := NewTable(env, buffer, Request{Keys: Keys(buffer, terms), Breaks: true, Leading: leading}, []int{0})
		if err != nil {
			return err
		}
		return use(env, table)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func FuzzBreaks(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, seed uint64, rows uint32) {
		p := newProblem(^seed, int(rows%mostRows))
		leading := p.IntN(len(p.keys) + 1)
		p.withTable(t, leading, func(_ pipeline.Env, table *Table) error {
			for i, got := range table.Breaks {
				want := LeadingBreak
				if i > 0 {
					switch key, order := p.firstDifference(p.rows[table.Rows[i-1]], p.rows[table.Rows[i]]); {
					case order > 0:
						t.Fatalf("position %d is out of order", i)
					case order == 0:
						want = Tie
					case key >= leading:
						want = LaterBreak
					}
				}
				if got != want {
					t.Fatalf("break %d is %d, want %d", i, got, want)
				}
			}
			return nil
		})
	})
}

func FuzzSearch(f *testing.F) {
	for seed := range uint64(300) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		p := newProblem(seed, 1+int(seed%200))
		p.keys[0].NullsFirst = true
		p.withTable(t, 0, func(env pipeline.Env, table *Table) error {
			held := make([]vector.Value, len(table.Rows))
			for i, row := range table.Rows {
				held[i] = p.rows[row][0]
			}
			nulls := len(held) - len(slices.DeleteFunc(slices.Clone(held), func(v vector.Value) bool { return v.Null }))
			index, err := NewIndex(env, table.Store, 0, table.Rows, p.keys[0].Descending)
			if err == nil && p.IntN(2) == 0 {
				err = index.AddDirectory(env.Memory, nulls)
			}
			if err == nil {
				p.checkSearches(t, index, held, nulls)
			}
			return err
		})
	})
}

func (p *problem) checkSearches(t *testing.T, index *Index, held []vector.Value, nulls int) {
	const searches = 100
	compare := func(a, b vector.Value) int { return streamtest.CompareKeys(a, b, p.keys[0].Descending, true) }
	other, inOrder, pastTies := streamtest.Values(p.Rand, p.layout[0].Type), p.IntN(2) == 0, p.IntN(2) == 0
	sought, starts, ends := make([]vector.Value, searches), make([]int32, searches), make([]int32, searches)
	for i := range sought {
		sought[i] = streamtest.Pick(p.Rand, other(), streamtest.Pick(p.Rand, held...))
		starts[i], ends[i] = int32(nulls+p.IntN(len(held)-nulls+1)), int32(len(held))
		if !inOrder || i > searches/2 {
			ends[i] -= p.Int32N(ends[i] - starts[i] + 1)
		}
	}
	if inOrder {
		slices.SortFunc(sought, compare)
	}
	var v vector.Vector
	v.SetValues(p.layout[0].Type, sought...)
	got := slices.Clone(starts)
	new(Searcher).Search(index, got, ends, &v, pastTies)
	for i, want := range starts {
		for want < ends[i] && (compare(held[want], sought[i]) < 0 || pastTies && compare(held[want], sought[i]) == 0) {
			want++
		}
		if got[i] < starts[i] || got[i] > ends[i] || got[i] != want && !sought[i].Null {
			t.Fatalf("search %d, for %v from %d to %d, ended at %d, want %d", i, sought[i], starts[i], ends[i], got[i], want)
		}
	}
}

func TestMemoryLimit(t *testing.T) {
	const rows, limit = 60_000, 600 << 10
	p := newProblem(3, rows)
	var over *memory.LimitError
	if _, err := p.sort(t.Context(), 0, limit); !errors.As(err, &over) {
		t.Errorf("a sort that does not fit ended with %v", err)
	}
	if got, err := p.sort(t.Context(), 5, limit); err != nil || len(got) != 5 {
		t.Errorf("a top-N of the same rows gave %d of them, and %v", len(got), err)
	}
}

func TestCancellationStopsTheOrdering(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var key vector.Vector
	key.SetValues(types.BigInt, vector.IntValue(2), vector.IntValue(1))
	env := streamtest.NewEnv(ctx, rand.New(rand.NewPCG(1, 0)), 2, memory.NewBudget(1<<20))
	if _, err := OrderRows(env, Request{Keys: []Key{{Chunks: []*vector.Vector{&key}}}, Alone: true}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
