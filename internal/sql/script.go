package sql

import (
	"io"
	"unicode/utf8"
)

// Parsed is one statement with what is needed to run it.
type Parsed struct {
	Statement Statement
	// Text is the statement as it was written, without its semicolon.
	Text string
	// Parameters has an entry for each value that the statement takes, in the
	// order of Parameter.Index: its name, or "" if it has only a position.
	Parameters []string
}

// A Script yields the statements of a text one at a time, so that those before
// a syntax error can run.
type Script struct {
	parser parser
	err    error
}

// NewScript returns a Script over statements separated by semicolons.
func NewScript(text string) *Script {
	script := &Script{}
	script.parser.lexer = newLexer(text)
	script.parser.advance()
	return script
}

// Next parses the next statement. It returns io.EOF after the last one, and an
// *Error for bad syntax. Either ends the script.
func (s *Script) Next() (parsed Parsed, err error) {
	if s.err != nil {
		return Parsed{}, s.err
	}
	if !s.More() {
		return Parsed{}, io.EOF
	}
	defer func() { s.err = err }()
	defer catch(&err)
	p := &s.parser
	p.parameters, p.parameterIndex, p.parameterStyle, p.deepest = nil, nil, "", 0
	first := p.token
	statement := p.statement()
	if !p.is(";") && p.token.kind != endToken {
		p.expected("the end of the statement")
	}
	text := p.textFrom(first.start)
	if !utf8.ValidString(text) {
		p.failAt(first.Pos, "the statement is not valid UTF-8")
	}
	return Parsed{Statement: statement, Text: text, Parameters: p.parameters}, nil
}

// More reports whether anything but semicolons, space and comments is left.
func (s *Script) More() bool {
	for s.parser.is(";") {
		s.parser.advance()
	}
	return s.parser.token.kind != endToken
}

// Parse parses text that holds exactly one statement.
func Parse(text string) (Parsed, error) {
	script := NewScript(text)
	if !script.More() {
		return Parsed{}, Errorf(script.parser.token.Pos, "the text holds no statement")
	}
	parsed, err := script.Next()
	if err == nil && script.More() {
		return Parsed{}, Errorf(script.parser.token.Pos, "expected one statement, but a second starts here")
	}
	return parsed, err
}

// ParseType parses text that holds just the name of a type.
func ParseType(text string) (name TypeName, err error) {
	defer catch(&err)
	p := &NewScript(text).parser
	if name = p.typeName(); p.token.kind != endToken {
		p.expected("the end of the type")
	}
	return name, nil
}

// catch, when deferred, turns the parser's failure into an error.
func catch(err *error) {
	switch failure := recover().(type) {
	case nil:
	case *Error:
		*err = failure
	default:
		panic(failure)
	}
}

// Complete reports whether text leaves no statement, string or comment open. A
// shell reads more lines until it is true.
func Complete(text string) bool {
	scanner, complete := newLexer(text), true
	for t := scanner.next(); t.kind != endToken; t = scanner.next() {
		complete = t.key == ";"
	}
	return complete
}
