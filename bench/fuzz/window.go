package fuzz

import "strings"

// windowSelect makes a SELECT with window functions. At most one of them
// depends on the position of rows, and it orders by every column: rows that
// still tie are equal, so the result does not depend on how ties are broken.
func (g *generator) windowSelect(outer scope, kinds []kind) *node {
	from := g.from(outer)
	s := scope{columns: from.columns}
	positional := false
	outputs := selectList(kinds, func(k kind) *node {
		plain := g.operand(s, k, 1)
		switch {
		case g.percent(35):
			return plain
		case !positional && k != inexact && g.percent(50):
			positional = true
			return narrowed(g.positionalWindow(s, k), k).or(plain)
		}
		return narrowed(g.peerWindow(s, k), k).or(plain)
	})
	qualify := g.clause(15, " QUALIFY {} <= 2", func() *node {
		return sql("rank() OVER ({}ORDER BY {})", g.partition(s), g.sortKey(s))
	})
	return sql("SELECT {} FROM {}{}{}", outputs, from.node, g.where(outer, from), qualify)
}

// peerWindow makes a call that gives the same value for rows that tie.
func (g *generator) peerWindow(s scope, k kind) *node {
	ranking := map[kind][]string{integer: {"rank()", "dense_rank()"}, inexact: {"percent_rank()", "cume_dist()"}}[k]
	switch {
	case ranking != nil && g.percent(40):
		return sql(pick(g.dice, ranking...)+" OVER ({}ORDER BY {})", g.partition(s), g.sortKey(s))
	case g.percent(40):
		return sql("{} OVER ({})", g.aggregate(s, k), g.partition(s))
	case g.percent(50):
		return sql("{} OVER ({}ORDER BY {})", g.aggregate(s, k), g.partition(s), g.sortKey(s))
	}
	key := g.column(s, integer, g.leaf(s, integer))
	return sql("{} OVER ({}ORDER BY {}::BIGINT"+g.direction()+g.frame("RANGE")+")", g.aggregate(s, k), g.partition(s), key)
}

func (g *generator) positionalWindow(s scope, k kind) *node {
	var call *node
	frame := ""
	switch {
	case k == integer && g.percent(40):
		call = sql(pick(g.dice, "row_number()", "row_number()", "ntile(3)"))
	case g.percent(30):
		call = sql(pick(g.dice, "lag({})", "lead({})", "lag({}, 2)", "lead({}, 0)"), g.operand(s, k, 1))
	case g.percent(35):
		call = sql(pick(g.dice, "first_value({})", "last_value({})", "nth_value({}, 2)"), g.operand(s, k, 1))
		frame = g.frame("ROWS")
	default:
		call, frame = g.aggregate(s, k), g.frame("ROWS")
	}
	keys := make([]string, len(s.columns))
	for i, position := range g.Perm(len(keys)) {
		keys[i] = s.columns[position].sql + pick(g.dice, "", " DESC")
	}
	return sql("{} OVER ({}ORDER BY "+strings.Join(keys, ", ")+frame+")", call, g.partition(s))
}

func (g *generator) partition(s scope) *node {
	return g.clause(65, "PARTITION BY {} ", func() *node { return sql(pick(g.dice, s.columns...).sql) })
}

func (g *generator) sortKey(s scope) *node {
	return sql(pick(g.dice, s.columns...).sql + g.direction())
}

func (g *generator) frame(unit string) string {
	bounds := []string{"UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "1 FOLLOWING", "4 FOLLOWING", "UNBOUNDED FOLLOWING"}
	start, end := g.IntN(len(bounds)-1), 1+g.IntN(len(bounds)-1)
	return " " + unit + " BETWEEN " + bounds[min(start, end)] + " AND " + bounds[max(start, end)]
}
