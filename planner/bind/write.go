package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// Insert binds the query of the rows to insert: it yields each of the table's
// fields, in order and in its type. Defaults, and each of its entries, may be nil.
func Insert(statement *sql.Insert, fields []source.Field, defaults []sql.Expr, options Options) (*logical.Query, error) {
	return run(options, func(b *binder) *logical.Query {
		target := insertTarget{b.newScope(environment{}, nil, clause{name: "VALUES"}), statement, fields, defaults}
		query := statement.Query
		if query == nil {
			row := []sql.Expr{&sql.Default{Pos: statement.Pos}}
			return b.finish(target.fromValues(&sql.Values{Pos: statement.Pos, Rows: [][]sql.Expr{slices.Repeat(row, len(fields))}}))
		}
		values, ok := query.Body.(*sql.Values)
		if ok && !statement.ByName && query.OrderBy == nil && query.Limit == nil && query.Offset == nil {
			target.environment = b.declareCommonTables(query, environment{})
			return b.finish(target.fromValues(values))
		}
		return b.finish(target.fromQuery(b.bindQuery(query, environment{})))
	})
}

// Delete binds the query of the numbers of the rows to delete. They are the last field of numbered, which SQL cannot name.
func Delete(statement *sql.Delete, numbered logical.Table, options Options) (*logical.Query, error) {
	return run(options, func(b *binder) *logical.Query {
		rows := b.scan(numbered, named(sql.Alias{Name: statement.Alias}, statement.Table.Name))
		last := len(rows.fields) - 1
		if statement.Where != nil {
			s := b.newScope(environment{}, rows.fields[:last], clause{name: "WHERE"})
			rows.node = s.filter(rows.node, s.bindCondition(statement.Where))
		}
		return b.finish(relation{rows.node, rows.fields[last:]})
	})
}

// Update binds the query of all of a table's rows, in order, as they are to be. A further
// column is NULL for the rows that stay as they are. Numbered is as for Delete.
func Update(statement *sql.Update, numbered logical.Table, defaults []sql.Expr, options Options) (*logical.Query, error) {
	return run(options, func(b *binder) *logical.Query {
		rows := b.scan(numbered, named(sql.Alias{Name: statement.Alias}, statement.Table.Name))
		last := len(rows.fields) - 1
		s := b.newScope(environment{}, rows.fields[:last], clause{name: "UPDATE"})
		condition := expr.Bool(true)
		if statement.Where != nil {
			condition = s.bindCondition(statement.Where)
		}
		changed := b.query.Bind(must(expr.Case(condition, expr.Bool(true))).at(statement))
		target := insertTarget{s, &sql.Insert{Table: statement.Table}, numbered.Data.Fields()[:last], defaults}
		row := target.assign(statement, changed.Column.Ref(), rows.references()[:last])

		var reads expr.ColumnSet
		reads.AddReadBy(append(row, condition)...)
		hasJoins := s.subqueries != nil
		node := logical.Extended(s.computeSubqueries(rows.node, reads), changed)
		result := b.compute(node, append(target.names(), "changed"), append(row, changed.Column.Ref()))
		if hasJoins {
			result.node = &plan.Sort{Input: result.node, Keys: []plan.SortKey{{Expr: rows.fields[last].column.Ref()}}}
		}
		return b.finish(result)
	})
}

// assign returns row with the values of SET in it, wherever condition holds.
func (t insertTarget) assign(statement *sql.Update, condition *expr.Expr, row []*expr.Expr) []*expr.Expr {
	positions, assigned := t.positions(statement.Columns), slices.Clone(row)
	for i, position := range positions {
		assigned[position] = t.bindCell(statement.Values[i])
	}
	assigned = t.completeRow(assigned, t.positions(nil), statement)
	t.castRows(statement, assigned)
	for _, position := range positions {
		row[position] = must(expr.Case(condition, assigned[position], row[position])).at(statement)
	}
	return row
}

type insertTarget struct {
	*scope
	statement *sql.Insert
	columns   []source.Field
	defaults  []sql.Expr
}

func (t insertTarget) names() []string {
	names := make([]string, len(t.columns))
	for i := range t.columns {
		names[i] = t.columns[i].Name
	}
	return names
}

// positions returns the column that each value of a row goes to.
func (t insertTarget) positions(listed []sql.Ident) []int {
	var positions []int
	names := t.names()
	for _, name := range listed {
		position := slices.IndexFunc(names, func(known string) bool { return sameName(known, name.Name) })
		if position < 0 {
			panic(sql.Unknown("column", name, names))
		}
		if slices.Contains(positions, position) {
			fail(name, "the column %q is given twice", name.Name)
		}
		positions = append(positions, position)
	}
	for i := 0; listed == nil && i < len(names); i++ {
		positions = append(positions, i)
	}
	return positions
}

// completeRow puts values in their columns, and defaults where there is none.
func (t insertTarget) completeRow(values []*expr.Expr, positions []int, at sql.Node) []*expr.Expr {
	if len(values) != len(positions) {
		fail(at, "INSERT into %s needs %d values in a row, but got %d", t.statement.Table.Name, len(positions), len(values))
	}
	row := make([]*expr.Expr, len(t.columns))
	for i, position := range positions {
		row[position] = values[i]
	}
	for i, value := range row {
		switch {
		case value != nil:
		case t.defaults != nil && t.defaults[i] != nil:
			value = t.bindIsolated(t.defaults[i], "a column's DEFAULT")
		default:
			value = expr.Null(t.columns[i].Type)
		}
		row[i] = t.Session.Localize(value)
	}
	return row
}

func (t insertTarget) castRows(at sql.Node, rows ...[]*expr.Expr) {
	eachColumn(rows, func(i int, values []*expr.Expr) {
		if err := expr.CoerceAll(values, t.columns[i].Type); err != nil {
			fail(at, "cannot insert into the column %q: %v", t.columns[i].Name, err)
		}
	})
}

// bindCell returns nil for DEFAULT.
func (t insertTarget) bindCell(cell sql.Expr) *expr.Expr {
	if _, isDefault := cell.(*sql.Default); isDefault {
		return nil
	}
	return t.bind(cell)
}

// fromValues casts each value straight to its column, without a type common to the rows in between.
func (t insertTarget) fromValues(syntax *sql.Values) relation {
	positions := t.positions(t.statement.Columns)
	rows := make([][]*expr.Expr, len(syntax.Rows))
	var values []*expr.Expr
	for i, row := range syntax.Rows {
		values = values[:0]
		for _, cell := range row {
			values = append(values, t.bindCell(cell))
		}
		rows[i] = t.completeRow(values, positions, row[0])
	}
	t.castRows(syntax, rows...)
	columns := make(expr.Layout, len(t.columns))
	for i, column := range t.columns {
		columns[i] = t.query.NewColumn(column.Name, column.Type)
	}
	return t.valuesOf(rows, columns)
}

func (t insertTarget) fromQuery(input relation) relation {
	listed := t.statement.Columns
	if t.statement.ByName {
		if listed != nil {
			fail(listed[0], "INSERT ... BY NAME takes no list of columns")
		}
		for _, f := range input.fields {
			listed = append(listed, sql.Ident{Pos: t.statement.Query.Pos, Name: f.name})
		}
	}
	row := t.completeRow(input.references(), t.positions(listed), t.statement.Query)
	t.castRows(t.statement.Query, row)
	return t.compute(input.node, t.names(), row)
}
