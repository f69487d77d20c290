package estimate

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// minUnmatchedShare is the least that is taken to have no match: nobody asks for such rows unless there are some.
const minUnmatchedShare = 0.1

// A match says how the rows of two inputs pair up.
type match struct {
	pairs       float64
	left, right float64 // the share of each side's rows that are in some pair
}

func matchRows(join *plan.Join, left, right *Relation) match {
	keys := join.Keys
	if join.Membership != nil {
		if in := logical.Orient(join.Membership, left.Columns, right.Columns); in != nil && in.Op == expr.OpEqual {
			keys = append(slices.Clip(keys), plan.JoinKey{Left: in.Args[0], Right: in.Args[1]})
		}
	}
	lefts, rights := make([]Values, len(keys)), make([]Values, len(keys))
	equal, leftValid, rightValid, leftKeys, rightKeys := 1.0, 1.0, 1.0, 1.0, 1.0
	for i, key := range keys {
		a, b := left.Values(key.Left), right.Values(key.Right)
		lefts[i], rights[i] = a, b
		equal *= KeySelectivity(a, b)
		leftKeys, rightKeys = min(leftKeys*a.Distinct, left.Rows), min(rightKeys*b.Distinct, right.Rows)
		if !key.NullSafe {
			leftValid, rightValid = leftValid*(1-a.NullShare), rightValid*(1-b.NullShare)
		}
	}
	equal = min(1, equal*KeyCorrelation(lefts, rights))
	residual := Selectivity(join.Residual, left, right)
	// A row has a match if its key is on the other side, and one of the rows with that key passes the residual.
	matched := func(otherRows, otherKeys float64) float64 {
		return min(1, equal*otherKeys) * (1 - math.Pow(1-residual, otherRows/max(otherKeys, 1)))
	}
	return match{
		pairs: left.Rows * leftValid * right.Rows * rightValid * equal * residual,
		left:  leftValid * matched(right.Rows, rightKeys),
		right: rightValid * matched(left.Rows, leftKeys),
	}
}

// JoinRows estimates the rows that a join would yield on the given inputs.
func JoinRows(join *plan.Join, left, right *Relation) float64 {
	if join.Kind == plan.Mark || join.Kind == plan.Single {
		return left.Rows
	}
	m := matchRows(join, left, right)
	if join.AsOf != nil {
		m.pairs = left.Rows * m.left
	}
	switch join.Kind {
	case plan.LeftSemi:
		return reduce(left.Rows, m.left)
	case plan.RightSemi:
		return reduce(right.Rows, m.right)
	case plan.LeftAnti, plan.NullAwareAnti:
		return reduce(left.Rows, max(minUnmatchedShare, 1-m.left))
	case plan.RightAnti:
		return reduce(right.Rows, max(minUnmatchedShare, 1-m.right))
	}
	rows := max(m.pairs, min(left.Rows, right.Rows, 1))
	if join.Kind.KeepsUnmatchedLeft() {
		rows = max(left.Rows, rows+left.Rows*(1-m.left))
	}
	if join.Kind.KeepsUnmatchedRight() {
		rows = max(right.Rows, rows+right.Rows*(1-m.right))
	}
	return rows
}

func joinColumn(join *plan.Join, r *Relation, id expr.ColumnID) Values {
	own, other, onLeft := r.inputs[0], r.inputs[1], true
	keepsUnmatched, padded := join.Kind.KeepsUnmatchedLeft(), join.Kind.KeepsUnmatchedRight()
	if !own.Columns.Has(id) {
		own, other, onLeft, keepsUnmatched, padded = other, own, false, padded, keepsUnmatched
	}
	if !own.Columns.Has(id) {
		return markValues
	}
	keys := join.Keys
	if keepsUnmatched {
		keys = nil
	}
	sides := func(key plan.JoinKey) (ownSide, otherSide *expr.Expr) {
		if onLeft {
			return key.Left, key.Right
		}
		return key.Right, key.Left
	}
	for _, key := range keys {
		if ownSide, otherSide := sides(key); own.scan != nil && !isColumn(ownSide, id) {
			own = own.Within(ownSide, other.Values(otherSide))
		}
	}
	v := own.column(id).thinned(own.Rows, r.Rows)
	if padded {
		pairs := matchRows(join, r.inputs[0], r.inputs[1]).pairs
		v.NullShare = max(v.NullShare, minUnmatchedShare, 1-pairs/max(r.Rows, 1))
	}
	for _, key := range keys {
		if ownSide, otherSide := sides(key); isColumn(ownSide, id) {
			if v = v.sharedWith(other.Values(otherSide)); !padded && !key.NullSafe {
				v.NullShare = 0
			}
		}
	}
	return v
}

// sharedWith returns the values of v that other has too.
func (v Values) sharedWith(other Values) Values {
	v.Distinct, v.Domain = min(v.Distinct, other.Distinct), min(v.Domain, other.Domain)
	if v.hasRange && other.hasRange {
		v.low = max(v.low, other.low)
		v.high = max(v.low, min(v.high, other.high))
	}
	return v
}
