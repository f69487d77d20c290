package sql

import (
	"strconv"
	"strings"
)

func (p *parser) primary() Expr {
	switch p.token.kind {
	case numberToken:
		return p.literal(NumberLiteral, p.token.text)
	case stringToken:
		return p.literal(StringLiteral, p.token.text)
	case binaryToken:
		return p.literal(BinaryLiteral, p.token.text)
	case parameterToken:
		return p.parameter()
	}
	if e := p.keywordExpr(); e != nil {
		return e
	}
	if !p.token.isName() {
		p.expected("an expression")
	}
	return p.namedExpr()
}

// keywordExpr parses an expression that starts with a keyword or symbol. It
// returns nil if none comes next.
func (p *parser) keywordExpr() Expr {
	pos, key := p.token.Pos, p.token.key
	switch key {
	case "null":
		return p.literal(NullLiteral, "")
	case "true", "false":
		return p.literal(BooleanLiteral, key)
	case "default":
		p.advance()
		return &Default{pos}
	case "(":
		return p.parentheses()
	case "[":
		return p.list()
	case "{":
		return p.structure()
	case "*":
		return p.star(pos, Ident{})
	case ":":
		p.advance()
		if p.token.kind != wordToken || p.token.start != p.previousEnd {
			p.expected("a parameter's name right after the colon")
		}
		return p.parameter()
	case "case":
		return p.caseExpr()
	case "cast", "try_cast":
		return p.cast()
	case "array":
		if p.peek().key == "[" {
			p.advance()
			return p.list()
		}
	case "exists":
		if p.peek().key == "(" {
			p.advance()
			return &Exists{pos, p.parenthesizedQuery()}
		}
	case "interval":
		if next := p.peek(); next.kind == stringToken || next.kind == numberToken || next.kind == parameterToken ||
			next.key == "(" || next.key == "-" {
			return p.interval()
		}
	case "timestamp", "time":
		if next := p.peek().key; next == "with" || next == "without" {
			return p.typedLiteral(p.typeName())
		}
	case "current_date", "current_timestamp", "current_time", "localtime", "localtimestamp":
		if p.peek().key != "(" {
			p.advance()
			return call(pos, key)
		}
	}
	return nil
}

func (p *parser) literal(kind LiteralKind, text string) *Literal {
	literal := &Literal{p.token.Pos, kind, text}
	p.advance()
	return literal
}

func (p *parser) typedLiteral(typeName TypeName) Expr {
	text := &Literal{p.token.Pos, StringLiteral, ""}
	text.Text = p.stringValue("a string")
	return &Cast{Pos: typeName.Pos, Operand: text, Type: typeName}
}

// namedExpr parses a column, a call, a typed literal or table.*.
func (p *parser) namedExpr() Expr {
	key := p.token.key
	name := p.label("a name")
	switch {
	case p.is("("):
		return p.function(name)
	case p.token.kind == stringToken && key != "":
		return p.typedLiteral(TypeName{Pos: name.Pos, Name: key})
	}
	column := &Column{Pos: name.Pos, Name: name}
	for p.accept(".") {
		if p.is("*") {
			return p.star(column.Pos, column.Name)
		}
		name = p.label("a column name")
		if p.is("(") {
			return p.method(column, name)
		}
		if column.Table.Name != "" {
			p.checkSchema(column.Table)
		}
		column.Table, column.Name = column.Name, name
	}
	return column
}

func (p *parser) parameter() Expr {
	text, style, name := p.token.text, "?", ""
	index := len(p.parameters)
	switch {
	case text == "":
	case isDigit(text[0]):
		number, err := strconv.Atoi(text)
		if err != nil || number < 1 {
			p.fail("%s is not a parameter's number; they count from 1", excerpt(text))
		}
		style, index = "numbered", number-1
	default:
		style, name = "named", text
		if p.parameterIndex == nil {
			p.parameterIndex = map[string]int{}
		}
		if known, ok := p.parameterIndex[strings.ToLower(name)]; ok {
			index = known
		}
		p.parameterIndex[strings.ToLower(name)] = index
	}
	if p.parameterStyle != "" && p.parameterStyle != style {
		p.fail("a statement cannot mix %s and %s parameters", p.parameterStyle, style)
	}
	if index >= MaxParameters {
		p.fail("a statement can have at most %d parameters", MaxParameters)
	}
	for p.parameterStyle = style; len(p.parameters) <= index; {
		p.parameters = append(p.parameters, name)
	}
	parameter := &Parameter{p.token.Pos, index}
	p.advance()
	return parameter
}

