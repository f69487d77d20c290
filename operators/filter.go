package operators

import (
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A filter passes on the rows that satisfy a predicate. It loads only the columns that the predicate reads.
type filter struct {
	pipeline.Stream
	predicate *expr.Predicate
}

func newFilter(input pipeline.Stream, conjuncts []*expr.Expr) (pipeline.Stream, error) {
	predicate, err := expr.CompilePredicate(conjuncts, input.Columns())
	return &filter{Stream: input, predicate: predicate}, err
}

func (f *filter) Run(into pipeline.Sink) error {
	return f.Stream.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		next, err := into(w)
		return &sieve{Consumer: next, test: f.predicate.NewFilter()}, err
	})
}

type sieve struct {
	pipeline.Consumer
	test     *expr.Filter
	selector compute.Selector
}

func (s *sieve) Push(batch *vector.Batch) error {
	rows, err := s.test.Select(batch)
	if err != nil || len(rows) == 0 {
		return err
	}
	if len(rows) < batch.Len {
		batch = s.selector.Select(batch, rows)
	}
	return s.Consumer.Push(batch)
}
