package sql

import "strings"

var statementWords = []string{
	"select", "with", "values", "create", "drop", "insert", "update", "delete", "truncate", "copy",
	"set", "reset", "explain", "compute", "analyze", "show", "describe",
}

func (p *parser) statement() Statement {
	pos := p.token.Pos
	switch {
	case p.atQuery(), p.is("("):
		return p.query()
	case p.accept("create"):
		return p.create(pos)
	case p.accept("drop"):
		return p.drop(pos)
	case p.accept("insert"):
		return p.insert(pos)
	case p.accept("update"):
		return p.update(pos)
	case p.accept("delete"):
		return p.delete(pos)
	case p.accept("truncate"):
		p.accept("table")
		return &Delete{Pos: pos, Table: p.tableName()}
	case p.accept("copy"):
		return p.copy(pos)
	case p.accept("set"):
		return p.set(pos)
	case p.accept("reset"):
		return &Set{Pos: pos, Name: p.label("a setting"), Reset: true}
	case p.accept("explain"):
		return p.explain(pos)
	case p.accept("compute"):
		p.expect("stats")
		return &ComputeStats{pos, p.tableName()}
	case p.accept("analyze"):
		if p.atListEnd() {
			return &ComputeStats{Pos: pos}
		}
		return &ComputeStats{pos, p.tableName()}
	case p.accept("show"):
		return p.show(pos)
	case p.accept("describe"), p.accept("desc"):
		return p.describe(pos)
	}
	p.refuse("", "merge", "alter", "begin", "start", "commit", "rollback", "abort", "pragma", "call",
		"prepare", "execute", "attach", "use", "install", "load", "vacuum", "checkpoint", "grant", "pivot",
		"unpivot", "summarize", "export", "import")
	p.expected("a statement", statementWords...)
	return nil
}

func (p *parser) drop(pos Pos) Statement {
	if p.accept("stats") {
		return &DropStats{pos, p.tableName()}
	}
	if p.accept("index") {
		return &DropIndex{Pos: pos, IfExists: p.accept("if", "exists"), Name: p.tableName()}
	}
	p.refuse("DROP ", otherObjects...)
	drop := &Drop{Pos: pos, View: p.accept("view")}
	if !drop.View {
		p.expect("table")
	}
	drop.IfExists = p.accept("if", "exists")
	drop.Name = p.tableName()
	// Views are bound when they are used, so nothing depends on a table.
	_ = p.accept("cascade") || p.accept("restrict")
	return drop
}

func (p *parser) insert(pos Pos) Statement {
	p.refuse("INSERT ", "overwrite", "or")
	p.expect("into")
	p.accept("table")
	insert := &Insert{Pos: pos, Table: p.tableName()}
	if p.is("(") {
		if next := p.peek(); next.isName() && next.key != "values" {
			insert.Columns = p.columnNames()
		}
	}
	if insert.ByName = p.accept("by", "name"); !insert.ByName {
		p.accept("by", "position")
	}
	if insert.Columns != nil || !p.accept("default", "values") {
		insert.Query = p.query()
	}
	p.refuse("INSERT ... ", "returning")
	if p.is("on") {
		p.fail("INSERT ... ON CONFLICT is not supported")
	}
	return insert
}

func (p *parser) update(pos Pos) Statement {
	update := &Update{Pos: pos, Table: p.tableName()}
	if !p.is("set") {
		update.Alias = p.aliasName()
	}
	p.expect("set")
	update.Values = commaList(p, func() Expr {
		update.Columns = append(update.Columns, p.columnName())
		p.expect("=")
		return p.expr()
	})
	update.Where = p.optionalClause("where")
	p.refuse("UPDATE ... ", "from", "returning")
	return update
}

func (p *parser) delete(pos Pos) Statement {
	p.expect("from")
	statement := &Delete{Pos: pos, Table: p.tableName(), Alias: p.aliasName()}
	if p.accept("using") {
		matches := selectAll(p.from())
		matches.Where = p.optionalClause("where")
		statement.Where = &Exists{matches.Pos, &Query{Pos: matches.Pos, Body: matches}}
	} else {
		statement.Where = p.optionalClause("where")
	}
	p.refuse("DELETE ... ", "returning")
	return statement
}

