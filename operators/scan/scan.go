// Package scan reads a table and applies its predicates and runtime filters.
//
//	morsel ─ bounds ─▶ batch ─ tests on whole columns ─▶ mask ─ tests on the rows left ─▶ rows ─▶ promises
//	           └─ skip it, or drop the predicates that it is sure to pass
//
// Each worker orders the tests by what it measures of them, and pauses a runtime
// filter that rejects little. Predicates that can fail come last, so they see only
// rows that the others keep. A column is asked of the source only once rows are left
// that need it, and is passed on as a promise.
//
// Where few rows pass, the scan reads several batches' worth at a time. What it
// passes on is then less thin, and nothing has been copied to make it so.
package scan

import (
	"fmt"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/runtimefilter"
)

type scan struct {
	env   pipeline.Env
	node  *plan.Scan
	table source.Table
	board *runtimefilter.Board

	read    expr.Layout // the columns of the reader
	fields  []int       // their positions in the table
	output  expr.Layout
	outputs []int // their positions in read
	tests   []test
	share   share
}

// New returns the stream of a scan node.
func New(env pipeline.Env, node *plan.Scan, table source.Table, needed expr.ColumnSet, board *runtimefilter.Board) (pipeline.Stream, error) {
	s := &scan{env: env, node: node, table: table, board: board}
	s.read, s.fields = node.Output.Keep(needed.Union(plan.Reads(node)))
	for i, position := range s.fields {
		s.fields[i] = node.Fields[position]
	}
	s.output, s.outputs = s.read.Keep(needed)
	return s, s.addPredicates()
}

func (s *scan) Columns() expr.Layout { return s.output }

func (s *scan) Run(into pipeline.Sink) error {
	s.share = shareOf(s.table, s.env.Config)
	if err := s.addRuntimeFilters(); err != nil {
		return err
	}
	scanners := pipeline.NewPerWorker[scanner](s.env.Instance)
	defer func() {
		for _, worker := range scanners.Used() {
			worker.close()
		}
	}()
	open := func(w *pipeline.Worker, consumer pipeline.Consumer) (func(int) error, error) {
		return scanners.Get(w, func() *scanner { return newScanner(s, w, consumer) }).scanPiece, nil
	}
	return s.env.Drive(pipeline.Source{Morsels: s.share.pieces, Open: open}, into)
}

func (s *scan) addRuntimeFilters() error {
	for _, target := range s.node.Filters {
		filter, err := s.board.Await(s.env.First(), target.ID)
		if err != nil {
			return err
		}
		// The join may never compute its key for a row on which that would fail.
		if filter == nil || expr.CanFail(target.Expr) || expr.Volatile(target.Expr) {
			continue
		}
		if filter.Empty {
			s.share.pieces = 0
		}
		t := test{filter: filter, exprs: []*expr.Expr{target.Expr}}
		if s.env.Stats != nil {
			t.name = fmt.Sprintf("RF%03d (%s)", target.ID, filter.Form())
		}
		if err := s.addTest(t); err != nil {
			return err
		}
	}
	return nil
}
