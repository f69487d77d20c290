package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A joinSide gathers the predicates for one input of a join.
type joinSide struct {
	columns expr.ColumnSet
	// others are the join's columns that this input lacks. Outer columns are in neither set.
	others  expr.ColumnSet
	input   plan.Node
	pending predicates
}

// take moves a predicate into the input, or else what follows from it. It reports whether all of it went.
func (s *joinSide) take(p predicate) bool {
	if !p.reads.Intersects(s.others) && !p.volatile && (!p.canFail || joinsInputs(s.input, p)) {
		s.pending = append(s.pending, p)
		return true
	}
	s.pending = s.pending.withConsequences(p, s.columns)
	return false
}

// joinsInputs reports whether p compares the two inputs of an inner join within node.
func joinsInputs(node plan.Node, p predicate) bool {
	if !p.Op.IsComparison() {
		return false
	}
	switch node := node.(type) {
	case *plan.Filter:
		return joinsInputs(node.Input, p)
	case *plan.Project:
		return joinsInputs(node.Input, p)
	case *plan.Join:
		left, right := logical.Yields(node.Left), logical.Yields(node.Right)
		switch {
		case p.reads.SubsetOf(left):
			return joinsInputs(node.Left, p)
		case p.reads.SubsetOf(right):
			return joinsInputs(node.Right, p)
		}
		return logical.Orient(p.Expr, left, right) != nil
	}
	return false
}

func (p *pusher) pushJoin(join *plan.Join, pending predicates) plan.Node {
	relaxSingle(join)
	narrowOuter(join, pending)
	if replacement, rest := markToSemi(join, pending); replacement != nil {
		return p.push(replacement, rest)
	}
	if replacement, rest := outerToAnti(p.query, join, pending); replacement != nil {
		return p.push(replacement, rest)
	}
	left := joinSide{input: join.Left, columns: logical.Yields(join.Left)}
	right := joinSide{input: join.Right, columns: logical.Yields(join.Right), others: left.columns}
	left.others = right.columns
	if join.Kind == plan.Mark {
		left.others = left.others.Union(expr.Layout{join.Mark}.Set())
	}
	on, above := distribute(join, pending, &left, &right)
	join.Residual = on.essential()
	if on.rejectAll() && join.Kind == plan.Inner {
		return emptied(join)
	}
	narrowOuterInputs(join, on)
	p.pushInputs(join, left.pending, right.pending)
	if isEmpty(join.Left) && !join.Kind.KeepsUnmatchedRight() || isEmpty(join.Right) && !join.Kind.KeepsUnmatchedLeft() {
		return emptied(join)
	}
	return logical.Filtered(join, append(liftFailing(join), above.essential()...)...)
}

func hasJoinInput(join *plan.Join) bool {
	_, left := join.Left.(*plan.Join)
	_, right := join.Right.(*plan.Join)
	return left || right
}

func isPlainInner(join *plan.Join) bool { return join.Kind == plan.Inner && join.AsOf == nil }

// distribute hands the join's conditions and the predicates above it to the
// inputs that can take them, and returns the rest.
func distribute(join *plan.Join, pending predicates, left, right *joinSide) (on, above predicates) {
	kind, conditions := join.Kind, predicates{}.with(false, join.Residual...)
	if isPlainInner(join) {
		for _, p := range append(conditions, pending...) {
			switch {
			case left.take(p) || right.take(p):
			case p.volatile || p.canFail && logical.Orient(p.Expr, left.columns, right.columns) == nil:
				above = append(above, p)
				// With more than two inputs, the join order may find a lower place for it.
				if !p.volatile && p.reads.Intersects(left.columns) && p.reads.Intersects(right.columns) && hasJoinInput(join) {
					on = on.with(p.redundant, lenient(p.Expr))
				}
			default:
				on = append(on, p)
			}
		}
		return on, above
	}
	// A condition cannot filter an input whose rows are kept without a match,
	// nor a predicate above one whose rows the join makes up or chooses among.
	for _, p := range conditions {
		if taken := !kind.KeepsUnmatchedLeft() && left.take(p) || !kind.KeepsUnmatchedRight() && right.take(p); !taken {
			on = append(on, p)
		}
	}
	filtersRight := !logical.FollowsLeft(kind) && kind != plan.FullOuter
	for _, p := range pending {
		if taken := logical.FollowsLeft(kind) && left.take(p) || filtersRight && right.take(p); !taken {
			above = append(above, p)
		}
	}
	return on, above
}

// liftFailing removes and returns the filters that can fail and lie between an
// inner join and the joins below it, where they would hold the join order fixed.
func liftFailing(join *plan.Join) (lifted []*expr.Expr) {
	if !isPlainInner(join) {
		return nil
	}
	for _, input := range []*plan.Node{&join.Left, &join.Right} {
		filter, ok := (*input).(*plan.Filter)
		if !ok || slices.ContainsFunc(filter.Predicates, func(e *expr.Expr) bool { return !expr.CanFail(e) || expr.Volatile(e) }) {
			continue
		}
		if below, ok := filter.Input.(*plan.Join); ok && isPlainInner(below) {
			*input, lifted = below, append(lifted, filter.Predicates...)
		}
	}
	return lifted
}
