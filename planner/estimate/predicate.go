package estimate

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/operators/expr"
)

// Guesses for what statistics cannot tell.
const (
	inequalityShare = 1.0 / 3
	patternShare    = 0.1
	otherShare      = 0.25
)

// Selectivity estimates the share of rows for which all predicates are true. The rows combine those of the inputs.
func Selectivity(predicates []*expr.Expr, inputs ...*Relation) float64 {
	return conjunction(predicates, lookupIn(inputs))
}

// ValuesOf describes an expression of the columns of several inputs.
func ValuesOf(e *expr.Expr, inputs ...*Relation) Values { return valuesOf(e, lookupIn(inputs)) }

func lookupIn(inputs []*Relation) lookup {
	return func(id expr.ColumnID) Values {
		for _, input := range inputs {
			if input.Columns.Has(id) {
				return input.column(id)
			}
		}
		return markValues
	}
}

// markValues describes the column that a mark join adds.
var markValues = unknownValues(2)

// conjunction takes predicates to be independent, except that each sees how those just
// before it have bounded a column: the two ends of a range are not independent.
func conjunction(predicates []*expr.Expr, column lookup) float64 {
	const lookBack = 8
	share := 1.0
	for i, predicate := range predicates {
		share *= selectivity(predicate, func(id expr.ColumnID) Values {
			return bound(column(id), id, predicates[max(0, i-lookBack):i])
		})
	}
	return share
}

func selectivity(predicate *expr.Expr, column lookup) float64 {
	switch args := predicate.Args; predicate.Op {
	case expr.OpConst:
		if predicate.IsTrue() {
			return 1
		}
		return 0
	case expr.OpAnd:
		return conjunction(args, column)
	case expr.OpOr:
		rejected := 1.0
		for _, arg := range args {
			rejected *= 1 - selectivity(arg, column)
		}
		return 1 - rejected
	case expr.OpNot:
		return 1 - selectivity(args[0], column)
	case expr.OpIsNull:
		return valuesOf(args[0], column).NullShare
	case expr.OpIn:
		v := valuesOf(args[0], column)
		return min(1, float64(len(args)-1)/v.Distinct) * (1 - v.NullShare)
	case expr.OpColumn:
		return 0.5
	case expr.OpCall:
		if predicate.Name == "like" || predicate.Name == "ilike" {
			return patternShare
		}
	}
	if predicate.Op.IsComparison() {
		return comparison(predicate, column)
	}
	return otherShare
}

func comparison(predicate *expr.Expr, column lookup) float64 {
	op, right := predicate.Op, predicate.Args[1]
	isInequality := op != expr.OpEqual && op != expr.OpNotDistinct && op != expr.OpNotEqual
	a, b := valuesOf(predicate.Args[0], column), valuesOf(right, column)
	var share float64
	switch {
	case isInequality && right.Op != expr.OpConst:
		share = orderedShare(op, a, b)
	case isInequality && a.hasRange:
		share = a.clipped(op, stats.Number(right.Value)).shareOf(a)
	case isInequality && a.mean > max(a.low, 0):
		share = a.tailShare(op, stats.Number(right.Value))
	case isInequality:
		share = inequalityShare
	case right.Op == expr.OpConst:
		share = a.shareEqualTo(right)
	default:
		share = KeySelectivity(a, b)
	}
	if op == expr.OpNotEqual {
		share = 1 - share
	}
	return share * (1 - a.NullShare) * (1 - b.NullShare)
}

// orderedShare estimates how often an inequality holds between two values that are spread evenly over their ranges.
func orderedShare(op expr.Op, a, b Values) float64 {
	const points, leastShare = 16, 0.01
	if !a.hasRange || !b.hasRange {
		return inequalityShare
	}
	var share float64
	for i := range points {
		share += a.clipped(op, b.low+(b.high-b.low)*(float64(i)+0.5)/points).shareOf(a) / points
	}
	return min(max(share, leastShare), 1)
}

