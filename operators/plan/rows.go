package plan

import "github.com/oribi-db/oribi/operators/expr"

// A Filter keeps the rows for which all Predicates are true.
type Filter struct {
	Header
	Input      Node
	Predicates []*expr.Expr
}

// A Project yields exactly the columns of its Bindings.
type Project struct {
	Header
	Input    Node
	Bindings []Binding
}

// A Sort orders its input.
type Sort struct {
	Header
	Input Node
	Keys  []SortKey
	Top   int64 // if positive, only this many of the first rows are wanted
}

// Unlimited is the Count of a Limit that only skips rows.
const Unlimited = -1

// A Limit skips Offset rows of its input and keeps the next Count.
type Limit struct {
	Header
	Input         Node
	Offset, Count int64
}

// A Union yields all rows of each branch in turn.
type Union struct {
	Header
	Branches []Node
	Output   expr.Layout
	Sources  [][]*expr.Expr // for each branch, the expression that gives each column of Output
}

// Inputs implements Node.
func (f *Filter) Inputs() []*Node { return []*Node{&f.Input} }

// Columns implements Node.
func (f *Filter) Columns() expr.Layout { return f.Input.Columns() }

// Expressions implements Node.
func (f *Filter) Expressions() []**expr.Expr { return slots{}.list(f.Predicates) }

// Inputs implements Node.
func (p *Project) Inputs() []*Node { return []*Node{&p.Input} }

// Columns implements Node.
func (p *Project) Columns() expr.Layout { return boundColumns(p.Bindings) }

// Expressions implements Node.
func (p *Project) Expressions() []**expr.Expr { return slots{}.bindings(p.Bindings) }

// Inputs implements Node.
func (s *Sort) Inputs() []*Node { return []*Node{&s.Input} }

// Columns implements Node.
func (s *Sort) Columns() expr.Layout { return s.Input.Columns() }

// Expressions implements Node.
func (s *Sort) Expressions() []**expr.Expr { return slots{}.sortKeys(s.Keys) }

// Inputs implements Node.
func (l *Limit) Inputs() []*Node { return []*Node{&l.Input} }

// Columns implements Node.
func (l *Limit) Columns() expr.Layout { return l.Input.Columns() }

// Expressions implements Node.
func (*Limit) Expressions() []**expr.Expr { return nil }

// Inputs implements Node.
func (u *Union) Inputs() []*Node {
	inputs := make([]*Node, len(u.Branches))
	for i := range u.Branches {
		inputs[i] = &u.Branches[i]
	}
	return inputs
}

// Columns implements Node.
func (u *Union) Columns() expr.Layout { return u.Output }

// Expressions implements Node.
func (u *Union) Expressions() []**expr.Expr {
	var all slots
	for _, sources := range u.Sources {
		all = all.list(sources)
	}
	return all
}
