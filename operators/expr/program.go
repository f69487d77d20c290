package expr

import (
	"errors"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A Program computes expressions. It is safe for concurrent use.
type Program struct {
	roots []*step
	steps int
}

// Compile prepares expressions for batches of the given layout.
func Compile(exprs []*Expr, layout Layout) (*Program, error) {
	c := compiler{layout: layout}
	roots := c.compileAll(exprs)
	return &Program{roots: roots, steps: len(c.steps)}, c.err
}

// An Evaluator runs a Program, for one goroutine.
type Evaluator struct {
	scope   scope
	roots   []*node
	results []*vector.Vector
}

// NewEvaluator returns an evaluator.
func (p *Program) NewEvaluator() *Evaluator {
	e := &Evaluator{scope: newScope(p.steps), results: make([]*vector.Vector, len(p.roots))}
	e.roots = e.scope.instantiateAll(p.roots)
	return e
}

// Eval returns one vector for each expression, in any form, valid until the next call and while the batch is.
func (e *Evaluator) Eval(batch *vector.Batch) ([]*vector.Vector, error) {
	e.scope.enter(batch)
	for i, root := range e.roots {
		e.results[i] = root.values()
		for row := range root.failed.rows().Rows(batch.Len) {
			return nil, root.errorAt(row)
		}
	}
	return e.results, nil
}

// errorAt returns why a row failed. Messages are made only for batches of one row, so it computes the row again, alone.
func (n *node) errorAt(row int) error {
	if batch := n.scope.batch; batch.Len > 1 {
		var selector compute.Selector
		n.scope.enter(selector.Select(batch, []int32{int32(row)}))
		n.values()
	}
	if n.failed.rows() == nil {
		return errors.New("cannot compute " + n.source.String())
	}
	return n.failed.err
}