// parentheses parses an expression, a row or a query in parentheses.
func (p *parser) parentheses() Expr {
	pos := p.token.Pos
	p.expect("(")
	var inner Expr
	if p.atQuery() {
		inner = &Subquery{pos, p.query()}
	} else {
		inner = p.expr()
	}
	if first, ok := inner.(*Subquery); ok && p.atQueryTail() {
		inner = &Subquery{pos, p.queryAfter(first.Query)}
	}
	if p.accept(",") && !p.is(")") {
		inner = &Row{pos, append([]Expr{inner}, commaList(p, p.expr)...)}
	}
	p.expect(")")
	return inner
}

func (p *parser) list() *List {
	list := &List{Pos: p.token.Pos}
	p.expect("[")
	if !p.is("]") {
		list.Values = commaList(p, p.expr)
	}
	p.expect("]")
	return list
}

func (p *parser) structure() Expr {
	pos := p.token.Pos
	p.expect("{")
	fields := commaList(p, func() Option {
		name := p.labelOrString("a field name")
		p.expect(":")
		return Option{name, p.expr()}
	})
	p.expect("}")
	return &Struct{pos, fields}
}

func (p *parser) star(pos Pos, table Ident) Expr {
	star := &Star{Pos: pos, Table: table}
	p.expect("*")
	if p.accept("exclude") {
		star.Exclude = optionallyParenthesized(p, p.column)
	}
	if p.accept("replace") {
		star.Replace = optionallyParenthesized(p, func() SelectItem { return p.renaming(p.expr()) })
	}
	if p.accept("rename") {
		star.Rename = optionallyParenthesized(p, func() SelectItem { return p.renaming(p.column()) })
	}
	return star
}

func (p *parser) renaming(e Expr) SelectItem {
	p.expect("as")
	return SelectItem{Expr: e, Alias: p.label("a column name")}
}

func (p *parser) column() *Column {
	name := p.columnName()
	if p.accept(".") {
		return &Column{name.Pos, name, p.label("a column name")}
	}
	return &Column{Pos: name.Pos, Name: name}
}

func (p *parser) caseExpr() Expr {
	e := &Case{Pos: p.token.Pos}
	p.expect("case")
	if !p.is("when") {
		e.Operand = p.expr()
	}
	for len(e.Whens) == 0 || p.is("when") {
		p.expect("when")
		condition := p.expr()
		p.expect("then")
		e.Whens = append(e.Whens, When{condition, p.expr()})
	}
	if p.accept("else") {
		e.Else = p.expr()
	}
	p.expect("end")
	return e
}

func (p *parser) cast() Expr {
	cast := &Cast{Pos: p.token.Pos, Try: p.is("try_cast")}
	p.advance()
	p.expect("(")
	cast.Operand = p.expr()
	p.expect("as")
	cast.Type = p.typeName()
	p.expect(")")
	return cast
}

func (p *parser) interval() Expr {
	pos := p.token.Pos
	p.expect("interval")
	count := p.exprAbove(postfixPrecedence)
	unit := strings.TrimSuffix(p.token.key, "s")
	switch unit {
	case "centurie":
		unit = "century"
	case "millennia":
		unit = "millennium"
	case "millennium", "century", "decade", "year", "quarter", "month", "week", "day",
		"hour", "minute", "second", "millisecond", "microsecond":
	default:
		if text, ok := count.(*Literal); !ok || text.Kind != StringLiteral {
			p.expected("a unit such as DAY", "year", "month", "week", "day", "hour", "minute", "second")
		}
		return &Cast{Pos: pos, Operand: count, Type: TypeName{Pos: pos, Name: "interval"}}
	}
	p.advance()
	p.refuse("INTERVAL ... ", "to")
	return &Interval{pos, count, unit}
}

func (p *parser) typeName() TypeName {
	p.refuse("the type ", "struct", "map", "array", "enum", "union", "row")
	name := p.name("a type")
	typeName := TypeName{Pos: name.Pos, Name: strings.ToLower(name.Name)}
	switch {
	case typeName.Name == "double" && p.accept("precision"):
		typeName.Name = "double precision"
	case strings.HasPrefix(typeName.Name, "char") && p.accept("varying"):
		typeName.Name = "varchar"
	}
	if p.is("(") {
		typeName.Arguments = parenthesized(p, p.smallInteger)
	}
	if p.accept("with", "time", "zone") {
		typeName.Name += " with time zone"
	}
	p.accept("without", "time", "zone")
	if p.is("[") {
		p.fail("list types are not supported")
	}
	return typeName
}

func (p *parser) smallInteger() int {
	number, err := strconv.ParseInt(p.token.text, 10, 32)
	if p.token.kind != numberToken || err != nil {
		p.expected("a whole number")
	}
	p.advance()
	return int(number)
}
