package suite

import (
	"fmt"
	"path/filepath"
)

const factRows = 6 << 20

// Aggregates returns GROUP BY queries over one table, with data below folder. Scale multiplies its rows.
func Aggregates(folder string, scale float64) Group {
	rows := max(1000, int(factRows*scale))
	// random draws the same numbers for the same name.
	random := func(name string, distinct int) string {
		return fmt.Sprintf("(hash(hash(range, '%s')) %% %d)::BIGINT", name, distinct)
	}
	sparse := func(id string) string { return "(hash(" + id + ") >> 1)::BIGINT" }
	columns := ""
	for _, column := range [][2]string{
		{"dense_10", random("a", 10)}, {"dense_1k", random("b", 1000)}, {"dense_100k", random("c", 100_000)}, {"dense_1m", random("d", 1_000_000)},
		{"sparse_1k", sparse(random("e", 1000))}, {"sparse_100k", sparse(random("f", 100_000))},
		{"sparse_1m", sparse(random("g", 1_000_000))}, {"sparse_all", sparse("range")},
		{"short_100", "'k' || " + random("h", 100)}, {"long_100k", "'customer-' || " + sparse(random("i", 100_000))},
		{"long_all", "'order-' || " + sparse("range")}, {"sorted", "range // 4 * 3"},
		{"nullable", "nullif(" + random("j", 20) + ", 7)"}, {"price", "(" + random("k", 10_000_000) + " / 100)::DECIMAL(12,2)"},
		{"x", random("l", 1_000_000) + " / 8"},
	} {
		columns += fmt.Sprintf("%s AS %s, ", column[1], column[0])
	}
	facts := Table{
		Name: "facts", Path: filepath.Join(folder, fmt.Sprintf("aggregates-sf%g", scale), "facts.parquet"),
		Select: fmt.Sprintf("SELECT %s%s AS v FROM range(%d)", columns, random("v", 1000), rows),
	}
	return Group{Name: "aggregates", Tables: []Table{facts}, Queries: aggregateQueries()}
}

func aggregateQueries() []Query {
	queries := []Query{
		{Name: "whole/sums", SQL: "SELECT count(*), sum(v), sum(price), avg(x), avg(nullable) FROM facts"},
		{Name: "whole/extremes", SQL: "SELECT min(price + v), max(x * 2), max(long_100k) FROM facts"},
		{Name: "whole/filters", SQL: "SELECT count(*) FILTER (WHERE v < 100), sum(price) FILTER (WHERE nullable > 3) FROM facts"},
		{Name: "whole/median", SQL: "SELECT median(x) FROM facts"},
	}
	// An outer query reduces the groups, so that little time goes into fetching them.
	grouped := func(name, keys, first, second string) {
		queries = append(queries, Query{Name: name, SQL: fmt.Sprintf(
			"SELECT count(*), max(a), min(b) FROM (SELECT %s AS a, %s AS b FROM facts GROUP BY %s)", first, second, keys)})
	}
	for _, key := range []string{
		"dense_10", "dense_1k", "dense_100k", "dense_1m", "sparse_1k", "sparse_100k", "sparse_1m", "sparse_all",
		"short_100", "long_100k", "long_all", "sorted", "x",
	} {
		grouped("key/"+key, key, "count(*)", "sum(price)")
	}
	grouped("keys/few", "short_100, nullable", "count(*)", "sum(price)")
	grouped("keys/many", "short_100, dense_1k, sparse_1k, nullable", "count(*)", "sum(price)")
	grouped("keys/clustered", "sorted, dense_10", "count(*)", "sum(price)")
	grouped("keys/rollup", "ROLLUP (short_100, dense_10, dense_1k)", "count(*)", "sum(price)")
	grouped("call/extremes", "dense_1k", "min(x)", "max(price)")
	grouped("call/strings", "dense_1k", "min(long_all)", "max(short_100)")
	grouped("call/moments", "dense_1k", "stddev(x)", "corr(x, v)")
	grouped("call/arg_max", "dense_100k", "arg_max(v, sparse_all)", "avg(nullable)")
	grouped("call/median", "dense_1k", "median(x)", "quantile_disc(v, 0.9)")
	grouped("call/string_agg", "dense_100k", "length(string_agg(short_100))", "count(*)")
	grouped("distinct/grouped", "dense_1k", "count(DISTINCT dense_100k)", "sum(v)")
	for _, column := range []string{"dense_1m", "sparse_all", "long_100k"} {
		queries = append(queries, Query{Name: "distinct/" + column, SQL: "SELECT count(DISTINCT " + column + ") FROM facts"})
	}
	return queries
}
