package sort

import (
	"slices"
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// BestFirst is a table as the scan below a top-N reads it. Its morsels come in the order
// of the best first key that each may hold, and seem empty once that is past the top-N's cutoff.
// So the latest rows of a table that was loaded in order of time cost a morsel or two.
type BestFirst struct {
	source.Table
	Scan *plan.Scan

	key     plan.SortKey
	morsels []rankedMorsel
	cutoff  atomic.Pointer[vector.Value]
}

type rankedMorsel struct {
	number  int
	best    vector.Value
	unknown bool // it may hold anything
}

// NewBestFirst returns nil unless a sort is a top-N whose first key comes straight from a scan of several morsels.
func NewBestFirst(node *plan.Sort, tables []source.Table) *BestFirst {
	if node.Top <= 0 || node.Top > maxTop || len(node.Keys) == 0 {
		return nil
	}
	scan, field := sourceOf(node.Input, expr.Key(node.Keys[0].Expr))
	if scan == nil || tables[scan.Source].Morsels() < 2 {
		return nil
	}
	t := &BestFirst{Table: tables[scan.Source], Scan: scan, key: node.Keys[0]}
	t.morsels = make([]rankedMorsel, t.Morsels())
	for i := range t.morsels {
		m, bounds := &t.morsels[i], t.Table.Bounds(i, field)
		switch m.number = i; {
		case bounds.AllNulls || t.key.NullsFirst && !bounds.NoNulls:
			m.best = vector.NullValue
		case t.key.Descending:
			m.best, m.unknown = bounds.Max, !bounds.HasMinMax
		default:
			m.best, m.unknown = bounds.Min, !bounds.HasMinMax
		}
	}
	if !slices.ContainsFunc(t.morsels, func(m rankedMorsel) bool { return m.unknown }) {
		slices.SortStableFunc(t.morsels, func(a, b rankedMorsel) int { return t.compare(a.best, b.best) })
	}
	return t
}

// sourceOf returns the scan and the field that give an expression's values, if dropping a row
// there drops only the rows made from it here.
func sourceOf(node plan.Node, e *expr.Expr) (*plan.Scan, int) {
	if e.Op != expr.OpColumn {
		return nil, 0
	}
	position := node.Columns().Position(e.Column)
	if position < 0 {
		return nil, 0
	}
	switch node := node.(type) {
	case *plan.Scan:
		return node, node.Fields[position]
	case *plan.Filter:
		return sourceOf(node.Input, e)
	case *plan.Project:
		return sourceOf(node.Input, node.Bindings[position].Expr)
	case *plan.Join:
		if !node.Kind.KeepsUnmatchedRight() {
			return sourceOf(node.Left, e)
		}
	}
	return nil, 0
}

func (t *BestFirst) compare(a, b vector.Value) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null && t.key.NullsFirst, b.Null && !t.key.NullsFirst:
		return -1
	case a.Null || b.Null:
		return 1
	case t.key.Descending:
		return b.Compare(a)
	}
	return a.Compare(b)
}

// tighten notes that enough rows have been found whose first key is no worse than the given one.
func (t *BestFirst) tighten(key vector.Value) {
	if old := t.cutoff.Load(); old == nil || t.compare(key, *old) < 0 {
		t.cutoff.CompareAndSwap(old, &key) // any worker's cutoff will do
	}
}

// Bounds implements source.Table.
func (t *BestFirst) Bounds(morsel, field int) source.Bounds {
	return t.Table.Bounds(t.morsels[morsel].number, field)
}

// NewReader implements source.Table.
func (t *BestFirst) NewReader(fields []int, account *memory.Account) source.Reader {
	return &bestFirstReader{Reader: t.Table.NewReader(fields, account), table: t}
}

type bestFirstReader struct {
	source.Reader
	table   *BestFirst
	skipped bool
}

func (r *bestFirstReader) Seek(morsel int) error {
	m, cutoff := &r.table.morsels[morsel], r.table.cutoff.Load()
	if r.skipped = cutoff != nil && !m.unknown && r.table.compare(m.best, *cutoff) > 0; r.skipped {
		return nil
	}
	return r.Reader.Seek(m.number)
}

func (r *bestFirstReader) Next(limit int) (int, error) {
	if r.skipped {
		return 0, nil
	}
	return r.Reader.Next(limit)
}
