package sql

import "strings"

// precedence is how tightly an operator binds. The order is PostgreSQL's.
type precedence uint8

const (
	notAnOperator precedence = iota
	orPrecedence
	andPrecedence
	notPrecedence
	isPrecedence
	comparePrecedence
	patternPrecedence
	otherPrecedence
	addPrecedence
	multiplyPrecedence
	powerPrecedence
	zonePrecedence
	signPrecedence
	postfixPrecedence
)

func (p *parser) expr() Expr { return p.exprAbove(notAnOperator) }

// exprAbove parses an expression whose operators all bind tighter than floor.
func (p *parser) exprAbove(floor precedence) Expr {
	defer p.leave(p.enter())
	left := p.prefix()
	for level := p.precedence(); level > floor; level = p.precedence() {
		left = p.infix(left, level)
		p.deepen()
	}
	return left
}

// precedence returns that of the infix or postfix operator that comes next.
func (p *parser) precedence() precedence {
	switch p.token.key {
	case "or":
		return orPrecedence
	case "and":
		return andPrecedence
	case "is", "isnull", "notnull":
		return isPrecedence
	case "=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>":
		return comparePrecedence
	case "between", "in", "like", "ilike", "similar", "glob", "regexp", "rlike":
		return patternPrecedence
	case "not":
		if p.peek().key != "null" {
			return patternPrecedence
		}
		return isPrecedence
	case "||", "&", "|", "<<", ">>", "^@", "~", "!~", "~*", "!~*", "~~", "!~~", "~~*", "!~~*", "->":
		return otherPrecedence
	case "+", "-":
		return addPrecedence
	case "*", "/", "//", "%", "div":
		return multiplyPrecedence
	case "^", "**":
		return powerPrecedence
	case "at":
		if p.peek().key == "time" {
			return zonePrecedence
		}
	case "::", "[", ".", "collate":
		return postfixPrecedence
	}
	return notAnOperator
}

func (p *parser) prefix() Expr {
	pos, operator := p.token.Pos, p.token.key
	switch operator {
	case "not":
		p.advance()
		return &Unary{pos, operator, p.exprAbove(notPrecedence)}
	case "-", "+", "~":
		p.advance()
		signsNumber := operator == "-" && p.token.kind == numberToken
		operand := p.exprAbove(signPrecedence)
		// The sign joins the number, as the lowest BIGINT has no positive twin.
		if number, ok := operand.(*Literal); ok && signsNumber {
			return &Literal{pos, NumberLiteral, "-" + number.Text}
		}
		return &Unary{pos, operator, operand}
	}
	return p.primary()
}

func (p *parser) infix(left Expr, level precedence) Expr {
	pos := p.token.Pos
	switch level {
	case orPrecedence, andPrecedence:
		chain := &Logical{Pos: left.Position(), Or: level == orPrecedence, Operands: append(make([]Expr, 0, 4), left)}
		for word := p.token.key; p.accept(word); {
			chain.Operands = append(chain.Operands, p.exprAbove(level))
		}
		return chain
	case isPrecedence:
		return p.isTest(left)
	case comparePrecedence:
		return p.comparison(left)
	case patternPrecedence:
		not := p.accept("not")
		return negateIf(not, p.patternTest(left))
	case zonePrecedence:
		p.expect("at", "time", "zone")
		return call(pos, "timezone", p.exprAbove(level), left)
	case postfixPrecedence:
		return p.postfix(left)
	}
	p.refuse("the operator ", "->")
	operator := p.operator()
	right := p.exprAbove(level)
	if function, ok := operatorFunctions[strings.TrimPrefix(operator, "!")]; ok {
		test := call(pos, function, left, right)
		if strings.TrimPrefix(operator, "!") == "~*" {
			test.Arguments = append(test.Arguments, &Literal{pos, StringLiteral, "i"})
		}
		return negateIf(operator[0] == '!', test)
	}
	return &Binary{pos, operator, left, right}
}

// operatorFunctions has the operators that are other names for functions.
var operatorFunctions = map[string]string{
	"~": "regexp_matches", "~*": "regexp_matches", "~~": "like", "~~*": "ilike", "^@": "starts_with",
	"like": "like", "ilike": "ilike", "similar": "regexp_full_match",
	"regexp": "regexp_matches", "rlike": "regexp_matches",
}

// operator consumes an operator and returns its one spelling.
func (p *parser) operator() string {
	key := p.token.key
	p.advance()
	switch key {
	case "==":
		return "="
	case "!=":
		return "<>"
	case "div":
		return "//"
	case "**":
		return "^"
	}
	return key
}

func call(pos Pos, name string, arguments ...Expr) *Call {
	return &Call{Pos: pos, Name: name, Arguments: arguments}
}

