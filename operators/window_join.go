package operators

import (
	"slices"

	"github.com/oribi-db/oribi/operators/aggregate/groupby"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/join"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
)

// newWindowJoin computes aggregates over whole partitions without sorting: it keeps
// the rows, groups them, and joins each with its group.
func (b *builder) newWindowJoin(env pipeline.Env, node *plan.Window, input pipeline.Stream, needed expr.ColumnSet) (_ pipeline.Stream, err error) {
	columns, _ := input.Columns().Keep(needed.Union(plan.Reads(node)))
	rows := &sharedResult{env: env, readers: 2}
	rows.env.Memory = env.Memory.NewPart()
	if rows.stream, err = project.Arrange(input, columns); err != nil {
		return nil, err
	}
	var fields []expr.ColumnID
	for _, column := range columns {
		fields = append(fields, column.ID)
	}
	scan := func() pipeline.Stream {
		return &sharedScan{result: rows, bufferScan: bufferScan{env: pipeline.Env{Instance: env.Instance}, columns: columns, fields: fields}}
	}
	grouping, lookup := &plan.Aggregate{Input: node.Input}, &plan.Join{Kind: plan.Inner}
	// The keys of the groups need ids that no column here has.
	freeID := slices.Max(slices.Collect(needed.Union(node.Columns().Set()).All())) + 1
	for i, key := range node.PartitionBy {
		column := expr.Column{ID: freeID + expr.ColumnID(i), Type: key.Type}
		grouping.Groups = append(grouping.Groups, plan.Binding{Column: column, Expr: key})
		lookup.Keys = append(lookup.Keys, plan.JoinKey{Left: key, Right: column.Ref(), NullSafe: true})
	}
	for _, call := range node.Calls {
		grouping.Calls = append(grouping.Calls, call.Call)
	}
	groups, err := groupby.New(env, grouping, scan(), needed.Union(plan.Reads(lookup)))
	if err != nil {
		return nil, err
	}
	return join.New(env, lookup, scan(), groups, needed, &b.board)
}
