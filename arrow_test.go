package oribi

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

func fromJSON(t *testing.T, allocator memory.Allocator, dataType arrow.DataType, values string) arrow.Array {
	t.Helper()
	column, _, err := array.FromJSON(allocator, dataType, strings.NewReader(values))
	must(t, err)
	return column
}

// newRecord takes over the columns, and names them a, b, c...
func newRecord(columns ...arrow.Array) arrow.Record {
	fields := make([]arrow.Field, len(columns))
	for i, column := range columns {
		fields[i] = arrow.Field{Name: string(rune('a' + i)), Type: column.DataType(), Nullable: true}
		defer column.Release()
	}
	return array.NewRecord(arrow.NewSchema(fields, nil), columns, -1)
}

func TestRegisteredRecordsAreRetainedUntilDropped(t *testing.T) {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	db := open(t, Options{})
	record := newRecord(
		fromJSON(t, allocator, arrow.PrimitiveTypes.Int32, `[1, 2, null, 4]`),
		fromJSON(t, allocator, arrow.BinaryTypes.String, `["one", "two", "three", "the fourth is a long one"]`),
		fromJSON(t, allocator, arrow.ListOf(arrow.PrimitiveTypes.Int8), `[[1], [], null, [4, null]]`))
	slice := record.NewSlice(1, 4)
	must(t, db.Register("t", slice, slice))
	record.Release()
	slice.Release()

	expectError(t, db.Exec(t.Context(), "INSERT INTO t SELECT * FROM t"), "registered")
	result, err := db.Query(t.Context(), "SELECT DISTINCT a FROM t; SELECT b, c FROM t JOIN range(5) ON a = range ORDER BY a DESC LIMIT 3")
	must(t, err)
	must(t, db.Exec(t.Context(), "DROP TABLE t"))
	rows, err := readText(result)
	if got := fmt.Sprint(rows); err != nil || got != "[[the fourth is a long one [4,null]] [the fourth is a long one [4,null]] [two []]]" {
		t.Errorf("got %s, %v", got, err)
	}
	allocator.AssertSize(t, 0)
}

func TestRecordsOutliveTheDatabase(t *testing.T) {
	db := open(t, Options{})
	result, err := db.Query(t.Context(), "CREATE TABLE t AS SELECT range, 'a string that is long ' || range FROM range(100000); FROM t")
	must(t, err)
	if !result.Next() {
		t.Fatal(result.Err())
	}
	record := result.Record()
	record.Retain()
	defer record.Release()
	result.Release()
	must(t, db.Close())
	if number, text := record.Column(0).ValueStr(7), record.Column(1).ValueStr(7); number != "7" || text != "a string that is long 7" {
		t.Errorf("got %s and %s", number, text)
	}
}

func TestRegisterRefusesBadInput(t *testing.T) {
	db := open(t, Options{})
	numbers := newRecord(fromJSON(t, memory.DefaultAllocator, arrow.PrimitiveTypes.Int32, `[1]`))
	texts := newRecord(fromJSON(t, memory.DefaultAllocator, arrow.BinaryTypes.String, `["1"]`))
	expectError(t, db.Register("t"), "no record")
	expectError(t, db.Register("t", numbers, nil), "nil")
	expectError(t, db.Register("t", numbers, texts), "record 2: column 1")
	expect(t, db, "SHOW TABLES")
}

func TestNullAmongDictionaryValuesMatchesNullSafely(t *testing.T) {
	int32s := func(values string) arrow.Array {
		return fromJSON(t, memory.DefaultAllocator, arrow.PrimitiveTypes.Int32, values)
	}
	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: arrow.PrimitiveTypes.Int32}
	forEachConfiguration(t, func(t *testing.T, c configuration) {
		db := open(t, Options{})
		must(t, db.Register("build", newRecord(array.NewDictionaryArray(dictionary, int32s(`[1, 0]`), int32s(`[40, null]`)))))
		must(t, db.Register("probe", newRecord(int32s(`[null, 40, 41]`))))
		expect(t, db, c.script()+"; SELECT count(*) FROM probe JOIN build ON probe.a <=> build.a", "2")
	})
}

func TestLargeStringKeys(t *testing.T) {
	var numbers, texts []string
	for i := range 7000 {
		numbers, texts = append(numbers, fmt.Sprint(i*i)), append(texts, fmt.Sprintf(`"%*d"`, i%30, i))
	}
	column := func(dataType arrow.DataType, values []string) arrow.Array {
		return fromJSON(t, memory.DefaultAllocator, dataType, "["+strings.Join(values, ",")+"]")
	}
	record := newRecord(column(arrow.PrimitiveTypes.Int64, numbers), column(arrow.BinaryTypes.LargeString, texts), column(arrow.BinaryTypes.String, texts))
	forEachConfiguration(t, func(t *testing.T, c configuration) {
		db := open(t, Options{})
		must(t, errors.Join(db.Register("x", record), db.Register("y", record), db.Exec(t.Context(), c.script())))
		expect(t, db, "SELECT count(*) FROM x JOIN y USING (a, b, c)", "7000")
		expect(t, db, "SELECT count(*) FROM y JOIN x ON x.a = y.a AND x.b = y.c AND x.c = y.b", "7000")
	})
}

func TestOverTwoGibibytesOfStringsAreCutIntoRecords(t *testing.T) {
	if testing.Short() {
		t.Skip("it copies 4.7 GiB")
	}
	payloads := array.NewStringBuilder(memory.DefaultAllocator)
	payload := strings.Repeat("x", 4<<20)
	for range 50 {
		payloads.Append(payload)
	}
	keys := fromJSON(t, memory.DefaultAllocator, arrow.PrimitiveTypes.Int64, "["+strings.Repeat("0,", 49)+"0]")
	db := open(t, Options{})
	must(t, db.Register("probe", newRecord(keys, payloads.NewArray())))
	result, err := db.Query(t.Context(), "SELECT b FROM probe JOIN range(24) ON a = range // 24")
	must(t, err)
	defer result.Release()
	rows := 0
	for result.Next() {
		column := result.Record().Column(0).(*array.String)
		if rows += column.Len(); column.Value(column.Len()-1) != payload {
			t.Fatalf("row %d is damaged", rows)
		}
	}
	if rows != 1200 || result.Err() != nil {
		t.Errorf("got %d rows and %v", rows, result.Err())
	}
}

func TestOneKeyLargerThanMemoryEnds(t *testing.T) {
	db := open(t, Options{MemoryLimit: 8 << 20})
	rows, err := queryText(t, db.conn, "SELECT STRAIGHT_JOIN count(*), max(b.range) FROM range(3) p JOIN range(2000000) b ON p.range = b.range // 2000000")
	if _, refused := errors.AsType[*MemoryError](err); !refused && fmt.Sprint(rows) != "[[2000000 1999999]]" {
		t.Errorf("got %v, %v, want the answer or a MemoryError", rows, err)
	}
}
