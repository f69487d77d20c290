package estimate

import (
	"slices"

	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
)

const (
	// Predicates run on more of the sample until this many rows have passed.
	enoughHits = 128
	// They run on all of a table that has no more rows than this.
	exactRows = 4096
	// Fewer sampled rows than this say nothing of where the others lie.
	tooFewHits = 4
)

// A scan is a table and what its predicates leave of it.
type scan struct {
	node            *plan.Scan
	table           *logical.Table
	view            *stats.View
	tableRows, rows float64
	// hits holds the rows that passed, for each batch of the sample that the predicates ran on.
	hits [][]int32
}

func newScan(node *plan.Scan, table *logical.Table, view *stats.View) *scan {
	s := &scan{node: node, table: table, view: view, tableRows: float64(table.Data.Rows())}
	if s.tableRows < 0 {
		s.tableRows = UnknownRows
	}
	var sampled, rest []*expr.Expr
	for _, predicate := range node.Predicates {
		if s.canSample(predicate) {
			sampled = append(sampled, predicate)
		} else {
			rest = append(rest, predicate)
		}
	}
	s.rows = reduce(s.tableRows, s.sampledSelectivity(sampled)*conjunction(rest, s.column))
	return s
}

func (s *scan) fieldOf(id expr.ColumnID) int { return s.node.Fields[s.node.Output.Position(id)] }

func (s *scan) canSample(predicate *expr.Expr) bool {
	columns := predicate.Columns()
	for id := range columns.All() {
		if field := s.fieldOf(id); s.view.IsPatchy(field) || s.view.Batches(field) == nil {
			return false
		}
	}
	return !columns.IsEmpty() && !expr.Volatile(predicate)
}

func (s *scan) sampledSelectivity(predicates []*expr.Expr) float64 {
	if len(predicates) == 0 {
		return 1
	}
	passed, tested, err := s.runOnSample(predicates)
	switch {
	case err != nil:
		// The sample may hold a row that the query never reaches.
		s.hits = nil
		return conjunction(predicates, s.column)
	case passed > 0 || tested >= s.tableRows:
		return passed / tested
	}
	return min(1/tested, conjunction(predicates, s.column))
}

func (s *scan) runOnSample(predicates []*expr.Expr) (passed, tested float64, err error) {
	var read expr.ColumnSet
	read.AddReadBy(predicates...)
	layout, positions := s.node.Output.Keep(read)
	predicate, err := expr.CompilePredicate(predicates, layout)
	if err != nil {
		return 0, 0, err
	}
	columns := make([][]vector.Vector, len(layout))
	for i, position := range positions {
		columns[i] = s.view.Batches(s.node.Fields[position])
	}
	var batch vector.Batch
	filter := predicate.NewFilter()
	for i := 0; i < len(columns[0]) && (passed < enoughHits || s.tableRows <= exactRows); i++ {
		batch.Reset(len(columns), columns[0][i].Len)
		for j, column := range columns {
			batch.Set(j, &column[i])
		}
		rows, err := filter.Select(&batch)
		if err != nil {
			return 0, 0, err
		}
		s.hits = append(s.hits, slices.Clone(rows))
		passed, tested = passed+float64(len(rows)), tested+float64(batch.Len)
	}
	return passed, tested, nil
}

// column describes a column of the whole table.
func (s *scan) column(id expr.ColumnID) Values {
	field := s.fieldOf(id)
	v := Values{sourceRows: s.tableRows, origin: s, field: field, integers: s.table.Data.Fields()[field].Type.HeldAsInteger()}
	v.low, v.high, v.hasRange = s.view.Range(field)
	v.Domain, v.NullShare = s.distinct(field), s.view.NullShare(field)
	v.Distinct = v.Domain
	return v
}

// distinct estimates the combinations that some fields have in the whole table.
func (s *scan) distinct(fields ...int) float64 {
	key := s.table.PrimaryKey
	if len(key) > 0 && !slices.ContainsFunc(key, func(field int) bool { return !slices.Contains(fields, field) }) {
		return max(1, s.tableRows)
	}
	return max(1, min(s.tableRows, s.view.Distinct(fields...)))
}

// eachSampled visits enough of the sampled values of an integer field, without NULLs, and returns how many.
// It looks at the rows that pass the predicates, or else at some of all rows.
func (s *scan) eachSampled(field int, passing bool, visit func(float64)) (count float64) {
	if s.view.IsPatchy(field) {
		return 0
	}
	batches, chosen := s.view.Batches(field), s.hits
	if batches == nil || batches[0].Kind == vector.KindInt128 {
		return 0
	}
	if !passing {
		chosen = [][]int32{compute.Identity(batches[0].Len)}
	}
	for i, rows := range chosen {
		for j, step := 0, max(1, len(rows)/enoughHits); j < len(rows); j += step {
			if v, row := &batches[i], int(rows[j]); !v.IsNull(row) {
				visit(float64(v.Int64(row)))
				count++
			}
		}
	}
	return count
}

// countWithin counts the values that eachSampled visits, and those of them that lie in a range.
func (s *scan) countWithin(field int, low, high float64, passing bool) (within, all float64) {
	all = s.eachSampled(field, passing, func(value float64) {
		if low <= value && value <= high {
			within++
		}
	})
	return within, all
}
