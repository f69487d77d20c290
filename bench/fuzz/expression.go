package fuzz

import (
	"regexp"
	"slices"
	"strings"
)

// A template's {kind} stands for an expression of that kind, and {a|b} for one
// of the words a and b. {this} is the kind being made, and every {same} in a
// template is one randomly chosen kind.
var placeholder = regexp.MustCompile(`\{[^}]*\}`)

const comparison = "{=|=|<>|<|<=|>|>=}"

var anyKindTemplates = []string{
	"coalesce({this}, {this})", "nullif({this}, {this})", "{least|greatest}({this}, {this})",
	"CASE WHEN {bool} THEN {this} END", "CASE WHEN {bool} THEN {this} ELSE {this} END",
	"CASE {same} WHEN {same} THEN {this} WHEN {same} THEN {this} ELSE {this} END",
}

var scalarTemplates = map[kind][]string{
	integer: {
		"({int} {+|+|*} {int})", "({int}::BIGINT - {int})", "({int} {%|//} nullif({int}, 0))", "abs({int})",
		"(-({int}::BIGINT))", "length({text})", "strpos({text}, {text})", "{year|month|day}({date})",
		"CAST({dec} AS INTEGER)", "CAST({bool} AS INTEGER)", "TRY_CAST({wide} AS TINYINT)",
		"CASE WHEN {text} = 'twelve' THEN CAST('twelve' AS INTEGER) ELSE {int} END",
		"date_diff('{day|month|year}', {date}, {date})",
	},
	extreme: {"CAST({int} AS BIGINT)", "({wide} {//|%} {2|7|1000})"},
	decimal: {
		"({dec} {+|-|*} {dec})", "({dec} {+|-|*} {int})", "{abs|floor|ceil|round}({dec})", "(-({dec}))",
		"CAST({int} AS DECIMAL(12,2))", "CAST({dec} AS DECIMAL(20,1))",
	},
	float: {"({float}::DOUBLE {+|-|*} {float})", "({int} / {2|4})", "{abs|floor|ceil|round}({float})", "CAST({int} AS DOUBLE)"},
	text: {
		"({text} || {text})", "concat({text}, {int})", "{lower|upper|trim|reverse}({text})", "CAST({int} AS VARCHAR)",
		"substring({text}, {1|2|3}, {0|1|2|13})", "{left|right}({text}, {1|2|-1|13})", "replace({text}, '{a|e|then}', '{|xy}')",
	},
	date: {"CAST({date} {+|-} INTERVAL {1|3|40} {DAY|MONTH|YEAR} AS DATE)", "CAST(date_trunc('{month|year}', {date}) AS DATE)"},
	boolean: {
		"({same} " + comparison + " {same})", "({same} " + comparison + " {same})", "({same} " + comparison + " {same})",
		"({int} " + comparison + " {int})", "({int} " + comparison + " {dec})", "({float} " + comparison + " {int})",
		"({wide} " + comparison + " {int})", "({same} IS {|NOT }NULL)", "({same} IS {|NOT }DISTINCT FROM {same})",
		"({same} {|NOT }BETWEEN {same} AND {same})", "({same} {|NOT }IN ({same}, {same}, {same}))",
		"({int} {|NOT }IN (0, 2, 3, {5|NULL}))", "({text} {|NOT }IN ('a', 'thirteen byte', {'b'|''|NULL}))",
		"({bool} AND {bool})", "({bool} OR {bool})", "({bool} OR {bool})", "(NOT {bool})", "({bool} IS {|NOT }{TRUE|FALSE})",
		"({text} {|NOT }{LIKE|LIKE|ILIKE} '{a%|%b%|%e|_|a_c|%t%e%|%|é%}')", "{starts_with|contains}({text}, {text})",
	},
	inexact: {"({int} / nullif({int}, 0))", "({dec} / nullif({dec}, 0))", "sqrt(abs({int}))"},
}

// aggregateTemplates are also the aggregates that run over windows.
var aggregateTemplates = map[kind][]string{
	integer: {"count(*)", "count({||DISTINCT }{same})", "sum({|||DISTINCT }{int})", "{min|max}({int})", "quantile_disc({int}, 0.{25|5|9})"},
	extreme: {"{min|max}({wide})"},
	decimal: {"sum({|||DISTINCT }{dec})", "{min|max}({dec})"},
	float:   {"{sum|min|max}({float})"},
	text:    {"{min|max}({text})"},
	date:    {"{min|max}({date})"},
	boolean: {"{bool_and|bool_or}({bool})"},
	inexact: {"avg({|||DISTINCT }{int})", "avg({dec})", "avg({float})", "{stddev_samp|var_pop|median}({int})"},
}

// A column is something that an expression can name.
type column struct {
	sql  string
	kind kind
}

