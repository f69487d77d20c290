package function

import (
	"strings"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/operators/expr/like"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func declarePatterns(r *registry) {
	r.group = Patterns
	likes := matching(like.Compile, rows2(matchLike))
	r.add("like", "text, pattern", "text LIKE pattern: % stands for any characters, and _ for one.", plain, likes)
	r.add("like_escape", "text, pattern, escape", "text LIKE pattern ESCAPE escape.", MayFail, likes.plus(types.String))
	r.add("ilike", "text, pattern", "As like, ignoring case.", plain, rows2(matchLowered))
	r.add("ilike_escape", "text, pattern, escape", "As like_escape, ignoring case.", MayFail, rows2(matchLowered).plus(types.String))
	r.add("starts_with prefix", "text, part", "Whether text starts with part.", plain,
		matching(func(part, _ string) (*like.Pattern, error) { return like.Around(part, nil, ""), nil }, pure2(strings.HasPrefix)))
	r.add("contains", "text, part", "Whether part occurs in text.", plain,
		matching(func(part, _ string) (*like.Pattern, error) { return like.Around("", []string{part}, ""), nil }, pure2(strings.Contains)))
	r.add("ends_with suffix", "text, part", "Whether text ends with part.", plain,
		matching(func(part, _ string) (*like.Pattern, error) { return like.Around("", nil, part), nil }, pure2(strings.HasSuffix)))
	declareRegularExpressions(r)
}

// matching returns byRow, with a path for whole vectors when the pattern is the same in all rows.
func matching(compile func(pattern, escape string) (*like.Pattern, error), byRow overload) overload {
	return byRow.shortcut(func(c *Call) bool {
		if !c.hasOnePattern() {
			return false
		}
		pattern, ok := prepare(c, c.stringAt(1), c.stringAt(2), compile)
		if ok {
			kernels.BlendInt8(memory.Cast[int8](results[bool](c)), []int8{1}, c.mark(pattern))
		}
		return ok
	})
}

// hasOnePattern reports whether there are many rows, and all arguments but the first are constant. It moves to the first row.
func (c *Call) hasOnePattern() bool {
	c.row = 0
	return c.rows > 1 && c.args[1].Len == 1 && c.args[len(c.args)-1].Len == 1
}

// mark returns the rows whose first argument matches a pattern.
func (c *Call) mark(pattern *like.Pattern) vector.Bitmap {
	c.mask = vector.Resize(c.mask, vector.BitmapWords(c.rows))
	pattern.Mark(c.mask, &c.args[0].Vector)
	return c.mask
}

func matchLike(c *Call, s, source string) bool {
	pattern, ok := prepare(c, source, c.stringAt(2), like.Compile)
	return ok && pattern.Match(s)
}

func matchLowered(c *Call, s, source string) bool {
	pattern, ok := prepare(c, source, c.stringAt(2), func(source, escape string) (*like.Pattern, error) {
		return like.Compile(strings.ToLower(source), strings.ToLower(escape))
	})
	c.buffer = appendLower(c.scratch(), s)
	return ok && pattern.Match(memory.AsString(c.buffer))
}
