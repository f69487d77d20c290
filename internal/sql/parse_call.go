package sql

import "strings"

// function parses the parentheses after a function's name. A few functions
// have words between their arguments.
func (p *parser) function(name Ident) Expr {
	var arguments []Expr
	function, _ := classify(name.Name)
	switch function {
	case "extract":
		p.expect("(")
		field := p.labelOrString("a part of a date")
		p.expect("from")
		function, arguments = "date_part", []Expr{&Literal{field.Pos, StringLiteral, field.Name}, p.expr()}
	case "position":
		function, arguments = "instr", p.positionArguments()
	case "substring":
		arguments = p.substringArguments()
	case "trim":
		function, arguments = p.trimArguments()
	case "overlay", "unnest":
		p.failAt(name.Pos, "%s(...) is not supported", strings.ToUpper(function))
	case "row":
		return &Row{name.Pos, parenthesized(p, p.expr)}
	default:
		return p.call(name)
	}
	p.expect(")")
	return call(name.Pos, function, arguments...)
}

func (p *parser) positionArguments() []Expr {
	p.expect("(")
	first := p.exprAbove(patternPrecedence)
	if p.accept(",") {
		return []Expr{first, p.expr()}
	}
	p.expect("in")
	return []Expr{p.expr(), first}
}

func (p *parser) substringArguments() []Expr {
	p.expect("(")
	arguments := commaList(p, p.expr)
	if p.accept("from") {
		arguments = append(arguments, p.expr())
	}
	if pos := p.token.Pos; p.accept("for") {
		if len(arguments) == 1 {
			arguments = append(arguments, &Literal{pos, NumberLiteral, "1"})
		}
		arguments = append(arguments, p.expr())
	}
	return arguments
}

func (p *parser) trimArguments() (function string, arguments []Expr) {
	p.expect("(")
	switch {
	case p.accept("leading"):
		function = "ltrim"
	case p.accept("trailing"):
		function = "rtrim"
	default:
		function = "trim"
		p.accept("both")
	}
	if !p.is("from") {
		arguments = commaList(p, p.expr)
	}
	if p.accept("from") {
		arguments = append([]Expr{p.expr()}, arguments...)
	}
	return function, arguments
}

func (p *parser) call(name Ident) *Call {
	c := &Call{Pos: name.Pos}
	c.Name, _ = classify(name.Name)
	p.expect("(")
	if c.Distinct = p.accept("distinct"); !c.Distinct {
		p.accept("all")
	}
	if c.Name != "count" || c.Distinct || !p.accept("*", ")") {
		p.arguments(c)
		c.OrderBy = p.orderBy()
		p.nullTreatment(c)
		p.expect(")")
	}
	// Before a closing parenthesis it is an outer call's, as in lag(abs(x) IGNORE NULLS).
	if ahead := p.lexer; (p.is("ignore") || p.is("respect")) && ahead.next().key == "nulls" && ahead.next().key != ")" {
		p.nullTreatment(c)
	}
	if p.accept("within", "group") {
		p.withinGroup(c)
	}
	if p.accept("filter", "(") {
		p.accept("where")
		c.Filter = p.expr()
		p.expect(")")
	}
	if p.accept("over") {
		c.Over = p.window()
	}
	return c
}

func (p *parser) arguments(c *Call) {
	for more := true; more && !p.is(")") && !p.is("order"); more = p.accept(",") {
		argument := p.expr()
		if name, ok := argument.(*Column); ok && (p.accept(":=") || p.accept("=>")) {
			c.Options = append(c.Options, Option{name.Name, p.expr()})
		} else {
			c.Arguments = append(c.Arguments, argument)
		}
	}
}

func (p *parser) nullTreatment(c *Call) {
	if p.accept("ignore", "nulls") {
		c.IgnoreNulls = true
	} else {
		p.accept("respect", "nulls")
	}
}

// withinGroup turns an ordered-set aggregate into the ordinary one:
// percentile_cont(f) WITHIN GROUP (ORDER BY x) is quantile_cont(x, f).
func (p *parser) withinGroup(c *Call) {
	p.expect("(")
	c.OrderBy = p.orderBy()
	if len(c.OrderBy) == 0 {
		p.expected("ORDER BY")
	}
	p.expect(")")
	kind, percentile := strings.CutPrefix(c.Name, "percentile_")
	if !percentile && c.Name != "mode" {
		return
	}
	if len(c.OrderBy) > 1 {
		p.failAt(c.Pos, "%s takes one ORDER BY key", c.Name)
	}
	key := c.OrderBy[0]
	if percentile {
		c.Name = "quantile_" + kind
		if key.Descending && len(c.Arguments) == 1 {
			// A negative fraction counts from the top.
			c.Arguments[0] = &Unary{c.Pos, "-", c.Arguments[0]}
		}
	}
	c.Arguments, c.OrderBy = append([]Expr{key.Expr}, c.Arguments...), nil
}

func (p *parser) window() *Window {
	window := &Window{Pos: p.token.Pos}
	if !p.accept("(") {
		window.Base = p.name("a window")
		return window
	}
	if _, frame := frameUnits[p.token.key]; p.token.isName() && !frame && !p.is("partition") {
		window.Base = p.name("a window")
	}
	if p.accept("partition") {
		p.expect("by")
		window.PartitionBy = commaList(p, p.expr)
	}
	window.OrderBy = p.orderBy()
	if unit, ok := frameUnits[p.token.key]; ok {
		window.Frame = p.frame(unit)
	}
	p.expect(")")
	return window
}

var frameUnits = map[string]FrameUnit{"range": Range, "rows": Rows, "groups": Groups}

func (p *parser) frame(unit FrameUnit) *Frame {
	frame := &Frame{Pos: p.token.Pos, Unit: unit, End: Bound{Kind: CurrentRow}}
	p.advance()
	between := p.accept("between")
	frame.Start = p.bound()
	if between {
		p.expect("and")
		frame.End = p.bound()
	}
	if frame.Start.Kind > frame.End.Kind || frame.Start.Kind == UnboundedFollowing || frame.End.Kind == UnboundedPreceding {
		p.failAt(frame.Pos, "the frame starts after it ends")
	}
	if p.accept("exclude") {
		frame.Exclusion = p.exclusion()
	}
	return frame
}

func (p *parser) exclusion() Exclusion {
	switch {
	case p.accept("current", "row"):
		return ExcludeCurrentRow
	case p.accept("group"):
		return ExcludeGroup
	case p.accept("ties"):
		return ExcludeTies
	case !p.accept("no", "others"):
		p.failAt(p.token.Pos, "EXCLUDE takes CURRENT ROW, GROUP, TIES or NO OTHERS")
	}
	return ExcludeNoOthers
}

func (p *parser) bound() Bound {
	switch {
	case p.accept("unbounded", "preceding"):
		return Bound{Kind: UnboundedPreceding}
	case p.accept("unbounded", "following"):
		return Bound{Kind: UnboundedFollowing}
	case p.accept("current", "row"):
		return Bound{Kind: CurrentRow}
	}
	offset := p.exprAbove(andPrecedence)
	if p.accept("following") {
		return Bound{Following, offset}
	}
	p.expect("preceding")
	return Bound{Preceding, offset}
}
