package project

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
)

// A List gathers the expressions that an operator wants as the columns of its input.
type List []*expr.Expr

// Add returns the position of an expression, which it appends unless it is there already.
func (l *List) Add(e *expr.Expr) int {
	position := slices.IndexFunc(*l, func(other *expr.Expr) bool { return expr.Equal(e, other) })
	if position < 0 || expr.Volatile(e) {
		position, *l = len(*l), append(*l, e)
	}
	return position
}

// AddColumns adds columns, and returns their positions.
func (l *List) AddColumns(columns expr.Layout) []int {
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = l.Add(column.Ref())
	}
	return positions
}

// Over returns a stream of the list's values. The id of each of its columns is its position.
func (l List) Over(input pipeline.Stream) (pipeline.Stream, error) {
	columns := make(expr.Layout, len(l))
	for i, e := range l {
		columns[i] = expr.Column{ID: expr.ColumnID(i), Type: e.Type}
	}
	return New(input, columns, l)
}
