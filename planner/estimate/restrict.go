package estimate

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
)

// Columns of one table often rise together: a calendar's days, weeks and years, or
// an order's number and date. Whatever bounds one of them then bounds the others,
// which only the sample can show.
const (
	// A part of a range is narrow if it holds no more than this share of the rows.
	narrowShare = 0.5
	// minConfiningHits is how many sampled rows it takes to trust their range.
	minConfiningHits = 24
	// A relation of fewer rows than this is not worth a second look.
	minRestrictedRows = 1000
	// maxExactInteger is the largest integer up to which a float holds all.
	maxExactInteger = 1 << 53
)

// filteredColumn describes a column of the rows that pass the predicates.
func (s *scan) filteredColumn(id expr.ColumnID) Values {
	v, rows := s.column(id), s.tableRows
	if low, high, ok := s.rangeOfHits(v); ok {
		within, all := s.countWithin(v.field, low, high, false)
		if share := max((high-low+1)/v.Span(), within/max(all, 1)); share <= narrowShare {
			domain := max(1, min(v.Domain*share, high-low+1))
			rows *= domain / v.Domain
			v.low, v.high, v.Distinct, v.Domain, v.reshaped = low, high, domain, domain, true
		}
	}
	return narrow(v, id, s.node.Predicates, rows, s.rows)
}

// rangeOfHits returns the range of an integer column in the rows that pass the predicates, if it is a small part of the whole.
func (s *scan) rangeOfHits(v Values) (low, high float64, ok bool) {
	if s.hits == nil || math.IsInf(v.Span(), 0) || s.rows > narrowShare*s.tableRows {
		return 0, 0, false
	}
	low, high = v.high, v.low
	hits := s.eachSampled(v.field, true, func(value float64) { low, high = min(low, value), max(high, value) })
	// The rows that were not sampled reach a little further.
	margin := math.Floor((high - low) * 2 / max(hits, 1))
	low, high = max(v.low, low-margin), min(v.high, high+margin)
	return low, high, hits >= minConfiningHits && low <= high && high-low+1 <= narrowShare*v.Span()
}

// Within returns the part of a scan whose key lies in the range of the values that it is joined with.
// It returns r itself if that is most of it, or cannot be told.
func (r *Relation) Within(key *expr.Expr, other Values) *Relation {
	if r.scan == nil || key.Op != expr.OpColumn || r.Rows < minRestrictedRows || math.IsInf(other.Span(), 0) ||
		max(-other.low, other.high) > maxExactInteger {
		return r
	}
	if own := r.column(key.Column); math.IsInf(own.Span(), 0) || own.sharedWith(other).Span() > narrowShare*own.Span() {
		return r
	}
	wanted := restriction{column: key.Column, low: other.low, high: other.high}
	if r.restricted[wanted] == nil {
		limit := func(op expr.Op, at float64) *expr.Expr {
			return logical.Comparison(op, key, expr.Const(key.Type, vector.IntValue(int64(at))))
		}
		node := *r.scan.node
		node.Predicates = append(slices.Clip(node.Predicates), limit(expr.OpGreaterOrEqual, other.low), limit(expr.OpLessOrEqual, other.high))
		part := newScan(&node, r.scan.table, r.scan.view)
		if r.restricted == nil {
			r.restricted = map[restriction]*Relation{}
		}
		r.restricted[wanted] = &Relation{Rows: part.rows, Columns: r.Columns, node: &node, scan: part}
	}
	return r.restricted[wanted]
}

type restriction struct {
	column    expr.ColumnID
	low, high float64
}
