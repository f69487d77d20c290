package sql

import (
	"strings"
	"unicode"
)

func (p *parser) from() Table {
	defer p.leave(p.enter())
	table := p.joins()
	for pos := p.token.Pos; p.accept(",") && !p.atListEnd(); pos = p.token.Pos {
		table = &Join{Pos: pos, Kind: CommaJoin, Left: table, Right: p.joins()}
		p.deepen()
	}
	return table
}

func (p *parser) joins() Table {
	defer p.leave(p.enter())
	table := p.table()
	// open holds the joins that have no condition yet. A second ON in a row
	// closes the last of them: a JOIN b JOIN c ON x ON y is a JOIN (b JOIN c ON x) ON y.
	var open []*Join
	for {
		if p.accept("using", "sample") {
			p.fail("USING SAMPLE is not supported")
		}
		if len(open) > 0 && (p.is("on") || p.is("using")) {
			outer := open[len(open)-1]
			open = open[:len(open)-1]
			table = nestUnder(outer, table)
			p.joinCondition(outer)
			continue
		}
		join := p.joinOperator()
		if join == nil {
			return table
		}
		join.Left, join.Right = table, p.table()
		table = join
		p.deepen()
		if !join.Natural && (join.Kind != CrossJoin || p.is("on")) {
			open = append(open, join)
		}
	}
}

// nestUnder moves the joins that follow outer in a left-deep chain into its
// right side.
func nestUnder(outer *Join, chain Table) Table {
	for join, ok := chain.(*Join); ok && join != outer; join, ok = join.Left.(*Join) {
		if join.Left == Table(outer) {
			join.Left, outer.Right = outer.Right, chain
			break
		}
	}
	return outer
}

func (p *parser) joinCondition(join *Join) {
	if p.accept("using") {
		join.Using = p.columnNames()
	} else {
		join.On = p.optionalClause("on")
	}
}

// joinOperator parses the words up to JOIN and the hints after it. It returns
// nil if no join comes next.
func (p *parser) joinOperator() *Join {
	if p.token.class != clauseWord {
		return nil
	}
	p.refuse("", "positional", "pivot", "unpivot", "tablesample")
	join := &Join{Pos: p.token.Pos}
	join.Natural = p.accept("natural")
	join.AsOf = p.accept("asof")
	join.Kind = p.joinKind()
	p.expect("join")
	join.Hint = p.joinHint()
	return join
}

func (p *parser) joinKind() JoinKind {
	switch {
	case p.accept("cross"):
		return CrossJoin
	case p.accept("semi"), p.accept("left", "semi"):
		return LeftSemiJoin
	case p.accept("anti"), p.accept("left", "anti"):
		return LeftAntiJoin
	case p.accept("right", "semi"):
		return RightSemiJoin
	case p.accept("right", "anti"):
		return RightAntiJoin
	case p.accept("left", "outer"), p.accept("left"):
		return LeftJoin
	case p.accept("right", "outer"), p.accept("right"):
		return RightJoin
	case p.accept("full", "outer"), p.accept("full"):
		return FullJoin
	}
	p.accept("inner")
	return InnerJoin
}

// hints returns the hints in comments before the current token, in lower case.
func (p *parser) hints() []string {
	if p.token.hints == "" {
		return nil
	}
	return strings.FieldsFunc(strings.ToLower(p.token.hints), func(r rune) bool {
		return r == ',' || r == '+' || unicode.IsSpace(r)
	})
}

var joinHints = map[string]JoinHint{"broadcast": Broadcast, "shuffle": Shuffle}

func (p *parser) joinHint() JoinHint {
	pos, names := p.token.Pos, p.hints()
	if p.accept("[") {
		names = append(names, commaList(p, func() string { return strings.ToLower(p.label("a hint").Name) })...)
		p.expect("]")
	}
	chosen := NoHint
	for _, name := range names {
		hint, ok := joinHints[name]
		if !ok {
			panic(Unknown("join hint", Ident{Pos: pos, Name: name}, []string{"BROADCAST", "SHUFFLE"}))
		}
		if chosen != NoHint && chosen != hint {
			p.failAt(pos, "a join cannot have both the BROADCAST and the SHUFFLE hint")
		}
		chosen = hint
	}
	return chosen
}

func (p *parser) table() Table {
	pos := p.token.Pos
	p.accept("lateral")
	switch {
	case p.token.kind == stringToken:
		return &FileTable{pos, p.stringValue("a path"), p.alias()}
	case p.is("("):
		return p.parenthesizedTable()
	case p.is("values") && p.atQuery():
		return &DerivedTable{pos, &Query{Pos: pos, Body: p.queryTerm()}, p.alias()}
	}
	qualified := p.peek().key == "."
	name := p.tableName()
	if p.is("(") {
		return &FunctionTable{pos, p.tableCall(name), p.alias()}
	}
	for _, defined := range p.recursive {
		defined.NamesItself = defined.NamesItself || !qualified && strings.EqualFold(defined.Name.Name, name.Name)
	}
	return &NamedTable{pos, name, p.alias(), qualified}
}

// tableCall parses a table function's arguments, where name = value is an option.
func (p *parser) tableCall(name Ident) *Call {
	c := call(name.Pos, strings.ToLower(name.Name))
	p.expect("(")
	p.arguments(c)
	p.expect(")")
	arguments := c.Arguments[:0]
	for _, argument := range c.Arguments {
		if assignment, ok := argument.(*Binary); ok && assignment.Operator == "=" {
			if option, ok := assignment.Left.(*Column); ok {
				c.Options = append(c.Options, Option{option.Name, assignment.Right})
				continue
			}
		}
		arguments = append(arguments, argument)
	}
	c.Arguments = arguments
	return c
}

func (p *parser) parenthesizedTable() Table {
	pos := p.token.Pos
	p.expect("(")
	var table Table
	if p.atQuery() {
		table = &DerivedTable{Pos: pos, Query: p.query()}
	} else {
		table = p.from()
	}
	derived, isQuery := table.(*DerivedTable)
	isQuery = isQuery && derived.Alias.Name.Name == ""
	if isQuery && p.atQueryTail() {
		derived.Query = p.queryAfter(derived.Query)
	}
	p.expect(")")
	switch alias := p.alias(); {
	case isQuery:
		derived.Alias = alias
	case alias.Name.Name != "":
		return &DerivedTable{pos, &Query{Pos: pos, Body: selectAll(table)}, alias}
	}
	return table
}

func (p *parser) alias() Alias {
	alias := Alias{Name: p.aliasName()}
	if alias.Name.Name != "" && p.is("(") {
		alias.Columns = p.columnNames()
	}
	return alias
}
