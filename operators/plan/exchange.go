package plan

import "github.com/oribi-db/oribi/operators/expr"

// An ExchangeMode says which nodes get a row.
type ExchangeMode uint8

// The modes.
const (
	ExchangeGather    ExchangeMode = iota // the first node
	ExchangeMerge                         // the first node, which merges sorted inputs by Order
	ExchangeBroadcast                     // every node
	ExchangeHash                          // the node that a hash of Keys picks
)

// An Exchange moves rows between nodes. Exchanges cut a plan into fragments.
type Exchange struct {
	Header
	Input Node
	Mode  ExchangeMode
	Keys  []*expr.Expr
	Order []SortKey
}

// Inputs implements Node.
func (e *Exchange) Inputs() []*Node { return []*Node{&e.Input} }

// Columns implements Node.
func (e *Exchange) Columns() expr.Layout { return e.Input.Columns() }

// Expressions implements Node.
func (e *Exchange) Expressions() []**expr.Expr { return slots{}.list(e.Keys).sortKeys(e.Order) }