func (p *parser) copy(pos Pos) Statement {
	statement := &Copy{Pos: pos}
	if p.is("(") {
		statement.Query = p.parenthesizedQuery()
	} else {
		statement.Query = AllRowsOf(p.tableName())
	}
	if p.is("from") {
		p.fail("COPY ... FROM is not supported; use INSERT INTO ... SELECT * FROM 'file'")
	}
	p.expect("to")
	statement.Path = p.stringValue("a path in single quotes")
	if p.accept("with") || p.is("(") {
		statement.Options = parenthesized(p, p.copyOption)
	}
	return statement
}

func (p *parser) copyOption() Option {
	name := p.label("an option")
	p.accept("=")
	switch {
	case p.is(",") || p.is(")"):
		return Option{name, &Literal{name.Pos, BooleanLiteral, "true"}}
	case p.token.isName():
		return Option{name, p.literal(StringLiteral, p.token.text)}
	}
	return Option{name, p.expr()}
}

func (p *parser) set(pos Pos) Statement {
	if p.atListEnd() {
		return &Show{Pos: pos, Kind: ShowSettings}
	}
	p.refuse("SET ", "global", "variable")
	p.accept("session")
	set := &Set{Pos: pos, Name: Ident{Pos: p.token.Pos, Name: "timezone"}}
	if !p.accept("time", "zone") {
		if set.Name = p.label("a setting"); !p.accept("to") {
			p.expect("=")
		}
	}
	if set.Reset = p.accept("default"); !set.Reset {
		set.Value = p.settingValue()
	}
	return set
}

func (p *parser) settingValue() string {
	start := p.token.start
	if p.accept("-"); p.token.kind != numberToken {
		return p.labelOrString("a value").Name
	}
	if p.advance(); p.token.kind == wordToken {
		p.advance()
	}
	return strings.ReplaceAll(p.textFrom(start), "_", "")
}

var explainFormats = map[string]ExplainFormat{"text": ExplainText, "json": ExplainJSON, "mermaid": ExplainMermaid}

func (p *parser) explain(pos Pos) Statement {
	explain := &Explain{Pos: pos}
	for more := true; more; {
		more = p.explainOption(explain)
	}
	if next := p.peek(); p.is("(") && next.isName() && next.key != "values" {
		p.advance()
		for more := true; more; more = p.accept(",") {
			if !p.explainOption(explain) {
				p.expected("ANALYZE, VERBOSE or FORMAT", "analyze", "verbose", "format")
			}
		}
		p.expect(")")
	}
	p.refuse("EXPLAIN of ", "explain", "set", "reset", "drop", "compute", "show", "describe", "desc")
	explain.Statement = p.statement()
	return explain
}

func (p *parser) explainOption(explain *Explain) bool {
	switch {
	case p.accept("analyze"), p.accept("analyse"):
		explain.Analyze = true
	case p.accept("verbose"):
		explain.Verbose = true
	case p.accept("format"):
		name := p.labelOrString("a format")
		format, ok := explainFormats[strings.ToLower(name.Name)]
		if !ok {
			p.failAt(name.Pos, "unknown EXPLAIN format %q; the formats are TEXT, JSON and MERMAID", name.Name)
		}
		explain.Format = format
	default:
		return false
	}
	return true
}

func (p *parser) show(pos Pos) Statement {
	switch {
	case p.accept("tables"), p.accept("all", "tables"):
		return &Show{Pos: pos, Kind: ShowTables}
	case p.accept("settings"):
		return &Show{Pos: pos, Kind: ShowSettings}
	case p.accept("table", "stats"):
		return &Show{pos, ShowTableStats, p.tableName()}
	case p.accept("column", "stats"):
		return &Show{pos, ShowColumnStats, p.tableName()}
	}
	p.expected("TABLES, SETTINGS, TABLE STATS or COLUMN STATS", "tables", "settings")
	return nil
}

func (p *parser) describe(pos Pos) Statement {
	p.accept("table")
	if p.atQuery() {
		return &Describe{Pos: pos, Query: p.query()}
	}
	table := p.table()
	if named, ok := table.(*NamedTable); ok {
		return &Describe{Pos: pos, Table: named.Name}
	}
	return &Describe{Pos: pos, Query: &Query{Pos: pos, Body: selectAll(table)}}
}
