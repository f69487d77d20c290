package function

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/oribi-db/oribi/operators/expr/like"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	errGroup       = errors.New("the group must be from 0 to 9")
	errReplacement = errors.New(`in a replacement, \ must be followed by \ or by the number of a group`)
)

func declareRegularExpressions(r *registry) {
	withOptions := func(o overload) []overload { return []overload{o, o.plus(types.String)} }
	r.add("regexp_matches", "text, pattern [, options]",
		"Whether an RE2 pattern matches somewhere in text. Also written ~, or ~* to ignore case. Options: i ignores case, l takes the pattern literally, s lets . match a newline.",
		MayFail, withOptions(matchesRegexp("%s"))...)
	r.add("regexp_full_match", "text, pattern [, options]", "Whether a pattern matches all of text. Also written SIMILAR TO.",
		MayFail, withOptions(matchesRegexp(`\A(?:%s)\z`))...)
	r.add("regexp_extract", "text, pattern [, group [, options]]", "The first match, or a group of it; the empty string if there is none.",
		MayFail, append(withOptions(rows3(extractGroup)), rows2(func(c *Call, s, pattern string) text { return extractGroup(c, s, pattern, 0) }))...)
	r.add("regexp_replace", "text, pattern, replacement [, options]", `text with the first match replaced, or all with option g. \1 stands for a group.`,
		MayFail, withOptions(rows3(replaceMatches))...)
	r.add("regexp_escape", "text", "The pattern that matches just text.", plain,
		rows1(func(c *Call, s string) text { return c.copyText(regexp.QuoteMeta(s)) }))
}

// A search is a compiled pattern with its options.
type search struct {
	*regexp.Regexp
	global bool
	// outline has the literal text that every match has, in order. It is far faster to test than the pattern.
	outline   *like.Pattern
	automaton *like.Automaton
}

func (s *search) matches(text string) bool {
	if matches, decided := s.automaton.Match(text); decided {
		return matches
	}
	return s.MatchString(text)
}

// mayMatch is a quick look before the search for where a match lies.
func (s *search) mayMatch(text string) bool {
	matches, decided := s.automaton.Match(text)
	return matches || !decided
}

// searchFor returns the search for a pattern, set in a frame such as "%s". The options are the argument at optionsAt, if there is one.
func (c *Call) searchFor(frame, pattern string, optionsAt int) (*search, bool) {
	return prepare(c, pattern, c.stringAt(optionsAt), func(pattern, options string) (*search, error) {
		s, flags := &search{}, ""
		for _, option := range options {
			switch option {
			case 'c':
				flags += "(?-i)"
			case 'i', 's':
				flags += "(?" + string(option) + ")"
			case 'm', 'n', 'p':
				flags += "(?-s)"
			case 'l':
				pattern = regexp.QuoteMeta(pattern)
			case 'g':
				s.global = true
			case ' ':
			default:
				return nil, fmt.Errorf("unknown option %q", option)
			}
		}
		tree, err := syntax.Parse(flags+pattern, syntax.Perl) // without the frame, whose parenthesis it must not close
		if err != nil {
			return nil, err
		}
		s.outline = like.Around("", appendLiterals(nil, tree), "")
		if s.Regexp, err = regexp.Compile(flags + fmt.Sprintf(frame, pattern)); err != nil {
			return nil, err
		}
		if tree, err = syntax.Parse(s.String(), syntax.Perl); err == nil {
			s.automaton, err = like.NewAutomaton(tree)
		}
		return s, err
	})
}

// appendLiterals appends pieces of text that every match of a pattern has, in their order.
func appendLiterals(literals []string, tree *syntax.Regexp) []string {
	switch {
	case tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0:
		return append(literals, string(tree.Rune))
	case tree.Op == syntax.OpConcat, tree.Op == syntax.OpCapture, tree.Op == syntax.OpPlus:
		for _, part := range tree.Sub {
			literals = appendLiterals(literals, part)
		}
	}
	return literals
}

func matchesRegexp(frame string) overload {
	return rows2(func(c *Call, s, pattern string) bool {
		search, ok := c.searchFor(frame, pattern, 2)
		return ok && search.matches(s)
	}).shortcut(func(c *Call) bool {
		if !c.hasOnePattern() {
			return false
		}
		search, ok := c.searchFor(frame, c.stringAt(1), 2)
		if ok {
			out := results[bool](c)
			for c.row = range c.mark(search.outline).Rows(c.rows) {
				out[c.row] = search.matches(c.stringAt(0))
			}
		}
		return ok
	})
}

func extractGroup(c *Call, s, pattern string, group int64) text {
	search, ok := c.searchFor("%s", pattern, 3)
	if group < 0 || group > 9 {
		ok = c.check(errGroup)
	}
	if !ok {
		return text{}
	}
	var match []int
	if search.mayMatch(s) {
		match = search.FindStringSubmatchIndex(s)
	}
	if int(2*group) >= len(match) || match[2*group] < 0 {
		return text{}
	}
	return c.part(s, match[2*group], match[2*group+1])
}

func replaceMatches(c *Call, s, pattern, replacement string) text {
	search, ok := c.searchFor("%s", pattern, 3)
	if !ok {
		return text{}
	}
	if !search.mayMatch(s) {
		return c.copyText(s)
	}
	limit := 1
	if search.global {
		limit = -1
	}
	buffer, copied := c.scratch(), 0
	for _, match := range search.FindAllStringSubmatchIndex(s, limit) {
		buffer, copied = c.appendReplacement(append(buffer, s[copied:match[0]]...), replacement, s, match), match[1]
	}
	return c.built(append(buffer, s[copied:]...))
}

func (c *Call) appendReplacement(buffer []byte, replacement, s string, match []int) []byte {
	for len(buffer) <= maxTextBytes {
		literal, rest, found := strings.Cut(replacement, `\`)
		switch buffer = append(buffer, literal...); {
		case !found:
			return buffer
		case strings.HasPrefix(rest, `\`):
			buffer = append(buffer, '\\')
		case rest == "" || int(rest[0]-'0') >= min(len(match)/2, 10):
			c.check(errReplacement)
			return buffer
		case match[2*(rest[0]-'0')] >= 0:
			group := match[2*(rest[0]-'0'):]
			buffer = append(buffer, s[group[0]:group[1]]...)
		}
		replacement = rest[1:]
	}
	return buffer
}
