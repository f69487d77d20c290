package operators

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// values yields the tuples of a VALUES list, a batch to each morsel.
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

func (v *values) Run(into pipeline.Sink) error {
	morsels := (len(v.tuples) + v.env.BatchSize - 1) / v.env.BatchSize
	return v.env.Drive(pipeline.Source{Morsels: morsels, Open: v.open}, into)
}

func (v *values) open(_ *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
	var batch vector.Batch
	vectors := make([]vector.Vector, len(v.columns))
	cells := make([]vector.Value, min(len(v.tuples), v.env.BatchSize))
	return func(morsel int) (err error) {
		start := morsel * v.env.BatchSize
		tuples := v.tuples[start:min(start+v.env.BatchSize, len(v.tuples))]
		batch.Reset(len(vectors), len(tuples))
		for i, position := range v.positions {
			for row, tuple := range tuples {
				if cells[row], err = expr.Evaluate(tuple[position]); err != nil {
					return err
				}
			}
			vectors[i].SetValues(v.columns[i].Type, cells[:len(tuples)]...)
			batch.Set(i, &vectors[i])
		}
		return next.Push(&batch)
	}, nil
}
