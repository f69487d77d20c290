package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

func (b *binder) bindSetOperation(syntax *sql.SetOperation, env environment) relation {
	b.enter(syntax)
	defer b.leave()
	inputs := make([]relation, len(syntax.Inputs))
	for i, input := range syntax.Inputs {
		inputs[i] = b.bindBody(input, env)
	}
	align := alignByPosition
	if syntax.ByName {
		align = alignByName
	}
	names, rows := align(syntax, inputs)
	columns := b.unifyColumns(names, rows, syntax)
	var result relation
	if syntax.Operator == sql.Union {
		union := &plan.Union{Output: columns, Sources: rows}
		for _, input := range inputs {
			union.Branches = append(union.Branches, input.node)
		}
		result = relationOf(union, columns)
	} else {
		left, right := b.compute(inputs[0].node, names, rows[0]), b.compute(inputs[1].node, names, rows[1])
		result = b.matchRows(syntax, left, right)
	}
	if syntax.All {
		return result
	}
	return b.distinct(result, syntax)
}

// alignByPosition returns the result's names, and each input's value for each.
func alignByPosition(syntax *sql.SetOperation, inputs []relation) (names []string, rows [][]*expr.Expr) {
	names = fieldNames(inputs[0].fields, "")
	for i, input := range inputs {
		if len(input.fields) != len(names) {
			fail(syntax.Inputs[i], "the first query of %s has %d columns, but this one has %d",
				syntax.Operator, len(names), len(input.fields))
		}
		rows = append(rows, input.references())
	}
	return names, rows
}

// alignByName is like alignByPosition. An input gives NULL for a name that it lacks.
func alignByName(syntax *sql.SetOperation, inputs []relation) (names []string, rows [][]*expr.Expr) {
	for _, input := range inputs {
		for _, f := range input.fields {
			if !slices.ContainsFunc(names, func(name string) bool { return sameName(name, f.name) }) {
				names = append(names, f.name)
			}
		}
	}
	for i, input := range inputs {
		row := make([]*expr.Expr, len(names))
		for column, name := range names {
			row[column] = expr.Null(types.Null)
			if found := findField(input.fields, sql.Ident{}, sql.Ident{Pos: syntax.Inputs[i].Position(), Name: name}); found >= 0 {
				row[column] = input.fields[found].column.Ref()
			}
		}
		rows = append(rows, row)
	}
	return names, rows
}

// unifyColumns casts each column of rows to one type, and returns new columns of those types.
func (b *binder) unifyColumns(names []string, rows [][]*expr.Expr, at sql.Node) expr.Layout {
	columns := make(expr.Layout, len(names))
	eachColumn(rows, func(column int, values []*expr.Expr) {
		common, err := expr.CommonTypeOf(values...)
		if slices.ContainsFunc(values, func(value *expr.Expr) bool { return value.Type == types.String }) && err != nil {
			common, err = types.String, nil // anything can stand in a column of text
		}
		check(at, err)
		check(at, expr.CoerceAll(values, common))
		columns[column] = b.query.NewColumn(names[column], common)
	})
	return columns
}

// eachColumn lets a function change the values of each column of one or more rows.
func eachColumn(rows [][]*expr.Expr, change func(column int, values []*expr.Expr)) {
	values := make([]*expr.Expr, len(rows))
	for column := range rows[0] {
		for i, row := range rows {
			values[i] = row[column]
		}
		change(column, values)
		for i, row := range rows {
			row[column] = values[i]
		}
	}
}

func relationOf(node plan.Node, columns expr.Layout) relation {
	fields := make([]field, len(columns))
	for i, column := range columns {
		fields[i] = field{name: column.Name, column: column}
	}
	return relation{node, fields}
}

// compute returns the named values of input's rows.
func (b *binder) compute(input plan.Node, names []string, values []*expr.Expr) relation {
	var computed []plan.Binding
	result := relation{input, make([]field, len(values))}
	for i, value := range values {
		result.fields[i] = field{name: names[i], column: logical.ColumnOf(value)}
		if value.Op != expr.OpColumn {
			computed = append(computed, b.query.Bind(value))
			result.fields[i].column = computed[len(computed)-1].Column
		}
	}
	if computed != nil {
		result.node = logical.Extended(input, computed...)
	}
	return result
}

// matchRows returns the left rows that are among the right ones, or for EXCEPT
// those that are not. For ALL, the nth copy of a row matches only the nth copy.
func (b *binder) matchRows(syntax *sql.SetOperation, left, right relation) relation {
	join := &plan.Join{Kind: plan.LeftSemi, Left: left.node, Right: right.node}
	if syntax.Operator == sql.Except {
		join.Kind = plan.LeftAnti
	}
	leftKeys, rightKeys := comparableColumns(left, syntax, string(syntax.Operator)+" on"), right.references()
	for i := range leftKeys {
		join.Residual = append(join.Residual, logical.Comparison(expr.OpNotDistinct, expr.Key(leftKeys[i]), expr.Key(rightKeys[i])))
	}
	if syntax.All {
		var leftCopy, rightCopy *expr.Expr
		join.Left, leftCopy = b.query.NumberRows(left.node, leftKeys, nil)
		join.Right, rightCopy = b.query.NumberRows(right.node, rightKeys, nil)
		join.Residual = append(join.Residual, logical.Comparison(expr.OpEqual, leftCopy, rightCopy))
	}
	return relation{join, left.fields}
}
