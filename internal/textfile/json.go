package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/parquet-go/jsonlite"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/textvalue"
)

// jsonGrammar is JSON Lines: one object to a line, whose keys are the columns.
type jsonGrammar struct{}

func (jsonGrammar) newSplitter(names []string, _ splitter) splitter {
	s := &jsonSplitter{byName: map[string]int{}, isSurveyed: names != nil}
	for _, name := range names {
		s.columnNamed(name)
	}
	return s
}

// A jsonSplitter lists the cells of each key. It expects the keys in the order of the line before.
type jsonSplitter struct {
	keys       []string
	byName     map[string]int
	columns    []jsonColumn
	firstKey   int  // the column that the last object started with
	isSurveyed bool // the text is known to be valid

	text   []byte // the block, and after it the strings that have been unescaped
	size   int    // of the block
	at     int
	starts []int32 // of each row
}

type jsonColumn struct {
	spelled string // the key as last seen, from its first quote to its colon
	nextKey int    // the column that last followed it
	lastRow int32  // that had the key, plus one
	cells   []textvalue.Cell
}

func (s *jsonSplitter) columnNamed(name string) int {
	column, known := s.byName[name]
	if !known {
		column, name = len(s.keys), strings.Clone(name)
		s.byName[name], s.keys, s.columns = column, append(s.keys, name), append(s.columns, jsonColumn{})
	}
	return column
}

func (s *jsonSplitter) names() []string { return s.keys }

func (*jsonSplitter) cut(text []byte) int { return lastLineEnd(text, 0, len(text)) }

func (s *jsonSplitter) offsetOf(row int32) int { return int(s.starts[row]) }

func (s *jsonSplitter) cells(column int, first int32, rows []int32) ([]byte, []textvalue.Cell) {
	if len(rows) == 0 {
		return s.text, nil
	}
	cells := s.columns[column].cells
	find := func(row int32) int {
		position, _ := slices.BinarySearchFunc(cells, first+row, func(c textvalue.Cell, row int32) int { return cmp.Compare(c.Row, row) })
		return position
	}
	return s.text, cells[find(rows[0]):find(rows[len(rows)-1]+1)]
}

func (s *jsonSplitter) split(text []byte) (int, error) {
	s.text, s.size, s.at, s.starts = text, len(text), 0, s.starts[:0]
	for i := range s.columns {
		s.columns[i].cells, s.columns[i].lastRow = s.columns[i].cells[:0], 0
	}
	for ; s.at < s.size; s.at++ {
		if isLineEnd(s.peek()) {
			continue
		}
		if err := s.object(); err != nil {
			return 0, err
		}
		if !isLineEnd(s.peek()) {
			return 0, s.expected("the end of the line")
		}
	}
	return len(s.starts), nil
}

// peek skips spaces and returns the next byte. The block's end counts as a line's.
func (s *jsonSplitter) peek() byte {
	for ; s.at < s.size; s.at++ {
		if b := s.text[s.at]; b != ' ' && b != '\t' {
			return b
		}
	}
	return '\n'
}

func (s *jsonSplitter) accept(b byte) bool {
	if s.peek() != b {
		return false
	}
	s.at++
	return true
}

func (s *jsonSplitter) expected(what string) error {
	rest := s.text[s.at:s.size]
	if end := bytes.IndexAny(rest, "\r\n"); end >= 0 {
		rest = rest[:end]
	}
	if len(rest) == 0 {
		return syntaxErrorf(s.at, "expected %s, but the line ends; JSON Lines has one whole object on each line", what)
	}
	return syntaxErrorf(s.at, "expected %s at %.20q; JSON Lines has one whole object on each line", what, rest)
}

func (s *jsonSplitter) object() error {
	row := int32(len(s.starts))
	if s.starts = append(s.starts, int32(s.at)); !s.accept('{') {
		return s.expected("an object")
	}
	if s.accept('}') {
		return nil
	}
	for previous := -1; ; {
		column, err := s.key(previous)
		if err != nil {
			return err
		}
		c := &s.columns[column]
		if c.lastRow > row {
			return syntaxErrorf(s.at, "the key %q comes twice", s.keys[column])
		}
		if c.lastRow, previous = row+1, column; !s.value(c, row) {
			return s.expected("a value")
		}
		if s.accept('}') {
			return nil
		}
		if !s.accept(',') {
			return s.expected("a comma or a closing brace")
		}
	}
}

