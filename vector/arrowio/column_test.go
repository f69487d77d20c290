package arrowio

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	heap        = arrowmemory.NewGoAllocator()
	int32Type   = arrow.PrimitiveTypes.Int32
	secondValid = []byte{0b10}
)

func bytesOf[T any](values ...T) []byte { return memory.Cast[byte](values) }

// raw returns an array of exactly the given buffers, which Arrow's builders would never make.
func raw(dataType arrow.DataType, length int, children []arrow.ArrayData, contents ...[]byte) arrow.Array {
	buffers := make([]*arrowmemory.Buffer, len(contents))
	for i, bytes := range contents {
		if bytes != nil {
			buffers[i] = arrowmemory.NewBufferBytes(bytes)
		}
	}
	return array.MakeFromData(array.NewData(dataType, length, buffers, children, array.UnknownNullCount, 0))
}

func encoded(indices, values arrow.Array) arrow.Array {
	return array.NewDictionaryArray(&arrow.DictionaryType{IndexType: indices.DataType(), ValueType: values.DataType()}, indices, values)
}

func valuesOf(v *vector.Vector) (values []vector.Value) {
	for row := range v.Len {
		values = append(values, v.Value(row))
	}
	return values
}

func TestMalformedArrays(t *testing.T) {
	one := fromJSON(heap, int32Type, "1")
	children := []arrow.ArrayData{one.Data()}
	long := []byte("more than twelve bytes")
	cases := []struct {
		array   arrow.Array
		message string
	}{
		{raw(arrow.FixedWidthTypes.Boolean, 9, nil, nil, []byte{1}), "too short"},
		{raw(int32Type, 9, nil, []byte{1}, make([]byte, 36)), "too short"},
		{raw(int32Type, 1, nil, nil, nil), "too short"},
		{raw(arrow.BinaryTypes.String, 2, nil, nil, bytesOf[int32](0, 9, 2), []byte("ab")), "row 0 has offsets 0 to 9"},
		{raw(arrow.BinaryTypes.LargeString, 1, nil, nil, bytesOf[int64](-1, 1), []byte("ab")), "row 0 has offsets -1 to 1"},
		{raw(arrow.BinaryTypes.StringView, 1, nil, nil, bytesOf(vector.LongView(long, 0, 1)), long), "outside its buffer at row 0"},
		{raw(arrow.BinaryTypes.StringView, 1, nil, nil, bytesOf(vector.LongView(long, 1, 0)), long), "outside its buffer"},
		{raw(arrow.ListOf(int32Type), 1, children, nil, bytesOf[int32](0, 2)), "offsets 0 to 2"},
		{raw(arrow.ListOf(arrow.BinaryTypes.String), 1, children, nil, bytesOf[int32](0, 1)), "where the type says"},
		{raw(arrow.FixedSizeListOf(2, int32Type), 1, children, nil), "outside its values"},
		{encoded(fromJSON(heap, int32Type, "0", "1"), one), "outside its dictionary at row 1"},
		{encoded(fromJSON(heap, arrow.PrimitiveTypes.Int8, "-1"), one), "outside its dictionary"},
		{array.NewRunEndEncodedArray(fromJSON(heap, int32Type, "2", "2"), fromJSON(heap, int32Type, "1", "2"), 2, 0), "run 1 ends at 2"},
		{raw(&arrow.Decimal128Type{Precision: 2}, 1, nil, nil, bytesOf(vector.Int128From(-100))), "too many digits for DECIMAL(2,0)"},
		{raw(&arrow.Decimal128Type{Precision: 38}, 1, nil, nil, bytesOf(vector.Int128{Hi: math.MinInt64})), "too many digits"},
		{raw(arrow.FixedWidthTypes.Date64, 1, nil, nil, bytesOf[int64](math.MaxInt64)), "out of range for DATE"},
		{raw(arrow.FixedWidthTypes.Duration_s, 1, nil, nil, bytesOf[int64](math.MaxInt64)), "out of range for INTERVAL"},
		{raw(arrow.FixedWidthTypes.Time32s, 1, nil, nil, bytesOf[int32](-1)), "out of range for TIME"},
	}
	for _, c := range cases {
		if _, err := Import(c.array); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got error %v, want %q", c.array.DataType(), err, c.message)
		}
	}
}

