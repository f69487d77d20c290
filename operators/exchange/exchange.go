// Package exchange moves rows from the instances of one fragment to those of another.
//
//	input ─▶ route ─▶ a builder for each receiver ─▶ message ─Transport─▶ vectors ─▶ next operator
//	         hash, or all rows                                             └─ merge, if they are sorted
//
// Rows cross as bytes: no vector, dictionary or buffer is shared. Thin batches
// are joined before they are sent, and integers travel in the narrowest width.
//
// A receiver takes whatever arrives first, so it never holds up one sender for
// the sake of another, which could deadlock. Only an ordered gather and a merge
// pick their sender, and the planner allows those only above fragments that
// have stopped receiving by the time they send.
package exchange

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/operators/transport"
)

// The counters of an exchange's profile. A row that goes to several nodes counts for each.
const (
	RowsSent     = "rows sent"
	LogicalBytes = "logical bytes" // at the sizes that the planner's costs use
	WireBytes    = "wire bytes"
)

// A Link says which instances an exchange connects.
type Link struct {
	Transport transport.Transport
	From, To  transport.Group
}

// An Exchange is what both ends work out from a plan node. It never changes.
type Exchange struct {
	node *plan.Exchange
	link Link

	columns expr.Layout
	wire    project.List // what a message holds: the columns, then any other keys of a merge
	terms   []sort.Term
}

// New returns the exchange of the needed columns of a node.
func New(node *plan.Exchange, needed expr.ColumnSet, link Link) *Exchange {
	e := &Exchange{node: node, link: link}
	e.columns, _ = node.Columns().Keep(needed)
	for _, column := range e.columns {
		e.wire = append(e.wire, column.Ref())
	}
	if node.Mode == plan.ExchangeMerge {
		e.terms = sort.Terms(&e.wire, node.Order)
	}
	e.wire = slices.Clip(e.wire)
	return e
}

// Reads returns the columns that the sending end needs of its input.
func (e *Exchange) Reads() expr.ColumnSet { return e.columns.Set().Union(plan.Reads(e.node)) }

// inbox returns where a receiving node gets its rows.
func (e *Exchange) inbox(node int) transport.Address {
	return transport.Address{Instance: transport.Instance{Fragment: e.link.To.Fragment, Node: node}, Topic: transport.Rows, ID: e.node.ID}
}
