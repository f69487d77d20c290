// Package joinorder picks the order of joins, and the side that each builds on.
//
//	plan ──▶ region ──▶ graph ──▶ tree ──▶ plan
//	         joins that  relations,  greedy, merged
//	         may move    conditions  or searched
//
// A region is a stretch of inner, left outer, semi, anti, mark and single joins.
// Its inputs are the graph's relations. The right input of a join that is not inner
// is a dependent relation: it can be attached, by that join, to any tree that has
// the relations which the join's condition reads. Anything else ends a region:
// full outer and ASOF joins, joins with a hint, and all other nodes.
//
// A tree's cost is the time that it should take to run, counting what its runtime
// filters remove from the scans below each join.
package joinorder

import (
	"math/rand/v2"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
)

// A Mode is a value of the setting join_order.
type Mode uint8

// The modes.
const (
	Cost    Mode = iota // the cheapest plan that a search finds
	Greedy              // the largest table first, then whichever gives the smallest result
	Written             // as the query has them
)

// Options say how to order joins.
type Options struct {
	Mode           Mode
	RuntimeFilters bool // whether the plan will get any
	// Seed, unless it is 0, replaces the order that Cost or Greedy would pick by a random one.
	Seed int
}

// Apply orders all joins of q, and returns the cost of the whole query.
func Apply(q *logical.Query, estimator *estimate.Estimator, options Options) float64 {
	o := &orderer{Options: options, ledger: ledger{estimator: estimator, spent: map[plan.Node]float64{}}}
	for i, shared := range q.Shared {
		q.Shared[i] = o.order(shared, logical.Yields(shared))
		o.enterShared(q.Shared[i])
	}
	q.Root = o.order(q.Root, q.Output.Set())
	return o.total()
}

type orderer struct {
	Options
	ledger
}

// order returns what takes the place of a node, of whose columns those in needed are read above it.
func (o *orderer) order(node plan.Node, needed expr.ColumnSet) plan.Node {
	if r := o.findRegion(node); r != nil {
		return o.orderRegion(r, needed)
	}
	inputs := node.Inputs()
	if len(inputs) > 0 {
		needed = needed.Union(plan.Reads(node))
	}
	for _, input := range inputs {
		*input = o.order(*input, needed)
	}
	if join, ok := node.(*plan.Join); ok && logical.CanMirror(join) && !o.isFixed(join) && join.Hint == plan.Local &&
		o.estimator.Of(join.Right).Rows > o.estimator.Of(join.Left).Rows {
		logical.Mirror(join)
	}
	o.enter(node)
	return node
}

// isFixed reports whether a join's inputs stay as written.
func (o *orderer) isFixed(join *plan.Join) bool { return o.Mode == Written || join.Straight }

func (o *orderer) orderRegion(r *region, needed expr.ColumnSet) plan.Node {
	inputsNeeded := needed.Union(r.reads)
	for i, input := range r.inputs {
		r.inputs[i] = o.order(input, inputsNeeded)
	}
	g := newGraph(r, o.estimator, needed)
	m := newModel(g, &o.ledger, o.RuntimeFilters)
	var best *tree
	switch {
	case r.fixed:
		best = m.written(r)
	case o.Seed != 0:
		best = m.random(rand.New(rand.NewPCG(uint64(o.Seed), uint64(len(r.inputs)))))
	case o.Mode == Greedy:
		best = m.greedy()
	default:
		best = m.cheapest()
	}
	g.emit(best, r.straight)
	m.settle(best)
	return best.node
}