func TestIrregularArrays(t *testing.T) {
	null, padded := vector.NullValue, vector.ShortView([]byte("ab"))
	padded[15] = 'x'
	stray := vector.LongView([]byte("more than twelve bytes"), 5, 1000)
	manyValues := make([]int32, 256)
	manyValues[200] = 7
	cases := map[string]struct {
		array arrow.Array
		want  []vector.Value
	}{
		"stray view under a NULL, and padding": {
			raw(arrow.BinaryTypes.StringView, 2, nil, secondValid, bytesOf(stray, padded)), []vector.Value{null, {Bytes: "ab"}},
		},
		"stray index under a NULL": {
			encoded(raw(int32Type, 2, nil, secondValid, bytesOf[int32](-99, 0)), fromJSON(heap, int32Type, "40")),
			[]vector.Value{null, vector.IntValue(40)},
		},
		"NULL among the values": {
			encoded(fromJSON(heap, int32Type, "1", "0"), fromJSON(heap, int32Type, "40", "null")), []vector.Value{null, vector.IntValue(40)},
		},
		"empty dictionary": {encoded(fromJSON(heap, int32Type, "null"), fromJSON(heap, arrow.BinaryTypes.String)), []vector.Value{null}},
		"unsigned index past the signed range": {
			encoded(fromJSON(heap, arrow.PrimitiveTypes.Uint8, "200"), raw(int32Type, 256, nil, nil, bytesOf(manyValues...))),
			[]vector.Value{vector.IntValue(7)},
		},
		"vast decimal under a NULL": {
			raw(&arrow.Decimal128Type{Precision: 2}, 2, nil, secondValid, bytesOf(vector.Int128{Hi: 5}, vector.Int128From(3))),
			[]vector.Value{null, vector.IntValue(3)},
		},
	}
	for name, c := range cases {
		v := must(Import(c.array))
		if checkInvariants(t, v); !slices.Equal(valuesOf(v), c.want) {
			t.Errorf("%s: got %v, want %v", name, valuesOf(v), c.want)
		}
	}
}

func TestImportSharesMemory(t *testing.T) {
	numbers := fromJSON(heap, int32Type, "1", "2")
	if v := must(Import(numbers)); &v.Data[0] != &numbers.Data().Buffers()[1].Bytes()[0] || v.Range != vector.Between(1, 2) {
		t.Errorf("integers were copied, or have range %v", v.Range)
	}
	words := fromJSON(heap, arrow.BinaryTypes.LargeString, `"more than twelve bytes"`, `"b"`)
	if v := must(Import(words)); &v.Buffers[0][0] != &words.Data().Buffers()[2].Bytes()[0] {
		t.Error("strings were copied")
	}
	if v := must(Import(fromJSON(heap, &arrow.Decimal128Type{Precision: 38}, `"300"`))); v.Kind != vector.KindInt16 {
		t.Errorf("a small decimal has kind %d", v.Kind)
	}
	chunks := must(NewColumns(encoded(fromJSON(heap, int32Type, "0"), words), encoded(fromJSON(heap, int32Type, "1"), words)))
	if first := chunks[0].whole().Dict; first != chunks[1].whole().Dict || !first.Distinct {
		t.Error("chunks do not share one distinct dictionary")
	}
	repeated := fromJSON(heap, arrow.BinaryTypes.String, `"a"`, `"a"`)
	if must(Import(encoded(fromJSON(heap, int32Type, "0"), repeated))).Dict.Distinct {
		t.Error("a dictionary with a repeated value is distinct")
	}
}

// recordSizes pushes batches of one constant string column, and returns the rows of each record.
func recordSizes(t *testing.T, value vector.Value, batches, rows int) (sizes []int) {
	schema := arrow.NewSchema([]arrow.Field{{Name: "s", Type: arrow.BinaryTypes.String, Nullable: true}}, nil)
	builder := NewRecordBuilder(schema, []types.Type{types.String}, func(record arrow.Record) error {
		defer record.Release()
		column := record.Column(0).(*array.String)
		for row := range column.Len() {
			if column.IsNull(row) != value.Null || column.Value(row) != value.Bytes {
				t.Fatalf("row %d of record %d is wrong", row, len(sizes))
			}
		}
		sizes = append(sizes, column.Len())
		return nil
	})
	var v vector.Vector
	var batch vector.Batch
	v.SetConst(types.String, value, rows)
	batch.Reset(1, rows)
	batch.Set(0, &v)
	for range batches {
		if err := builder.Push(&batch); err != nil {
			t.Fatal(err)
		}
	}
	if err := builder.Flush(); err != nil {
		t.Fatal(err)
	}
	return sizes
}

func TestRecordSizes(t *testing.T) {
	cases := []struct {
		value         vector.Value
		batches, rows int
		want          []int
	}{
		{vector.Value{Bytes: "thin"}, 6000, 3, []int{8193, 8193, 1614}},
		{vector.NullValue, 5, 2047, []int{10235}},
		{vector.Value{Bytes: strings.Repeat("x", recordBytes/4)}, 1, 10, []int{2, 3, 2, 3}},
		{vector.Value{Bytes: strings.Repeat("x", recordBytes+1)}, 1, 2, []int{1, 1}},
	}
	for _, c := range cases {
		if got := recordSizes(t, c.value, c.batches, c.rows); !slices.Equal(got, c.want) {
			t.Errorf("%d batches of %d strings of %d bytes: records of %v rows, want %v", c.batches, c.rows, len(c.value.Bytes), got, c.want)
		}
	}
}

func TestExportRefusesWhatArrowCannotHold(t *testing.T) {
	var v vector.Vector
	v.SetConst(types.String, vector.Value{Bytes: strings.Repeat("x", 1<<20)}, 2048)
	if _, err := Export(types.String, &v); err == nil || !strings.Contains(err.Error(), "2 GiB") {
		t.Errorf("2 GiB of strings: %v", err)
	}
	v.SetValues(types.Interval, vector.Value{Int: vector.Interval{Micros: math.MaxInt64 / 10}.Pack()})
	if _, err := Export(types.Interval, &v); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("a long interval: %v", err)
	}
}
