package bind

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector/types"
)

func (s *scope) bind(e sql.Expr) *expr.Expr {
	switch e := e.(type) {
	case *sql.Column:
		return s.bindColumn(e)
	case *sql.Literal:
		return bindLiteral(e)
	case *sql.Parameter:
		if e.Index >= len(s.Parameters) {
			fail(e, "parameter %d has no value", e.Index+1)
		}
		return s.Parameters[e.Index]
	case *sql.Unary:
		if e.Operator == "not" {
			return expr.Not(s.bindCondition(e.Operand))
		}
		return s.call(e, e.Operator, s.bind(e.Operand))
	case *sql.Binary:
		return s.bindBinary(e)
	case *sql.Logical:
		return s.bindLogical(e)
	case *sql.IsNull:
		if e.Not {
			return expr.Not(expr.IsNull(s.bind(e.Operand)))
		}
		return expr.IsNull(s.bind(e.Operand))
	case *sql.Between:
		return s.bindBetween(e)
	case *sql.In:
		return s.bindIn(e)
	case *sql.Case:
		return s.bindCase(e)
	case *sql.Cast:
		return s.bindCast(e)
	case *sql.Interval:
		return s.bindInterval(e)
	case *sql.Call:
		return s.bindCall(e)
	case *sql.Subquery:
		return s.bindScalarSubquery(e)
	case *sql.Exists:
		return s.bindExists(e)
	case *sql.Quantified:
		return s.bindQuantified(e)
	}
	panic(sql.Errorf(e.Position(), "%s", misplaced(e)))
}

// misplaced says why something that the grammar takes for an expression has no value.
func misplaced(e sql.Expr) string {
	switch e.(type) {
	case *sql.Star:
		return "* is allowed only as an entry of the select list and in count(*)"
	case *sql.Default:
		return "DEFAULT is allowed only as a value in INSERT ... VALUES"
	case *sql.Row:
		return "a row of values is supported only in comparisons, IN, ORDER BY and count(DISTINCT ...)"
	case *sql.List:
		return "list values are not supported"
	case *sql.Struct:
		return "struct values are not supported"
	}
	panic(fmt.Sprintf("bind: unknown expression %T", e))
}

func (s *scope) bindAll(list []sql.Expr) []*expr.Expr {
	bound := make([]*expr.Expr, len(list))
	for i, e := range list {
		bound[i] = s.bind(e)
	}
	return bound
}

func (s *scope) bindCondition(e sql.Expr) *expr.Expr { return must(expr.Condition(s.bind(e))).at(e) }

// bindIsolated binds an expression that can read neither columns nor subqueries.
func (b *binder) bindIsolated(e sql.Expr, place string) *expr.Expr {
	s := b.newScope(environment{}, nil, clause{name: place, constant: true})
	bound := s.bind(e)
	if s.subqueries != nil {
		fail(e, "%s must be a constant: a subquery is not supported there", place)
	}
	return bound
}

func (b *binder) constant(e sql.Expr, place string) *expr.Expr {
	bound := b.bindIsolated(e, place)
	return expr.Const(bound.Type, must(expr.Evaluate(bound)).at(e))
}

func (s *scope) bindBinary(e *sql.Binary) *expr.Expr {
	op, isComparison := comparisons[e.Operator]
	if !isComparison {
		return s.call(e, e.Operator, s.bind(e.Left), s.bind(e.Right))
	}
	if _, isRow := e.Left.(*sql.Row); isRow {
		return s.compareRows(op, s.bindRow(e.Left), s.bindRow(e.Right), e)
	}
	return s.compare(op, s.bind(e.Left), s.bind(e.Right), e)
}

func (s *scope) bindLogical(e *sql.Logical) *expr.Expr {
	operands := make([]*expr.Expr, len(e.Operands))
	for i, operand := range e.Operands {
		operands[i] = s.bindCondition(operand)
	}
	if e.Or {
		return expr.Or(operands...)
	}
	return expr.And(operands...)
}

func (s *scope) bindCase(e *sql.Case) *expr.Expr {
	var operand *expr.Expr
	if e.Operand != nil {
		operand = s.bind(e.Operand)
	}
	args := make([]*expr.Expr, 0, 2*len(e.Whens)+1)
	for _, when := range e.Whens {
		condition := s.bind(when.Condition)
		if operand != nil {
			condition = s.compare(expr.OpEqual, s.repeat(operand, e), condition, when.Condition)
		}
		args = append(args, condition, s.bind(when.Result))
	}
	if e.Else != nil {
		args = append(args, s.bind(e.Else))
	}
	return must(expr.Case(args...)).at(e)
}

func (s *scope) bindCast(e *sql.Cast) *expr.Expr {
	operand, target := s.Session.Localize(s.bind(e.Operand)), s.bindType(e.Type)
	if e.Try {
		return must(expr.TryCast(operand, target)).at(e)
	}
	return must(expr.Cast(operand, target)).at(e)
}

func (b *binder) bindType(name sql.TypeName) types.Type {
	t, err := b.Session.ParseType(name.Name, name.Arguments)
	if err != nil && name.Arguments == nil && !slices.Contains(expr.TypeNames(), name.Name) {
		panic(&sql.Error{Pos: name.Pos, Message: err.Error(), Suggestion: sql.Nearest(name.Name, expr.TypeNames())})
	}
	check(name, err)
	return t
}

func (s *scope) bindInterval(e *sql.Interval) *expr.Expr {
	function, countType := "to_"+e.Unit+"s", types.BigInt
	switch e.Unit {
	case "century":
		function = "to_centuries"
	case "millennium":
		function = "to_millennia"
	case "second", "millisecond":
		countType = types.Double
	}
	count := s.bind(e.Count)
	if count.Op == expr.OpConst && count.Type == types.String && !strings.ContainsAny(count.Value.Bytes, ".eE") {
		count = must(expr.Coerce(count, types.BigInt)).at(e)
	}
	if countType == types.BigInt && !count.Type.IsInteger() {
		count = s.call(e, "trunc", must(expr.Coerce(count, types.Double)).at(e))
	}
	return s.call(e, function, must(expr.Coerce(count, countType)).at(e))
}
