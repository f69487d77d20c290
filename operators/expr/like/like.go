// Package like matches strings against the patterns of SQL's LIKE, and has a fast path for regular expressions.
//
// The % signs cut a pattern into segments. The first must match at the start and
// the last at the end; each one between takes its earliest match, which is always
// as good as any. So nothing is tried twice, and no pattern takes exponential time.
package like

import (
	"bytes"
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// A Pattern is a compiled pattern. It is safe for concurrent use.
type Pattern struct {
	prefix, suffix segment
	middle         []segment
	open           bool // there is a %
}

// A segment is literal text with a _ between each piece and the next.
type segment [][]byte

// Compile parses a pattern. escape is empty, or the character that makes the next one literal.
func Compile(pattern, escape string) (*Pattern, error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, errors.New("the escape must be a single character")
	}
	segments, escaped := []segment{{nil}}, false
	for len(pattern) > 0 {
		_, size := utf8.DecodeRuneInString(pattern)
		last := &segments[len(segments)-1]
		switch character := pattern[:size]; {
		case !escaped && character == escape:
			escaped = true
		case !escaped && character == "%":
			segments = append(segments, segment{nil})
		case !escaped && character == "_":
			*last = append(*last, nil)
		default:
			(*last)[len(*last)-1], escaped = append((*last)[len(*last)-1], character...), false
		}
		pattern = pattern[size:]
	}
	if escaped {
		return nil, errors.New("the pattern ends with its escape character")
	}
	p := &Pattern{prefix: segments[0], open: len(segments) > 1}
	if p.open {
		p.middle, p.suffix = segments[1:len(segments)-1], segments[len(segments)-1]
	}
	return p, nil
}

// Around returns the pattern of strings that start with prefix, go on to have each of infixes, and end with suffix.
func Around(prefix string, infixes []string, suffix string) *Pattern {
	p := &Pattern{prefix: segment{[]byte(prefix)}, suffix: segment{[]byte(suffix)}, open: true}
	for _, infix := range infixes {
		p.middle = append(p.middle, segment{[]byte(infix)})
	}
	return p
}

// Match reports whether all of text matches.
func (p *Pattern) Match(text string) bool {
	rest, ok := p.prefix.cutStart(memory.AsBytes(text))
	if !ok || !p.open {
		return ok && len(rest) == 0
	}
	rest, ok = p.suffix.cutEnd(rest)
	for i := 0; ok && i < len(p.middle); i++ {
		rest, ok = p.middle[i].cutThrough(rest)
	}
	return ok
}

// Mark sets the bit of each row of a flat vector to whether it matches. Kernels first
// rule out most rows, by the bytes in their views and by a search for each literal piece.
func (p *Pattern) Mark(mask vector.Bitmap, v *vector.Vector) {
	const lengthBytes, headBytes, shortestScreened, mostScreened = 4, 4, 2, 3
	views := vector.Values[vector.View](v)
	var start, care vector.View
	known := copy(start[lengthBytes:][:headBytes], p.prefix[0])
	copy(care[lengthBytes:][:known], "\xff\xff\xff\xff")
	if mask.Fill(); known > 0 {
		kernels.MatchViews(mask, views, start, care)
	}
	for _, s := range p.middle[:min(len(p.middle), mostScreened)] {
		if longest := slices.MaxFunc(s, byLength); len(longest) >= shortestScreened {
			kernels.ScreenViews(mask, views, v.Buffers, longest)
		}
	}
	if suffix := p.suffix; p.open && len(suffix[len(suffix)-1]) > 0 {
		screenEnds(mask, v, suffix[len(suffix)-1])
	}
	for row := range mask.Rows(v.Len) {
		if !p.Match(memory.AsString(views[row].Bytes(v.Buffers))) {
			mask.Clear(row)
		}
	}
}

// screenEnds clears the bits of strings that differ from a suffix in its first or its last byte.
func screenEnds(mask vector.Bitmap, v *vector.Vector, suffix []byte) {
	views, first, last := vector.Values[vector.View](v), suffix[0], suffix[len(suffix)-1]
	for row := range mask.Rows(v.Len) {
		text := views[row].Bytes(v.Buffers)
		if len(text) < len(suffix) || (text[len(text)-len(suffix)]^first)|(text[len(text)-1]^last) != 0 {
			mask.Clear(row)
		}
	}
}

func byLength(a, b []byte) int { return len(a) - len(b) }

func (s segment) cutStart(text []byte) (rest []byte, ok bool) {
	if ok = true; len(s[0]) > 0 {
		text, ok = bytes.CutPrefix(text, s[0])
	}
	for _, piece := range s[1:] {
		if !ok || len(text) == 0 {
			return nil, false
		}
		_, size := utf8.DecodeRune(text)
		text, ok = bytes.CutPrefix(text[size:], piece)
	}
	return text, ok
}

func (s segment) cutEnd(text []byte) (rest []byte, ok bool) {
	if ok = true; len(s[len(s)-1]) > 0 {
		text, ok = bytes.CutSuffix(text, s[len(s)-1])
	}
	for i := len(s) - 2; i >= 0; i-- {
		if !ok || len(text) == 0 {
			return nil, false
		}
		_, size := utf8.DecodeLastRune(text)
		text, ok = bytes.CutSuffix(text[:len(text)-size], s[i])
	}
	return text, ok
}

// cutThrough returns what follows the segment's first match.
func (s segment) cutThrough(text []byte) (rest []byte, ok bool) {
	for {
		at := bytes.Index(text, s[0])
		if at < 0 {
			return nil, false
		}
		if len(s) == 1 {
			return text[at+len(s[0]):], true
		}
		if rest, ok = s.cutStart(text[at:]); ok || at == len(text) {
			return rest, ok
		}
		_, size := utf8.DecodeRune(text[at:])
		text = text[at+size:]
	}
}
