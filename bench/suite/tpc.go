package suite

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/oribi-db/oribi/bench/engine"
)

// TPCH returns the 22 TPC-H queries, making their data below folder if needed.
func TPCH(ctx context.Context, folder string, scale float64) (Group, error) {
	group, err := tpc(ctx, folder, "tpch", "dbgen", scale, fmt.Sprintf(`
		SELECT q.query_nr, query, coalesce(answer, '') FROM tpch_queries() q
		LEFT JOIN tpch_answers() a ON a.query_nr = q.query_nr AND scale_factor = %g ORDER BY 1`, scale))
	for i := range group.Queries {
		group.Queries[i].Ordered = group.Queries[i].Published != ""
	}
	return group, err
}

// TPCDS returns the 99 TPC-DS queries, making their data below folder if needed.
func TPCDS(ctx context.Context, folder string, scale float64) (Group, error) {
	return tpc(ctx, folder, "tpcds", "dsdgen", scale, "SELECT query_nr, query, '' FROM tpcds_queries() ORDER BY 1")
}

func tpc(ctx context.Context, folder, name, generator string, scale float64, listQueries string) (Group, error) {
	folder = filepath.Join(folder, fmt.Sprintf("%s-sf%g", name, scale))
	err := makeOnce(ctx, folder, func(path string) []string {
		return []string{
			fmt.Sprintf("CALL %s(sf = %g)", generator, scale),
			fmt.Sprintf("EXPORT DATABASE %s (FORMAT parquet)", quote(path)),
		}
	})
	if err != nil {
		return Group{}, err
	}
	group := Group{Name: name}
	if group.Tables, err = tablesIn(folder); err != nil {
		return Group{}, err
	}
	group.Queries, err = builtInQueries(ctx, listQueries)
	return group, err
}

func tablesIn(folder string) ([]Table, error) {
	files, err := os.ReadDir(folder)
	var tables []Table
	for _, file := range files {
		if name, ok := strings.CutSuffix(file.Name(), ".parquet"); ok {
			tables = append(tables, Table{Name: name, Path: filepath.Join(folder, file.Name())})
		}
	}
	return tables, err
}

func builtInQueries(ctx context.Context, list string) ([]Query, error) {
	duckdb, err := engine.OpenDuckDB(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer duckdb.Close()
	rows, err := duckdb.Query(ctx, list)
	var queries []Query
	for _, row := range rows {
		queries = append(queries, Query{Name: row[0].Text, SQL: row[1].Text, Published: row[2].Text})
	}
	return queries, err
}
