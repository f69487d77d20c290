package fuzz

import (
	"fmt"
	"slices"
	"strings"
)

// Large tables reach what small ones cannot: parallel builds and merges, bloom
// filters, dictionaries that overflow, and the plans that only large estimates
// pick. Their rows are computed by SQL, alike on both engines.

// keyColumns have about as many values as a large table has rows, so that a
// join on one of them stays in proportion.
var keyColumns = []string{"i", "w", "u"}

func largeTables(random dice, rows int) []table {
	prefix, offset := pick(random, "k", "a long common prefix "), pick(random, 0, 1, -500, 100_000)
	formulas := map[string]struct{ sqlType, format string }{
		"i": {"BIGINT", fmt.Sprint("# + ", offset)},
		"j": {"BIGINT", "# - 1"},
		"w": {"BIGINT", fmt.Sprint("# * ", pick(random, 7, 1009, 2654435761))},
		"d": {"DECIMAL(15,2)", "# * 0.5"},
		"f": {"DOUBLE", "# / 4"},
		"s": {"VARCHAR", "CASE # WHEN 0 THEN 'a' WHEN 1 THEN 'thirteen byte' WHEN 2 THEN '' ELSE repeat('abc', # % 7) || # END"},
		"u": {"VARCHAR", "'" + prefix + "' || #"},
		"t": {"DATE", "DATE '1994-01-01' + #::INTEGER"},
		"b": {"BOOLEAN", "# % 2 = 0"},
	}
	tables := make([]table, 5)
	for i := range tables {
		t := table{name: fmt.Sprint("t", i), count: rows / []int{1, 2, 10, 40, 1000}[i], hasStats: random.percent(60)}
		for _, column := range tableColumns {
			spread := pick(random, 3, 10, 10, 100, 300, 5000)
			if isKeyColumn(column.name) {
				spread = pick(random, t.count, t.count, t.count/3, rows) + 1
			}
			formula := formulas[column.name]
			value := strings.ReplaceAll(formula.format, "#", "("+randomNumber(random, t.count, spread)+")")
			if random.percent(30) {
				value = fmt.Sprintf("CASE WHEN %s > 0 THEN %s END", randomNumber(random, t.count, 12), value)
			}
			t.columns, t.formulas = append(t.columns, column.name+" "+formula.sqlType), append(t.formulas, value)
		}
		tables[i] = t
	}
	return tables
}

func isKeyColumn(name string) bool { return slices.Contains(keyColumns, name) }

// randomNumber returns SQL for a number below spread: sorted, in cycles or scattered.
func randomNumber(random dice, rows, spread int) string {
	return pick(random,
		fmt.Sprintf("range * %d // %d", spread, rows+1),
		fmt.Sprintf("range * 7919 %% %d", spread),
		fmt.Sprintf("(range + %d) * (range + %d) %% 1000003 %% %d", random.IntN(1e6), random.IntN(1e6), spread))
}

// keyLink is an equality that keeps a join of large relations from exploding, as far as one can.
func (g *generator) keyLink(left, right []column) *node {
	name := "." + pick(g.dice, keyColumns...)
	side := func(columns []column) (column, bool) {
		for _, i := range g.Perm(len(columns)) {
			if strings.HasSuffix(columns[i].sql, name) {
				return columns[i], true
			}
		}
		return columns[len(columns)-1], false
	}
	a, leftHasKey := side(left)
	b, rightHasKey := side(right)
	if !leftHasKey || !rightHasKey {
		name = ".i" // A derived table's last column is an integer.
		a, _ = side(left)
		b, _ = side(right)
	}
	return sql(a.sql + " = " + b.sql)
}
