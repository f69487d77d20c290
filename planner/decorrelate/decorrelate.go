// Package decorrelate turns joins whose right input reads columns of the left
// one into ordinary joins, so that no subquery runs once for each outer row.
//
// The method is Neumann and Kemper's ("Unnesting Arbitrary Queries", 2015), with
// the domain joined in as late as possible. Working up from the leaves, each part
// of the right input becomes a plan that reads no outer column, plus conditions
// that pick the rows belonging to one outer row:
//
//	part(outer) = the rows of plan that pass conditions(outer)
//
// A filter only adds conditions. An aggregate, window or limit needs them to be
// equalities, whose inner sides it then groups by. Where they are not, or where
// an expression reads an outer column that no equality stands in for, the plan is
// joined with the domain: the distinct values of the outer columns. At the top,
// the conditions become the join's own.
//
// Outer joins go first. Their columns are then gone from the subqueries within,
// which depend on nothing but their own left input when their turn comes.
package decorrelate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// Apply removes all correlation from q.
func Apply(q *logical.Query) {
	visit(q, &q.Root)
	for i := 0; i < len(q.Shared); i++ { // each domain adds one
		root := q.Shared[i]
		visit(q, &root)
		q.Shared[i] = root
	}
	q.SortShared()
}

// IsDependent reports whether a join's right input reads columns of its left input.
func IsDependent(join *plan.Join) bool {
	outer := logical.OuterColumns(join.Right)
	return !outer.IsEmpty() && outer.Intersects(logical.Yields(join.Left))
}

func visit(q *logical.Query, node *plan.Node) {
	if join, ok := (*node).(*plan.Join); ok && IsDependent(join) {
		u := unnester{query: q, join: join, outerSet: logical.OuterColumns(join.Right)}
		u.outer, _ = join.Left.Columns().Keep(u.outerSet)
		*node = u.unnest()
	}
	for _, input := range (*node).Inputs() {
		visit(q, input)
	}
}

// An unnester works on one dependent join.
type unnester struct {
	query *logical.Query
	join  *plan.Join
	// outer and outerSet are the left columns that the right input reads.
	outer    expr.Layout
	outerSet expr.ColumnSet
}

// A flat is a part of the right input, freed of outer columns.
type flat struct {
	node       plan.Node
	conditions []*expr.Expr
	// exact is set when each of the node's rows passes the conditions for some outer row.
	exact bool
	// order is how the rows of one outer row are sorted, for a limit above.
	order []plan.SortKey
}

// unnest returns what takes the join's place.
func (u *unnester) unnest() plan.Node {
	join := u.join
	if join.Kind == plan.Single {
		// The outer rows themselves can play the domain's part for the top of a scalar subquery.
		switch right := join.Right.(type) {
		case *plan.Project:
			if canFollowJoin(right) {
				join.Right = right.Input
				computed := slices.DeleteFunc(right.Bindings, logical.PassesThrough)
				return logical.Extended(u.unnest(), computed...)
			}
		case *plan.Aggregate:
			if isTotal(right) {
				join.Kind = plan.LeftOuter
				u.connect(u.group(right))
				return u.fillEmptyGroups(join, right)
			}
		}
	}
	right := u.flatten(join.Right)
	if join.AsOf != nil {
		right = u.withKeys(right, nil)
	}
	u.connect(right)
	return join
}

func (u *unnester) connect(right flat) {
	u.join.Right, u.join.Residual = right.node, append(u.join.Residual, right.conditions...)
}

func isTotal(node plan.Node) bool {
	aggregate, ok := node.(*plan.Aggregate)
	return ok && len(aggregate.Groups) == 0 && aggregate.Sets == nil
}

// canFollowJoin reports whether a subquery's projection gives the same values
// above the join, where a missing row has become NULLs.
func canFollowJoin(project *plan.Project) bool {
	columns := logical.Yields(project.Input)
	return isTotal(project.Input) || !slices.ContainsFunc(project.Bindings, func(binding plan.Binding) bool {
		return !expr.PropagatesNulls(binding.Expr, columns)
	})
}

func (u *unnester) isCorrelated(e *expr.Expr) bool { return e.Columns().Intersects(u.outerSet) }