// key consumes a key and its colon, and returns its column.
func (s *jsonSplitter) key(previous int) (int, error) {
	if s.peek() != '"' {
		return 0, s.expected("a key")
	}
	guess, start := s.firstKey, s.at
	if previous >= 0 {
		guess = s.columns[previous].nextKey
	}
	if guess < len(s.columns) {
		if spelled := s.columns[guess].spelled; spelled != "" && strings.HasPrefix(memory.AsString(s.text[start:s.size]), spelled) {
			s.at += len(spelled)
			return guess, nil
		}
	}
	name, ok := s.quoted()
	if !ok || !s.accept(':') {
		return 0, s.expected("a key and a colon")
	}
	column := s.columnNamed(memory.AsString(s.text[name.Start:name.End]))
	if len(s.columns) > maxColumns {
		return 0, &syntaxError{start, errTooManyColumns}
	}
	if c := &s.columns[column]; c.spelled != string(s.text[start:s.at]) {
		c.spelled = string(s.text[start:s.at])
	}
	if previous >= 0 {
		s.columns[previous].nextKey = column
	} else {
		s.firstKey = column
	}
	return column, nil
}

// value consumes a value, and adds it to a column unless it is null. An array or an object stays JSON text.
func (s *jsonSplitter) value(to *jsonColumn, row int32) (ok bool) {
	var cell textvalue.Cell
	switch s.peek() {
	case '"':
		cell, ok = s.quoted()
	case '{', '[':
		cell, ok = s.nested()
	default:
		if cell, ok = s.literal(); ok && s.text[cell.Start] == 'n' {
			return true
		}
	}
	cell.Row = row
	to.cells = append(to.cells, cell)
	return ok
}

// stringEnd returns the position of the quote that closes the string at start, or -1.
func stringEnd(text []byte, start int) (end int, hasEscapes bool) {
	for at := start + 1; at < len(text); at++ {
		switch b := text[at]; {
		case b == '"':
			return at, hasEscapes
		case b == '\\':
			at, hasEscapes = at+1, true
		case b < ' ':
			return -1, false
		}
	}
	return -1, false
}

func (s *jsonSplitter) quoted() (textvalue.Cell, bool) {
	end, hasEscapes := stringEnd(s.text[:s.size], s.at)
	if end < 0 {
		return textvalue.Cell{}, false
	}
	cell := textvalue.Cell{Start: int32(s.at + 1), End: int32(end), IsString: true}
	if hasEscapes {
		longer, err := jsonlite.AppendUnquote(s.text, memory.AsString(s.text[s.at:end+1]))
		if err != nil {
			return cell, false
		}
		cell.Start, cell.End, s.text = int32(len(s.text)), int32(len(longer)), longer
	}
	s.at = end + 1
	return cell, true
}

func (s *jsonSplitter) nested() (textvalue.Cell, bool) {
	text, depth := s.text[:s.size], 0
	for at := s.at; at < len(text) && !isLineEnd(text[at]); at++ {
		switch text[at] {
		case '"':
			if at, _ = stringEnd(text, at); at < 0 {
				return textvalue.Cell{}, false
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
		}
		if depth == 0 {
			cell := textvalue.Cell{Start: int32(s.at), End: int32(at + 1), IsString: true}
			if !s.isSurveyed && !json.Valid(text[cell.Start:cell.End]) {
				break
			}
			s.at = at + 1
			return cell, true
		}
	}
	return textvalue.Cell{}, false
}

// literal consumes a number or a word. Like Python, it allows NaN and Infinity.
func (s *jsonSplitter) literal() (textvalue.Cell, bool) {
	text, end := s.text[:s.size], s.at
	for end < len(text) && text[end] > ' ' && text[end] != ',' && text[end] != '}' {
		end++
	}
	cell := textvalue.Cell{Start: int32(s.at), End: int32(end)}
	if word := memory.AsString(text[s.at:end]); !s.isSurveyed && !isJSONLiteral(word) {
		return cell, false
	}
	s.at = end
	return cell, true
}

func isJSONLiteral(word string) bool {
	switch word {
	case "null", "true", "false", "NaN", "Infinity", "-Infinity":
		return true
	}
	for i := range len(word) {
		if word[i]-'0' > 9 {
			return jsonlite.Valid(word)
		}
	}
	return word != ""
}
