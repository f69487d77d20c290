package expr

import (
	"errors"

	"github.com/oribi-db/oribi/vector"
)

var errNoEvaluator = errors.New("evaluating expressions is not supported yet")

// A Program computes expressions. It is safe for concurrent use.
type Program struct{}

// Compile prepares expressions for batches of the given layout.
func Compile(exprs []*Expr, layout Layout) (*Program, error) { return nil, errNoEvaluator }

// An Evaluator runs a Program, for one goroutine.
type Evaluator struct{}

// NewEvaluator returns an evaluator.
func (p *Program) NewEvaluator() *Evaluator { return &Evaluator{} }

// Eval returns one vector for each expression, in any form, valid until the next call and while the batch is.
func (e *Evaluator) Eval(batch *vector.Batch) ([]*vector.Vector, error) { return nil, errNoEvaluator }

// A Predicate is a conjunction. It is safe for concurrent use.
type Predicate struct{}

// CompilePredicate prepares conjuncts for batches of the given layout.
func CompilePredicate(conjuncts []*Expr, layout Layout) (*Predicate, error) {
	return nil, errNoEvaluator
}

// A Filter runs a Predicate, for one goroutine.
type Filter struct{}

// NewFilter returns a filter.
func (p *Predicate) NewFilter() *Filter { return &Filter{} }

// Select returns the rows, ascending, for which every conjunct is TRUE. They are valid until the next call.
func (f *Filter) Select(batch *vector.Batch) ([]int32, error) { return nil, errNoEvaluator }

// Refine clears the bits of mask whose rows do not pass, and returns how many are left.
// Rows whose bit is clear already raise no error.
func (f *Filter) Refine(batch *vector.Batch, mask vector.Bitmap) (int, error) {
	return 0, errNoEvaluator
}
