package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// notInToAnti makes a plain anti join of a NOT IN whose operands hold no NULL. That can build
// on either side and be partitioned. The proof comes from the rows being scanned, not from statistics.
func notInToAnti(q *logical.Query, node plan.Node) {
	join, ok := node.(*plan.Join)
	if !ok || join.Kind != plan.NullAwareAnti {
		return
	}
	comparisons := expr.Conjuncts(join.Membership)
	if !slices.ContainsFunc(comparisons, func(c *expr.Expr) bool {
		return !c.Op.IsComparison() || !neverNull(q, join.Left, c.Args[0]) || !neverNull(q, join.Right, c.Args[1])
	}) {
		join.Kind, join.Residual, join.Membership = plan.LeftAnti, append(join.Residual, comparisons...), nil
	}
}

// neverNull reports whether an expression is a column of a node that is sure to have no NULL, or a cast of one.
func neverNull(q *logical.Query, node plan.Node, e *expr.Expr) bool {
	if e.Op == expr.OpCast && !expr.CanFail(e) {
		e = e.Args[0]
	}
	if e.Op != expr.OpColumn {
		return false
	}
	switch node := node.(type) {
	case *plan.Scan:
		position := node.Output.Position(e.Column)
		return position >= 0 && (rejectsNull(node.Predicates, e) || hasNoNulls(q.Tables[node.Source].Data, node.Fields[position]))
	case *plan.Filter:
		return neverNull(q, node.Input, e)
	case *plan.Project:
		return neverNull(q, node.Input, logical.SubstitutionOf(node.Bindings).Apply(e))
	case *plan.Aggregate:
		group := slices.IndexFunc(node.Groups, func(group plan.Binding) bool { return group.Column.ID == e.Column })
		return group >= 0 && node.Sets == nil && neverNull(q, node.Input, node.Groups[group].Expr)
	case *plan.Join:
		return !node.Kind.KeepsUnmatchedRight() && neverNull(q, node.Left, e) || !node.Kind.KeepsUnmatchedLeft() && neverNull(q, node.Right, e)
	}
	return false
}

func rejectsNull(conditions []*expr.Expr, column *expr.Expr) bool {
	return slices.ContainsFunc(conditions, func(condition *expr.Expr) bool { return expr.RejectsNulls(condition, column.Columns()) })
}

func hasNoNulls(table source.Table, field int) bool {
	if table.Fields()[field].NotNull {
		return true
	}
	for morsel := range table.Morsels() {
		if !table.Bounds(morsel, field).NoNulls {
			return false
		}
	}
	return table.Morsels() > 0 // an empty table has nothing to gain
}
