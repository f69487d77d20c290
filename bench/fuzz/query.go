package fuzz

import (
	"fmt"
	"slices"
	"strings"
)

// A generator makes one query.
type generator struct {
	dice
	tables    []table
	large     bool
	relations int // How many more may be joined or nested.
	aliases   int
	totals    int    // How many aggregates without groups have been made.
	shared    []kind // The columns of the WITH query, if there is one.
}

func randomQuery(random dice, tables []table) *node {
	g := &generator{dice: random, tables: tables, large: tables[0].count > 0, relations: pick(random, 2, 3, 4, 5)}
	top := scope{subqueries: pick(random, 0, 0, 1, 1, 2)}
	with := g.clause(8, "WITH shared AS ({}) ", func() *node {
		kinds := append(g.kinds(), integer)
		query := g.query(scope{}, kinds)
		if len(g.tables) == len(tables) { // Otherwise it holds the table of many rows.
			g.shared, g.relations = kinds, 2
		}
		return query
	})
	kinds := g.kinds()
	if g.percent(15) {
		return sql("{}{}", with, g.block(top, append(kinds, inexact)))
	}
	query := sql("{}{}", with, g.compound(top, kinds))
	if g.percent(65) {
		return query
	}
	sorted := sql("{} {}{}", query, g.totalOrder(len(kinds)), g.clause(50, " {}", g.limit)).or(query)
	sorted.ordered = true
	return sorted
}

// clause returns an optional clause with the given chance, else nothing.
func (g *generator) clause(chance int, format string, body func() *node) *node {
	if !g.percent(chance) {
		return sql("")
	}
	return optional(format, body())
}

func (g *generator) kinds() []kind {
	kinds := make([]kind, 1+g.IntN(3))
	for i := range kinds {
		kinds[i] = pick(g.dice, exactKinds...)
	}
	return kinds
}

// query makes a query whose columns c0, c1... have the given kinds. It may name
// the columns of outer.
func (g *generator) query(outer scope, kinds []kind) *node {
	query := g.compound(outer, kinds)
	if g.percent(88) {
		return query
	}
	return sql("{} {} {}", query, g.totalOrder(len(kinds)), g.limit()).or(query)
}

func (g *generator) compound(outer scope, kinds []kind) *node {
	totals := g.totals
	left := g.block(outer, kinds)
	if g.relations <= 0 || g.percent(85) {
		return left
	}
	right := g.block(outer, kinds)
	operator := pick(g.dice, "UNION ALL", "UNION ALL", "UNION", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL")
	if len(outer.columns) > 0 && g.totals > totals {
		// In a correlated set operation, DuckDB loses the row of an aggregate of no rows.
		return left
	}
	return sql("{} "+operator+" {}", left, right).or(left, right)
}

func (g *generator) totalOrder(columns int) *node {
	keys := make([]string, columns)
	for i, position := range g.Perm(columns) {
		keys[i] = fmt.Sprint(position+1, g.direction())
	}
	return sql("ORDER BY " + strings.Join(keys, ", "))
}

func (g *generator) direction() string {
	return pick(g.dice, "", "", " DESC") + pick(g.dice, "", "", "", " NULLS FIRST", " NULLS LAST")
}

func (g *generator) limit() *node {
	return sql(fmt.Sprint("LIMIT ", pick(g.dice, 0, 1, 1, 2, 2, 3, 3, 5, 5, 20), pick(g.dice, "", "", "", " OFFSET 1", " OFFSET 4")))
}

// block makes a single SELECT.
func (g *generator) block(outer scope, kinds []kind) *node {
	switch {
	case g.percent(33):
		return g.groupedSelect(outer, kinds)
	case g.percent(18):
		return g.windowSelect(outer, kinds)
	}
	return g.plainSelect(outer, kinds)
}

func (g *generator) plainSelect(outer scope, kinds []kind) *node {
	from := g.from(outer)
	s := scope{from.columns, outer.subqueries}
	if !g.large && g.percent(10) {
		s = s.with(outer.columns)
	}
	distinct := sql("")
	if !slices.Contains(kinds, inexact) && g.percent(12) {
		distinct = optional("DISTINCT ")
	}
	outputs := selectList(kinds, func(k kind) *node { return g.operand(s, k, 2) })
	return sql("SELECT {}{} FROM {}{}", distinct, outputs, from.node, g.where(outer, from))
}

func selectList(kinds []kind, output func(kind) *node) *node {
	outputs := list(", ")
	for i, k := range kinds {
		outputs.children = append(outputs.children, sql(fmt.Sprint("{} AS c", i), output(k)))
	}
	return outputs
}

func (g *generator) where(outer scope, from relation) *node {
	conditions := list(" AND ")
	if len(outer.columns) > 0 && g.percent(65) {
		conditions.children = append(conditions.children, g.firstLink(outer.columns, from.columns))
	}
	s := scope{from.columns, outer.subqueries}
	if (!g.large || len(conditions.children) > 0) && g.percent(25) {
		s = s.with(outer.columns)
	}
	for chance := 40; g.percent(chance); chance = 20 {
		conditions.children = append(conditions.children, g.expression(s, boolean, 2))
	}
	if len(conditions.children) == 0 {
		return sql("")
	}
	return optional(" WHERE {}", conditions)
}

func (g *generator) groupedSelect(outer scope, kinds []kind) *node {
	from := g.from(outer)
	s, keys, keyList := scope{columns: from.columns}, scope{}, list(", ")
	for _, i := range g.Perm(len(from.columns))[:min(len(from.columns), pick(g.dice, 0, 1, 1, 1, 2, 3))] {
		key := from.columns[i]
		if key.kind == integer && outer.subqueries == 0 && g.percent(30) {
			key.sql = "(" + key.sql + " % 3)"
		}
		keys.columns, keyList.children = append(keys.columns, key), append(keyList.children, sql(key.sql))
	}
	if len(outer.columns) == 0 && g.percent(20) {
		s.subqueries = outer.subqueries
	}
	outputs := selectList(kinds, func(k kind) *node {
		aggregate := g.overAggregates(s, keys, k)
		switch {
		case len(keys.columns) == 0 || g.percent(45):
			return aggregate
		case k == integer && g.percent(10):
			return sql("grouping(" + pick(g.dice, keys.columns...).sql + ")")
		case k != inexact && g.percent(10):
			return sql("max({}) OVER ({})", aggregate, g.partition(keys)).or(aggregate)
		}
		return g.column(keys, k, aggregate)
	})
	groupBy := sql("")
	if len(keys.columns) == 0 {
		g.totals++
	} else {
		plain := optional(" GROUP BY {}", keyList)
		if groupBy = plain; g.percent(25) {
			form := pick(g.dice, "ROLLUP", "CUBE", "GROUPING SETS")
			if len(outer.columns) > 0 {
				// DuckDB is no oracle for a correlated total of no rows: count(*) sees that row, and max does not.
				form = "GROUPING SETS"
			}
			groupBy = sql(" GROUP BY "+form+" ({})", keyList).or(plain)
		}
	}
	having := g.clause(20, " HAVING {}", func() *node {
		k := pick(g.dice, exactKinds...)
		return sql("{} "+pick(g.dice, ">", "<=", "<>")+" {}", g.aggregate(s, k), g.operand(scope{keys.columns, outer.subqueries}, k, 1))
	})
	return sql("SELECT {} FROM {}{}{}{}", outputs, from.node, g.where(outer, from), groupBy, having)
}
