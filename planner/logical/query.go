// Package logical holds a query while it is being planned, and what the planner's passes share.
package logical

import (
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

// A Query is a plan in the making.
type Query struct {
	plan.Plan
	Tables []Table // one for each of Plan.Sources
	// Materialized lists the shared subplans, by their index as bound, that the query wants computed only once.
	Materialized []int
	// Repeats is set if a WITH query is meant to be computed once for each use, so its copies must not be merged again.
	Repeats bool
	// Recursions has an entry for each plan.Recursion that was bound in this query itself.
	Recursions []Recursion

	columns expr.ColumnID
}

// A Recursion holds the queries whose plans a node points to. They are planned on their own.
type Recursion struct {
	Node        *plan.Recursion
	First, Step *Query
	Readers     []*plan.RoundScan // of its rounds
}

// A Table is what the planner knows of a source.
type Table struct {
	Name       string
	Data       source.Table
	PrimaryKey []int // positions among Data's fields, or nil
	// Stats outlives the query, so that a sample is taken only once. If it is nil, each query takes its own.
	Stats *stats.Handle
	// Stored marks a table that COMPUTE STATS can name, unlike a file or a table function.
	Stored bool
}

// NewColumn returns a column with an id that the query has not used.
func (q *Query) NewColumn(name string, t types.Type) expr.Column {
	q.columns++
	return expr.Column{ID: q.columns - 1, Type: t, Name: name}
}

// ColumnCount returns a number above every column id.
func (q *Query) ColumnCount() int { return int(q.columns) }

// AddTable records a source and returns its number for Scan.Source.
func (q *Query) AddTable(table Table) int {
	q.Tables, q.Sources = append(q.Tables, table), append(q.Sources, table.Name)
	return len(q.Tables) - 1
}
