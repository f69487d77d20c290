package table

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi/vector"
)

func recordOf(name string, column arrow.Array) arrow.Record {
	defer column.Release()
	schema := arrow.NewSchema([]arrow.Field{{Name: name, Type: column.DataType()}}, nil)
	return array.NewRecord(schema, []arrow.Array{column}, int64(column.Len()))
}

func TestRegisteredRecords(t *testing.T) {
	allocator := arrowmemory.NewCheckedAllocator(arrowmemory.NewGoAllocator())
	defer allocator.AssertSize(t, 0)
	builder := array.NewInt64Builder(allocator)
	defer builder.Release()
	values := generate(100_000, func(row int) vector.Value {
		if row%1000 == 999 && row > 50_000 {
			builder.AppendNull()
			return vector.NullValue
		}
		builder.Append(int64(row))
		return vector.IntValue(int64(row))
	})
	whole := recordOf("n", builder.NewArray())
	var records []arrow.Record
	cuts := []int64{0, 0, 3, 10, 10, 70_001, 70_002, 100_000}
	for i, end := range cuts[1:] {
		records = append(records, whole.NewSlice(cuts[i], end))
	}
	table := must(Register(whole.Schema(), records))
	defer table.Release()
	for _, record := range append(records, whole) {
		record.Release()
	}
	checkColumns(t, table, values)
	if bounds := table.Bounds(0, 0); table.Morsels() != 5 || bounds.Max != vector.IntValue(9) || !bounds.NoNulls {
		t.Errorf("%d morsels, of which the first has bounds %+v", table.Morsels(), bounds)
	}
}

func TestBadRecords(t *testing.T) {
	buffers := []*arrowmemory.Buffer{nil, nil}
	hollow := recordOf("n", array.MakeFromData(array.NewData(arrow.PrimitiveTypes.Int8, 3, buffers, nil, 0, 0)))
	released := hollow.NewSlice(0, 0)
	released.Release()
	for message, record := range map[string]arrow.Record{
		`record 2: column 1 is "n" of type null, but the table's is "n" of type int8`: recordOf("n", array.NewNull(1)),
		"record 2: it is nil": nil,
		"has been released":   released,
	} {
		if _, err := Register(hollow.Schema(), []arrow.Record{hollow, record}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got error %v, want %q", err, message)
		}
	}
	_, err := must(Register(hollow.Schema(), []arrow.Record{hollow})).NewReader([]int{0}, nil).Column(0, nil)
	if err == nil || !strings.Contains(err.Error(), `column "n": malformed Arrow array`) {
		t.Errorf("reading an array without values: %v", err)
	}
}

func TestRange(t *testing.T) {
	for _, c := range []struct{ start, stop, step, rows int64 }{
		{0, 70_000, 1, 70_000}, {5, 5, 1, 0}, {5, 0, 1, 0}, {10, -1, -5, 3}, {math.MinInt32, math.MaxInt32, math.MaxUint32 - 1, 2},
		{math.MinInt64, math.MaxInt64, math.MaxInt64, 3}, {math.MaxInt64, math.MinInt64, math.MinInt64, 2},
	} {
		want := generate(int(c.rows), func(row int) vector.Value { return vector.IntValue(c.start + int64(row)*c.step) })
		checkColumns(t, must(NewRange("i", c.start, c.stop, c.step)), want)
	}
	vast := must(NewRange("i", 0, math.MaxInt64, 1))
	if last := vast.Bounds(vast.Morsels()-1, 0); last.Max != vector.IntValue(math.MaxInt64-1) {
		t.Errorf("the last of %d morsels has bounds %+v", vast.Morsels(), last)
	}
	for _, step := range []int64{0, 1} {
		if _, err := NewRange("i", math.MinInt64, math.MaxInt64, step); err == nil {
			t.Errorf("all integers by step %d: no error", step)
		}
	}
}
