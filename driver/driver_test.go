package driver

import (
	"database/sql"
	"reflect"
	"strings"
	"testing"
	"time"
)

func check[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func openDB(t *testing.T) *sql.DB {
	db := check(sql.Open("oribi", "threads=2&memory_limit=1GB"))(t)
	t.Cleanup(func() { db.Close() })
	return db
}

func TestValuesAndTypes(t *testing.T) {
	db := openDB(t)
	for expression, want := range map[string]any{
		"true":                                     true,
		"(-128)::TINYINT":                          int64(-128),
		"18446744073709551615::UBIGINT":            uint64(18446744073709551615),
		"1.5::FLOAT":                               1.5,
		"12345678901234567890123456.70":            "12345678901234567890123456.70",
		"'text'":                                   "text",
		"'bytes'::BINARY":                          []byte("bytes"),
		"DATE '1969-07-20'":                        time.Date(1969, 7, 20, 0, 0, 0, 0, time.UTC),
		"TIMESTAMP '1600-01-02 03:04:05.000006'":   time.Date(1600, 1, 2, 3, 4, 5, 6000, time.UTC),
		"'2020-01-01 09:00:00+09:00'::TIMESTAMPTZ": time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC),
		"INTERVAL 2 DAY":                           "2 days",
	} {
		rows := check(db.Query("SELECT " + expression + " UNION ALL SELECT NULL ORDER BY 1"))(t)
		if got := check(rows.ColumnTypes())(t)[0].ScanType(); got != reflect.TypeOf(want) {
			t.Errorf("%s: the scan type is %v", expression, got)
		}
		var values []any
		for rows.Next() {
			values = append(values, nil)
			check(0, rows.Scan(&values[len(values)-1]))(t)
		}
		if !reflect.DeepEqual(values, []any{want, nil}) || rows.Err() != nil {
			t.Errorf("%s: got %#v, %v", expression, values, rows.Err())
		}
	}
}

func TestConnectionsShareTablesButNotSettings(t *testing.T) {
	db := openDB(t)
	first, second := check(db.Conn(t.Context()))(t), check(db.Conn(t.Context()))(t)
	defer first.Close()
	defer second.Close()
	result := check(first.ExecContext(t.Context(),
		"SET TIME ZONE 'Asia/Tokyo'; CREATE TABLE t (moment TIMESTAMPTZ); INSERT INTO t VALUES (?), (NULL)", time.Unix(0, 0)))(t)
	if changed := check(result.RowsAffected())(t); changed != 2 {
		t.Errorf("%d rows were affected, want 2", changed)
	}
	for conn, want := range map[*sql.Conn]int{first: 9, second: 0} {
		var hour int
		if err := conn.QueryRowContext(t.Context(), "SELECT max(hour(moment)) FROM t").Scan(&hour); err != nil || hour != want {
			t.Errorf("got %d, %v, want %d", hour, err, want)
		}
	}
	if _, err := openDB(t).Exec("FROM t"); err == nil {
		t.Error("another sql.DB sees the table")
	}
}

func TestRowsStream(t *testing.T) {
	stmt := check(openDB(t).Prepare("SELECT range FROM range(1000000000000) WHERE range >= $least"))(t)
	defer stmt.Close()
	var first int
	if err := stmt.QueryRow(sql.Named("least", 5000)).Scan(&first); err != nil || first != 5000 {
		t.Errorf("got %d, %v", first, err)
	}
}

func TestRefusals(t *testing.T) {
	for name, want := range map[string]string{
		"thread=2": `unknown key "thread"`, "threads=many": "threads", "memory_limit=2XB": "such as 512MB", "files=missing": "missing",
	} {
		if _, err := sql.Open("oribi", name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, want)
		}
	}
	if _, err := openDB(t).Begin(); err == nil {
		t.Error("a transaction began")
	}
}
