package textfile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/textvalue"
)

const (
	// The dialect is judged by at most headLines lines, in a head that grows from headSize until it has a few.
	headSize, fewLines, headLines = 16 << 10, 4, 100
	// maxTitleLines is how far down a header is looked for.
	maxTitleLines = 30
)

// delimiters lists the rarer first. Where two fit equally, it is the commas that are likely to be text.
var delimiters = []byte("\t;|,")

// A sniffer infers a dialect from the head of a file.
type sniffer struct {
	csvSplitter
	syntax *Syntax
	rows   []headRow // those that are not blank
}

type headRow struct {
	line
	values     []string // trimmed
	filled     int      // how many of them are not empty
	afterBlank bool
}

// sniff returns a file's dialect, and moves the stream to its first row.
func sniff(input *stream, syntax *Syntax) (*dialect, error) {
	quote := cmp.Or(syntax.Quote, '"')
	d := &dialect{
		delimiter: syntax.Delimiter, quote: quote, escape: cmp.Or(syntax.Escape, quote), unquoted: syntax.Unquoted,
		nullPadding: syntax.NullPadding, keepEmpty: syntax.KeepEmptyRows,
	}
	if err := skipPreamble(input, syntax.Skip, d); err != nil {
		return nil, err
	}
	s := &sniffer{csvSplitter: csvSplitter{dialect: d}, syntax: syntax}
	head, err := s.readHead(input)
	if err == nil {
		err = checkUTF8(head)
	}
	if err != nil {
		return nil, locate(err, head, input.line)
	}
	if s.readRows(); len(s.rows) == 0 {
		return d, nil
	}
	input.skip(s.settle())
	if d.width > maxColumns {
		return nil, errTooManyColumns
	}
	return d, nil
}

// skipPreamble skips the given number of lines, and then the line sep=; in which Excel is told the delimiter.
func skipPreamble(input *stream, lines int, d *dialect) error {
	for lines > 0 && !input.isDone() {
		head, err := input.peek(headSize)
		if err != nil {
			return err
		}
		end := bytes.IndexAny(head, "\r\n")
		switch {
		case end < 0:
			input.skip(len(head))
		case end > 0 && end == len(head)-1 && !input.ended: // an LF may follow
			input.skip(end)
		default:
			input.skip(pastLineEnd(head, end))
			lines--
		}
	}
	const hint = "sep="
	head, err := input.peek(headSize)
	if bytes.HasPrefix(head, []byte(hint)) && len(head) > len(hint)+1 && isLineEnd(head[len(hint)+1]) {
		d.delimiter = cmp.Or(d.delimiter, head[len(hint)])
		input.skip(pastLineEnd(head, len(hint)+1))
	}
	return err
}

// readHead picks the delimiter, and splits the first whole lines by it.
func (s *sniffer) readHead(input *stream) ([]byte, error) {
	candidates := delimiters
	if s.delimiter != 0 {
		candidates = []byte{s.delimiter}
	}
	for size := headSize; ; size *= 4 {
		head, err := input.peek(size)
		if err != nil {
			return nil, err
		}
		best, bestScore := candidates[len(candidates)-1], 0
		for _, s.delimiter = range candidates {
			if score := s.score(head, input.ended); score > bestScore {
				best, bestScore = s.delimiter, score
			}
		}
		s.delimiter = best
		if s.score(head, input.ended); len(s.lines) >= fewLines || input.ended || size >= maxRecordSize {
			if s.size == 0 && !input.ended {
				return nil, errLongRecord(input.line)
			}
			return head[:s.size], nil
		}
	}
}

// score splits the head by the current delimiter, and says how well that goes: 0 if most lines are one cell.
func (s *sniffer) score(head []byte, isAll bool) int {
	if !isAll {
		head = head[:s.cut(head)]
	}
	misquoted := s.findLines(slices.Clip(head)) != nil
	s.lines = s.lines[:min(len(s.lines), headLines)]
	counts, usual := map[int32]int{}, int32(1)
	for _, l := range s.lines {
		if l.cells > 1 || !s.isBlank(l.first, l.first+1) {
			counts[l.cells]++
		}
		if cmp.Or(cmp.Compare(counts[l.cells], counts[usual]), cmp.Compare(l.cells, usual)) > 0 {
			usual = l.cells
		}
	}
	switch {
	case usual == 1:
		return 0
	case misquoted:
		return counts[usual]
	}
	return headLines + counts[usual]
}

