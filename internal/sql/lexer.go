package sql

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	quotedNameToken
	numberToken
	stringToken
	binaryToken
	parameterToken
	symbolToken
	invalidToken  // its text says what is wrong
	unclosedToken // likewise, but more text could mend it
)

type token struct {
	Pos
	kind  tokenKind
	class wordClass
	// key is a word in lower case, or a symbol. It is empty for other tokens, so
	// that no string or quoted name is taken for a keyword.
	key  string
	text string
	// hints is the text of the /* +... */ comments just before the token.
	hints      string
	start, end int
}

// A lexer is a plain value: the parser looks ahead by copying it.
type lexer struct {
	text   string
	offset int
	// pos is the position of text[posOffset].
	pos       Pos
	posOffset int
}

func newLexer(text string) lexer {
	return lexer{text: strings.TrimPrefix(text, "\uFEFF"), pos: Pos{1, 1}}
}

func (l *lexer) next() token {
	var t token
	closed := l.skipSpace(&t)
	t.Pos, t.start = l.position(), l.offset
	if closed {
		l.scan(&t)
	} else {
		l.unclosed(&t, "comment")
	}
	t.end = l.offset
	return t
}

func (l *lexer) position() Pos {
	for ; l.posOffset < l.offset; l.posOffset++ {
		if c := l.text[l.posOffset]; c == '\n' {
			l.pos = Pos{l.pos.Line + 1, 1}
		} else if utf8.RuneStart(c) {
			l.pos.Column++
		}
	}
	return l.pos
}

// at returns the byte that is ahead bytes on, or 0 past the end.
func (l *lexer) at(ahead int) byte {
	if l.offset+ahead < len(l.text) {
		return l.text[l.offset+ahead]
	}
	return 0
}

// skipSpace passes space and comments. It stops at a comment that is never
// closed, and then returns false.
func (l *lexer) skipSpace(t *token) bool {
	for {
		switch c := l.at(0); {
		case c == ' ' || '\t' <= c && c <= '\r':
			l.offset++
		case c == '-' && l.at(1) == '-':
			comment := l.text[l.offset+2:]
			if end := strings.IndexAny(comment, "\r\n"); end >= 0 {
				comment = comment[:end]
			}
			t.addHint(comment)
			l.offset += 2 + len(comment)
		case c == '/' && l.at(1) == '*':
			length := blockCommentLength(l.text[l.offset:])
			if length < 0 {
				return false
			}
			t.addHint(l.text[l.offset+2 : l.offset+length-2])
			l.offset += length
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.text[l.offset:])
			if !unicode.IsSpace(r) {
				return true
			}
			l.offset += size
		default:
			return true
		}
	}
}

