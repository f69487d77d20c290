package bind

import (
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

// An environment is what a query can name from the queries around it.
type environment struct {
	outer *scope
	with  *commonTable
}

// A clause is the place of the expression that is being bound.
type clause struct {
	name                string
	aggregates, windows bool // whether such calls are allowed
	// aliasesFirst lets the select list's names hide columns that are not grouped.
	aliasesFirst bool
	constant     bool // whether no column can be read
}

// A scope binds the expressions of one SELECT block or join condition. It
// replaces calls and subqueries by columns, and keeps what must compute those.
type scope struct {
	*binder
	environment
	fields []field
	clause clause

	fieldIndex, outputIndex index

	outputs      []output
	namedWindows []sql.NamedWindow
	columns      *columnsExpansion // nil outside the select list

	subqueries []subquery
	grouping   grouping
	windows    []*plan.Window
	// aggregated and windowed are the columns that stand for calls.
	aggregated, windowed expr.ColumnSet
	// uses tell where a column stood, should it turn out not to be grouped.
	uses []columnUse
}

// An output is one column of a select list.
type output struct {
	sql.Pos
	name  string
	value *expr.Expr
}

type columnUse struct {
	name *sql.Column
	id   expr.ColumnID
}

func (b *binder) newScope(env environment, fields []field, in clause) *scope {
	return &scope{binder: b, environment: env, fields: fields, clause: in}
}

// inner returns the environment of a subquery.
func (s *scope) inner() environment { return environment{outer: s, with: s.with} }

// within switches to another clause, and returns the one to switch back to.
func (s *scope) within(c clause) clause {
	s.clause, c = c, s.clause
	return c
}

func (s *scope) bindColumn(name *sql.Column) *expr.Expr {
	for owner := s; owner != nil; owner = owner.outer {
		if e := owner.resolve(name); e != nil {
			return e
		}
	}
	panic(s.unknownColumn(name))
}

// resolve looks for a name in this scope alone.
func (s *scope) resolve(name *sql.Column) *expr.Expr {
	position := s.fieldIndex.findField(s.fields, name.Table, name.Name)
	if position < 0 || s.clause.aliasesFirst && s.grouping.find(s.fields[position].column.Ref()) < 0 {
		if alias := s.findOutput(name); alias != nil {
			return s.useOutput(alias, name)
		}
	}
	if position < 0 && name.Table.Name == "" {
		position = slices.IndexFunc(s.fields, func(f field) bool { return f.sole && sameName(f.table, name.Name.Name) })
	}
	if position < 0 {
		return nil
	}
	column := s.fields[position].column
	if s.clause.aggregates {
		s.uses = append(s.uses, columnUse{name, column.ID})
	}
	return column.Ref()
}

// findOutput returns the last entry of the select list that has a name, or nil.
func (s *scope) findOutput(name *sql.Column) *output {
	if name.Table.Name != "" {
		return nil
	}
	var last *output
	for i := range s.outputIndex.named(len(s.outputs), name.Name.Name, func(i int) string { return s.outputs[i].name }) {
		if sameName(s.outputs[i].name, name.Name.Name) {
			last = &s.outputs[i]
		}
	}
	return last
}

// useOutput returns the value of an entry of the select list, for use in another clause.
func (s *scope) useOutput(used *output, at sql.Node) *expr.Expr {
	columns := s.repeat(used.value, at).Columns()
	if !s.clause.aggregates && columns.Intersects(s.aggregated) {
		fail(at, "%q has an aggregate function, which is not allowed in %s", used.name, s.clause.name)
	}
	if !s.clause.windows && columns.Intersects(s.windowed) {
		fail(at, "%q has a window function, which is not allowed in %s", used.name, s.clause.name)
	}
	return used.value
}

func (s *scope) unknownColumn(name *sql.Column) *sql.Error {
	var fields []field
	for owner := s; owner != nil; owner = owner.outer {
		fields = append(fields, owner.fields...)
	}
	known := fieldNames(fields, name.Table.Name)
	if name.Table.Name != "" && len(known) == 0 {
		return unknownTable(name.Table, fields)
	}
	if name.Table.Name == "" {
		for _, alias := range s.outputs {
			known = append(known, alias.name)
		}
	}
	err := sql.Unknown("column", name.Name, known)
	if name.Table.Name != "" {
		err.Message += " in " + name.Table.Name
	} else if name.Name.DoubleQuoted {
		err.Message += "; text goes in single quotes: '" + strings.ReplaceAll(name.Name.Name, "'", "''") + "'"
	} else if s.clause.constant {
		err.Message += "; " + s.clause.name + " must be a constant"
	}
	return err
}

func unknownTable(name sql.Ident, fields []field) *sql.Error {
	if slices.ContainsFunc(fields, func(f field) bool { return sameName(f.name, name.Name) && f.column.Type.Schema != "" }) {
		return sql.Errorf(name.Pos, "selecting a field of the nested column %q is not supported", name.Name)
	}
	return sql.Unknown("table or alias", name, tableNames(fields))
}
