package engine

import (
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

func TestDuckDBScansArrowRepeatedly(t *testing.T) {
	schema := arrow.NewSchema([]arrow.Field{
		{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {Name: "name", Type: arrow.BinaryTypes.String},
	}, nil)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema,
		strings.NewReader(`[{"id": 1, "name": "one"}, {"id": 2, "name": "two"}]`))
	if err != nil {
		t.Fatal(err)
	}
	duckdb, err := OpenDuckDB(t.Context(), 2)
	if err != nil {
		t.Fatal(err)
	}
	defer duckdb.Close()
	if err := duckdb.Register("t", []arrow.Record{record, record}); err != nil {
		t.Fatal(err)
	}
	for query, want := range map[string]string{
		"SELECT count(*) FROM t a JOIN t b USING (id)": "8",
		"SELECT max(name) FROM t":                      "two",
		"SELECT max(name) FROM t WHERE id < 2":         "one",
	} {
		if rows, err := duckdb.Query(t.Context(), query); err != nil || rows[0].String() != want {
			t.Errorf("%s: got %v, %v, want %s", query, rows, err, want)
		}
	}
}