func blockCommentLength(text string) int {
	depth := 0
	for i := 0; i+1 < len(text); i++ {
		switch text[i : i+2] {
		case "/*":
			depth++
			i++
		case "*/":
			i++
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

func (t *token) addHint(comment string) {
	const longestHints = 1 << 10 // bounds the copying
	if hint, ok := strings.CutPrefix(strings.TrimSpace(comment), "+"); ok && len(t.hints) < longestHints {
		t.hints += " " + hint
	}
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordStart(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= utf8.RuneSelf
}

func (l *lexer) scan(t *token) {
	switch c, next := l.at(0), l.at(1); {
	case l.offset == len(l.text):
		t.kind = endToken
	case c|0x20 == 'x' && next == '\'':
		l.binary(t)
	case c|0x20 == 'e' && next == '\'':
		l.escapedString(t)
	case isWordStart(c):
		t.kind, t.text = wordToken, l.word()
		t.key, t.class = classify(t.text)
	case isDigit(c) || c == '.' && isDigit(next):
		l.number(t)
	case c == '\'':
		l.quoted(t, stringToken, "string")
	case c == '"' || c == '`':
		l.quoted(t, quotedNameToken, "quoted name")
	case c == '$' && next == '$':
		l.dollarString(t)
	case c == '?' || c == '$' && (isDigit(next) || isWordStart(next)) || c == '@' && isWordStart(next):
		l.offset++
		if c != '?' || isDigit(next) {
			t.text = l.word()
		}
		t.kind = parameterToken
	default:
		l.symbol(t)
	}
}

func (l *lexer) word() string {
	start := l.offset
	for c := l.at(0); isWordStart(c) || isDigit(c) || c == '$'; c = l.at(0) {
		size := 1
		if c >= utf8.RuneSelf {
			var r rune
			if r, size = utf8.DecodeRuneInString(l.text[l.offset:]); unicode.IsSpace(r) {
				break
			}
		}
		l.offset += size
	}
	return l.text[start:l.offset]
}

func (l *lexer) number(t *token) {
	t.kind = numberToken
	if base := l.at(1) | 0x20; l.at(0) == '0' && (base == 'x' || base == 'b') {
		word := l.word()
		value, err := strconv.ParseUint(word, 0, 64)
		if t.text = strconv.FormatUint(value, 10); err != nil {
			t.kind, t.text = invalidToken, "invalid number "+excerpt(word)
		}
		return
	}
	l.digits()
	if l.at(0) == '.' {
		l.offset++
		l.digits()
	}
	if next := l.at(1); l.at(0)|0x20 == 'e' && (isDigit(next) || (next == '+' || next == '-') && isDigit(l.at(2))) {
		l.offset += 2
		l.digits()
	}
	t.text = strings.ReplaceAll(l.text[t.start:l.offset], "_", "")
}

func (l *lexer) digits() {
	for isDigit(l.at(0)) || l.at(0) == '_' && isDigit(l.at(1)) {
		l.offset++
	}
}

func (l *lexer) unclosed(t *token, what string) {
	t.kind, t.text = unclosedToken, "the "+what+" that starts here is never closed"
	l.offset = len(l.text)
}

// quoted scans text between quotes, in which a doubled quote stands for one.
func (l *lexer) quoted(t *token, kind tokenKind, what string) {
	quote := l.text[l.offset : l.offset+1]
	start, doubled := l.offset+1, false
	for {
		length := strings.IndexByte(l.text[l.offset+1:], quote[0])
		if length < 0 {
			l.unclosed(t, what)
			return
		}
		if l.offset += length + 2; l.at(0) != quote[0] {
			break
		}
		doubled = true
	}
	t.kind, t.text = kind, l.text[start:l.offset-1]
	if doubled {
		t.text = strings.ReplaceAll(t.text, quote+quote, quote)
	}
	if kind == quotedNameToken && t.text == "" {
		t.kind, t.text = invalidToken, "a quoted name cannot be empty; text goes in single quotes"
	}
}

func (l *lexer) dollarString(t *token) {
	text, _, closed := strings.Cut(l.text[l.offset+2:], "$$")
	if !closed {
		l.unclosed(t, "string")
		return
	}
	t.kind, t.text = stringToken, text
	l.offset += len(text) + 4
}

func (l *lexer) binary(t *token) {
	l.offset++
	if l.quoted(t, binaryToken, "string"); t.kind != binaryToken {
		return
	}
	bytes, err := hex.DecodeString(t.text)
	if t.text = string(bytes); err != nil {
		t.kind, t.text = invalidToken, "x'...' needs pairs of hexadecimal digits"
	}
}

// escapedString scans e'...', which has the backslash escapes of C.
func (l *lexer) escapedString(t *token) {
	var text []byte
	for rest := l.text[l.offset+2:]; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "''"):
			text, rest = append(text, '\''), rest[2:]
		case rest[0] == '\'':
			t.kind, t.text, l.offset = stringToken, string(text), len(l.text)-len(rest)+1
			return
		case rest[0] == '\\' && len(rest) > 1:
			if r, _, tail, err := strconv.UnquoteChar(rest, '\''); err == nil {
				text, rest = utf8.AppendRune(text, r), tail
			} else {
				text, rest = append(text, rest[1]), rest[2:]
			}
		default:
			text, rest = append(text, rest[0]), rest[1:]
		}
	}
	l.unclosed(t, "string")
}

func (l *lexer) symbol(t *token) {
	rest := l.text[l.offset:]
	for length := min(4, len(rest)); length > 0; length-- {
		if isSymbol(rest[:length]) {
			t.kind, t.key, t.text = symbolToken, rest[:length], rest[:length]
			l.offset += length
			return
		}
	}
	t.kind, t.text = invalidToken, "unexpected character "+excerpt(rest[:1])
	l.offset++
}

func isSymbol(text string) bool {
	switch text {
	case "(", ")", "[", "]", "{", "}", ",", ";", ".", ":", "::", ":=", "=>", "->",
		"+", "-", "*", "/", "//", "%", "^", "**", "||", "&", "|", "<<", ">>", "^@",
		"=", "==", "<>", "!=", "<", "<=", ">", ">=", "<=>", "~", "!~", "~*", "!~*", "~~", "!~~", "~~*", "!~~*":
		return true
	}
	return false
}

// excerpt quotes the start of text for a message.
func excerpt(text string) string {
	const longest = 40
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return strconv.Quote(text)
}
