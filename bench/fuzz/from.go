package fuzz

import (
	"fmt"
	"slices"
	"strings"
)

// A relation is a FROM clause or a part of one.
type relation struct {
	node    *node
	columns []column
	isTable bool
}

// from makes a FROM clause. Its derived tables may name the columns of outer.
func (g *generator) from(outer scope) relation {
	result := g.relation(outer)
	for g.relations > 0 && g.percent(55) {
		if !g.large && g.percent(6) {
			result = g.lateralJoin(result, outer)
			continue
		}
		right := g.relation(outer)
		if g.relations > 0 && g.percent(10) {
			right = g.join(right, g.relation(outer))
			right.node = sql("({})", right.node).or(right.node)
		}
		result = g.join(result, right)
	}
	return result
}

func (g *generator) relation(outer scope) relation {
	if g.relations > 1 && g.percent(22) {
		return g.derivedTable(outer)
	}
	alias := g.newAlias()
	switch {
	case g.shared != nil && g.percent(50):
		return relation{node: sql("shared AS " + alias), columns: outputColumns(alias, g.shared)}
	case g.percent(3):
		kinds := append(g.kinds(), integer)
		names := "(" + strings.Join([]string{"c0", "c1", "c2", "c3"}[:len(kinds)], ", ") + ")"
		return relation{node: sql("(VALUES {}) AS "+alias+names, g.tuples(kinds)), columns: outputColumns(alias, kinds)}
	}
	result := relation{node: sql(g.tableName() + " AS " + alias), isTable: true}
	for _, c := range tableColumns {
		result.columns = append(result.columns, column{alias + "." + c.name, c.kind})
	}
	return result
}

func (g *generator) newAlias() string {
	g.relations--
	g.aliases++
	return fmt.Sprint("r", g.aliases)
}

func (g *generator) derivedTable(outer scope) relation {
	alias, kinds := g.newAlias(), append(g.kinds(), integer)
	return relation{node: sql("({}) AS "+alias, g.query(outer, kinds)), columns: outputColumns(alias, kinds)}
}

func (g *generator) tuples(kinds []kind) *node {
	rows := list(", ")
	for range 1 + g.IntN(4) {
		row := list(", ")
		for _, k := range kinds {
			row.children = append(row.children, g.leaf(scope{}, k))
		}
		rows.children = append(rows.children, sql("({})", row))
	}
	return rows
}

func (g *generator) lateralJoin(left relation, outer scope) relation {
	right := g.derivedTable(outer.with(left.columns))
	joined := sql("{} "+pick(g.dice, "INNER", "LEFT")+" JOIN LATERAL {} ON true", left.node, right.node)
	return relation{node: joined.or(left.node), columns: slices.Concat(left.columns, right.columns)}
}

// tableName gives out a table of many literal rows only once, which bounds a query's work.
func (g *generator) tableName() string {
	i := g.IntN(len(g.tables))
	name := g.tables[i].name
	if len(g.tables[i].rows) == manyRows {
		g.tables = slices.Concat(g.tables[:i], g.tables[i+1:])
		g.relations = min(g.relations, 2)
	}
	return name
}

func outputColumns(alias string, kinds []kind) []column {
	columns := make([]column, len(kinds))
	for i, k := range kinds {
		columns[i] = column{fmt.Sprint(alias, ".c", i), k}
	}
	return columns
}

func (g *generator) join(left, right relation) relation {
	joinKind := pick(g.dice, "INNER", "INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI")
	result := relation{columns: slices.Concat(left.columns, right.columns)}
	if joinKind == "SEMI" || joinKind == "ANTI" {
		result.columns = left.columns
	}
	switch {
	case !g.large && joinKind == "INNER" && g.percent(8):
		result.node = sql("{} CROSS JOIN {}", left.node, right.node)
	case !g.large && left.isTable && right.isTable && g.percent(8):
		result.node = sql("{} "+joinKind+" JOIN {} USING ("+pick(g.dice, "i", "s", "i, j")+")", left.node, right.node)
	default:
		result.node = sql("{} "+joinKind+" JOIN {} ON {}", left.node, right.node, g.joinCondition(left.columns, right.columns, joinKind == "INNER"))
	}
	result.node.or(left.node, right.node)
	return result
}

func (g *generator) joinCondition(left, right []column, subqueries bool) *node {
	conditions := list(" AND ", g.firstLink(left, right))
	for g.percent(15) {
		conditions.children = append(conditions.children, g.link(left, right))
	}
	if g.percent(25) {
		both := scope{columns: slices.Concat(left, right)}
		if subqueries && g.percent(30) {
			both.subqueries = 1
		}
		conditions.children = append(conditions.children, g.expression(both, boolean, 2))
	}
	return conditions
}

func (g *generator) firstLink(left, right []column) *node {
	if g.large {
		return g.keyLink(left, right)
	}
	return g.link(left, right)
}

// link compares something of left with something of right.
func (g *generator) link(left, right []column) *node {
	k := pick(g.dice, right...).kind
	if g.percent(40) {
		k = integer
	}
	side := func(columns []column) *node {
		s := scope{columns: columns}
		if g.percent(12) {
			return g.expression(s, k, 1)
		}
		return g.column(s, k, g.leaf(s, k))
	}
	switch {
	case g.percent(5):
		a, b := g.link(left, right), g.link(left, right)
		return sql("({} OR {})", a, b).or(a, b)
	case g.percent(5):
		return sql("{} BETWEEN {} AND {}", side(left), side(right), side(right))
	case g.percent(12):
		return sql("{} "+pick(g.dice, "<", "<=", ">", ">=", "<>")+" {}", side(left), side(right))
	case g.percent(12):
		return sql("({} IS NOT DISTINCT FROM {})", side(left), side(right))
	}
	return sql("{} = {}", side(left), side(right))
}