func (s *sniffer) readRows() {
	afterBlank := false
	for i, l := range s.lines {
		row := headRow{line: l, values: make([]string, l.cells), afterBlank: afterBlank}
		for column := range row.values {
			if text, cells := s.cells(column, int32(i), []int32{0}); len(cells) > 0 {
				row.values[column] = strings.TrimSpace(string(text[cells[0].Start:cells[0].End]))
			}
			if row.values[column] != "" {
				row.filled++
			}
		}
		if afterBlank = row.filled == 0; !afterBlank {
			s.rows = append(s.rows, row)
		}
	}
}

// settle completes the dialect, and returns where the first row starts.
func (s *sniffer) settle() int {
	if !s.syntax.HasSkip && s.syntax.Header != No {
		s.rows = s.rows[s.countTitles():]
	}
	first := s.rows[0]
	s.width, s.nulls = len(first.values), s.syntax.Nulls
	s.trim = s.syntax.Trim.or(s.width > 1 && s.allStartWith(s.rows[:1], 1, ' ') && s.allStartWith(s.rows, 1, ' ', s.quote))
	s.quotedNulls = s.syntax.QuotedNulls.or(s.allStartWith(s.rows, 0, s.quote))
	if s.syntax.Header.or(first.isLabels() || s.headsTypedColumn(0)) {
		s.header = first.values
		return pastLineEnd(s.text[:s.size], int(s.bounds[first.first+first.cells]))
	}
	s.header = make([]string, s.width)
	if s.width == 1 {
		return 0 // blank lines are its NULLs
	}
	return s.startOf(first.line)
}

// allStartWith reports whether all cells of rows, from a column on, start with one of some characters.
func (s *sniffer) allStartWith(rows []headRow, from int32, characters ...byte) bool {
	for _, row := range rows {
		for _, bound := range s.bounds[row.first+from : row.first+row.cells] {
			if int(bound+1) == s.size || !slices.Contains(characters, s.text[bound+1]) {
				return false
			}
		}
	}
	return true
}

// countTitles returns how many rows stand above the header. A title is only taken for one
// if a fuller row follows that a blank row sets apart, or that heads numbers or dates.
func (s *sniffer) countTitles() int {
	full, above := 0, 0
	for _, row := range s.rows {
		full = max(full, row.filled)
	}
	for i, row := range s.rows[:min(len(s.rows), maxTitleLines)] {
		if row.filled == full || row.filled > 1 && row.filled == full-1 && row.values[0] == "" {
			if above <= max(2, full/2) && above < row.filled && row.hasLabel() &&
				(row.afterBlank && (row.isLabels() || above == 1) || row.isLabels() && s.headsTypedColumn(i)) {
				return i
			}
			break
		}
		if above = max(above, row.filled); !row.hasLabel() {
			break
		}
	}
	return 0
}

func (r headRow) hasLabel() bool { return slices.ContainsFunc(r.values, textvalue.IsLabel) }

// isLabels reports whether every cell is empty or can only be text.
func (r headRow) isLabels() bool {
	return !slices.ContainsFunc(r.values, func(value string) bool { return value != "" && !textvalue.IsLabel(value) })
}

// headsTypedColumn reports whether a row has text above a column of numbers, dates or the like.
func (s *sniffer) headsTypedColumn(row int) bool {
	for column, value := range s.rows[row].values {
		if !textvalue.IsLabel(value) || slices.Contains(s.syntax.Nulls, value) {
			continue
		}
		var below textvalue.Profile
		for _, r := range s.rows[row+1:] {
			if column < len(r.values) && !slices.Contains(s.syntax.Nulls, r.values[column]) {
				below.AddValue(r.values[column])
			}
		}
		if below.IsTyped() {
			return true
		}
	}
	return false
}

// finishNames names every column, but for the empty ones that a delimiter at the end of each line leaves.
func (d *dialect) finishNames(profiles []textvalue.Profile) []string {
	names := slices.Clone(d.header)
	if slices.ContainsFunc(names, func(name string) bool { return name != "" }) {
		for names[len(names)-1] == "" && profiles[len(names)-1].IsEmpty() {
			names = names[:len(names)-1]
		}
	}
	for i, name := range names {
		names[i] = cmp.Or(name, fmt.Sprintf("column%d", i))
	}
	return names
}
