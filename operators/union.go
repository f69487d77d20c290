package operators

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
)

// A union runs its branches, which all have its columns, one after the other.
type union struct {
	columns  expr.Layout
	branches []pipeline.Stream
}

func (b *builder) buildUnion(node *plan.Union, needed expr.ColumnSet) (pipeline.Stream, error) {
	columns, positions := node.Output.Keep(needed)
	u := &union{columns: columns}
	for i, branch := range node.Branches {
		exprs := make([]*expr.Expr, len(positions))
		for j, position := range positions {
			exprs[j] = node.Sources[i][position]
		}
		stream, err := b.buildProjected(branch, columns, exprs)
		if err != nil {
			return nil, err
		}
		u.branches = append(u.branches, stream)
	}
	return u, nil
}

func (u *union) Columns() expr.Layout { return u.columns }

func (u *union) Run(into pipeline.Sink) error {
	for _, branch := range u.branches {
		if err := branch.Run(into); err != nil {
			return err
		}
	}
	return nil
}
