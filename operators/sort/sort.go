package sort

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

type stream struct {
	env     pipeline.Env
	input   pipeline.Stream // of the columns and the keys
	columns expr.Layout
	payload []int // for each of columns, its position in input
	terms   []Term
	top     int64
	table   *BestFirst // or nil
}

// New returns the stream of a sort. Rows with equal keys keep the order in which they arrive.
func New(env pipeline.Env, node *plan.Sort, input pipeline.Stream, needed expr.ColumnSet) (pipeline.Stream, error) {
	return NewOver(env, node, input, needed, nil)
}

// NewOver is like New, for an input whose scan reads the given table, unless that is nil.
func NewOver(env pipeline.Env, node *plan.Sort, input pipeline.Stream, needed expr.ColumnSet, table *BestFirst) (_ pipeline.Stream, err error) {
	var list project.List
	s := &stream{env: env, top: node.Top, table: table}
	s.columns, _ = input.Columns().Keep(needed)
	s.payload, s.terms = list.AddColumns(s.columns), Terms(&list, node.Keys)
	s.input, err = list.Over(input)
	return s, err
}

func (s *stream) Columns() expr.Layout { return s.columns }

func (s *stream) Run(into pipeline.Sink) error {
	buffer, terms, err := s.collect()
	if err != nil || buffer.Len == 0 {
		return err
	}
	table, err := NewTable(s.env, buffer, Request{Keys: Keys(buffer, terms), Top: s.top}, s.payload)
	if err != nil {
		return err
	}
	return s.env.DriveRange(len(table.Rows), func(*pipeline.Worker) func(start, n int) (*vector.Batch, error) {
		var batch vector.Batch
		return func(start, n int) (*vector.Batch, error) {
			batch.Reset(len(s.columns), n)
			for i := range s.columns {
				batch.Defer(i, table.Store.Loader(i), table.Rows[start:start+n])
			}
			return &batch, nil
		}
	}, into)
}

// collect returns the rows that may be in the result, and the terms that order them.
func (s *stream) collect() (*rowstore.Buffer, []Term, error) {
	if s.top > 0 && s.top <= maxTop {
		return s.collectTop()
	}
	buffer, err := s.env.Collect(s.input)
	return buffer, s.terms, err
}
