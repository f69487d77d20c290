package sql

import "slices"

func (p *parser) atQuery() bool {
	switch p.token.key {
	case "select", "with", "from", "table":
		return true
	case "values":
		return p.peek().key == "("
	}
	return false
}

// atQueryTail reports whether what comes next continues a query.
func (p *parser) atQueryTail() bool {
	switch p.token.key {
	case "union", "intersect", "except", "order", "limit", "offset", "fetch":
		return true
	}
	return false
}

func (p *parser) parenthesizedQuery() *Query {
	p.expect("(")
	query := p.query()
	p.expect(")")
	return query
}

func (p *parser) query() *Query {
	defer p.leave(p.enter())
	query := &Query{Pos: p.token.Pos}
	if p.accept("with") {
		query.Recursive = p.accept("recursive")
		query.With = commaList(p, func() *CommonTable { return p.commonTable(query.Recursive) })
		p.refuse("WITH before ", "insert", "delete", "update")
	}
	p.queryTail(query, p.queryTerm())
	return query
}

// queryAfter parses the rest of a query whose first term was at first taken for
// an expression or a table.
func (p *parser) queryAfter(first *Query) *Query {
	query := &Query{Pos: first.Pos}
	p.deepen()
	p.queryTail(query, first)
	return query
}

func (p *parser) queryTail(query *Query, first Body) {
	query.Body = p.intersections(first)
	for p.is("union") || p.is("except") {
		operation := p.setOperator()
		query.Body = p.combine(operation, query.Body, p.intersections(p.queryTerm()))
	}
	query.OrderBy = p.orderBy()
	p.limit(query)
	p.refuse("SELECT ... ", "for", "into")
}

func (p *parser) intersections(left Body) Body {
	for p.is("intersect") {
		operation := p.setOperator()
		left = p.combine(operation, left, p.queryTerm())
	}
	return left
}

var setOperators = map[string]SetOperator{"union": Union, "intersect": Intersect, "except": Except}

func (p *parser) setOperator() *SetOperation {
	operation := &SetOperation{Pos: p.token.Pos, Operator: setOperators[p.token.key]}
	p.advance()
	if operation.All = p.accept("all"); !operation.All {
		p.accept("distinct")
	}
	operation.ByName = operation.Operator == Union && p.accept("by", "name")
	return operation
}

func (p *parser) combine(operation *SetOperation, left, right Body) Body {
	if chain, ok := left.(*SetOperation); ok && chain.Operator == Union && operation.Operator == Union &&
		chain.All == operation.All && chain.ByName == operation.ByName {
		chain.Inputs = append(chain.Inputs, right)
		return chain
	}
	p.deepen()
	operation.Inputs = []Body{left, right}
	return operation
}

func (p *parser) commonTable(recursive bool) *CommonTable {
	table := &CommonTable{Alias: Alias{Name: p.name("a name for the WITH query")}}
	if p.is("(") {
		table.Columns = p.columnNames()
	}
	p.expect("as")
	if p.accept("materialized") {
		table.Materialization = Materialized
	} else if p.accept("not", "materialized") {
		table.Materialization = NotMaterialized
	}
	outer := p.recursive
	if recursive {
		p.recursive = append(outer, table)
	}
	table.Query = p.parenthesizedQuery()
	p.recursive = outer
	return table
}

func (p *parser) queryTerm() Body {
	pos := p.token.Pos
	switch {
	case p.is("("):
		return p.parenthesizedQuery()
	case p.accept("values"):
		return &Values{pos, commaList(p, func() []Expr { return parenthesized(p, p.expr) })}
	case p.accept("table"):
		return selectAll(&NamedTable{Pos: pos, Name: p.tableName()})
	}
	return p.selectBlock()
}

// AllRowsOf returns SELECT * FROM name.
func AllRowsOf(name Ident) *Query {
	return &Query{Pos: name.Pos, Body: selectAll(&NamedTable{Pos: name.Pos, Name: name})}
}

func selectAll(table Table) *Select {
	pos := table.Position()
	return &Select{Pos: pos, Items: []SelectItem{{Expr: &Star{Pos: pos}}}, From: table}
}

