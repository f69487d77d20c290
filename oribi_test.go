package oribi

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/parquet-go/parquet-go"
)

const endless = "SELECT a.range FROM range(1000000000000) a JOIN range(10) b ON a.range % 10 = b.range"

func TestUnreadResultHoldsNoThread(t *testing.T) {
	forEachConfiguration(t, func(t *testing.T, c configuration) {
		db := open(t, Options{Threads: 1})
		must(t, db.Exec(t.Context(), c.script()))
		unread, err := db.Query(t.Context(), "SELECT range FROM range(1000000000000)")
		must(t, err)
		defer unread.Release()
		if !unread.Next() {
			t.Fatal(unread.Err())
		}
		expect(t, db, "SELECT count(*) FROM range(20000) a JOIN range(20000) b USING (range)", "20000")
	})
}

func TestPreparedStatementSeesLargerValues(t *testing.T) {
	db := open(t, Options{})
	must(t, db.Exec(t.Context(), "CREATE TABLE t AS SELECT range AS k FROM range(4); COMPUTE STATS t"))
	stmt, err := db.Prepare("SELECT sum(a.k + b.k) FROM t a JOIN t b USING (k) WHERE a.k > ?")
	must(t, err)
	for _, want := range []string{"10", "4000000000000000010"} {
		result, err := stmt.Query(t.Context(), 1)
		must(t, err)
		if rows, err := readText(result); err != nil || rows[0][0] != want {
			t.Errorf("got %v, %v, want %s", rows, err, want)
		}
		must(t, db.Exec(t.Context(), "INSERT INTO t VALUES (2000000000000000000)"))
	}
}

func TestResultIsASnapshotInOrder(t *testing.T) {
	const rows = 500_000
	db := open(t, Options{Threads: 4})
	must(t, db.Exec(t.Context(), "CREATE TABLE t AS SELECT range AS n FROM range(?)", rows))
	result, err := db.Query(t.Context(), "SELECT n FROM t WHERE n % 2 = 0")
	must(t, err)
	defer result.Release()
	must(t, db.Exec(t.Context(), "INSERT INTO t VALUES (0); DELETE FROM t WHERE n > 5; DROP TABLE t"))
	next := int64(0)
	for result.Next() {
		for _, n := range result.Record().Column(0).(*array.Int64).Int64Values() {
			if n != next {
				t.Fatalf("got %d, want %d", n, next)
			}
			next += 2
		}
	}
	if used := db.database.MemoryUsed(); result.Err() != nil || next != rows || used != 0 {
		t.Errorf("ended at %d with %v and %d bytes reserved", next, result.Err(), used)
	}
}

func TestFewLongRowsAreStreamed(t *testing.T) {
	db := open(t, Options{})
	result, err := db.Query(t.Context(), "SELECT repeat('x', 9000000 + range) FROM range(10)")
	must(t, err)
	defer result.Release()
	want := 9_000_000
	for ; result.Next(); want++ {
		if column := result.Record().Column(0).(*array.String); column.Len() != 1 || column.ValueLen(0) != want {
			t.Fatalf("got %d rows, the first of %d bytes, want one of %d", column.Len(), column.ValueLen(0), want)
		}
	}
	if result.Err() != nil || want != 9_000_010 {
		t.Errorf("ended at %d with %v", want, result.Err())
	}
}

func TestStoppingAQueryFreesIt(t *testing.T) {
	forEachConfiguration(t, func(t *testing.T, c configuration) {
		db := open(t, Options{Threads: c.threads})
		must(t, db.Exec(t.Context(), c.script()))
		for _, query := range []string{endless, "SELECT count(*) FROM (" + endless + ")"} {
			released, err := db.Query(t.Context(), query)
			must(t, err)
			released.Release()

			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			result, err := db.Query(ctx, query)
			if err == nil {
				_, err = readText(result)
			}
			if !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("%s: got %v, want the context's error", query, err)
			}
			cancel()
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if err := db.Exec(ctx, "CREATE TABLE never AS "+endless); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v, want the context's error", err)
		}
		expect(t, db, "SHOW TABLES")
		if used := db.database.MemoryUsed(); used != 0 {
			t.Errorf("%d bytes are still reserved", used)
		}
	})
}

func TestCloseStopsQueries(t *testing.T) {
	db := open(t, Options{})
	result, err := db.Query(t.Context(), endless)
	must(t, err)
	must(t, db.Close())
	if _, err := readText(result); !errors.Is(err, ErrClosed) {
		t.Errorf("the running query ended with %v", err)
	}
	if err := db.Exec(t.Context(), "SELECT 1"); !errors.Is(err, ErrClosed) {
		t.Errorf("a later query ended with %v", err)
	}
}

