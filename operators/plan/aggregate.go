package plan

import "github.com/oribi-db/oribi/operators/expr"

// A Call defines a column as the result of an aggregate or window function.
type Call struct {
	Column   expr.Column
	Func     string
	Args     []*expr.Expr // none for count(*)
	Distinct bool
	Filter   *expr.Expr // or nil
	OrderBy  []SortKey  // as in string_agg(x, ',' ORDER BY y)
}

func (s slots) call(call *Call) slots {
	return s.list(call.Args).optional(&call.Filter).sortKeys(call.OrderBy)
}

// An Aggregate yields one row for each distinct value of Groups, and exactly one if there are no Groups.
type Aggregate struct {
	Header
	Input  Node
	Groups []Binding
	Calls  []Call
	// Sets, unless nil, are grouping sets, as indexes into Groups. The node then
	// aggregates by each, with NULL for the other Groups and the set's number in SetIndex.
	Sets     [][]int
	SetIndex expr.Column
	// Partial marks the first of two phases, which may yield a group more than once.
	Partial bool
}

// Inputs implements Node.
func (a *Aggregate) Inputs() []*Node { return []*Node{&a.Input} }

// Columns implements Node.
func (a *Aggregate) Columns() expr.Layout {
	columns := boundColumns(a.Groups)
	for i := range a.Calls {
		columns = append(columns, a.Calls[i].Column)
	}
	if a.Sets != nil {
		columns = append(columns, a.SetIndex)
	}
	return columns
}

// Expressions implements Node.
func (a *Aggregate) Expressions() []**expr.Expr {
	all := slots{}.bindings(a.Groups)
	for i := range a.Calls {
		all = all.call(&a.Calls[i])
	}
	return all
}
