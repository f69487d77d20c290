package expr

import (
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/compare"
	"github.com/oribi-db/oribi/vector"
)

const (
	// maxTableSpan keeps a table over a range of integers within the second-level cache.
	maxTableSpan = 1 << 15
	// minTableRows is the fewest rows that make up for a table's fixed cost.
	minTableRows = 64
)

// A table holds a node's result for every value that its only column can have: for the
// entries of a dictionary, or for a short range of integers such as dates. It is made
// once the node has seen as many rows as that, so it never more than doubles the work.
type table struct {
	dictionary *vector.Dictionary // nil for a range
	bounds     vector.Range       // of the codes or integers
	seen       int

	results *vector.Dictionary // nil until made; may have NULLs, and then does not leave the table
	failed  bool               // some entry cannot be computed, so rows are computed one by one
	passing compare.Test       // of the codes or integers for which a condition is TRUE

	keepsNulls bool // a NULL in the column gives NULL
	offsets    vector.Vector
}

// hasTable reports whether the batch can be answered by lookups.
func (n *node) hasTable() bool {
	return n.table != nil && n.table.results != nil && n.tableFor(0) != nil
}

// tableFor returns the batch's column if a table covers it, after counting more rows towards one.
func (n *node) tableFor(rows int) *vector.Vector {
	if n.column < 0 || len(n.inputs) == 0 || n.scope.tabulating {
		return nil
	}
	column := n.scope.batch.Column(n.column)
	var bounds vector.Range
	switch {
	case column.Dict != nil:
		bounds = vector.Between(0, int64(column.Dict.Values.Len-1))
	case n.costly && !column.Const && column.Kind < vector.KindInt128 && column.Len > 1:
		if bounds = compute.RangeOf(column); bounds.Span() >= maxTableSpan {
			return nil
		}
	default:
		return nil
	}
	if n.table == nil {
		n.table = &table{keepsNulls: PropagatesNulls(n.source, n.source.Columns())}
	}
	t := n.table
	if column.Valid != nil && !t.keepsNulls {
		return nil
	}
	t.cover(column.Dict, bounds)
	if t.seen += rows; t.results == nil && !t.failed && t.seen >= max(minTableRows, t.size()) {
		t.fill(n.step, n.scope.batch.Width())
	}
	if t.results == nil {
		return nil
	}
	return column
}

func (t *table) size() int { return int(t.bounds.Span()) + 1 }

// cover moves the table to a dictionary, or stretches it over a range.
func (t *table) cover(dictionary *vector.Dictionary, bounds vector.Range) {
	if t.dictionary == dictionary && t.bounds.Covers(bounds) {
		return
	}
	if t.dictionary != dictionary || t.results != nil || t.failed {
		t.seen = 0
	}
	if both := t.bounds.Union(bounds); dictionary == nil && t.dictionary == nil && both.Known && both.Span() < maxTableSpan {
		bounds = both
	} else {
		t.seen = 0
	}
	t.dictionary, t.bounds, t.results, t.failed, t.passing = dictionary, bounds, nil, false, nil
}

// fill computes the results in a scope of their own, which leaves them unchanged for good, as a dictionary must be.
func (t *table) fill(st *step, width int) {
	domain := &vector.Vector{}
	if t.dictionary != nil {
		domain = &t.dictionary.Values
	} else {
		domain.Reset(vector.KindInt64, t.size())
		domain.Range = t.bounds
		values := vector.Values[int64](domain)
		for i := range values {
			values[i] = t.bounds.Min + int64(i)
		}
	}
	var batch vector.Batch
	batch.Reset(width, domain.Len)
	for i := range width {
		batch.Set(i, domain)
	}
	n := apart(st)
	n.scope.tabulating = true
	n.scope.enter(&batch)
	results := compute.Flatten(&vector.Vector{}, n.values())
	if t.failed = n.failed.rows() != nil; t.failed {
		return
	}
	bounds := compute.MeasureRange(results)
	if bounds.Known {
		results = compute.Convert(&vector.Vector{}, results, bounds.Kind())
	}
	t.results = &vector.Dictionary{Values: *results}
	values := &t.results.Values
	values.Range, values.Stable = bounds, t.dictionary == nil || domain.Stable
	if values.Valid != nil && values.Valid.Count(values.Len) == values.Len {
		values.Valid = nil
	}
}

// lookUpValues returns the node's values from its table, or nil if none covers the batch.
func (n *node) lookUpValues() *vector.Vector {
	column := n.tableFor(n.scope.batch.Len)
	if column == nil {
		return nil
	}
	t, out := n.table, &n.out
	codes := t.withoutDictionary(&n.flat, column)
	if t.dictionary == nil {
		t.offsets.Reset(vector.KindInt32, column.Len)
		compute.Offsets(vector.Values[int32](&t.offsets), codes, t.bounds)
		codes = &t.offsets
		codes.Range = vector.Between(0, int64(t.size()-1))
	}
	if results := &t.results.Values; results.Kind == vector.KindView && results.Valid == nil {
		out.Refer(codes)
		out.Dict, out.Valid = t.results, column.Valid
		return out
	}
	compute.Gather(out, &t.results.Values, compute.Codes(&t.offsets, codes))
	if out.Valid == nil {
		out.Valid = column.Valid
	} else {
		out.Valid.And(column.Valid)
	}
	return out
}

// withoutDictionary returns the slots of a column as plain integers, none NULL.
func (t *table) withoutDictionary(scratch, column *vector.Vector) *vector.Vector {
	scratch.Refer(column)
	if scratch.Dict, scratch.Valid = nil, nil; !scratch.Range.Known {
		scratch.Range = t.bounds
	}
	return scratch
}

// lookUpMasks sets the node's truth from its table, and reports whether one covers the batch.
func (n *node) lookUpMasks() bool {
	rows := n.scope.batch.Len
	column := n.tableFor(rows)
	if column == nil || n.table.results.Values.Valid != nil {
		return false
	}
	t, scratch := n.table, n.scope.scratch()
	if t.passing == nil {
		passing := make(vector.Bitmap, vector.BitmapWords(t.size()))
		isTrue.Mark(passing, &t.results.Values, scratch)
		t.passing = compare.NewBitmapSet(passing, t.bounds.Min, t.size())
	}
	t.passing.Mark(n.truth.reset(rows), t.withoutDictionary(&n.flat, column), scratch)
	n.truth.requireValid(column)
	return true
}