func (p *parser) selectBlock() *Select {
	var block *Select
	if p.accept("from") {
		block = selectAll(p.from())
		if p.is("select") {
			p.selectClause(block)
		}
	} else {
		block = &Select{Pos: p.token.Pos}
		p.selectClause(block)
		if p.accept("from") {
			block.From = p.from()
		}
	}
	block.Where = p.optionalClause("where")
	if p.accept("group") {
		p.expect("by")
		if block.GroupByAll = p.accept("all") || p.accept("*"); !block.GroupByAll {
			block.GroupBy = commaList(p, p.grouping)
		}
	}
	block.Having = p.optionalClause("having")
	block.Qualify = p.optionalClause("qualify")
	if p.accept("window") {
		block.Windows = commaList(p, p.namedWindow)
	}
	if block.Qualify == nil {
		block.Qualify = p.optionalClause("qualify")
	}
	return block
}

func (p *parser) optionalClause(word string) Expr {
	if p.accept(word) {
		return p.expr()
	}
	return nil
}

func (p *parser) selectClause(block *Select) {
	p.expect("select")
	hints := p.hints()
	if p.accept("distinct", "on") {
		block.DistinctOn = parenthesized(p, p.expr)
		hints = append(hints, p.hints()...)
	} else if block.Distinct = p.accept("distinct"); block.Distinct || p.accept("all") {
		hints = append(hints, p.hints()...)
	}
	if slices.Contains(hints, "broadcast") || slices.Contains(hints, "shuffle") {
		p.fail("a BROADCAST or SHUFFLE hint belongs right after the word JOIN")
	}
	block.StraightJoin = p.accept("straight_join") || p.accept("[", "straight_join", "]") ||
		slices.Contains(hints, "straight_join")
	block.Items = commaList(p, p.selectItem)
}

func (p *parser) selectItem() SelectItem {
	start := p.token.start
	item := SelectItem{Expr: p.expr()}
	if name, ok := item.Expr.(*Column); ok && name.Table.Name == "" && p.accept(":") {
		return SelectItem{Expr: p.expr(), Alias: name.Name}
	}
	item.Text = p.textFrom(start)
	item.Alias = p.aliasName()
	return item
}

func (p *parser) namedWindow() NamedWindow {
	name := p.name("a name for the window")
	p.expect("as")
	return NamedWindow{name, p.window()}
}

func (p *parser) grouping() Grouping {
	defer p.leave(p.enter())
	grouping := Grouping{Pos: p.token.Pos}
	switch {
	case p.accept("(", ")"):
		return grouping
	case p.accept("rollup", "("):
		grouping.Kind = Rollup
	case p.accept("cube", "("):
		grouping.Kind = Cube
	case p.accept("grouping", "sets", "("):
		grouping.Kind = GroupingSets
	default:
		grouping.Keys = []Expr{p.expr()}
		if row, ok := grouping.Keys[0].(*Row); ok {
			grouping.Keys = row.Values
		}
		return grouping
	}
	grouping.Elements = commaList(p, p.grouping)
	p.expect(")")
	return grouping
}

func (p *parser) orderBy() []OrderItem {
	if !p.accept("order") {
		return nil
	}
	p.expect("by")
	return commaList(p, p.orderItem)
}

func (p *parser) orderItem() OrderItem {
	var item OrderItem
	if pos := p.token.Pos; p.accept("all") {
		item.Expr = &Star{Pos: pos}
	} else {
		item.Expr = p.expr()
	}
	if item.Descending = p.accept("desc"); !item.Descending {
		p.accept("asc")
	}
	if p.accept("nulls", "first") {
		item.Nulls = NullsFirst
	} else if p.accept("nulls") {
		p.expect("last")
		item.Nulls = NullsLast
	}
	return item
}

func (p *parser) limit(query *Query) {
	for {
		switch {
		case query.Limit == nil && p.accept("limit", "all"):
		case query.Limit == nil && p.accept("limit"):
			query.Limit = p.expr()
			p.refuse("LIMIT ... ", "percent")
		case query.Offset == nil && p.accept("offset"):
			query.Offset = p.expr()
			p.acceptRows()
		case query.Limit == nil && (p.accept("fetch", "first") || p.accept("fetch", "next")):
			query.Limit = &Literal{p.token.Pos, NumberLiteral, "1"}
			if !p.acceptRows() {
				query.Limit = p.expr()
				p.acceptRows()
			}
			if p.is("with") {
				p.fail("FETCH ... WITH TIES is not supported")
			}
			p.expect("only")
		default:
			return
		}
	}
}

func (p *parser) acceptRows() bool { return p.accept("rows") || p.accept("row") }
