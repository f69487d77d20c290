package joinorder

import (
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
)

// Costs of the other operators, in nanoseconds for a row.
const (
	predicateCost = 0.3
	streamCost    = 1.0
	updateCost    = 1.0 // of an aggregate, for each of its calls and keys
	textKeyCost   = 10.0
	groupCost     = 20.0
	// An aggregate of more than cachedRows groups is this many times as slow.
	uncachedGroupsFactor = 2.0
)

// A ledger holds what each node of a plan costs by itself, under the runtime filters of the joins that have been ordered.
type ledger struct {
	estimator *estimate.Estimator
	spent     map[plan.Node]float64
	nodes     []plan.Node // sums of floats must not depend on the order of a map
	fixed     float64     // what no filter can save
}

func (l *ledger) add(node plan.Node, cost float64) {
	if _, known := l.spent[node]; !known {
		l.nodes = append(l.nodes, node)
	}
	l.spent[node] += cost
}

func (l *ledger) total() float64 {
	total := l.fixed
	for _, node := range l.nodes {
		total += l.spent[node]
	}
	return total
}

// enter adds a node that is in no region.
func (l *ledger) enter(node plan.Node) {
	r := l.estimator.Of(node)
	rows := func(input plan.Node) float64 { return l.estimator.Of(input).Rows }
	cost := r.Rows * streamCost
	switch node := node.(type) {
	case *plan.Scan:
		l.fixed += r.TableRows() * predicateCost * float64(len(node.Predicates))
	case *plan.Join:
		cost += rows(node.Left)*cachedProbeCost + rows(node.Right)*hashedBuildCost
	case *plan.Sort, *plan.Window:
		cost += rows(*node.Inputs()[0]) * sortRowCost
	case *plan.Aggregate:
		cost += rows(node.Input)*aggregateRowCost(node, r.Rows) + r.Rows*groupCost
	}
	l.add(node, cost)
}

func aggregateRowCost(node *plan.Aggregate, groups float64) float64 {
	cost := updateCost * float64(1+len(node.Calls)+len(node.Groups))
	for _, group := range node.Groups {
		if group.Expr.Type.HeldAsBytes() {
			cost += textKeyCost
		}
	}
	if groups > cachedRows {
		cost *= uncachedGroupsFactor
	}
	return cost
}

// enterShared adds the keeping of a shared subplan's rows.
func (l *ledger) enterShared(root plan.Node) {
	r := l.estimator.Of(root)
	l.fixed += r.Rows * (streamCost + l.estimator.RowSize(r, r.Columns)*storedByteCost)
}

// settle enters a tree that has been emitted: its joins, and what their filters do to its relations.
func (m *model) settle(whole *tree) {
	m.settling = true
	m.costOf(whole)
}

func (m *model) settleLeaf(t *tree, tests, passes float64) {
	for _, node := range m.scanning[t.relations.first()].reached {
		m.ledger.spent[node] *= passes
	}
	m.ledger.add(t.node, tests)
}
