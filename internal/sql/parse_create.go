package sql

// otherObjects are what other databases can create and drop.
var otherObjects = []string{
	"schema", "database", "sequence", "type", "macro", "function", "trigger",
	"materialized", "external", "secret",
}

func (p *parser) create(pos Pos) Statement {
	if p.is("index") || p.is("unique") {
		return p.createIndex(pos)
	}
	orReplace := p.accept("or", "replace")
	// Every table lasts as long as its database.
	_ = p.accept("temporary") || p.accept("temp")
	p.refuse("CREATE ", otherObjects...)
	view := p.accept("view")
	if !view {
		p.expect("table")
	}
	ifNotExists := p.accept("if", "not", "exists")
	if orReplace && ifNotExists {
		p.failAt(pos, "OR REPLACE and IF NOT EXISTS cannot be combined")
	}
	name := p.tableName()
	if view {
		columns, query := p.definingQuery()
		return &CreateView{pos, name, orReplace, ifNotExists, columns, query}
	}
	table := &CreateTable{Pos: pos, Name: name, OrReplace: orReplace, IfNotExists: ifNotExists}
	if p.is("as") || p.atBareNames() {
		table.ColumnNames, table.Query = p.definingQuery()
		return table
	}
	p.expect("(")
	for more := true; more; more = p.accept(",") && !p.is(")") {
		p.tableElement(table)
	}
	p.expect(")")
	p.refuse("CREATE TABLE ... ", "partitioned", "stored", "location")
	return table
}

func (p *parser) createIndex(pos Pos) Statement {
	index := &CreateIndex{Pos: pos, Unique: p.accept("unique")}
	p.expect("index")
	index.IfNotExists = p.accept("if", "not", "exists")
	index.Name = p.name("a name for the index")
	p.expect("on")
	index.Table = p.tableName()
	p.refuse("CREATE INDEX ... ", "using")
	index.Columns = parenthesized(p, func() Ident {
		key := p.orderItem().Expr
		column, ok := key.(*Column)
		if !ok || column.Table.Name != "" {
			p.failAt(key.Position(), "an index on an expression is not supported")
		}
		return column.Name
	})
	p.refuse("CREATE INDEX ... ", "where")
	return index
}

// atBareNames reports whether a list of names without types comes next.
func (p *parser) atBareNames() bool {
	ahead := p.lexer
	ahead.next()
	after := ahead.next().key
	return p.is("(") && (after == "," || after == ")")
}

func (p *parser) definingQuery() (columns []Ident, query *Query) {
	if p.is("(") {
		columns = p.columnNames()
	}
	p.expect("as")
	return columns, p.query()
}

func (p *parser) tableElement(table *CreateTable) {
	if p.constraint(table, p.columnNames) {
		return
	}
	column := ColumnDefinition{Name: p.columnName(), Type: p.typeName()}
	for {
		switch {
		case p.constraint(table, func() []Ident { return []Ident{column.Name} }):
		case p.accept("not", "null"):
			column.NotNull = true
		case p.accept("null"):
		case p.accept("default"):
			column.Default = p.exprAbove(patternPrecedence)
		default:
			p.refuse("", "collate", "generated")
			table.Columns = append(table.Columns, column)
			return
		}
	}
}

// constraint parses a key, if one comes next, over the given columns.
func (p *parser) constraint(table *CreateTable, columns func() []Ident) bool {
	if p.accept("constraint") {
		p.name("a name for the constraint")
	}
	p.refuse("the constraint ", "check", "foreign", "references")
	switch pos := p.token.Pos; {
	case p.accept("primary"):
		p.expect("key")
		if table.PrimaryKey != nil {
			p.failAt(pos, "a table can have only one PRIMARY KEY")
		}
		table.PrimaryKey = columns()
	case p.accept("unique"):
		table.Unique = append(table.Unique, columns())
	default:
		return false
	}
	return true
}
