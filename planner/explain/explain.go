// Package explain shows plans and statistics to people.
package explain

import (
	"time"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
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

// Lines describes a planned query.
func Lines(*logical.Query, Options) ([]string, error) { return []string{"PLAN-ROOT SINK"}, nil }

// A Report is the result of a SHOW statement.
type Report struct {
	Fields []source.Field
	Rows   [][]vector.Value
}

// TableStats returns the result of SHOW TABLE STATS.
func TableStats(logical.Table) Report { return Report{} }

// ColumnStats returns the result of SHOW COLUMN STATS.
func ColumnStats(logical.Table) Report { return Report{} }
