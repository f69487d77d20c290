// Package estimate predicts how many rows each node of a plan yields, and what values they hold.
//
//	stats.View ──▶ scan ──▶ Relation ──▶ Relation ──▶ ...   one for each node: Rows
//	                           └─ Values(expression)         worked out only when asked for
//
// A scan's predicates are run on the table's sample. Everything above it follows
// from the distinct values, NULLs, ranges and frequent values of columns. Asking
// lazily matters: without COMPUTE STATS, each column that is asked about has to be sampled.
package estimate

import (
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

const (
	// UnknownRows stands in for the size of a source that does not know it. It is large, so that nothing is built on one.
	UnknownRows = 1e12
	// MaxRows caps estimates, so that products of them stay finite.
	MaxRows = 1e30
)

// An Estimator estimates the nodes of one query. It remembers what it finds, so
// a node must not change what it yields once it has been asked about.
type Estimator struct {
	query       *logical.Query
	views       []*stats.View // for each source
	relations   map[plan.Node]*Relation
	definitions []definition // by column id
}

// New returns an estimator of q.
func New(q *logical.Query) *Estimator {
	return &Estimator{query: q, views: make([]*stats.View, len(q.Tables)), relations: map[plan.Node]*Relation{}}
}

// A Relation is the estimated output of a node.
type Relation struct {
	Rows    float64
	Columns expr.ColumnSet

	node       plan.Node
	inputs     []*Relation // for a SharedScan, the subplan
	scan       *scan
	known      []knownColumn
	restricted map[restriction]*Relation
}

type knownColumn struct {
	id     expr.ColumnID
	values Values
}

// Of returns the estimate of a node.
func (e *Estimator) Of(node plan.Node) *Relation {
	r := e.relations[node]
	if r == nil {
		r = e.newRelation(node)
		r.Rows = min(r.estimateRows(), MaxRows)
	}
	return r
}

// TableRows returns the rows that a scan reads, before its predicates.
func (r *Relation) TableRows() float64 { return r.scan.tableRows }

// Product returns the estimate of all combinations of the rows of some inputs.
func Product(inputs ...*Relation) *Relation {
	if len(inputs) == 1 {
		return inputs[0]
	}
	product := &Relation{Rows: 1, inputs: inputs}
	for _, input := range inputs {
		product.Rows, product.Columns = min(product.Rows*input.Rows, MaxRows), product.Columns.Union(input.Columns)
	}
	return product
}

// SetRows records an estimate of a node that has been worked out already.
func (e *Estimator) SetRows(node plan.Node, rows float64) { e.newRelation(node).Rows = rows }

func (e *Estimator) newRelation(node plan.Node) *Relation {
	r := &Relation{node: node}
	for _, input := range node.Inputs() {
		r.inputs = append(r.inputs, e.Of(*input))
	}
	switch node := node.(type) {
	case *plan.Scan:
		r.scan = newScan(node, &e.query.Tables[node.Source], e.view(node.Source))
	case *plan.SharedScan:
		r.inputs = []*Relation{e.Of(e.query.Shared[node.Shared])}
	}
	if join, ok := node.(*plan.Join); ok && join.Kind.YieldsLeft() && join.Kind.YieldsRight() {
		r.Columns = r.inputs[0].Columns.Union(r.inputs[1].Columns)
	} else {
		r.Columns = logical.Yields(node)
	}
	e.define(r)
	e.relations[node] = r
	return r
}

func (e *Estimator) view(source int) *stats.View {
	if e.views[source] == nil {
		table := &e.query.Tables[source]
		e.views[source] = table.Stats.View(table.Data)
	}
	return e.views[source]
}

func (r *Relation) estimateRows() float64 {
	switch node := r.node.(type) {
	case *plan.Scan:
		return r.scan.rows
	case *plan.Recursion, *plan.RoundScan:
		return node.Info().Rows // guessed when the recursion was planned
	case *plan.Values:
		return float64(len(node.Tuples))
	case *plan.Filter:
		return reduce(r.inputs[0].Rows, Selectivity(node.Predicates, r.inputs[0]))
	case *plan.Join:
		return JoinRows(node, r.inputs[0], r.inputs[1])
	case *plan.Aggregate:
		return aggregateRows(node, r.inputs[0])
	case *plan.Sort:
		if node.Top > 0 {
			return min(r.inputs[0].Rows, float64(node.Top))
		}
	case *plan.Limit:
		rows := max(0, r.inputs[0].Rows-float64(node.Offset))
		if node.Count == plan.Unlimited {
			return rows
		}
		return min(rows, float64(node.Count))
	}
	var rows float64
	for _, input := range r.inputs {
		rows += input.Rows
	}
	return rows
}

// reduce returns a share of some rows. An estimate is never sure enough to say that none are left.
func reduce(rows, share float64) float64 { return max(rows*share, min(rows, 1)) }

// Annotate fills in Rows and RowSize throughout the query. A row's size counts only the columns that are read above its node.
func (e *Estimator) Annotate() {
	for _, shared := range e.query.Shared {
		e.annotate(shared, e.Of(shared).Columns)
	}
	e.annotate(e.query.Root, e.query.Output.Set())
}

func (e *Estimator) annotate(node plan.Node, needed expr.ColumnSet) {
	r := e.Of(node)
	node.Info().Rows, node.Info().RowSize = r.Rows, e.RowSize(r, needed)
	if len(r.inputs) > 0 {
		needed = needed.Union(plan.Reads(node))
	}
	for _, input := range node.Inputs() {
		e.annotate(*input, needed)
	}
}
