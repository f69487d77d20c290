package preaggregate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// Costs, in about nanoseconds.
const (
	probeCost   = 2  // for a row that a join yields
	buildCost   = 10 // for a row of a join's table
	updateCost  = 1  // for a row of an aggregate, and for each of its calls and keys
	textKeyCost = 4
	groupCost   = 20
	// The states of more groups than cachedGroups are missFactor times as slow to reach.
	cachedGroups = 1 << 15
	missFactor   = 2
)

const (
	fewestRows     = 1000 // below this, it is not worth estimating the groups
	leastReduction = 3
	// margin is how many times its cost a new aggregate must save, as estimates are rough.
	margin = 1.5
)

// A place is an input of a join below the final aggregate.
type place struct {
	input *plan.Node
	keys  expr.ColumnSet // what is read above it, other than by the calls
	// built is set if its rows end in a join's table, where a group had better come only once.
	built bool
	// costAbove is what its rows cost from here up to the result.
	costAbove float64
}

// A search looks for the best place for one aggregate's first phase.
type search struct {
	final     *plan.Aggregate
	estimator *estimate.Estimator
	arguments expr.ColumnSet

	best place
	gain float64
}

func newSearch(final *plan.Aggregate, estimator *estimate.Estimator) *search {
	s := &search{final: final, estimator: estimator, arguments: plan.Reads(&plan.Aggregate{Calls: final.Calls})}
	start := place{input: &final.Input}
	for _, group := range final.Groups {
		if start.keys.AddReadBy(group.Expr); expr.Volatile(group.Expr) {
			return s
		}
	}
	if rows := s.rows(final.Input); rows >= fewestRows {
		start.costAbove = rows * s.rowCost(final.Groups, s.rows(final))
		s.descend(start)
	}
	return s
}

func (s *search) rows(node plan.Node) float64 { return s.estimator.Of(node).Rows }

func (s *search) rowCost(keys []plan.Binding, groups float64) float64 {
	cost := float64(updateCost * (1 + len(s.final.Calls) + len(keys)))
	for _, key := range keys {
		if key.Expr.Type.HeldAsBytes() {
			cost += textKeyCost
		}
	}
	if groups > cachedGroups {
		cost *= missFactor
	}
	return cost
}

// descend tries the places within the node at a place.
func (s *search) descend(at place) {
	node := *at.input
	if slices.ContainsFunc(node.Expressions(), func(slot **expr.Expr) bool { return expr.Volatile(*slot) }) {
		return
	}
	at.keys = at.keys.Union(plan.Reads(node))
	switch node := node.(type) {
	case *plan.Filter:
		at.input = &node.Input
		s.descend(at)
	case *plan.Join:
		at.costAbove += probeCost * s.rows(node)
		if node.Kind.YieldsLeft() {
			at.input = &node.Left
			s.try(at, node.Kind.KeepsUnmatchedRight())
		}
		// A single or ASOF join counts or chooses among its right rows.
		if node.Kind.YieldsRight() && node.Kind != plan.Single && node.AsOf == nil {
			at.input, at.built, at.costAbove = &node.Right, true, at.costAbove+buildCost*s.rows(node.Right)
			s.try(at, node.Kind.KeepsUnmatchedLeft())
		}
	}
}

// try weighs a place and those within it. A padded one is an input that an outer join fills up with NULLs.
func (s *search) try(at place, padded bool) {
	input := s.estimator.Of(*at.input)
	if input.Rows < fewestRows || !s.arguments.SubsetOf(input.Columns) || padded && !s.skipsNullRows(input.Columns) {
		return
	}
	s.descend(at)
	var keys []plan.Binding
	for _, column := range (*at.input).Columns() {
		if !at.keys.Has(column.ID) {
			continue
		}
		// Values of these types can be equal as keys and yet differ, or be no keys at all.
		if t := column.Type; t.IsFloat() || t.ID == types.IntervalID || t.ID == types.OpaqueID {
			return
		}
		keys = append(keys, logical.PassThrough(column))
	}
	groups := estimate.GroupCount(keys, input)
	if keys == nil || groups*leastReduction > input.Rows {
		return
	}
	saved, spent := at.costAbove*(1-groups/input.Rows), input.Rows*s.rowCost(keys, groups)+groups*groupCost
	if gain := saved - margin*spent; gain > s.gain {
		s.best, s.gain = at, gain
	}
}

// skipsNullRows reports whether every call ignores a row in which some columns are all NULL.
func (s *search) skipsNullRows(columns expr.ColumnSet) bool {
	return !slices.ContainsFunc(s.final.Calls, func(call plan.Call) bool {
		skipsNulls := slices.Contains([]string{"count", "sum", "avg", "min", "max"}, call.Func)
		return !skipsNulls || len(call.Args) == 0 || !expr.PropagatesNulls(call.Args[0], columns)
	})
}
