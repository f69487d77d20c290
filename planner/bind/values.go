package bind

import (
	"slices"
	"strconv"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

func (b *binder) bindValues(syntax *sql.Values, env environment) relation {
	s := b.newScope(env, nil, clause{name: "VALUES"})
	names := make([]string, len(syntax.Rows[0]))
	for i := range names {
		names[i] = "col" + strconv.Itoa(i)
	}
	rows := make([][]*expr.Expr, len(syntax.Rows))
	for i, row := range syntax.Rows {
		if len(row) != len(names) {
			fail(row[0], "the first row of VALUES has %d values, but this one has %d", len(names), len(row))
		}
		rows[i] = s.bindAll(row)
	}
	return s.valuesOf(rows, b.unifyColumns(names, rows, syntax))
}

// valuesOf returns a relation of rows. If any reads a subquery or an outer
// column, it is a union with a branch for each row.
func (s *scope) valuesOf(rows [][]*expr.Expr, columns expr.Layout) relation {
	reads := func(row []*expr.Expr) (set expr.ColumnSet) {
		set.AddReadBy(row...)
		return set
	}
	if !slices.ContainsFunc(rows, func(row []*expr.Expr) bool { return !reads(row).IsEmpty() }) {
		return relationOf(&plan.Values{Output: columns, Tuples: rows}, columns)
	}
	union := &plan.Union{Output: columns, Sources: rows}
	for _, row := range rows {
		union.Branches = append(union.Branches, s.computeSubqueries(oneRow(), reads(row)))
	}
	return relationOf(union, columns)
}
