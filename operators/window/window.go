package window

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// A function is one call. prepare runs once, between pipelines, when the rows have been sorted.
type function interface {
	prepare(*table) error
	newEvaluator() evaluator
}

// An evaluator sets a column of out to a function's results for a batch. It belongs to one worker.
type evaluator func(b *batch, out *vector.Batch, column int) error

type stream struct {
	env     pipeline.Env
	input   pipeline.Stream
	columns expr.Layout // those passed on, and then one for each of functions

	passed     []int // columns of the table
	functions  []function
	stored     int // the first columns of input go into the table; the rest are only sorted by
	terms      []sort.Term
	partitions int // how many of terms partition the rows
}

// New returns the stream of a window node. It yields the rows by partition and, within each, in the window's order.
func New(env pipeline.Env, node *plan.Window, input pipeline.Stream, needed expr.ColumnSet) (_ pipeline.Stream, err error) {
	var list project.List
	s := &stream{env: env, partitions: len(node.PartitionBy)}
	s.columns, _ = input.Columns().Keep(needed)
	s.passed = list.AddColumns(s.columns)
	for i := range node.Calls {
		if call := &node.Calls[i]; needed.Has(call.Column.ID) {
			f, err := newFunction(&list, call, node.OrderBy)
			if err != nil {
				return nil, err
			}
			s.columns, s.functions = append(s.columns, call.Column), append(s.functions, f)
		}
	}
	if len(s.functions) == 0 {
		return input, nil
	}
	s.stored = len(list)
	var keys []plan.SortKey
	for _, key := range node.PartitionBy {
		keys = append(keys, plan.SortKey{Expr: key})
	}
	s.terms = sort.Terms(&list, append(keys, node.OrderBy...))
	s.input, err = list.Over(input)
	return s, err
}

// IsGrouping reports whether a node only gives each row aggregates of its whole partition, in no
// particular order, some of which are needed. A GROUP BY and a join do that without sorting.
func IsGrouping(node *plan.Window, needed expr.ColumnSet) bool {
	used := false
	for i := range node.Calls {
		call := &node.Calls[i]
		if IsWindowOnly(call.Func) || call.IgnoreNulls || !newFrame(new(project.List), call.Frame, node.OrderBy).isWholePartition() {
			return false
		}
		used = used || needed.Has(call.Column.ID)
	}
	return used && len(node.OrderBy) == 0 && !slices.ContainsFunc(node.PartitionBy, expr.Volatile)
}

// newFunction compiles a call, and adds what it reads to list.
func newFunction(list *project.List, call *plan.WindowCall, order []plan.SortKey) (function, error) {
	switch call.Func {
	case "row_number", "rank", "dense_rank", "percent_rank", "cume_dist", "ntile":
		return newRanking(list, call), nil
	case "lag", "lead", "first_value", "last_value", "nth_value":
		return newNavigation(list, call, order), nil
	}
	return newAggregation(list, call, order)
}

func (s *stream) Columns() expr.Layout { return s.columns }

func (s *stream) Run(into pipeline.Sink) error {
	buffer, err := s.env.Collect(s.input)
	if err != nil || buffer.Len == 0 {
		return err
	}
	t, err := newTable(s, buffer)
	if err != nil {
		return err
	}
	for _, f := range s.functions {
		if err := f.prepare(t); err != nil {
			return err
		}
	}
	return s.env.DriveRange(len(t.Rows), func(*pipeline.Worker) func(start, n int) (*vector.Batch, error) {
		var out vector.Batch
		b, evaluators := &batch{table: t}, make([]evaluator, len(s.functions))
		for i, f := range s.functions {
			evaluators[i] = f.newEvaluator()
		}
		return func(start, n int) (*vector.Batch, error) {
			b.moveTo(start, n)
			out.Reset(len(s.columns), n)
			for i, column := range s.passed {
				out.Defer(i, t.Store.Loader(column), b.rows())
			}
			for i, evaluate := range evaluators {
				if err := evaluate(b, &out, len(s.passed)+i); err != nil {
					return nil, err
				}
			}
			return &out, nil
		}
	}, into)
}