// A scope is what an expression may use.
type scope struct {
	columns []column
	// subqueries is how deep subqueries may still nest.
	subqueries int
}

func (s scope) with(columns []column) scope {
	return scope{slices.Concat(s.columns, columns), s.subqueries}
}

func (s scope) flat() scope { return scope{columns: s.columns} }

func (g *generator) expression(s scope, k kind, depth int) *node {
	leaf := g.leaf(s, k)
	switch {
	case depth == 0:
		return leaf
	case s.subqueries > 0 && k != inexact && g.percent(8):
		return g.scalarSubquery(s, k).or(leaf)
	case s.subqueries > 0 && k == boolean && g.percent(25):
		return g.subqueryTest(s).or(leaf)
	case k != inexact && g.percent(15):
		return g.expand(pick(g.dice, anyKindTemplates...), s, k, depth).or(leaf)
	}
	return g.expand(pick(g.dice, scalarTemplates[k]...), s, k, depth).or(leaf)
}

// operand is an expression that is most often a plain column.
func (g *generator) operand(s scope, k kind, depth int) *node {
	if k != boolean && k != inexact && g.percent(65) {
		depth = 0
	}
	return g.expression(s, k, depth)
}

func (g *generator) leaf(s scope, k kind) *node {
	constant := sql("(" + literal(g.dice, k, "BIGINT", 12) + ")")
	if g.percent(2) {
		return sql("nullif({}, {})", constant, constant)
	}
	if g.percent(18) {
		return constant
	}
	return g.column(s, k, constant)
}

// column names a column of the kind, or returns fallback if there is none.
func (g *generator) column(s scope, k kind, fallback *node) *node {
	for _, i := range g.Perm(len(s.columns)) {
		if s.columns[i].kind == k {
			return sql(s.columns[i].sql)
		}
	}
	return fallback
}

func (g *generator) expand(template string, s scope, k kind, depth int) *node {
	result := &node{}
	aliases := map[kind]kind{"this": k, "same": pick(g.dice, exactKinds...)}
	result.format = placeholder.ReplaceAllStringFunc(template, func(match string) string {
		name := match[1 : len(match)-1]
		if strings.Contains(name, "|") {
			return pick(g.dice, strings.Split(name, "|")...)
		}
		childKind, isAlias := aliases[kind(name)]
		if !isAlias {
			childKind = kind(name)
		}
		child := g.operand(s, childKind, depth-1)
		result.children = append(result.children, child)
		if childKind == k {
			result.or(child)
		}
		return "{}"
	})
	return result
}

func (g *generator) aggregate(s scope, k kind) *node {
	call := g.expand(pick(g.dice, aggregateTemplates[k]...), s, k, 2)
	call.simpler = nil // An argument cannot stand for its aggregate.
	return sql("{}{}", call, g.clause(12, " FILTER (WHERE {})", func() *node { return g.expression(s.flat(), boolean, 1) }))
}

func (g *generator) scalarSubquery(s scope, k kind) *node {
	s.subqueries--
	if g.percent(25) {
		return sql("({} ORDER BY 1 LIMIT 1)", g.plainSelect(s, []kind{k}))
	}
	from := g.from(s)
	return sql("(SELECT {} FROM {}{})", g.overAggregates(scope{columns: from.columns}, s, k), from.node, g.where(s, from))
}

// narrowed casts a decimal aggregate, as DuckDB rounds whatever it unites with a DECIMAL of 38 digits.
func narrowed(aggregate *node, k kind) *node {
	if k != decimal {
		return aggregate
	}
	return sql("CAST({} AS DECIMAL(22,3))", aggregate)
}

// overAggregates is an aggregate of rows, at times within an expression that may also use others.
func (g *generator) overAggregates(rows, others scope, k kind) *node {
	aggregate := narrowed(g.aggregate(rows, k), k)
	if k == inexact || g.percent(75) {
		return aggregate
	}
	format := pick(g.dice, "coalesce({}, {})", "nullif({}, {})", "greatest({}, {})", "CASE WHEN {} IS NULL THEN {} END")
	return sql(format, aggregate, g.operand(others, k, 1)).or(aggregate)
}

func (g *generator) subqueryTest(s scope) *node {
	s.subqueries--
	k := pick(g.dice, exactKinds...)
	query := g.query(s, []kind{k})
	if g.percent(40) {
		return sql("("+pick(g.dice, "", "NOT ")+"EXISTS ({}))", query)
	}
	test := pick(g.dice, "IN", "IN", "IN", "NOT IN", "NOT IN", "= ANY", "> ANY", "<> ANY", "<= ALL", "<> ALL")
	return sql("({} "+test+" ({}))", g.operand(s.flat(), k, 1), query)
}
