package distribute

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
)

// minHotShare is the least share of an input's rows for which a key is worth treating apart.
const minHotShare = 0.1

// A skew says how a partitioned join keeps a hot key from landing on one node: one
// input spreads that key's rows over all nodes, and the other copies its own to all.
type skew struct{ left, right detour }

// A detour holds the conditions for plan.Exchange's Spread and Copy.
type detour struct{ spread, copy *expr.Expr }

func (d detour) applyTo(shuffle *plan.Exchange) { shuffle.Spread, shuffle.Copy = d.spread, d.copy }

// hotKeys are the frequent keys of one input of a join.
type hotKeys struct {
	values    [][]vector.Value // for each key; nil unless every key has some
	rows      float64          // that have such values, at most
	unmatched []*expr.Expr     // conditions that a key is a NULL which matches nothing
}

func findSkew(join *plan.Join, estimator *estimate.Estimator, nodes int) (s skew) {
	leftKeys, rightKeys := keysOf(join)
	if len(leftKeys) == 0 || len(leftKeys) < len(join.Keys) {
		return s
	}
	threshold := max(minHotShare, 0.5/float64(nodes))
	left := findHotKeys(join, leftKeys, estimator.Of(join.Left), threshold)
	right := findHotKeys(join, rightKeys, estimator.Of(join.Right), threshold)
	// Rows may be copied only if they are yielded for nothing but their matches.
	canCopyLeft := join.AsOf == nil && (join.Kind == plan.Inner || logical.CanMirror(join) && logical.FollowsLeft(logical.Mirrored(join.Kind)))
	switch {
	case left.values != nil && logical.FollowsLeft(join.Kind) && (!canCopyLeft || left.rows >= right.rows):
		s.left.spread, s.right.copy = isAmong(leftKeys, left.values), isAmong(rightKeys, left.values)
	case right.values != nil && canCopyLeft:
		s.right.spread, s.left.copy = isAmong(rightKeys, right.values), isAmong(leftKeys, right.values)
	}
	s.left.alsoSpread(left.unmatched)
	s.right.alsoSpread(right.unmatched)
	return s
}

func findHotKeys(join *plan.Join, keys []*expr.Expr, input *estimate.Relation, threshold float64) (hot hotKeys) {
	hot.values, hot.rows = make([][]vector.Value, len(keys)), input.Rows
	for i, key := range keys {
		values, share := input.Values(key), 0.0
		for _, frequent := range values.Frequent() {
			if frequent.Share >= threshold {
				hot.values[i], share = append(hot.values[i], frequent.Value), share+frequent.Share
			}
		}
		switch {
		case values.NullShare < threshold:
		case join.Keys[i].NullSafe:
			hot.values[i], share = append(hot.values[i], vector.NullValue), share+values.NullShare
		default:
			hot.unmatched = append(hot.unmatched, expr.IsNull(key))
		}
		hot.rows = min(hot.rows, share*input.Rows)
	}
	if slices.ContainsFunc(hot.values, func(values []vector.Value) bool { return values == nil }) {
		hot.values = nil
	}
	return hot
}

// isAmong returns the condition that each key has one of its values.
func isAmong(keys []*expr.Expr, values [][]vector.Value) *expr.Expr {
	conditions := make([]*expr.Expr, len(keys))
	for i, key := range keys {
		var equalities []*expr.Expr
		for _, value := range values[i] {
			equalities = append(equalities, logical.Comparison(expr.OpNotDistinct, key, expr.Const(key.Type, value)))
		}
		conditions[i] = expr.Or(equalities...)
	}
	return expr.And(conditions...)
}

func (d *detour) alsoSpread(conditions []*expr.Expr) {
	if d.spread != nil {
		conditions = append(conditions, d.spread)
	}
	if conditions != nil {
		d.spread = expr.Or(conditions...)
	}
}
