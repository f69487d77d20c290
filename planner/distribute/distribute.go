// Package distribute spreads a plan over several nodes, by putting exchanges between its operators.
//
//	JOIN ◀── b        JOIN ◀── BROADCAST ◀── b        JOIN ◀── HASH(b.k) ◀── b
//	 └─ a              └─ a                            └─ HASH(a.k) ◀── a
//
// It works from the leaves up and tracks where each operator's rows lie: on the
// first node alone, split by a hash of some keys, or anywhere. An exchange goes in
// only where an operator needs its rows to lie otherwise. The root ends up on the first node.
package distribute

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
)

// seed is the plan's seed. Nothing but exchanges and merged filters hashes with it.
const seed = 0x2545f4914f6cdd1d

// Options are the settings that shape a distribution.
type Options struct {
	// MemoryLimit is what all nodes may use together, or 0 for no limit.
	MemoryLimit int64
	// Strategy, unless it is plan.Local, is used for every join that allows it and has no hint.
	Strategy plan.Strategy
}

type distributor struct {
	Options
	query  *logical.Query
	skews  map[*plan.Join]skew
	shared []placed
}

// Apply distributes q over q.Nodes nodes. Every node of the plan must have its estimates from estimator.
func Apply(q *logical.Query, estimator *estimate.Estimator, options Options) error {
	d := &distributor{Options: options, query: q, skews: map[*plan.Join]skew{}}
	for _, join := range joinsOf(q) {
		if err := checkHint(join); err != nil {
			return err
		}
		if q.Nodes > 1 {
			d.skews[join] = findSkew(join, estimator, q.Nodes)
		}
	}
	if q.Nodes == 1 {
		return nil
	}
	for i, root := range q.Shared {
		d.shared = append(d.shared, d.place(root))
		q.Shared[i] = d.shared[i].node
	}
	q.Root, q.Seed = d.placeOnOne(q.Root), seed
	return nil
}

func joinsOf(q *logical.Query) (joins []*plan.Join) {
	for _, root := range append(slices.Clip(q.Shared), q.Root) {
		plan.Walk(root, func(node plan.Node) {
			if join, ok := node.(*plan.Join); ok {
				joins = append(joins, join)
			}
		})
	}
	return joins
}

// place distributes a subtree.
func (d *distributor) place(node plan.Node) placed {
	switch node := node.(type) {
	case *plan.Scan:
		return placed{node: node, ordered: true}
	case *plan.SharedScan:
		return d.placeSharedScan(node)
	case *plan.Filter:
		return d.place(node.Input).under(node, &node.Input)
	case *plan.Project:
		result := d.place(node.Input).under(node, &node.Input)
		result.keys = result.keys.rebound(node.Bindings)
		return result
	case *plan.Join:
		return d.placeJoin(node)
	case *plan.Aggregate:
		return d.placeAggregate(node)
	case *plan.Window:
		return d.place(node.Input).groupedBy(node.PartitionBy).under(node, &node.Input)
	case *plan.Sort:
		return d.placeSort(node)
	case *plan.Limit:
		return d.placeLimit(node)
	case *plan.Union:
		return d.placeUnion(node)
	}
	return placed{node: node, onOne: true}
}

// placeOnOne distributes a subtree so that its rows end up on the first node. The branches
// of a union are gathered one by one, which keeps them in order.
func (d *distributor) placeOnOne(node plan.Node) plan.Node {
	if !isUnion(node) {
		return d.place(node).gathered().node
	}
	for _, input := range node.Inputs() {
		*input = d.placeOnOne(*input)
	}
	return node
}

// isUnion reports whether a node is a union, perhaps under projections.
func isUnion(node plan.Node) bool {
	if project, ok := node.(*plan.Project); ok {
		return isUnion(project.Input)
	}
	_, ok := node.(*plan.Union)
	return ok
}

func (d *distributor) placeSharedScan(scan *plan.SharedScan) placed {
	result := d.shared[scan.Shared]
	columns := result.node.Columns()
	renamed := make([]plan.Binding, len(scan.Fields))
	for i, field := range scan.Fields {
		renamed[i] = plan.Binding{Column: scan.Output[i], Expr: columns[columns.Position(field)].Ref()}
	}
	// The subplan has ended before any of its rows are read, so readers may take turns.
	return placed{node: scan, onOne: result.onOne, keys: result.keys.rebound(renamed), ordered: true}
}

func (d *distributor) placeSort(sort *plan.Sort) placed {
	input := d.place(sort.Input)
	if input.onOne || slices.ContainsFunc(sort.Keys, func(key plan.SortKey) bool { return expr.Volatile(key.Expr) }) {
		return input.gathered().under(sort, &sort.Input)
	}
	merge := input.under(sort, &sort.Input).exchange(plan.ExchangeMerge)
	merge.Order, merge.Ordered = slices.Clone(sort.Keys), true
	return placed{node: merge, onOne: true}
}

// placeLimit lets each node stop once it alone has enough rows.
func (d *distributor) placeLimit(limit *plan.Limit) placed {
	if isUnion(limit.Input) {
		limit.Input = d.placeOnOne(limit.Input)
		return placed{node: limit, onOne: true}
	}
	input := d.place(limit.Input)
	if !input.onOne && limit.Count != plan.Unlimited && limit.Count < math.MaxInt64-limit.Offset {
		local := &plan.Limit{Header: *input.node.Info(), Count: limit.Offset + limit.Count}
		local.Rows = min(local.Rows, float64(local.Count)*float64(d.query.Nodes))
		input = input.under(local, &local.Input)
	}
	return input.gathered().under(limit, &limit.Input)
}

// placeUnion leaves each branch where it is, except that one node's rows join those of all.
func (d *distributor) placeUnion(union *plan.Union) placed {
	branches := make([]placed, len(union.Branches))
	result := placed{node: union, onOne: true}
	for i, branch := range union.Branches {
		branches[i] = d.place(branch)
		result.onOne = result.onOne && branches[i].onOne
	}
	for i, branch := range branches {
		if union.Branches[i] = branch.node; branch.onOne && !result.onOne {
			union.Branches[i] = branch.exchange(plan.ExchangeHash)
		}
	}
	return result
}
