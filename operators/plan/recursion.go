package plan

import "github.com/oribi-db/oribi/operators/expr"

// A Recursion yields the rows of First, and then runs Step on the latest rows until that yields none.
//
// To the plan around it, it is a leaf. First and Step have column ids and shared subplans
// of their own, but count the outermost plan's sources. They run on one node.
type Recursion struct {
	Header
	Name        string
	Output      expr.Layout // matches the outputs of First and Step by position
	First, Step *Plan
	Distinct    bool // a row that has been yielded before is dropped
}

// A RoundScan reads the rows of the round before, within the Step of a recursion.
type RoundScan struct {
	Header
	Name   string
	Level  int         // how many other steps enclose that recursion
	Output expr.Layout // all of the recursion's columns
}

// Inputs implements Node.
func (*Recursion) Inputs() []*Node { return nil }

// Columns implements Node.
func (r *Recursion) Columns() expr.Layout { return r.Output }

// Expressions implements Node.
func (*Recursion) Expressions() []**expr.Expr { return nil }

// Inputs implements Node.
func (*RoundScan) Inputs() []*Node { return nil }

// Columns implements Node.
func (s *RoundScan) Columns() expr.Layout { return s.Output }

// Expressions implements Node.
func (*RoundScan) Expressions() []**expr.Expr { return nil }

// WalkPlans visits every node of the recursion's plans, and of the recursions within them.
func (r *Recursion) WalkPlans(visit func(Node)) {
	for _, p := range []*Plan{r.First, r.Step} {
		for _, root := range append([]Node{p.Root}, p.Shared...) {
			Walk(root, func(node Node) {
				visit(node)
				if inner, ok := node.(*Recursion); ok {
					inner.WalkPlans(visit)
				}
			})
		}
	}
}
