package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// A subquery is a join that waits for its left input: the rows of the first clause that needs its result.
type subquery struct {
	join   *plan.Join
	result expr.ColumnID
}

// reads returns the columns that a subquery needs from its left input, among others.
func (sub subquery) reads() expr.ColumnSet {
	return logical.OuterColumns(sub.join.Right).Union(plan.Reads(sub.join))
}

func (s *scope) addSubquery(join *plan.Join, result expr.Column, at sql.Node) *expr.Expr {
	if len(s.subqueries) == sql.MaxDepth {
		fail(at, "one SELECT can have at most %d subqueries", sql.MaxDepth)
	}
	s.subqueries = append(s.subqueries, subquery{join, result.ID})
	return result.Ref()
}

func (s *scope) addMark(right plan.Node, membership *expr.Expr, at sql.Node) *expr.Expr {
	mark := s.query.NewColumn("mark", types.Boolean)
	return s.addSubquery(&plan.Join{Kind: plan.Mark, Right: right, Membership: membership, Mark: mark}, mark, at)
}

func (s *scope) bindScalarSubquery(syntax *sql.Subquery) *expr.Expr {
	result := s.bindQuery(syntax.Query, s.inner())
	if len(result.fields) != 1 {
		fail(syntax, "a subquery that stands for a value must have one column, but this has %d", len(result.fields))
	}
	return s.addSubquery(&plan.Join{Kind: plan.Single, Right: result.node}, result.fields[0].column, syntax)
}

func (s *scope) bindExists(syntax *sql.Exists) *expr.Expr {
	return s.addMark(existence(s.bindQuery(syntax.Query, s.inner()).node), nil, syntax)
}

// existence strips the top of a plan of what cannot change whether it has a row.
func existence(node plan.Node) plan.Node {
	switch node := node.(type) {
	case *plan.Project:
		return existence(node.Input)
	case *plan.Sort:
		return existence(node.Input)
	case *plan.Limit:
		if node.Offset == 0 && node.Count != 0 {
			return existence(node.Input)
		}
	case *plan.Aggregate:
		if len(node.Groups) > 0 && node.Sets == nil {
			return existence(node.Input)
		}
	}
	return node
}

// bindQuantified binds IN, ANY and ALL. x op ALL is NOT (x opposite ANY).
func (s *scope) bindQuantified(syntax *sql.Quantified) *expr.Expr {
	operand := s.bindRow(syntax.Operand)
	result := s.bindQuery(syntax.Query, s.inner())
	if len(result.fields) != len(operand) {
		fail(syntax, "the subquery has %d columns, but is compared with %d", len(result.fields), len(operand))
	}
	op := comparisons[syntax.Operator]
	if syntax.All && op == expr.OpNotEqual {
		return expr.Not(s.addMark(result.node, s.compareRows(expr.OpEqual, operand, result.references(), syntax), syntax))
	}
	membership := s.compareRows(op, operand, result.references(), syntax)
	if syntax.All {
		return expr.Not(s.addMark(result.node, expr.Not(membership), syntax))
	}
	return s.addMark(result.node, membership, syntax)
}

// computeSubqueries joins input with the waiting subqueries whose results are needed.
func (s *scope) computeSubqueries(input plan.Node, needed expr.ColumnSet) plan.Node {
	// A subquery can read only the results of those before it.
	for _, sub := range slices.Backward(s.subqueries) {
		if needed.Has(sub.result) {
			needed = needed.Union(sub.reads())
		}
	}
	s.subqueries = slices.DeleteFunc(s.subqueries, func(sub subquery) bool {
		if needed.Has(sub.result) {
			sub.join.Left, input = input, sub.join
		}
		return needed.Has(sub.result)
	})
	return input
}

// filter keeps the rows of input that pass a condition, which may be nil.
func (s *scope) filter(input plan.Node, condition *expr.Expr) plan.Node {
	if condition == nil {
		return input
	}
	if len(s.subqueries) > 0 {
		input = s.computeSubqueries(input, condition.Columns())
	}
	return logical.Filtered(input, condition)
}
