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
	Keys  []*expr.Expr // of a hash exchange; without any, it spreads all rows evenly
	// Spread and Copy, if set, take rows out of a hash exchange's hands: those for which
	// Spread is true are spread evenly, and those for which Copy is go to every node.
	Spread, Copy *expr.Expr
	Order        []SortKey
	// Ordered makes a gather yield the first node's rows in their order, then the second's, and so on.
	Ordered bool
}

// OnOneNode reports whether a node of a distributed plan runs on the first node alone, rather than on all.
func (p *Plan) OnOneNode(node Node) bool {
	switch node := node.(type) {
	case *Scan:
		return false
	case *SharedScan:
		return p.OnOneNode(p.Shared[node.Shared])
	case *Exchange:
		return node.Mode == ExchangeGather || node.Mode == ExchangeMerge
	}
	inputs := node.Inputs()
	return len(inputs) == 0 || p.OnOneNode(*inputs[0])
}

// Inputs implements Node.
func (e *Exchange) Inputs() []*Node { return []*Node{&e.Input} }

// Columns implements Node.
func (e *Exchange) Columns() expr.Layout { return e.Input.Columns() }

// Expressions implements Node.
func (e *Exchange) Expressions() []**expr.Expr {
	return slots{}.list(e.Keys).optional(&e.Spread).optional(&e.Copy).sortKeys(e.Order)
}
