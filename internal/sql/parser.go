package sql

import "strings"

const (
	// MaxDepth bounds the height of a syntax tree. Each parenthesis, subquery,
	// join and arithmetic operator in a chain adds a level.
	MaxDepth = 1000
	// MaxParameters bounds the parameters of one statement.
	MaxParameters = 1 << 20
)

// A parser reports bad syntax by panicking with an *Error, which Script.Next
// recovers.
type parser struct {
	lexer       lexer
	token       token
	previousEnd int
	// bareAlias is the last word that was taken for an alias without AS.
	bareAlias token

	// depth is the level of the node being parsed, and deepest that of its
	// lowest leaf so far.
	depth, deepest int

	// recursive holds the WITH RECURSIVE queries that the parser is inside of.
	recursive []*CommonTable

	parameters     []string
	parameterIndex map[string]int
	parameterStyle string
}

func (p *parser) advance() {
	p.previousEnd = p.token.end
	p.token = p.lexer.next()
}

// peek returns the token after the current one.
func (p *parser) peek() token {
	ahead := p.lexer
	return ahead.next()
}

func (p *parser) textFrom(start int) string { return p.lexer.text[start:p.previousEnd] }

func (p *parser) is(key string) bool { return p.token.key == key }

// accept consumes the given words and symbols if all of them come next.
func (p *parser) accept(first string, rest ...string) bool {
	if p.token.key != first {
		return false
	}
	ahead := p.lexer
	for _, key := range rest {
		if ahead.next().key != key {
			return false
		}
	}
	for range 1 + len(rest) {
		p.advance()
	}
	return true
}

func (p *parser) expect(keys ...string) {
	for _, key := range keys {
		if p.accept(key) {
			continue
		}
		if isSymbol(key) {
			p.expected(excerpt(key))
		}
		p.expected(strings.ToUpper(key), key)
	}
}

// expected fails at the current token. If that is a misspelling of one of
// words, the error suggests it.
func (p *parser) expected(what string, words ...string) {
	switch t := p.token; t.kind {
	case invalidToken, unclosedToken:
		p.fail("%s", t.text)
	case endToken:
		p.fail("syntax error: expected %s, but the text ends", what)
	default:
		err := Errorf(t.Pos, "syntax error: expected %s, found %s", what, excerpt(p.lexer.text[t.start:t.end]))
		if t.kind == wordToken {
			err.Suggestion = strings.ToUpper(Nearest(t.key, words))
		}
		if err.Suggestion == "" {
			p.blameAlias(err)
		}
		panic(err)
	}
}

// blameAlias adds to an error that follows an alias which looks like a misspelled keyword, as in SELECT a FORM t.
func (p *parser) blameAlias(err *Error) {
	alias := p.bareAlias
	if alias.kind != wordToken || alias.end != p.previousEnd || len(alias.text) < len("frm") {
		return
	}
	if word := Nearest(alias.text, clauseStarts); word != "" {
		err.Message += " after the alias " + excerpt(alias.text)
		err.Suggestion = word
	}
}

var clauseStarts = []string{"FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "JOIN", "UNION", "USING"}

func (p *parser) fail(format string, args ...any) { p.failAt(p.token.Pos, format, args...) }

func (p *parser) failAt(pos Pos, format string, args ...any) { panic(Errorf(pos, format, args...)) }

// refuse fails if the current token is one of keys, each of which starts a
// construct that is not supported.
func (p *parser) refuse(prefix string, keys ...string) {
	for _, key := range keys {
		if p.is(key) {
			p.fail("%s%s is not supported", prefix, strings.ToUpper(key))
		}
	}
}

// enter starts a node one level down. Its result goes to leave.
func (p *parser) enter() (deepestSibling int) {
	deepestSibling, p.deepest = p.deepest, p.depth
	p.depth++
	p.deepen()
	return deepestSibling
}

func (p *parser) leave(deepestSibling int) {
	p.depth--
	p.deepest = max(p.deepest, deepestSibling)
}

// deepen notes that all that was parsed since enter has moved a level down, as
// the left side of a new node.
func (p *parser) deepen() {
	if p.deepest++; p.deepest > MaxDepth {
		p.fail("the statement is nested more than %d levels deep", MaxDepth)
	}
}

func (t *token) isName() bool {
	return t.kind == quotedNameToken || t.kind == wordToken && t.class != reservedWord
}

func (p *parser) name(what string) Ident {
	if p.token.class == reservedWord {
		p.fail("syntax error: expected %s, found the keyword %s; as a name it needs double quotes",
			what, strings.ToUpper(p.token.key))
	}
	return p.label(what)
}

// label parses a name in a place where even a reserved word can only be one.
func (p *parser) label(what string) Ident {
	if p.token.kind != wordToken && p.token.kind != quotedNameToken {
		p.expected(what)
	}
	name := Ident{Pos: p.token.Pos, Name: p.token.text, DoubleQuoted: p.lexer.text[p.token.start] == '"'}
	p.advance()
	return name
}

// aliasName parses [AS] name, if that comes next.
func (p *parser) aliasName() Ident {
	if p.accept("as") {
		return p.labelOrString("an alias")
	}
	if p.token.isName() && p.token.class == plainWord {
		p.bareAlias = p.token
		return p.label("an alias")
	}
	return Ident{}
}

func (p *parser) labelOrString(what string) Ident {
	if pos := p.token.Pos; p.token.kind == stringToken {
		return Ident{Pos: pos, Name: p.stringValue(what)}
	}
	return p.label(what)
}

// tableName parses a name that may be qualified by the one schema.
func (p *parser) tableName() Ident {
	if p.accept("default", ".") {
		return p.label("a table name")
	}
	name := p.name("a table name")
	if p.accept(".") {
		p.checkSchema(name)
		return p.label("a table name")
	}
	return name
}

func (p *parser) checkSchema(schema Ident) {
	if !strings.EqualFold(schema.Name, "main") {
		p.failAt(schema.Pos, "unknown schema %q: all tables are in the schema main", schema.Name)
	}
}

func (p *parser) stringValue(what string) string {
	if p.token.kind != stringToken {
		p.expected(what)
	}
	text := p.token.text
	p.advance()
	return text
}

func (p *parser) columnName() Ident { return p.name("a column name") }

func (p *parser) columnNames() []Ident { return parenthesized(p, p.columnName) }

// commaList parses one or more items. A comma may follow the last.
func commaList[T any](p *parser, item func() T) []T {
	items := []T{item()}
	for p.accept(",") && !p.atListEnd() {
		items = append(items, item())
	}
	return items
}

func (p *parser) atListEnd() bool {
	switch p.token.key {
	case ")", "]", "}", ";", "from", "having", "order", "limit":
		return true
	}
	return p.token.kind == endToken
}

func parenthesized[T any](p *parser, item func() T) []T {
	p.expect("(")
	items := commaList(p, item)
	p.expect(")")
	return items
}

// optionallyParenthesized parses a list in parentheses, or one bare item.
func optionallyParenthesized[T any](p *parser, item func() T) []T {
	if p.is("(") {
		return parenthesized(p, item)
	}
	return []T{item()}
}
