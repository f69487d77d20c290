package sql

import (
	"fmt"
	"strings"
)

// Pos is a place in SQL text. Lines and columns count from 1, columns in
// characters.
type Pos struct{ Line, Column int32 }

// Position returns p. Every node has this method, by embedding a Pos.
func (p Pos) Position() Pos { return p }

// Error is a fault in SQL text, found while parsing or binding it.
type Error struct {
	Pos
	// Message names the cause.
	Message string
	// Suggestion is the nearest known name to an unknown one, if any is near.
	Suggestion string
	// Cause is the underlying error, if there is one.
	Cause error
}

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Unknown returns the error for a name that is not among known. The kind says
// what was looked for, such as "table".
func Unknown(kind string, name Ident, known []string) *Error {
	err := Errorf(name.Pos, "unknown %s %q", kind, name.Name)
	err.Suggestion = Nearest(name.Name, known)
	return err
}

func (e *Error) Error() string {
	text := fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
	if e.Suggestion != "" {
		text += fmt.Sprintf("; did you mean %q?", e.Suggestion)
	}
	return text
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Cause }

// Nearest returns the candidate that is fewest edits away from name, ignoring
// case, or "" if none resembles it.
func Nearest(name string, candidates []string) string {
	const longestCompared = 128
	if len(name) > longestCompared {
		return ""
	}
	name = strings.ToLower(name)
	best, bestDistance := "", longestCompared
	for _, candidate := range candidates {
		if len(candidate) > longestCompared {
			continue
		}
		lower := strings.ToLower(candidate)
		distance := editDistance([]rune(name), []rune(lower))
		resembles := distance <= (len(name)+1)/2 || len(name) > 2 && strings.Contains(lower, name)
		if resembles && distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of
// neighbours.
func editDistance(a, b []rune) int {
	older, previous, current := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			replace := previous[j]
			if a[i] != b[j] {
				replace++
			}
			current[j+1] = min(replace, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
