// Package project computes the columns of a stream from those of its input.
package project

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A project computes columns. Those that it only passes on are not loaded.
type project struct {
	input   pipeline.Stream
	columns expr.Layout
	sources []int         // for each column, its position in the input, or -1 if it is the program's next result
	program *expr.Program // nil if nothing is computed
}

// New returns a stream whose columns have the values of exprs.
func New(input pipeline.Stream, columns expr.Layout, exprs []*expr.Expr) (_ pipeline.Stream, err error) {
	p := &project{input: input, columns: columns, sources: make([]int, len(exprs))}
	var computed []*expr.Expr
	for i, e := range exprs {
		if p.sources[i] = -1; e.Op == expr.OpColumn {
			p.sources[i] = input.Columns().Position(e.Column)
		}
		if p.sources[i] < 0 {
			computed = append(computed, e)
		}
	}
	if computed != nil {
		p.program, err = expr.Compile(computed, input.Columns())
	}
	return p, err
}

// Arrange returns a stream of exactly the given columns of input, in their order.
func Arrange(input pipeline.Stream, columns expr.Layout) (pipeline.Stream, error) {
	if slices.EqualFunc(input.Columns(), columns, func(a, b expr.Column) bool { return a.ID == b.ID }) {
		return input, nil
	}
	refs := make([]*expr.Expr, len(columns))
	for i, column := range columns {
		refs[i] = column.Ref()
	}
	return New(input, columns, refs)
}

func (p *project) Columns() expr.Layout { return p.columns }

func (p *project) Run(into pipeline.Sink) error {
	return p.input.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		next, err := into(w)
		c := &projector{Consumer: next, sources: p.sources}
		if p.program != nil {
			c.evaluator = p.program.NewEvaluator()
		}
		return c, err
	})
}

type projector struct {
	pipeline.Consumer
	sources   []int
	evaluator *expr.Evaluator
	out       vector.Batch
}

func (c *projector) Push(batch *vector.Batch) (err error) {
	var results []*vector.Vector
	if c.evaluator != nil {
		if results, err = c.evaluator.Eval(batch); err != nil {
			return err
		}
	}
	c.out.Reset(len(c.sources), batch.Len)
	for i, source := range c.sources {
		if source >= 0 {
			c.out.Share(i, batch, source)
		} else {
			c.out.Set(i, results[0])
			results = results[1:]
		}
	}
	return c.Consumer.Push(&c.out)
}
