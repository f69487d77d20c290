// Package plan defines query plans as data: a tree of nodes, whose leaves may
// refer to shared subplans.
//
// The binder builds a tree of these nodes, and each planner pass reshapes it.
// Once planned it never changes. It names its functions and sources and holds
// nothing of the process that made it, so it can be serialized and run many
// times; package operators makes fresh operators from it for each run.
//
// Each column is defined by one node, under an id that is unique in the plan,
// and keeps that id on its way up. Expressions refer to columns by id, so a
// pass can move a node without renumbering anything.
package plan

import "github.com/oribi-db/oribi/operators/expr"

// A Plan is a whole query.
type Plan struct {
	Root   Node
	Output expr.Layout // the result's columns, all among Root's, under the names that the user sees
	// Shared holds the subplans that SharedScan nodes read. Each is computed once,
	// and may itself read only those before it.
	Shared  []Node
	Sources []string // names the tables and files that Scan.Source counts
	Nodes   int      // how many nodes the plan is distributed over
	Seed    uint64   // for the hashes that cross nodes
	// Lasting, in the step of a recursion, marks those of Shared that serve all rounds.
	Lasting []bool
}

// A Node is one operator of a plan.
type Node interface {
	// Info returns what every node has.
	Info() *Header
	// Inputs returns pointers to the node's inputs, so that a pass can replace them.
	Inputs() []*Node
	// Expressions returns pointers to the node's expressions, so that a pass can replace them.
	Expressions() []**expr.Expr
	// Columns returns the node's output, which the caller must not change.
	Columns() expr.Layout
}

// A Header holds what every node has. The planner fills it in.
type Header struct {
	ID      int     // as EXPLAIN prints it
	Rows    float64 // estimated
	RowSize float64 // estimated, in bytes
}

// Info returns h.
func (h *Header) Info() *Header { return h }

// A Binding defines a column as the value of an expression. A binding that
// passes a column through unchanged may keep its id.
type Binding struct {
	Column expr.Column
	Expr   *expr.Expr
}

// A SortKey is one term of an ORDER BY.
type SortKey struct {
	Expr       *expr.Expr
	Descending bool
	NullsFirst bool
}

// Walk calls visit for node and then for everything below it.
func Walk(node Node, visit func(Node)) {
	visit(node)
	for _, input := range node.Inputs() {
		Walk(*input, visit)
	}
}

// Reads returns the columns that a node itself reads.
func Reads(node Node) expr.ColumnSet {
	var set expr.ColumnSet
	for _, e := range node.Expressions() {
		set.AddReadBy(*e)
	}
	return set
}

// slots collects pointers to a node's expressions.
type slots []**expr.Expr

func (s slots) optional(e **expr.Expr) slots {
	if *e == nil {
		return s
	}
	return append(s, e)
}

func (s slots) list(exprs []*expr.Expr) slots {
	for i := range exprs {
		s = append(s, &exprs[i])
	}
	return s
}

func (s slots) bindings(bindings []Binding) slots {
	for i := range bindings {
		s = append(s, &bindings[i].Expr)
	}
	return s
}

func (s slots) sortKeys(keys []SortKey) slots {
	for i := range keys {
		s = append(s, &keys[i].Expr)
	}
	return s
}

func boundColumns(bindings []Binding) expr.Layout {
	columns := make(expr.Layout, len(bindings))
	for i := range bindings {
		columns[i] = bindings[i].Column
	}
	return columns
}
