package suite

import (
	"fmt"
	"path/filepath"
)

const (
	eventRows = 10_000_000
	bandRows  = 100_000
	quoteRows = 2_000_000
	// timeSpan is the range of the times of events, and of the bands and quotes that they are joined with.
	timeSpan = 1_000_000_000
)

// Sorts returns the groups whose queries sort: ORDER BY, top-N, windows, and range and ASOF joins.
func Sorts(folder string, scale float64) []Group {
	table := func(name string, rows int, columns string) Table {
		return Table{
			Name: name, Path: filepath.Join(folder, fmt.Sprintf("sorts-sf%g", scale), name+".parquet"),
			Select: fmt.Sprintf("SELECT range AS id, %s FROM range(%d)", columns, int(float64(rows)*scale)),
		}
	}
	random := func(seed string, limit int) string {
		return fmt.Sprintf("(hash(hash(range, '%s')) %% %d)::BIGINT", seed, limit)
	}
	step := int(timeSpan / (bandRows * scale))
	tables := []Table{
		table("events", eventRows, fmt.Sprintf("%s AS moment, (hash(range) >> 1)::BIGINT AS token, %s AS account, %s AS amount, %s / 7 AS price, 'region ' || %s AS region",
			random("moment", timeSpan), random("account", 10_000), random("amount", 1000), random("price", 1<<30), random("region", 25))),
		table("names", eventRows/4, fmt.Sprintf("'customer-' || (hash(range) >> 8) AS name, %s AS amount", random("amount", 1000))),
		// Bands tile the span. Their other ends overlap at random, and one in 20,000 is as wide as the span.
		table("bands", bandRows, fmt.Sprintf("range * %[1]d AS low, range * %[1]d + %[1]d - 1 AS high, range * %[1]d + CASE WHEN range %% 20000 = 0 THEN %[2]d ELSE %[3]s END AS loose",
			step, timeSpan, random("width", 3*step))),
		table("quotes", quoteRows, fmt.Sprintf("range * %d AS moment, %s AS account, %s AS bid", int(timeSpan/(quoteRows*scale)), random("quoted", 10_000), random("bid", 1000))),
	}
	var groups []Group
	for _, group := range sortQueries() {
		for i := range group.Queries {
			group.Queries[i].Name = group.Name + "/" + group.Queries[i].Name
		}
		group.Tables = tables
		groups = append(groups, group)
	}
	return groups
}

func sortQueries() []Group {
	// The offset keeps an optimizer from dropping the sort, and the sum makes it deliver every row.
	sorted := func(name, outputs, from string) Query {
		return Query{Name: name, SQL: "SELECT " + outputs + " FROM (SELECT * FROM " + from + " OFFSET 1)"}
	}
	top := func(name, from string) Query { return Query{Name: name, SQL: "SELECT * FROM " + from, Ordered: true} }
	window := func(name, call string) Query {
		return Query{Name: name, SQL: "SELECT sum(w), count(w) FROM (SELECT " + call + " AS w FROM events)"}
	}
	join := func(name, from string) Query {
		return Query{Name: name, SQL: "SELECT count(*), sum(e.amount + b.id) FROM " + from}
	}
	// Wide bands take DuckDB time in proportion to all pairs.
	const fewEvents = "(SELECT * FROM events WHERE id < 50000) e"
	const byAccount = " OVER (PARTITION BY account ORDER BY token"
	return []Group{
		{Name: "sort", Queries: []Query{
			sorted("integer", "max(token)", "events ORDER BY token"),
			sorted("double", "sum(amount)", "events ORDER BY price DESC, id"),
			sorted("three-keys", "sum(amount), max(token), max(price)", "events ORDER BY region, account DESC, moment"),
			sorted("in-order", "sum(amount)", "events ORDER BY id"),
			sorted("string", "sum(amount), max(name)", "names ORDER BY name"),
		}},
		{Name: "top", Queries: []Query{
			top("10", "events ORDER BY price DESC, id LIMIT 10"),
			top("10-ties", "events ORDER BY region, token LIMIT 10"),
			top("10-reversed", "events ORDER BY id DESC LIMIT 10"),
			top("10-string", "names ORDER BY name LIMIT 10"),
			top("50k", "events ORDER BY token LIMIT 50000"),
		}},
		{Name: "window", Queries: []Query{
			window("rank", "rank()"+byAccount+")"),
			window("lag", "lag(amount)"+byAccount+")"),
			window("partition", "sum(amount) OVER (PARTITION BY account)"),
			window("running", "sum(amount) OVER (ORDER BY token)"),
			window("rows", "max(amount)"+byAccount+" ROWS 100 PRECEDING)"),
			window("range", "sum(amount) OVER (PARTITION BY account ORDER BY moment RANGE BETWEEN 50000000 PRECEDING AND 50000000 FOLLOWING)"),
			window("median", "median(amount)"+byAccount+" ROWS 100 PRECEDING)"),
			window("distinct", "count(DISTINCT amount)"+byAccount+" ROWS 100 PRECEDING)"),
		}},
		{Name: "range", Queries: []Query{
			join("band", "events e JOIN bands b ON e.moment BETWEEN b.low AND b.high"),
			join("wide-bands", fewEvents+" JOIN bands b ON e.moment BETWEEN b.low AND b.loose"),
			join("overlap", fewEvents+" JOIN bands b ON e.moment < b.loose AND b.low < e.moment + e.amount"),
			join("asof", "events e ASOF JOIN quotes b ON e.moment >= b.moment"),
			join("asof-by-key", "events e ASOF JOIN quotes b ON e.account = b.account AND e.moment >= b.moment"),
		}},
	}
}
