// Package preaggregate aggregates rows before they are joined, where that leaves far fewer.
//
//	AGGREGATE sum(s.amount) by c.name          AGGREGATE sum(part) by c.name
//	  └─ JOIN s.customer = c.id ◀── c    ──▶     └─ JOIN s.customer = c.id ◀── c
//	       └─ s                                       └─ AGGREGATE part = sum(s.amount) by s.customer
//	                                                       └─ s
//
// The lower aggregate groups by every column that is read above it, so the rows
// of a group meet the same fate there. If a join repeats them, it repeats their
// partial result, and the total is the same. No key has to be unique.
package preaggregate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// Apply adds the aggregates that are estimated to pay, and reports whether there
// are any. The joins must be in their final order.
func Apply(q *logical.Query, estimator *estimate.Estimator) bool {
	var chosen []*search
	visit := func(node plan.Node) {
		final, ok := node.(*plan.Aggregate)
		if !ok || final.Sets != nil || !isJoin(final.Input) || slices.ContainsFunc(final.Calls, cannotMove) {
			return
		}
		if s := newSearch(final, estimator); s.best.input != nil {
			chosen = append(chosen, s)
		}
	}
	plan.Walk(q.Root, visit)
	for _, root := range q.Shared {
		plan.Walk(root, visit)
	}
	for _, s := range chosen {
		insert(q, s.final, s.best)
	}
	return chosen != nil
}

func isJoin(node plan.Node) bool {
	if filter, ok := node.(*plan.Filter); ok {
		node = filter.Input
	}
	_, ok := node.(*plan.Join)
	return ok
}

// cannotMove reports whether a call must see its rows whole, or could fail for one that the joins drop.
func cannotMove(call plan.Call) bool {
	_, splits := aggregate.Split(call, func(string, types.Type) expr.Column { return expr.Column{} })
	return !splits || call.OrderBy != nil || slices.ContainsFunc(append(expr.Conjuncts(call.Filter), call.Args...), func(e *expr.Expr) bool {
		return expr.CanFail(e) || expr.Volatile(e) || aggregate.MayCarry(e.Type)
	})
}

// insert puts the first phase of an aggregate at a place below it.
func insert(q *logical.Query, final *plan.Aggregate, at place) {
	partial := &plan.Aggregate{Input: *at.input, Partial: !at.built}
	before, after := q.Detach(partial.Input)
	detached := logical.Substitution{}
	for i, column := range before {
		if detached[column.ID] = after[i].Ref(); at.keys.Has(column.ID) {
			partial.Groups = append(partial.Groups, plan.Binding{Column: column, Expr: after[i].Ref()})
		}
	}
	for i, call := range final.Calls {
		phases, _ := aggregate.Split(call, q.NewColumn)
		partial.Calls, final.Calls[i] = append(partial.Calls, phases.Partial...), phases.Final
	}
	detached.ApplyAt(partial.Expressions())
	*at.input = partial
}
