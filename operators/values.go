package operators

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// values yields the tuples of a VALUES list.
type values struct {
	env       pipeline.Env
	tuples    [][]*expr.Expr
	columns   expr.Layout
	positions []int // of each column within a tuple
}

func newValues(env pipeline.Env, node *plan.Values, needed expr.ColumnSet) *values {
	v := &values{env: env, tuples: node.Tuples}
	v.columns, v.positions = node.Output.Keep(needed)
	return v
}

func (v *values) Columns() expr.Layout { return v.columns }

func (v *values) Run(into pipeline.Sink) error { return v.env.DriveRange(len(v.tuples), v.open, into) }

func (v *values) open(*pipeline.Worker) func(start, n int) (*vector.Batch, error) {
	var batch vector.Batch
	vectors := make([]vector.Vector, len(v.columns))
	cells := make([]vector.Value, min(len(v.tuples), v.env.BatchSize))
	return func(start, n int) (_ *vector.Batch, err error) {
		batch.Reset(len(vectors), n)
		for i, position := range v.positions {
			for row, tuple := range v.tuples[start : start+n] {
				if cells[row], err = expr.Evaluate(tuple[position]); err != nil {
					return nil, err
				}
			}
			vectors[i].SetValues(v.columns[i].Type, cells[:n]...)
			batch.Set(i, &vectors[i])
		}
		return &batch, nil
	}
}
