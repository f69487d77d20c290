package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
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
