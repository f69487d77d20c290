package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
)

var comparisons = map[string]expr.Op{
	"=": expr.OpEqual, "<>": expr.OpNotEqual, "<=>": expr.OpNotDistinct,
	"<": expr.OpLess, "<=": expr.OpLessOrEqual, ">": expr.OpGreater, ">=": expr.OpGreaterOrEqual,
}

func (b *binder) compare(op expr.Op, left, right *expr.Expr, at sql.Node) *expr.Expr {
	return must(expr.Compare(op, b.Session.Localize(left), b.Session.Localize(right))).at(at)
}

// bindRow binds the values of a row, or one value.
func (s *scope) bindRow(e sql.Expr) []*expr.Expr {
	if row, ok := e.(*sql.Row); ok {
		return s.bindAll(row.Values)
	}
	return []*expr.Expr{s.bind(e)}
}

// compareRows compares value by value. For an inequality, the first pair that differs decides.
func (b *binder) compareRows(op expr.Op, left, right []*expr.Expr, at sql.Node) *expr.Expr {
	if len(left) != len(right) {
		fail(at, "cannot compare a row of %d values with one of %d", len(left), len(right))
	}
	pairs := make([]*expr.Expr, len(left))
	for i := range pairs {
		pairs[i] = b.compare(op, left[i], right[i], at)
	}
	switch op {
	case expr.OpEqual, expr.OpNotDistinct:
		return expr.And(pairs...)
	case expr.OpNotEqual:
		return expr.Or(pairs...)
	}
	last := len(pairs) - 1
	if last == 0 {
		return pairs[0]
	}
	var branches []*expr.Expr
	for i, pair := range pairs[:last] {
		equal := b.compare(expr.OpEqual, b.repeat(left[i], at), b.repeat(right[i], at), at)
		branches = append(branches, logical.NotTrue(equal), pair)
	}
	return must(expr.Case(append(branches, pairs[last])...)).at(at)
}

func (s *scope) bindBetween(e *sql.Between) *expr.Expr {
	operand := s.repeat(s.bind(e.Operand), e)
	return expr.And(
		s.compare(expr.OpGreaterOrEqual, operand, s.bind(e.Low), e),
		s.compare(expr.OpLessOrEqual, operand, s.bind(e.High), e))
}

func (s *scope) bindIn(e *sql.In) *expr.Expr {
	operand := s.bindRow(e.Operand)
	if len(operand) == 1 && len(e.List) > 0 {
		values := slices.Concat(operand, s.bindAll(e.List))
		for i, value := range values {
			values[i] = s.Session.Localize(value)
		}
		return must(expr.In(values[0], values[1:]...)).at(e)
	}
	rows := make([]*expr.Expr, len(e.List))
	for i, row := range e.List {
		for _, value := range operand {
			s.repeat(value, row)
		}
		rows[i] = s.compareRows(expr.OpEqual, operand, s.bindRow(row), row)
	}
	return expr.Or(rows...)
}
