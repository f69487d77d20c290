package plan

import (
	"github.com/oribi-db/oribi/operators/expr"
)

// A JoinKind says which rows a join yields. Two rows match when all keys are
// equal and all residual conditions are true.
type JoinKind uint8

// The kinds of join.
const (
	Inner      JoinKind = iota // the matching pairs
	LeftOuter                  // and the left rows that have no match
	RightOuter                 // and the right rows that have no match
	FullOuter                  // and both
	LeftSemi                   // the left rows that have a match
	RightSemi                  // the right rows that have a match
	LeftAnti                   // the left rows that have no match
	RightAnti                  // the right rows that have no match
	// Mark yields each left row with a BOOLEAN: the OR of Membership over the
	// row's matches, in three-valued logic, or without Membership whether it has any.
	Mark
	// NullAwareAnti yields the left rows whose mark would be false: it is NOT IN.
	NullAwareAnti
	// Single is LeftOuter, but a left row with two matches is an error: it is a scalar subquery.
	Single
)

// YieldsLeft reports whether the output has the left input's columns.
func (k JoinKind) YieldsLeft() bool { return k != RightSemi && k != RightAnti }

// YieldsRight reports whether the output has the right input's columns.
func (k JoinKind) YieldsRight() bool {
	return k <= FullOuter || k == RightSemi || k == RightAnti || k == Single
}

// KeepsUnmatchedLeft reports whether a left row without a match can reach the output.
func (k JoinKind) KeepsUnmatchedLeft() bool {
	return k == LeftOuter || k == FullOuter || k == LeftAnti || k >= Mark
}

// KeepsUnmatchedRight reports whether a right row without a match reaches the output.
func (k JoinKind) KeepsUnmatchedRight() bool {
	return k == RightOuter || k == FullOuter || k == RightAnti
}

// A Strategy says how a join's rows come together on a cluster.
type Strategy uint8

// The strategies.
const (
	Local       Strategy = iota // both inputs are on one node; as a hint, no preference
	Broadcast                   // every node gets the whole right input
	Partitioned                 // both inputs are split by a hash of the keys
)

// A Cost is what a strategy is estimated to take, in bytes over all nodes.
type Cost struct {
	Possible        bool
	Network, Memory float64
}

// Total returns the figure by which strategies are compared.
func (c Cost) Total() float64 { return c.Network + c.Memory }

// A JoinKey is an equality between an expression of each input. Both have the same type.
type JoinKey struct {
	Left, Right *expr.Expr
	NullSafe    bool // NULL equals NULL
}

// A FilterSource makes a runtime filter from the right values of a join key.
type FilterSource struct {
	ID         int
	Key        int     // index into Join.Keys
	TargetRows float64 // how many rows its targets are estimated to test, in all
}

// A Join builds a table of its right input and probes it with its left.
// It is a hash join if it has Keys.
type Join struct {
	Header
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	Residual    []*expr.Expr

	Membership *expr.Expr  // Mark and NullAwareAnti: the comparison of an IN, ANY or ALL, left operand first
	Mark       expr.Column // Mark: the added column
	// AsOf is an inequality, left operand first. If it is set, a left row matches only
	// the nearest of the right rows that satisfy it. Kind is then Inner or LeftOuter.
	AsOf *expr.Expr

	Straight bool // STRAIGHT_JOIN: the inputs stay as written
	Hint     Strategy
	Strategy Strategy
	Costs    struct{ Broadcast, Partitioned Cost } // in a distributed plan
	Filters  []FilterSource
}

// Inputs implements Node.
func (j *Join) Inputs() []*Node { return []*Node{&j.Left, &j.Right} }

// Columns implements Node.
func (j *Join) Columns() expr.Layout { return appendColumns(nil, j) }

// appendColumns copies each column once, however tall a tree of joins is.
func appendColumns(columns expr.Layout, node Node) expr.Layout {
	switch node := node.(type) {
	case *Filter:
		return appendColumns(columns, node.Input)
	case *Join:
		if node.Kind.YieldsLeft() {
			columns = appendColumns(columns, node.Left)
		}
		if node.Kind.YieldsRight() {
			columns = appendColumns(columns, node.Right)
		}
		if node.Kind == Mark {
			columns = append(columns, node.Mark)
		}
		return columns
	}
	return append(columns, node.Columns()...)
}

// Expressions implements Node.
func (j *Join) Expressions() []**expr.Expr {
	var all slots
	for i := range j.Keys {
		all = append(all, &j.Keys[i].Left, &j.Keys[i].Right)
	}
	return all.list(j.Residual).optional(&j.Membership).optional(&j.AsOf)
}
