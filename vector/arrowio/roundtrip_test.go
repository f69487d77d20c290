package arrowio

import (
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"
	"pgregory.net/rapid"

	_ "github.com/oribi-db/oribi/internal/seeded"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromJSON(allocator arrowmemory.Allocator, dataType arrow.DataType, values ...string) arrow.Array {
	text := "[" + strings.Join(values, ",") + "]"
	parsed, _, err := array.FromJSON(allocator, dataType, strings.NewReader(text), array.WithUseNumber())
	return must(parsed, err)
}

// A sample is an Arrow type with some values, as JSON, and what they come out as if that is spelt differently.
type sample struct {
	dataType arrow.DataType
	in, out  []string
}

func samples() []sample {
	fields := strings.Fields
	words := []string{`""`, `"a"`, `"four"`, `"twelve bytes"`, `"thirteen byte"`, `"a string that is far too long for a view"`}
	var blobs []string
	for _, word := range words {
		blobs = append(blobs, `"`+base64.StdEncoding.EncodeToString([]byte(word[1:len(word)-1]))+`"`)
	}
	dictionary := func(index, values arrow.DataType) arrow.DataType {
		return &arrow.DictionaryType{IndexType: index, ValueType: values}
	}
	interval := func(months, days, nanos int) string {
		return fmt.Sprintf(`{"months":%d,"days":%d,"nanoseconds":%d}`, months, days, nanos)
	}
	number, fixed, text := arrow.PrimitiveTypes, arrow.FixedWidthTypes, arrow.BinaryTypes
	members := []arrow.Field{{Name: "n", Type: number.Int32, Nullable: true}, {Name: "s", Type: text.String, Nullable: true}}
	lists := fields(`[] [1] [1,null,3]`)
	return []sample{
		{dataType: arrow.Null, in: fields("null")},
		{dataType: fixed.Boolean, in: fields("true false")},
		{dataType: number.Int8, in: fields("-128 0 127")},
		{dataType: number.Int16, in: fields("-32768 1 32767")},
		{dataType: number.Int32, in: fields("-2147483648 1 2147483647")},
		{dataType: number.Int64, in: fields("-9223372036854775808 1 9223372036854775807")},
		{dataType: number.Uint8, in: fields("0 127 128 255")},
		{dataType: number.Uint16, in: fields("0 32768 65535")},
		{dataType: number.Uint32, in: fields("0 2147483648 4294967295")},
		{dataType: number.Uint64, in: fields("0 9223372036854775808 18446744073709551615")},
		{dataType: fixed.Float16, in: fields("0 -1.5 2048")},
		{dataType: number.Float32, in: fields("0 -1.5 3e38")},
		{dataType: number.Float64, in: fields("0 -1.5 1e308")},
		{dataType: &arrow.Decimal128Type{Precision: 38, Scale: 2}, in: fields(`"0.01" "-300" "70000" "-9000000000" "100000000000000000000000000000"`)},
		{dataType: text.String, in: words}, {dataType: text.LargeString, in: words}, {dataType: text.StringView, in: words},
		{dataType: text.Binary, in: blobs}, {dataType: text.LargeBinary, in: blobs}, {dataType: text.BinaryView, in: blobs},
		{dataType: &arrow.FixedSizeBinaryType{ByteWidth: 13}, in: blobs[4:5]},
		{dataType: fixed.Date32, in: fields(`"1969-12-31" "2024-02-29"`)},
		{dataType: fixed.Date64, in: fields("-1 0 86400000"), out: fields("-1 0 1")},
		{dataType: fixed.Time32s, in: fields("0 86399"), out: fields("0 86399000000")},
		{dataType: fixed.Time32ms, in: fields("1"), out: fields("1000")},
		{dataType: fixed.Time64us, in: fields("1 86399999999")},
		{dataType: fixed.Time64ns, in: fields("1999"), out: fields("1")},
		{dataType: fixed.Timestamp_s, in: fields("-1 1700000000")},
		{dataType: &arrow.TimestampType{Unit: arrow.Nanosecond}, in: fields("-1 1700000000123456789")},
		{dataType: fixed.Duration_ms, in: fields("-2"), out: []string{interval(0, 0, -2e6)}},
		{dataType: fixed.MonthInterval, in: fields(`{"months":-14}`), out: []string{interval(-14, 0, 0)}},
		{dataType: fixed.DayTimeInterval, in: fields(`{"days":3,"milliseconds":-4}`), out: []string{interval(0, 3, -4e6)}},
		{dataType: fixed.MonthDayNanoInterval, in: []string{interval(1, -2, 3000), interval(0, 0, 0)}},
		{dataType: dictionary(number.Int8, text.String), in: words},
		{dataType: dictionary(number.Uint16, text.String), in: words},
		{dataType: dictionary(number.Int64, number.Int32), in: fields("7 -8")},
		{dataType: arrow.RunEndEncodedOf(number.Int16, text.String), in: words},
		{dataType: &arrow.Decimal256Type{Precision: 70, Scale: 1}, in: fields(`"1.5" "-1e60"`)},
		{dataType: arrow.ListOf(number.Int32), in: lists}, {dataType: arrow.LargeListOf(number.Int32), in: lists},
		{dataType: arrow.ListViewOf(number.Int32), in: lists},
		{dataType: arrow.FixedSizeListOf(2, fixed.Boolean), in: fields(`[true,null] [false,true]`)},
		{dataType: arrow.ListOf(text.StringView), in: []string{"[" + strings.Join(words, ",") + "]"}},
		{dataType: arrow.StructOf(members...), in: fields(`{"n":1,"s":null} {"n":null,"s":"x"}`)},
		{dataType: arrow.MapOf(text.String, number.Int32), in: fields(`[] [{"key":"a","value":1},{"key":"b","value":null}]`)},
		{dataType: arrow.SparseUnionOf(members, []arrow.UnionTypeCode{3, 7}), in: fields(`[3,1] [7,"x"]`)},
		{dataType: arrow.DenseUnionOf(members, []arrow.UnionTypeCode{3, 7}), in: fields(`[3,1] [7,"x"]`)},
	}
}

// checkInvariants checks what the rest of the engine takes for granted, under NULLs too.
func checkInvariants(t rapid.TB, v *vector.Vector) {
	t.Helper()
	if len(v.Data) != v.Slots()*v.Kind.Width() {
		t.Fatalf("%d bytes for %d slots of kind %d", len(v.Data), v.Slots(), v.Kind)
	}
	if v.Range.Known && v.Len > 0 && !v.Range.Covers(compute.MeasureRange(v)) {
		t.Fatalf("range %v does not cover %v", v.Range, compute.MeasureRange(v))
	}
	if v.Dict != nil && v.Len > 0 {
		if codes := vector.Between(0, int64(v.Dict.Values.Len-1)); !codes.Covers(compute.MeasureRange(v)) || v.Dict.Values.Valid != nil {
			t.Fatalf("codes %v for a dictionary of %d values", compute.MeasureRange(v), v.Dict.Values.Len)
		}
		checkInvariants(t, &v.Dict.Values)
	}
	if v.Kind != vector.KindView {
		return
	}
	for _, view := range vector.Values[vector.View](v) {
		text, want := view.Bytes(v.Buffers), view
		if len(text) <= vector.MaxInline {
			want = vector.ShortView(text)
		} else {
			copy(want[4:8], text)
		}
		if view != want {
			t.Fatalf("the view of %q is %v", text, view)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	for _, s := range samples() {
		if s.out == nil {
			s.out = s.in
		}
		t.Run(s.dataType.String(), rapid.MakeCheck(func(t *rapid.T) {
			allocator := arrowmemory.NewCheckedAllocator(arrowmemory.NewGoAllocator())
			defer allocator.AssertSize(t, 0)
			roundTrip(t, s, allocator)
		}))
	}
}

func roundTrip(t *rapid.T, s sample, allocator arrowmemory.Allocator) {
	var in, out []string
	lowest := rapid.IntRange(-1, 0).Draw(t, "-1 for NULLs")
	for _, pick := range rapid.SliceOfN(rapid.IntRange(lowest, len(s.in)-1), 1, 150).Draw(t, "values") {
		if in, out = append(in, "null"), append(out, "null"); pick >= 0 {
			in[len(in)-1], out[len(out)-1] = s.in[pick], s.out[pick]
		}
	}
	whole := fromJSON(allocator, s.dataType, in...)
	defer whole.Release()
	offset := rapid.IntRange(0, len(in)-1).Draw(t, "offset")
	sliced := array.NewSlice(whole, int64(offset), int64(len(in)))
	defer sliced.Release()

	window := Window{Column: must(NewColumns(sliced))[0]}
	window.Start = rapid.IntRange(0, sliced.Len()-1).Draw(t, "start")
	window.Len = sliced.Len() - window.Start
	want := out[offset+window.Start:]
	var rows []int32
	if rapid.Bool().Draw(t, "select") {
		rows = rapid.SliceOfN(rapid.Int32Range(0, int32(window.Len-1)), 1, 100).Draw(t, "rows")
		all := want
		want = nil
		for _, row := range rows {
			want = append(want, all[row])
		}
	}
	var v vector.Vector
	window.Load(&v, rows)
	checkInvariants(t, &v)

	sqlType := must(TypeOf(s.dataType))
	got, expected := must(Export(sqlType, &v)), fromJSON(allocator, DataType(sqlType), want...)
	defer got.Release()
	defer expected.Release()
	if !array.Equal(got, expected) || got.Data().Offset() != 0 {
		t.Fatalf("got %v, want %v", got, expected)
	}
	if sqlType.ID == types.OpaqueID && !arrow.TypeEqual(got.DataType(), s.dataType) {
		t.Fatalf("the type came out as %v", got.DataType())
	}
}

func TestHalfFloats(t *testing.T) {
	for bits, want := range map[uint16]float64{0x0001: 0x1p-24, 0x83ff: -1023 * 0x1p-24, 0x3c00: 1, 0xfc00: math.Inf(-1)} {
		if got := halfToFloat(bits); float64(got) != want {
			t.Errorf("%#x is %v, want %v", bits, got, want)
		}
	}
}

// TestIntegrationFiles takes every column of Arrow's own test files in and out.
func TestIntegrationFiles(t *testing.T) {
	shared := os.Getenv("ORIBI_SHARED")
	if shared == "" {
		t.Skip("ORIBI_SHARED is not set")
	}
	columns := 0
	for _, path := range must(filepath.Glob(filepath.Join(shared, "data", "arrow", "*.stream"))) {
		reader, err := ipc.NewReader(strings.NewReader(string(must(os.ReadFile(path)))))
		if err != nil { // a type that is newer than this version of Arrow
			continue
		}
		for reader.Next() {
			for i, column := range reader.Record().Columns() {
				if err := survives(column); err != nil {
					t.Errorf("%s, column %s: %v", filepath.Base(path), reader.Record().ColumnName(i), err)
				}
				columns++
			}
		}
		reader.Release()
	}
	if columns < 300 {
		t.Errorf("found only %d columns", columns)
	}
}

func survives(column arrow.Array) error {
	sqlType := must(TypeOf(column.DataType()))
	v, err := Import(column)
	var out arrow.Array
	if err == nil {
		out, err = Export(sqlType, v)
	}
	if err != nil {
		if sqlType == types.Interval && (strings.Contains(err.Error(), "out of range") || strings.Contains(err.Error(), "too long")) {
			return nil // these files hold spans of millions of years
		}
		return err
	}
	defer out.Release()
	again := must(Import(out))
	for row := range column.Len() {
		if v.Value(row) != again.Value(row) {
			return fmt.Errorf("row %d went in as %v and came out as %v", row, v.Value(row), again.Value(row))
		}
		// Arrow compares nested dictionaries by their indices, so compare text.
		if arrow.TypeEqual(out.DataType(), column.DataType()) && sqlType != types.Interval && out.ValueStr(row) != column.ValueStr(row) {
			return fmt.Errorf("row %d is %s, want %s", row, out.ValueStr(row), column.ValueStr(row))
		}
	}
	return nil
}