// tailShare estimates how many counts or sums satisfy an inequality, taking each step above their mean to be rarer by the same factor.
func (v Values) tailShare(op expr.Op, at float64) float64 {
	const leastShare = 0.02
	above := 1.0
	if at > v.low && !math.IsInf(v.mean, 0) {
		above = math.Exp((v.low - at) / (v.mean - v.low))
	}
	if op == expr.OpLess || op == expr.OpLessOrEqual {
		return max(leastShare, 1-above)
	}
	return max(leastShare, above)
}

// shareEqualTo estimates how many of the values that are not NULL equal a constant.
func (v Values) shareEqualTo(constant *expr.Expr) float64 {
	if at := stats.Number(constant.Value); v.hasRange && (at < v.low || at > v.high) {
		return 0
	}
	rest, others := 1.0, v.Distinct
	for _, frequent := range v.Frequent() {
		share := min(1, frequent.Share/(1-v.NullShare))
		if frequent.Value == constant.Value {
			return share
		}
		rest, others = rest-share, others-1
	}
	return max(rest, 0) / max(others, 1)
}

// clipped returns v with the part of its range that satisfies an inequality with a number.
func (v Values) clipped(op expr.Op, at float64) Values {
	var step float64
	if v.integers && (op == expr.OpLess || op == expr.OpGreater) {
		step = 1
	}
	if (op == expr.OpLess || op == expr.OpLessOrEqual) && at-step < v.high {
		v.high = at - step
	}
	if (op == expr.OpGreater || op == expr.OpGreaterOrEqual) && at+step > v.low {
		v.low = at + step
	}
	return v
}

// shareOf returns how much of a wider range v's range is.
func (v Values) shareOf(whole Values) float64 {
	switch {
	case v.high < v.low:
		return 0
	case v.integers:
		return v.Span() / whole.Span()
	case whole.high == whole.low:
		return 1
	}
	return (v.high - v.low) / (whole.high - whole.low)
}

// bound applies to a column's values the predicates that compare it with constants.
func bound(v Values, id expr.ColumnID, predicates []*expr.Expr) Values {
	for _, predicate := range predicates {
		if !isBound(predicate, id) {
			continue
		}
		switch {
		case predicate.Op == expr.OpEqual || predicate.Op == expr.OpIn:
			v.Domain = min(v.Domain, float64(len(predicate.Args)-1))
			v = v.clippedToList(predicate.Args[1:])
		case v.hasRange:
			clipped := v.clipped(predicate.Op, stats.Number(predicate.Args[1].Value))
			clipped.Domain = max(1, v.Domain*clipped.shareOf(v))
			v = clipped
		}
		v.high = max(v.high, v.low)
		v.Distinct, v.NullShare, v.reshaped = min(v.Distinct, v.Domain), 0, true
	}
	return v
}

func (v Values) clippedToList(constants []*expr.Expr) Values {
	low, high := v.high, v.low
	for _, constant := range constants {
		if at := stats.Number(constant.Value); v.low <= at && at <= v.high {
			low, high = min(low, at), max(high, at)
		}
	}
	v.low, v.high = low, high
	return v
}

func isBound(predicate *expr.Expr, id expr.ColumnID) bool {
	switch predicate.Op {
	case expr.OpEqual, expr.OpLess, expr.OpLessOrEqual, expr.OpGreater, expr.OpGreaterOrEqual, expr.OpIn:
		return isColumn(predicate.Args[0], id) && len(predicate.Args) > 1 &&
			!slices.ContainsFunc(predicate.Args[1:], func(e *expr.Expr) bool { return e.Op != expr.OpConst })
	}
	return false
}

// narrow describes a column after predicates have reduced its rows: those that bound it take
// whole values away, and the others take rows at random.
func narrow(v Values, id expr.ColumnID, predicates []*expr.Expr, before, after float64) Values {
	narrowed := bound(v, id, predicates)
	if narrowed.NullShare > 0 {
		var column expr.ColumnSet
		column.Add(id)
		if slices.ContainsFunc(predicates, func(p *expr.Expr) bool { return expr.RejectsNulls(p, column) }) {
			narrowed.NullShare = 0
		}
	}
	return narrowed.thinned(before*narrowed.Domain/v.Domain, after)
}