func TestConcurrentInsertsLoseNoRow(t *testing.T) {
	db := open(t, Options{Threads: 2})
	must(t, db.Exec(t.Context(), "CREATE TABLE t (k INTEGER PRIMARY KEY, amount INTEGER)"))
	var writers sync.WaitGroup
	for writer := range 8 {
		writers.Go(func() {
			for i := range 25 {
				if err := db.Exec(t.Context(), "INSERT INTO t VALUES ($1, 5), (-$1, -5)", 1+writer*25+i); err != nil {
					t.Error(err)
				}
				expect(t, db, "SELECT sum(a.amount) FROM t a JOIN t b USING (k)", "0")
			}
		})
	}
	writers.Wait()
	expect(t, db, "SELECT count(*) FROM t", "400")
}

func TestArguments(t *testing.T) {
	db := open(t, Options{})
	type level int8
	seven := 7
	for _, c := range []struct {
		arg  any
		want string
	}{
		{nil, "NULL"}, {(*int)(nil), "NULL"}, {&seven, "7"}, {level(-3), "-3"}, {true, "true"}, {float32(0.1), "0.1"},
		{uint64(math.MaxUint64), "18446744073709551615"}, {"it's; --", "it's; --"}, {[]byte{0xff}, `\xFF`},
		{sql.NullInt64{Int64: 4, Valid: true}, "4"}, {90 * time.Minute, "01:30:00"},
		{time.Date(2024, 2, 29, 1, 0, 0, 0, time.FixedZone("", 7200)), "2024-02-28 23:00:00+00"},
	} {
		if rows, err := queryText(t, db.conn, "SELECT ?", c.arg); err != nil || rows[0][0] != c.want {
			t.Errorf("%#v: got %v, %v, want %s", c.arg, rows, err, c.want)
		}
	}
	rows, err := queryText(t, db.conn, "SELECT $b - $a + $b", sql.Named("a", 1), sql.Named("b", 10))
	if err != nil || rows[0][0] != "19" {
		t.Errorf("got %v, %v, want 19", rows, err)
	}
	expectError(t, db.Exec(t.Context(), "SELECT ?, ?", 1), "takes 2, but got 1")
	expectError(t, db.Exec(t.Context(), "SELECT 1", 1), "takes 0, but got 1")
	expectError(t, db.Exec(t.Context(), "SELECT $a", sql.Named("b", 1)), "$a")
	expectError(t, db.Exec(t.Context(), "SELECT ?", struct{}{}), "argument 1: unsupported type")
	expectError(t, db.Exec(t.Context(), "CREATE VIEW v AS SELECT ?", 1), "parameters")
}

func TestTypedErrors(t *testing.T) {
	db := open(t, Options{MemoryLimit: 1 << 20})
	if err, ok := errors.AsType[*SQLError](db.Exec(t.Context(), "SELECT 1;\n  SELECT nope")); !ok || err.Line != 2 || err.Column != 10 {
		t.Errorf("got %v, want an error at line 2, column 10", err)
	}
	err := db.Exec(t.Context(), "CREATE TABLE big AS SELECT range * range FROM range(3000000)")
	if _, ok := errors.AsType[*MemoryError](err); !ok {
		t.Errorf("got %v, want a MemoryError", err)
	}
	expect(t, db, "SELECT 1", "1")
}

func TestFilesStayBelowTheirDirectory(t *testing.T) {
	type row struct{ N int64 }
	outer := t.TempDir()
	inner := filepath.Join(outer, "inner")
	must(t, os.Mkdir(inner, 0o700))
	must(t, parquet.WriteFile(filepath.Join(inner, "open.parquet"), []row{{1}, {2}}))
	must(t, parquet.WriteFile(filepath.Join(outer, "private.parquet"), []row{{3}}))
	must(t, os.Symlink(filepath.Join("..", "private.parquet"), filepath.Join(inner, "link.parquet")))
	sum := func(path string) string { return fmt.Sprintf("SELECT sum(n) FROM '%s'", path) }

	db := open(t, Options{Files: inner})
	for _, path := range []string{"open.parquet", "./o*.parquet", filepath.Join(inner, "open.parquet")} {
		expect(t, db, sum(path), "3")
	}
	for _, path := range []string{"../private.parquet", "../*.parquet", filepath.Join(outer, "private.parquet")} {
		expectError(t, db.Exec(t.Context(), sum(path)), "outside the directory")
	}
	expectError(t, db.Exec(t.Context(), sum("link.parquet")), "link.parquet")
	expectError(t, open(t, Options{}).Exec(t.Context(), sum(filepath.Join(inner, "open.parquet"))), "reaches no file")
	expect(t, open(t, Options{AllFiles: true}), sum(filepath.Join(inner, "*.parquet")), "6")
}

func TestNestedColumnFailsOnlyItsReaders(t *testing.T) {
	type row struct {
		ID   int64
		Tags []string
	}
	folder := t.TempDir()
	must(t, parquet.WriteFile(filepath.Join(folder, "t.parquet"), []row{{ID: 7, Tags: []string{"a"}}}))
	db := open(t, Options{Files: folder})
	expect(t, db, "SELECT id FROM 't.parquet'", "7")
	expectError(t, db.Exec(t.Context(), "SELECT * FROM 't.parquet'"), `column "Tags" of Parquet file "t.parquet": it is nested`)
}
