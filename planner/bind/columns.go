package bind

import (
	"regexp"
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector/types"
)

// A columnsExpansion is an entry of the select list that is bound once for each column of its COLUMNS(...).
type columnsExpansion struct {
	call *sql.Call // nil until the entry turns out to have one
	left []output  // the first is the one being bound
}

func (s *scope) bindColumns(call *sql.Call) *expr.Expr {
	expansion := s.columns
	switch {
	case expansion == nil || expansion.call != nil && expansion.call != call:
		fail(call, "COLUMNS(...) is supported only in the select list, once in an entry")
	case expansion.call == nil:
		expansion.call = call
		expansion.left = s.matchColumns(call)
	}
	return s.repeat(expansion.left[0].value, call)
}

// matchColumns returns the columns of a star, or those whose names match a pattern.
func (s *scope) matchColumns(call *sql.Call) []output {
	if len(call.Arguments) != 1 || call.Options != nil || call.Distinct || call.IgnoreNulls ||
		call.OrderBy != nil || call.Filter != nil || call.Over != nil {
		fail(call, "COLUMNS takes only a star or a regular expression")
	}
	star, isStar := call.Arguments[0].(*sql.Star)
	if !isStar {
		star = &sql.Star{Pos: call.Pos}
	}
	first := len(s.outputs)
	s.expandStar(star)
	matches := slices.Clone(s.outputs[first:])
	s.outputs = s.outputs[:first]
	if !isStar {
		text := s.constant(call.Arguments[0], "the pattern of COLUMNS")
		if text.Type != types.String || text.Value.Null {
			fail(call, "the pattern of COLUMNS must be a string")
		}
		pattern := must(regexp.Compile(text.Value.Bytes)).at(call)
		matches = slices.DeleteFunc(matches, func(column output) bool { return !pattern.MatchString(column.name) })
	}
	if len(matches) == 0 {
		fail(call, "COLUMNS matches no column")
	}
	return matches
}

// repeatForColumns adds an entry to the select list for each column, given its value for the first.
func (s *scope) repeatForColumns(item sql.SelectItem, value *expr.Expr) {
	if item.Alias.Name != "" {
		fail(item.Alias, "an alias for COLUMNS(...) is not supported")
	}
	var outputs []output
	for expansion := s.columns; ; value = s.repeat(s.bind(item.Expr), item.Expr) {
		outputs = append(outputs, output{item.Expr.Position(), expansion.left[0].name, value})
		if expansion.left = expansion.left[1:]; len(expansion.left) == 0 {
			s.outputs = append(s.outputs, outputs...)
			return
		}
	}
}