func negateIf(not bool, e Expr) Expr {
	if not {
		return &Unary{e.Position(), "not", e}
	}
	return e
}

func (p *parser) isTest(left Expr) Expr {
	pos := p.token.Pos
	switch {
	case p.accept("isnull"):
		return &IsNull{pos, left, false}
	case p.accept("notnull"), p.accept("not", "null"):
		return &IsNull{pos, left, true}
	}
	p.expect("is")
	not := p.accept("not")
	switch {
	case p.accept("null"), p.accept("unknown"):
		return &IsNull{pos, left, not}
	case p.is("true"), p.is("false"):
		truth := &Cast{Pos: pos, Operand: left, Type: TypeName{Pos: pos, Name: "boolean"}}
		return negateIf(not, &Binary{pos, "<=>", truth, p.primary()})
	case p.accept("distinct", "from"):
		return negateIf(!not, &Binary{pos, "<=>", left, p.exprAbove(isPrecedence)})
	}
	p.expected("NULL, TRUE, FALSE or DISTINCT FROM", "null", "true", "false", "distinct")
	return nil
}

func (p *parser) comparison(left Expr) Expr {
	pos, operator := p.token.Pos, p.operator()
	if all := p.is("all"); p.accept("all") || p.accept("any") || p.accept("some") {
		if p.accept("(", "array") || p.peek().key == "[" && p.accept("(") {
			if operator != "=" && !all || operator != "<>" && all {
				p.fail("of a list, only = ANY and <> ALL are supported")
			}
			list := p.list()
			p.expect(")")
			return negateIf(all, &In{pos, left, list.Values})
		}
		return &Quantified{pos, left, operator, all, p.parenthesizedQuery()}
	}
	comparison := &Binary{pos, operator, left, p.exprAbove(comparePrecedence)}
	if p.precedence() == comparePrecedence {
		p.fail("comparisons cannot be chained; combine them with AND")
	}
	return comparison
}

func (p *parser) patternTest(left Expr) Expr {
	pos := p.token.Pos
	p.refuse("", "glob")
	switch {
	case p.accept("between"):
		p.refuse("BETWEEN ", "symmetric")
		low := p.exprAbove(isPrecedence)
		p.expect("and")
		return &Between{pos, left, low, p.exprAbove(patternPrecedence)}
	case p.accept("in"):
		return p.inTest(pos, left)
	}
	function, ok := operatorFunctions[p.token.key]
	if !ok {
		p.expected("IN, LIKE or BETWEEN", "in", "like", "between")
	}
	if p.operator() == "similar" {
		p.expect("to")
	}
	test := call(pos, function, left, p.exprAbove(patternPrecedence))
	if p.accept("escape") {
		test.Name += "_escape"
		test.Arguments = append(test.Arguments, p.exprAbove(patternPrecedence))
	}
	return test
}

func (p *parser) inTest(pos Pos, left Expr) Expr {
	if p.accept("(", ")") {
		return &In{pos, left, nil}
	}
	if p.is("[") {
		return &In{pos, left, p.list().Values}
	}
	switch right := p.parentheses().(type) {
	case *Subquery:
		return &Quantified{pos, left, "=", false, right.Query}
	case *Row:
		// In (a, b) IN ((1, 2)), the inner parentheses are the list's one item.
		_, rows := left.(*Row)
		if _, nested := right.Values[0].(*Row); rows && !nested {
			return &In{pos, left, []Expr{right}}
		}
		return &In{pos, left, right.Values}
	default:
		return &In{pos, left, []Expr{right}}
	}
}

func (p *parser) postfix(left Expr) Expr {
	pos := p.token.Pos
	p.refuse("", "collate")
	switch {
	case p.accept("::"):
		return &Cast{Pos: pos, Operand: left, Type: p.typeName()}
	case p.accept("."):
		return p.method(left, p.label("a function name"))
	}
	return p.subscript(left)
}

// subscript parses [position] or [first:last], where either end may be left out.
func (p *parser) subscript(text Expr) Expr {
	pos := p.token.Pos
	p.expect("[")
	var first, last Expr = &Literal{pos, NumberLiteral, "1"}, &Literal{pos, NumberLiteral, "-1"}
	if !p.is(":") {
		first = p.expr()
	}
	if p.accept("]") {
		return call(pos, "array_extract", text, first)
	}
	if p.expect(":"); !p.is("]") {
		last = p.expr()
	}
	p.expect("]")
	return call(pos, "array_slice", text, first, last)
}

// method parses the rest of receiver.name(...), which is name(receiver, ...).
func (p *parser) method(receiver Expr, name Ident) Expr {
	if !p.is("(") {
		p.failAt(name.Pos, "selecting the field %q of a struct is not supported", name.Name)
	}
	function := p.call(name)
	function.Arguments = append([]Expr{receiver}, function.Arguments...)
	return function
}
