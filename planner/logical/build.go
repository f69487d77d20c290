package logical

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

// Filtered returns the rows of input that pass all predicates, which may be none.
func Filtered(input plan.Node, predicates ...*expr.Expr) plan.Node {
	if len(predicates) == 0 {
		return input
	}
	return &plan.Filter{Input: input, Predicates: slices.Clone(predicates)}
}

// Comparison compares two expressions that already have one type.
func Comparison(op expr.Op, left, right *expr.Expr) *expr.Expr {
	return &expr.Expr{Op: op, Type: types.Boolean, Args: []*expr.Expr{left, right}}
}

// Bind defines a new column as the value of e.
func (q *Query) Bind(e *expr.Expr) plan.Binding {
	return plan.Binding{Column: q.NewColumn(Label(e), e.Type), Expr: e}
}

// Label returns a name for EXPLAIN to give e. It is cut short, as names are made of other names.
func Label(e *expr.Expr) string {
	const longest = 120
	if e.Op == expr.OpColumn {
		return e.Name
	}
	label := e.String()
	if len(label) > longest {
		if characters := []rune(label); len(characters) > longest {
			return string(characters[:longest]) + "..."
		}
	}
	return label
}

// NumberRows adds a column that numbers the rows of each partition from 1.
func (q *Query) NumberRows(input plan.Node, partition []*expr.Expr, order []plan.SortKey) (plan.Node, *expr.Expr) {
	number := plan.WindowCall{
		Call:  plan.Call{Column: q.NewColumn("row_number()", types.BigInt), Func: "row_number"},
		Frame: plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}},
	}
	window := &plan.Window{Input: input, OrderBy: slices.Clone(order), Calls: []plan.WindowCall{number}}
	for _, key := range partition {
		window.PartitionBy = append(window.PartitionBy, expr.Key(key))
	}
	return window, number.Column.Ref()
}

// ScanShared returns a new reader of all the given columns of a shared subplan.
func (q *Query) ScanShared(shared int, name string, columns expr.Layout) *plan.SharedScan {
	scan := &plan.SharedScan{Shared: shared, Name: name}
	for _, column := range columns {
		scan.Output = append(scan.Output, q.NewColumn(column.Name, column.Type))
		scan.Fields = append(scan.Fields, column.ID)
	}
	return scan
}

// Orient returns a comparison of a value of the left columns with one of the
// right columns, in that order. It returns nil if condition is anything else.
func Orient(condition *expr.Expr, left, right expr.ColumnSet) *expr.Expr {
	if !condition.Op.IsComparison() {
		return nil
	}
	first, second := condition.Args[0].Columns(), condition.Args[1].Columns()
	switch {
	case first.IsEmpty() || second.IsEmpty():
		return nil
	case first.SubsetOf(left) && second.SubsetOf(right):
		return condition
	case first.SubsetOf(right) && second.SubsetOf(left):
		return Comparison(condition.Op.Mirrored(), condition.Args[1], condition.Args[0])
	}
	return nil
}

// NotTrue returns the condition that another is FALSE or NULL.
func NotTrue(condition *expr.Expr) *expr.Expr {
	return expr.Not(FirstOf(condition, expr.Bool(false)))
}

// FirstOf returns the COALESCE of expressions that already have one type.
func FirstOf(values ...*expr.Expr) *expr.Expr {
	return &expr.Expr{Op: expr.OpCoalesce, Type: values[0].Type, Args: values}
}

// Extended returns all columns of input, and those of bindings.
func Extended(input plan.Node, bindings ...plan.Binding) *plan.Project {
	project := &plan.Project{Input: input, Bindings: bindings}
	for _, column := range input.Columns() {
		project.Bindings = append(project.Bindings, PassThrough(column))
	}
	return project
}

// SameCall reports whether two calls always give the same value.
func SameCall(a, b *plan.Call) bool {
	return a.Func == b.Func && a.Distinct == b.Distinct && slices.EqualFunc(a.Args, b.Args, expr.Equal) &&
		expr.Equal(a.Filter, b.Filter) && slices.EqualFunc(a.OrderBy, b.OrderBy, SameSortKey) &&
		!slices.ContainsFunc(a.Args, expr.Volatile)
}

// SameSortKey reports whether two keys sort alike.
func SameSortKey(a, b plan.SortKey) bool {
	return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst && expr.Equal(a.Expr, b.Expr)
}

// KeyCondition returns the comparison that a join key stands for.
func KeyCondition(key plan.JoinKey) *expr.Expr {
	if key.NullSafe {
		return Comparison(expr.OpNotDistinct, key.Left, key.Right)
	}
	return Comparison(expr.OpEqual, key.Left, key.Right)
}
