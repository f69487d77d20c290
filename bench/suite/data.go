package suite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/oribi-db/oribi/bench/engine"
)

// MakeData writes the files of the group that are missing.
func (g Group) MakeData(ctx context.Context) error {
	for _, table := range g.Tables {
		err := makeOnce(ctx, table.Path, func(path string) []string {
			return []string{fmt.Sprintf("COPY (%s) TO %s (FORMAT parquet)", table.Select, quote(path))}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// makeOnce has DuckDB write a file or folder unless it exists. An interrupted
// run leaves nothing at path, so whatever is there is whole.
func makeOnce(ctx context.Context, path string, statements func(path string) []string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	duckdb, err := engine.OpenDuckDB(ctx, runtime.GOMAXPROCS(0))
	if err != nil {
		return err
	}
	defer duckdb.Close()
	partial := fmt.Sprintf("%s.partial%d", path, os.Getpid())
	defer os.RemoveAll(partial)
	if err := duckdb.Exec(ctx, statements(partial)...); err != nil {
		return fmt.Errorf("making %s: %w", path, err)
	}
	return os.Rename(partial, path)
}

// Scan is a query for all rows of the table's file.
func (t Table) Scan() string {
	return "SELECT * FROM read_parquet(" + quote(t.Path) + ")"
}

func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
