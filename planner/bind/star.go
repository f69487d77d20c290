package bind

import (
	"regexp"
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector/types"
)

// expandStar adds the columns of * or table.* to the select list.
func (s *scope) expandStar(star *sql.Star) {
	table := star.Table.Name
	if !slices.ContainsFunc(s.fields, func(f field) bool { return f.belongsTo(table) }) {
		if table == "" {
			fail(star, "* needs a FROM clause")
		}
		panic(unknownTable(star.Table, s.fields))
	}
	s.checkModifiers(star)
	first := len(s.outputs)
	s.outputs = slices.Grow(s.outputs, len(s.fields))
	for i := range s.fields {
		f := &s.fields[i]
		means := func(name *sql.Column) bool {
			return sameName(f.name, name.Name.Name) && (name.Table.Name == "" || f.belongsTo(name.Table.Name))
		}
		if !f.belongsTo(table) || slices.ContainsFunc(star.Exclude, means) {
			continue
		}
		column := output{star.Pos, f.name, f.column.Ref()}
		for _, item := range star.Rename {
			if name, ok := item.Expr.(*sql.Column); ok && means(name) {
				column.name = item.Alias.Name
			}
		}
		s.outputs = append(s.outputs, column)
	}
	for _, item := range star.Replace {
		value := s.bind(item.Expr)
		for i := first; i < len(s.outputs); i++ {
			if sameName(s.outputs[i].name, item.Alias.Name) {
				s.outputs[i] = output{item.Expr.Position(), item.Alias.Name, value}
			}
		}
	}
}

// checkModifiers checks that EXCLUDE, REPLACE and RENAME name different columns of the star.
func (s *scope) checkModifiers(star *sql.Star) {
	names := slices.Clone(star.Exclude)
	for _, item := range star.Replace {
		names = append(names, &sql.Column{Pos: item.Alias.Pos, Name: item.Alias})
	}
	for _, item := range star.Rename {
		if name, ok := item.Expr.(*sql.Column); ok {
			names = append(names, name)
		}
	}
	for i, name := range names {
		if !slices.ContainsFunc(s.fields, func(f field) bool {
			return sameName(f.name, name.Name.Name) && f.belongsTo(star.Table.Name) &&
				(name.Table.Name == "" || f.belongsTo(name.Table.Name))
		}) {
			panic(sql.Unknown("column", name.Name, fieldNames(s.fields, star.Table.Name)))
		}
		if slices.ContainsFunc(names[:i], func(earlier *sql.Column) bool {
			return sameName(earlier.Name.Name, name.Name.Name) && sameName(earlier.Table.Name, name.Table.Name)
		}) {
			fail(name, "the column %q is named twice among EXCLUDE, REPLACE and RENAME", name.Name.Name)
		}
	}
}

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
