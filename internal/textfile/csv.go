package textfile

import (
	"bytes"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/textvalue"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// A dialect is the grammar of one CSV file.
type dialect struct {
	delimiter     byte
	quote, escape byte
	unquoted      bool
	width         int
	header        []string // nil if there is none

	nulls                  []string
	trim, quotedNulls      bool
	nullPadding, keepEmpty bool
}

func (d *dialect) newSplitter(_ []string, old splitter) splitter {
	s, ok := old.(*csvSplitter)
	if !ok {
		s = &csvSplitter{}
	}
	s.dialect = d
	return s
}

// A csvSplitter finds delimiters and line ends with vector compares, and visits only quotes one by one.
//
//	text    a , " b , c " ⏎ d , e ⏎
//	bounds  -1  1         7   9   11     a cell lies between two neighbours
//	lines   {0, 2}          {2, 2}       its first bound, and how many cells it has
type csvSplitter struct {
	*dialect
	text   []byte // the block, and after it the cells that have been unescaped
	size   int    // of the block
	quoted []stretch
	bounds []int32
	lines  []line

	marks, lineEnds, scratch vector.Bitmap
	found                    []textvalue.Cell
}

// A stretch runs from an opening quote to its closing one.
type stretch struct{ open, close int }

type line struct{ first, cells int32 }

func (s *csvSplitter) names() []string { return s.header }

// mark sets a bit for each byte of text that is b.
func mark(mask vector.Bitmap, text []byte, b byte) vector.Bitmap {
	mask = vector.Resize(mask, vector.BitmapWords(len(text)+1))
	mask[len(mask)-1] = 0
	kernels.BetweenInt8(mask, memory.Cast[int8](text), int8(b), int8(b))
	return mask
}

// findQuoted lists the quoted stretches of text. One that is not closed reaches to the end.
// A quote opens one only at the start of a cell, so 5" is just text.
func (s *csvSplitter) findQuoted(text []byte) {
	if s.quoted = s.quoted[:0]; s.unquoted || bytes.IndexByte(text, s.quote) < 0 {
		return
	}
	s.scratch = mark(s.scratch, text, s.quote)
	open, doubled := -1, -1
	for at := range s.scratch.Rows(len(text)) {
		switch {
		case open < 0:
			if s.startsCell(text, at) {
				open = at
			}
		case at == doubled || s.escape != s.quote && s.isEscaped(text[open+1:at]):
		case at+1 < len(text) && text[at+1] == s.quote:
			doubled = at + 1
		default:
			s.quoted, open = append(s.quoted, stretch{open, at}), -1
		}
	}
	if open >= 0 {
		s.quoted = append(s.quoted, stretch{open, len(text)})
	}
}

func (s *csvSplitter) isPadding(b byte) bool { return b == ' ' && s.delimiter != ' ' }

func (s *csvSplitter) isBound(b byte) bool { return b == s.delimiter || isLineEnd(b) }

func (s *csvSplitter) startsCell(text []byte, at int) bool {
	for at > 0 && s.isPadding(text[at-1]) {
		at--
	}
	return at == 0 || s.isBound(text[at-1])
}

func (s *csvSplitter) endsCell(text []byte, at int) bool {
	for at++; at < len(text) && s.isPadding(text[at]); {
		at++
	}
	return at == len(text) || s.isBound(text[at])
}

// isEscaped reports whether text ends in an odd number of escape characters.
func (s *csvSplitter) isEscaped(text []byte) (odd bool) {
	for at := len(text) - 1; at >= 0 && text[at] == s.escape; at-- {
		odd = !odd
	}
	return odd
}

func (s *csvSplitter) cut(text []byte) int {
	s.findQuoted(text)
	end := len(text)
	for _, quoted := range slices.Backward(s.quoted) {
		if size := lastLineEnd(text, quoted.close, end); size > 0 {
			return size
		}
		end = quoted.open
	}
	return lastLineEnd(text, 0, end)
}

// findLines fills bounds and lines, with every line of text. A fault in quoting is returned, but does not stop it.
func (s *csvSplitter) findLines(text []byte) error {
	s.text, s.size = text, len(text)
	s.marks, s.lineEnds = mark(s.marks, text, s.delimiter), mark(s.lineEnds, text, '\n')
	if bytes.IndexByte(text, '\r') >= 0 {
		s.scratch = mark(s.scratch, text, '\r')
		s.lineEnds.Or(s.scratch)
	}
	s.marks.Or(s.lineEnds)
	err := s.unmarkQuoted(text)
	if len(text) > 0 && (!s.marks.Get(len(text)-1) || !isLineEnd(text[len(text)-1])) {
		s.marks.Set(len(text))
		s.lineEnds.Set(len(text))
	}
	s.bounds = vector.Resize(s.bounds, len(text)+2)
	s.bounds[0] = -1
	s.bounds = s.bounds[:1+len(kernels.SelectSet(s.bounds[1:], s.marks, len(text)+1))]
	s.lineEnds.And(s.marks)
	s.groupLines()
	return err
}

func (s *csvSplitter) unmarkQuoted(text []byte) (err error) {
	s.findQuoted(text)
	for _, quoted := range slices.Backward(s.quoted) {
		if quoted.close == len(text) {
			err = syntaxErrorf(quoted.open, "a quote is not closed; if quotes are ordinary text here, set the option quote = ''")
		} else if !s.endsCell(text, quoted.close) {
			err = syntaxErrorf(quoted.close, "text follows a closing quote; see the options delim, quote and escape")
		}
		first, last := quoted.open/64, quoted.close/64
		before, after := s.marks[first]&(1<<(quoted.open%64)-1), s.marks[last]&^(1<<(quoted.close%64)-1)
		for word := first; word <= last; word++ {
			s.marks[word] = 0
		}
		s.marks[first] |= before
		s.marks[last] |= after
	}
	return err
}

func (s *csvSplitter) groupLines() {
	s.lines = s.lines[:0]
	first := 0
	for end := range s.lineEnds.Rows(s.size + 1) {
		last := first + max(s.width, 1)
		if last >= len(s.bounds) || int(s.bounds[last]) != end {
			for last = first + 1; int(s.bounds[last]) != end; {
				last++
			}
		}
		if isSecondHalf := end > 0 && end < s.size && s.text[end] == '\n' && s.text[end-1] == '\r'; !isSecondHalf {
			s.lines = append(s.lines, line{int32(first), int32(last - first)})
		}
		first = last
	}
}

func (s *csvSplitter) split(text []byte) (int, error) {
	if err := s.findLines(text); err != nil {
		return 0, err
	}
	rows := s.lines[:0]
	for _, l := range s.lines {
		switch cells := int(l.cells); {
		case s.width != 1 && (cells != s.width || !s.keepEmpty) && s.isBlank(l.first, l.first+l.cells):
			continue
		case cells < s.width && !s.nullPadding:
			return 0, syntaxErrorf(s.startOf(l), "expected %d columns, but found %d; see the options null_padding, delim and skip", s.width, cells)
		case cells > s.width && !s.isBlank(l.first+int32(s.width), l.first+l.cells):
			return 0, syntaxErrorf(s.startOf(l), "expected %d columns, but found %d; see the options delim, quote and skip", s.width, cells)
		}
		rows = append(rows, l)
	}
	s.lines = rows
	return len(rows), nil
}

// isBlank reports whether the cells between two bounds hold nothing but spaces.
func (s *csvSplitter) isBlank(first, last int32) bool {
	for _, b := range s.text[s.bounds[first]+1 : s.bounds[last]] {
		if b != ' ' && b != s.delimiter {
			return false
		}
	}
	return true
}

func (s *csvSplitter) startOf(l line) int { return int(s.bounds[l.first] + 1) }

func (s *csvSplitter) offsetOf(row int32) int { return s.startOf(s.lines[row]) }

func (s *csvSplitter) cells(column int, first int32, rows []int32) ([]byte, []textvalue.Cell) {
	s.found = vector.Resize(s.found, len(rows))
	found, count, lines, bounds := s.found, 0, s.lines[first:], s.bounds[min(column, len(s.bounds)):]
	text, isPlain := s.text, !s.trim && s.nulls == nil
	for _, row := range rows {
		l := lines[row]
		if int32(column) >= l.cells {
			continue
		}
		start, end := bounds[l.first]+1, bounds[l.first+1]
		if start == end {
			continue
		}
		cell := &found[count]
		cell.Start, cell.End, cell.Row = start, end, first+row
		if isPlain && text[start] != s.quote && text[start] != ' ' || s.refine(cell) {
			count++
		}
	}
	return s.text, found[:count]
}

// refine takes quotes and padding off a cell, and reports whether it is not NULL.
func (s *csvSplitter) refine(cell *textvalue.Cell) bool {
	start, end := cell.Start, cell.End
	for start < end && s.text[start] == ' ' {
		start++
	}
	isQuoted := !s.unquoted && start < end && s.text[start] == s.quote
	if isQuoted || s.trim {
		for start < end && s.text[end-1] == ' ' {
			end--
		}
		if cell.Start, cell.End = start, end; isQuoted {
			s.unquote(cell)
		}
	}
	if isQuoted && !s.quotedNulls {
		return true
	}
	return cell.Start < cell.End && (s.nulls == nil || !slices.Contains(s.nulls, memory.AsString(s.text[cell.Start:cell.End])))
}

func (s *csvSplitter) unquote(cell *textvalue.Cell) {
	cell.Start, cell.End = cell.Start+1, max(cell.Start+1, cell.End-1)
	inner := s.text[cell.Start:cell.End]
	if bytes.IndexByte(inner, s.quote) < 0 && (s.escape == s.quote || bytes.IndexByte(inner, s.escape) < 0) {
		return
	}
	cell.Start = int32(len(s.text))
	for i := 0; i < len(inner); i++ {
		if i+1 < len(inner) && (inner[i] == s.escape || inner[i] == s.quote) && (inner[i+1] == s.quote || inner[i+1] == inner[i]) {
			i++
		}
		s.text = append(s.text, inner[i])
	}
	cell.End = int32(len(s.text))
}
