// Package explain shows plans and statistics to people.
//
//	logical.Query ──describe──▶ document ──▶ text, in Impala's layout
//	      + profile                     ├──▶ JSON
//	                                    └──▶ Mermaid
//
// Names and constants come from users. Each format escapes them, so they stay text.
package explain

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// Options say what to show.
type Options struct {
	Format  sql.ExplainFormat
	Verbose bool
	Threads int
	// Profile, by node id, and Elapsed come from a run of the plan, for EXPLAIN ANALYZE.
	Profile map[int]*pipeline.Stats
	Elapsed time.Duration
}

// A document is all that EXPLAIN says of a query.
type document struct {
	MemoryEstimate float64       `json:"memory_estimate_bytes"` // on each node
	Threads        int           `json:"threads"`
	Nodes          int           `json:"nodes"`
	Kernels        string        `json:"kernels"`
	Elapsed        time.Duration `json:"elapsed_ns,omitempty"`
	MissingStats   []string      `json:"tables_missing_statistics,omitempty"`
	Plan           *operator     `json:"plan"`
	Shared         []*operator   `json:"shared_subplans,omitempty"`
}

// Lines describes a planned query.
func Lines(q *logical.Query, options Options) ([]string, error) {
	d := &document{
		MemoryEstimate: memoryEstimate(q), Threads: options.Threads, Nodes: q.Nodes, Kernels: string(kernels.Active()),
		Elapsed: options.Elapsed, MissingStats: missingStats(q),
	}
	d.Plan = describer{query: q, Options: options, document: d}.describePlan(&q.Plan)
	switch options.Format {
	case sql.ExplainJSON:
		return d.json()
	case sql.ExplainMermaid:
		return d.mermaid(), nil
	}
	return d.text(), nil
}

func (d *document) json() ([]string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(d)
	return strings.Split(strings.TrimSuffix(out.String(), "\n"), "\n"), err
}

func walk(q *logical.Query, visit func(plan.Node)) {
	for _, root := range append([]plan.Node{q.Root}, q.Shared...) {
		plan.Walk(root, visit)
	}
}

// missingStats names the scanned tables on which COMPUTE STATS has not been run.
func missingStats(q *logical.Query) []string {
	var names []string
	walk(q, func(node plan.Node) {
		if scan, ok := node.(*plan.Scan); ok {
			if table := &q.Tables[scan.Source]; table.Stored && table.Stats.Computed() == nil {
				names = append(names, tableName(table))
			}
		}
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func tableName(table *logical.Table) string {
	if table.Stored {
		return strings.ToLower(table.Name)
	}
	return table.Name
}

// memoryEstimate adds up the rows that one node's operators keep, as if all were kept at once.
func memoryEstimate(q *logical.Query) (total float64) {
	const indexBytesPerRow = 8
	keep := func(node plan.Node, nodes int) {
		total += node.Info().Rows * (node.Info().RowSize + indexBytesPerRow) / float64(nodes)
	}
	walk(q, func(node plan.Node) {
		switch node := node.(type) {
		case *plan.Join:
			if node.Strategy == plan.Partitioned {
				keep(node.Right, q.Nodes)
			} else {
				keep(node.Right, 1)
			}
		case *plan.Aggregate, *plan.Sort, *plan.Window:
			keep(node, q.Nodes)
		}
	})
	for _, shared := range q.Shared {
		keep(shared, q.Nodes)
	}
	return total
}
