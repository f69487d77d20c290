package table

import (
	"errors"
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// maxRangeMorsels keeps the morsels of a vast range countable.
const maxRangeMorsels = 1 << 24

// A Range is a source.Table of evenly spaced BIGINTs.
type Range struct {
	fields      []source.Field
	first, step int64
	rows        int64
	morselRows  int64
}

// NewRange returns a table of one column, which counts from start by step and ends before stop.
func NewRange(column string, start, stop, step int64) (*Range, error) {
	var rows uint64
	switch {
	case step == 0:
		return nil, errors.New("the step of a range cannot be 0")
	case step > 0 && start < stop:
		rows = (uint64(stop-start)-1)/uint64(step) + 1
	case step < 0 && start > stop:
		rows = (uint64(start-stop)-1)/uint64(-step) + 1
	}
	if rows > math.MaxInt64 {
		return nil, errors.New("the range has too many rows to count in a BIGINT")
	}
	return &Range{
		fields: []source.Field{{Name: column, Type: types.BigInt, NotNull: true}},
		first:  start, step: step, rows: int64(rows), morselRows: max(maxSegmentRows, int64(rows/maxRangeMorsels)),
	}, nil
}

// Fields implements source.Table.
func (t *Range) Fields() []source.Field { return t.fields }

// Rows implements source.Table.
func (t *Range) Rows() int64 { return t.rows }

// Morsels implements source.Table.
func (t *Range) Morsels() int { return int(uint64(t.rows+t.morselRows-1) / uint64(t.morselRows)) }

// Bounds implements source.Table.
func (t *Range) Bounds(morsel, _ int) source.Bounds {
	values := t.between(t.morsel(morsel))
	return source.Bounds{Min: vector.IntValue(values.Min), Max: vector.IntValue(values.Max), HasMinMax: true, NoNulls: true}
}

func (t *Range) morsel(i int) (start, end int64) {
	start = int64(i) * t.morselRows
	return start, start + min(t.morselRows, t.rows-start)
}

// value may overflow on the way, but wraps back to the right result.
func (t *Range) value(row int64) int64 { return t.first + row*t.step }

func (t *Range) between(start, end int64) vector.Range {
	first, last := t.value(start), t.value(end-1)
	return vector.Between(min(first, last), max(first, last))
}

// NewReader implements source.Table.
func (t *Range) NewReader([]int, *memory.Account) source.Reader {
	return &rangeReader{table: t, bounds: t.between(0, t.rows)}
}

type rangeReader struct {
	cursor
	table  *Range
	bounds vector.Range
}

func (r *rangeReader) Seek(morsel int) error {
	start, end := r.table.morsel(morsel)
	r.cursor = cursor{start: int(start), end: int(end)}
	return nil
}

func (r *rangeReader) Column(int, []int32) (vector.Loader, error) { return r, nil }

func (r *rangeReader) Load(out *vector.Vector, rows []int32) {
	n := r.length
	if rows != nil {
		n = len(rows)
	}
	out.Reset(max(r.bounds.Kind(), vector.KindInt32), n)
	out.Range = r.bounds
	if first := r.table.value(int64(r.start)); out.Kind == vector.KindInt32 {
		count(vector.Values[int32](out), int32(first), int32(r.table.step), rows)
	} else {
		count(vector.Values[int64](out), first, r.table.step, rows)
	}
}

func count[T int32 | int64](out []T, first, step T, rows []int32) {
	if rows != nil {
		for i, row := range rows {
			out[i] = first + T(row)*step
		}
		return
	}
	for i := range out {
		out[i] = first
		first += step
	}
}
