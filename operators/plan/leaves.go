package plan

import "github.com/oribi-db/oribi/operators/expr"

// A Scan reads a table or a set of files.
type Scan struct {
	Header
	Source     int // index into Plan.Sources
	Alias      string
	Output     expr.Layout  // includes the columns that only Predicates read
	Fields     []int        // for each column of Output, its position in the source
	Predicates []*expr.Expr // all must be true
	Filters    []FilterTarget
}

// A FilterTarget applies a runtime filter to an expression of a scan's columns,
// which has the type of the join key.
type FilterTarget struct {
	ID   int
	Expr *expr.Expr
}

// Values yields rows of expressions that read no column. With no rows it is the
// empty relation; with one row of no columns it is what a SELECT without FROM reads.
type Values struct {
	Header
	Output expr.Layout
	Tuples [][]*expr.Expr
}

// A SharedScan reads the rows of a shared subplan.
type SharedScan struct {
	Header
	Shared int // index into Plan.Shared
	Name   string
	Output expr.Layout
	Fields []expr.ColumnID // for each column of Output, the subplan's column
}

// Inputs implements Node.
func (*Scan) Inputs() []*Node { return nil }

// Columns implements Node.
func (s *Scan) Columns() expr.Layout { return s.Output }

// Expressions implements Node.
func (s *Scan) Expressions() []**expr.Expr {
	all := slots{}.list(s.Predicates)
	for i := range s.Filters {
		all = append(all, &s.Filters[i].Expr)
	}
	return all
}

// Inputs implements Node.
func (*Values) Inputs() []*Node { return nil }

// Columns implements Node.
func (v *Values) Columns() expr.Layout { return v.Output }

// Expressions implements Node.
func (v *Values) Expressions() []**expr.Expr {
	var all slots
	for _, tuple := range v.Tuples {
		all = all.list(tuple)
	}
	return all
}

// Inputs implements Node.
func (*SharedScan) Inputs() []*Node { return nil }

// Columns implements Node.
func (s *SharedScan) Columns() expr.Layout { return s.Output }

// Expressions implements Node.
func (*SharedScan) Expressions() []**expr.Expr { return nil }
