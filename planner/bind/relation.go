package bind

import (
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A relation is a plan with names for its columns. The node may yield further
// columns, which no name reaches.
type relation struct {
	node   plan.Node
	fields []field
}

// A field is a column as SQL names it.
type field struct {
	table, name string
	column      expr.Column
	// hidden fields answer only to a qualified name, because USING has merged them.
	hidden bool
	// sole marks the only column of a table function, which its table's name means too.
	sole bool
}

func (f *field) qualifiedName() string {
	if f.table == "" {
		return f.name
	}
	return f.table + "." + f.name
}

// answersTo reports whether a name, whose table may be empty, means this field.
func (f *field) answersTo(table, name string) bool {
	return sameName(f.name, name) && f.belongsTo(table)
}

// belongsTo reports whether table.* has this field, or * if table is empty.
func (f *field) belongsTo(table string) bool {
	if table == "" {
		return !f.hidden
	}
	return sameName(f.table, table)
}

func sameName(a, b string) bool { return strings.EqualFold(a, b) }

func oneRow() plan.Node { return &plan.Values{Tuples: [][]*expr.Expr{nil}} }

func (r relation) columns() expr.Layout {
	columns := make(expr.Layout, len(r.fields))
	for i := range r.fields {
		columns[i] = r.fields[i].column
	}
	return columns
}

func (r relation) references() []*expr.Expr {
	references := make([]*expr.Expr, len(r.fields))
	for i := range r.fields {
		references[i] = r.fields[i].column.Ref()
	}
	return references
}

// withColumns returns a relation that gives r's names to other columns.
func (r relation) withColumns(node plan.Node, columns expr.Layout) relation {
	fields := slices.Clone(r.fields)
	for i := range fields {
		fields[i].column = columns[i]
	}
	return relation{node, fields}
}

// as makes a query's result a table, in which no two columns have one name.
func (r relation) as(alias sql.Alias) relation {
	r.rename(alias)
	names := make(sql.DistinctNames, len(r.fields))
	for i := range r.fields {
		r.fields[i].name = names.Add(r.fields[i].name)
	}
	return r
}

// separated copies each column that r yields more than once. As a table's columns
// they are different ones, which grouping sets can tell apart.
func (b *binder) separated(r relation) relation {
	var seen expr.ColumnSet
	var copies []plan.Binding
	for i := range r.fields {
		column := &r.fields[i].column
		if seen.Has(column.ID) {
			copies = append(copies, b.query.Bind(column.Ref()))
			*column = copies[len(copies)-1].Column
		}
		seen.Add(column.ID)
	}
	if copies != nil {
		r.node = logical.Extended(r.node, copies...)
	}
	return r
}

func (r relation) rename(alias sql.Alias) {
	if len(alias.Columns) > len(r.fields) {
		fail(alias.Columns[len(r.fields)], "%d column names are given for %d columns", len(alias.Columns), len(r.fields))
	}
	for i := range r.fields {
		r.fields[i].table = alias.Name.Name
	}
	for i, name := range alias.Columns {
		r.fields[i].name = name.Name
	}
}

// findField returns the position of the one field that a name means, or -1.
func findField(fields []field, table, name sql.Ident) int {
	return new(index).findField(fields, table, name)
}

func (x *index) findField(fields []field, table, name sql.Ident) int {
	found := -1
	for i := range x.named(len(fields), name.Name, func(i int) string { return fields[i].name }) {
		if !fields[i].answersTo(table.Name, name.Name) {
			continue
		}
		if found >= 0 {
			fail(name, "the column name %q is ambiguous: it could be %s or %s",
				name.Name, fields[found].qualifiedName(), fields[i].qualifiedName())
		}
		found = i
	}
	return found
}

func fieldNames(fields []field, table string) []string {
	var names []string
	for i := range fields {
		if fields[i].belongsTo(table) {
			names = append(names, fields[i].name)
		}
	}
	return names
}

func tableNames(fields []field) []string {
	var names []string
	for i := range fields {
		if fields[i].table != "" {
			names = append(names, fields[i].table)
		}
	}
	return slices.Compact(names)
}
