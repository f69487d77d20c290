package parquet

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// footers is shared by the tests, as it is by the queries of a database.
var footers Footers

func write[Row any](t *testing.T, rows []Row) []byte {
	var file bytes.Buffer
	if err := library.Write(&file, rows); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func testFiles(t *testing.T) fstest.MapFS {
	type first struct {
		ID    uint32
		Price float32
	}
	type second struct {
		Tags  []string
		Price float64
		ID    int32 `parquet:"id"`
	}
	type third struct{ ID string }
	whole := write(t, []first{{ID: math.MaxUint32, Price: 0.5}})
	return fstest.MapFS{
		"a1.parquet":  {Data: whole},
		"a2.parquet":  {Data: write(t, []second{{Tags: []string{"x"}, Price: 0.1, ID: -1}})},
		"b.parquet":   {Data: write(t, []third{{"one"}})},
		"bad.parquet": {Data: write(t, []third{{"\xff"}})},
		"cut":         {Data: whole[:len(whole)/2]},
		"empty":       {},
	}
}

func TestGlobUnitesColumnsByName(t *testing.T) {
	table, err := Open(testFiles(t), &footers, "a*.parquet")
	if err != nil {
		t.Fatal(err)
	}
	fields := []source.Field{
		{Name: "ID", Type: types.BigInt, NotNull: true},
		{Name: "Price", Type: types.Double, NotNull: true},
		{Name: "Tags", Type: unreadable()},
	}
	if !slices.Equal(table.Fields(), fields) {
		t.Errorf("got fields %v, want %v", table.Fields(), fields)
	}
	for field, want := range [][]vector.Value{{vector.IntValue(math.MaxUint32), vector.IntValue(-1)}, {{Float: 0.5}, {Float: 0.1}}} {
		if got, err := readField(table, field, nil); err != nil || !slices.Equal(got, want) {
			t.Errorf("field %d: got %v and %v, want %v", field, got, err, want)
		}
	}
	_, err = readField(table, 2, nil)
	wantError(t, err, `"Tags"`, `"a2.parquet"`, "nested")
}

func TestErrorsNameTheFile(t *testing.T) {
	files := testFiles(t)
	for pattern, parts := range map[string][]string{
		"missing":      {`"missing"`, "does not exist"},
		"z*":           {`no file matches "z*"`},
		"cut":          {`"cut"`, "cut short"},
		"empty":        {`"empty"`, "0 bytes"},
		"[ab]*parquet": {`"ID"`, `"a2.parquet"`, `"b.parquet"`},
		"bad.parquet":  {`"bad.parquet"`, "UTF-8"},
	} {
		table, err := Open(files, &footers, pattern)
		if err == nil {
			_, err = readField(table, 0, nil)
		}
		wantError(t, err, parts...)
	}
	table, _ := Open(files, &footers, "a1.parquet")
	files["a1.parquet"] = files["b.parquet"]
	_, err := readField(table, 0, nil)
	wantError(t, err, `"a1.parquet"`, "changed")
}

func TestStatisticsAreDistrusted(t *testing.T) {
	double := func(x float64) []byte { return library.DoubleValue(x).Bytes() }
	doubles, text := column{physical: format.Double, optional: true}, column{physical: format.ByteArray, optional: true}
	doubles.setPhysical(0)
	text.setPhysical(0)
	for name, test := range map[string]struct {
		column column
		stats  statistics
		want   source.Bounds
	}{
		"absent":      {column: doubles},
		"no NULLs":    {doubles, statistics{Nulls: thrift.New[int64](0)}, source.Bounds{NoNulls: true}},
		"NaN minimum": {column: doubles, stats: statistics{Min: double(math.NaN()), Max: double(1)}},
		"NaN may hide": {doubles, statistics{Min: double(1), Max: double(2)},
			source.Bounds{Min: vector.Value{Float: 1}, Max: vector.Value{Float: math.NaN()}, HasMinMax: true}},
		"NaN counted": {doubles, statistics{Min: double(1), Max: double(2), NaNs: thrift.New[int64](0)},
			source.Bounds{Min: vector.Value{Float: 1}, Max: vector.Value{Float: 2}, HasMinMax: true}},
		"signed bytes": {column: text, stats: statistics{LegacyMin: []byte("é"), LegacyMax: []byte("z")}},
	} {
		if got := test.column.bounds(&test.stats, 10); fmt.Sprint(got) != fmt.Sprint(test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

// TestPublicFiles reads every flat column of apache/parquet-testing, within its
// bounds, and compares it with the expected values where there are any.
func TestPublicFiles(t *testing.T) {
	shared := os.Getenv("ORIBI_SHARED")
	if shared == "" {
		t.Skip("ORIBI_SHARED is not set")
	}
	files := os.DirFS(filepath.Join(shared, "data", "parquet"))
	names, _ := fs.Glob(files, "*.parquet")
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			table, err := Open(files, &footers, name)
			if err != nil {
				t.Fatal(err)
			}
			expected, _ := fs.ReadFile(files, strings.TrimSuffix(name, ".parquet")+"_expect.csv")
			records, _ := csv.NewReader(bytes.NewReader(expected)).ReadAll()
			var failure error
			for field, described := range table.Fields() {
				values, err := readField(table, field, nil)
				switch {
				case described.Type.ID == types.OpaqueID:
					wantError(t, err, described.Name, "nested")
				case err != nil:
					failure = err
				default:
					checkPublicColumn(t, table, field, values, records)
				}
			}
			if strings.Contains(name, "corrupt-checksum") {
				wantError(t, failure, name, "checksum")
			} else if failure != nil {
				t.Error(failure)
			}
		})
	}
}

func checkPublicColumn(t *testing.T, table *Table, field int, values []vector.Value, records [][]string) {
	described, row := table.Fields()[field], 0
	for i, m := range table.morsels {
		bounds := table.Bounds(i, field)
		for _, value := range values[row:][:m.group.Rows] {
			if row++; !within(bounds, value) {
				t.Fatalf("%s: %v is outside %v", described.Name, value, bounds)
			}
			text := value.Bytes
			if described.Type.IsInteger() && !value.Null {
				text = fmt.Sprint(int64(value.Int.Lo))
			}
			if records != nil && text != records[row][field] {
				t.Fatalf("%s: row %d is %q, want %q", described.Name, row, text, records[row][field])
			}
		}
	}
}
