package plan

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
)

// A Window adds to each row the results of functions that share a partitioning and an order.
type Window struct {
	Header
	Input       Node
	PartitionBy []*expr.Expr
	OrderBy     []SortKey
	Calls       []WindowCall
}

// A WindowCall is a window function, or an aggregate over a frame.
type WindowCall struct {
	Call
	Frame       Frame
	IgnoreNulls bool
}

// A FrameUnit says what a frame's offsets count.
type FrameUnit uint8

// The units.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// A Frame is the rows, around each row, that a function sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
	Exclusion  Exclusion
}

// An Exclusion says which rows between its bounds a frame leaves out.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNothing Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup // the row and its peers
	ExcludeTies  // its peers, but not the row
)

// A BoundKind says where a frame starts or ends.
type BoundKind uint8

// The bounds, in row order.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// A FrameBound is one end of a frame.
type FrameBound struct {
	Kind BoundKind
	// Value is set for Preceding and Following. For ROWS and GROUPS it is the BIGINT offset.
	// For RANGE it is the order key plus or minus the offset, in the order key's type.
	Value *expr.Expr
}

// Inputs implements Node.
func (w *Window) Inputs() []*Node { return []*Node{&w.Input} }

// Columns implements Node.
func (w *Window) Columns() expr.Layout {
	columns := slices.Clip(w.Input.Columns())
	for i := range w.Calls {
		columns = append(columns, w.Calls[i].Column)
	}
	return columns
}

// Expressions implements Node.
func (w *Window) Expressions() []**expr.Expr {
	all := slots{}.list(w.PartitionBy).sortKeys(w.OrderBy)
	for i := range w.Calls {
		call := &w.Calls[i]
		all = all.call(&call.Call).optional(&call.Frame.Start.Value).optional(&call.Frame.End.Value)
	}
	return all
}
