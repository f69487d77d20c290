package oribi

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"
	"time"

	"github.com/oribi-db/oribi/internal/cell"
)

// hangTime is after how long a query is taken to hang.
const hangTime = time.Minute

// TestMain fails if the tests, which close every database, leave a goroutine behind.
func TestMain(m *testing.M) {
	before := runtime.NumGoroutine()
	status := m.Run()
	for deadline := time.Now().Add(5 * time.Second); status == 0 && runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			fmt.Println("goroutines were left running:")
			_ = pprof.Lookup("goroutine").WriteTo(os.Stdout, 1)
			status = 1
		}
	}
	os.Exit(status)
}

// open returns a database that must hold no memory once the test has closed it.
func open(t *testing.T, options Options) *DB {
	t.Helper()
	db, err := Open(options)
	must(t, err)
	t.Cleanup(func() {
		must(t, db.Close())
		if used := db.database.MemoryUsed(); used != 0 {
			t.Errorf("%d bytes are still reserved after Close", used)
		}
	})
	return db
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func queryText(t *testing.T, conn *Conn, script string, args ...any) ([][]string, error) {
	ctx, cancel := context.WithTimeout(t.Context(), hangTime)
	defer cancel()
	result, err := conn.Query(ctx, script, args...)
	if err != nil {
		return nil, err
	}
	return readText(result)
}

func readText(result *Result) (rows [][]string, err error) {
	defer result.Release()
	for result.Next() {
		columns, err := cell.Columns(result.Record())
		if err != nil {
			return nil, err
		}
		for row := range int(result.Record().NumRows()) {
			cells := make([]string, len(columns))
			for i := range columns {
				cells[i] = columns[i].Text(row)
			}
			rows = append(rows, cells)
		}
	}
	return rows, result.Err()
}
