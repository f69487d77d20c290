package operators

import (
	"fmt"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/aggregate/groupby"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/join"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/runtimefilter"
	"github.com/oribi-db/oribi/operators/scan"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/operators/window"
)

// A builder makes the streams of one instance.
type builder struct {
	plan     *plan.Plan
	tables   []source.Table
	options  Options
	instance *pipeline.Instance

	board     runtimefilter.Board
	accounts  []*memory.Account
	shared    map[int]*sharedResult // by index into plan.Shared
	bestFirst *sort.BestFirst       // of the nearest sort above the node that is being built, or nil
	member    *member               // nil unless the plan is distributed

	// Within the step of a recursion:
	rounds  []*rowstore.Buffer // the latest rows, by RoundScan.Level
	lasting *builder           // of the shared subplans that serve all rounds
}

// buildPlan returns the stream of a whole plan that runs on one node.
func (b *builder) buildPlan() (pipeline.Stream, error) {
	root, err := b.build(b.plan.Root, b.plan.Output.Set())
	if err != nil {
		return nil, err
	}
	if err := b.buildShared(); err != nil {
		return nil, err
	}
	return project.Arrange(root, b.plan.Output)
}

// build returns the stream of a node, which yields at least its needed columns.
func (b *builder) build(node plan.Node, needed expr.ColumnSet) (pipeline.Stream, error) {
	env := pipeline.Env{Instance: b.instance, Memory: b.newAccount(ownerName(node)), Stats: b.options.Profile[node.Info().ID]}
	firstHangUp := b.member.hangUpCount()
	stream, err := b.operator(env, node, needed)
	if err != nil {
		return nil, err
	}
	if b.member != nil {
		stream = b.member.connect(b, node, stream, firstHangUp)
	}
	if env.Stats != nil {
		stream = &profiled{Stream: stream, env: env}
	}
	return &accounted{Stream: stream, account: env.Memory}, nil
}

func (b *builder) operator(env pipeline.Env, node plan.Node, needed expr.ColumnSet) (pipeline.Stream, error) {
	switch node := node.(type) {
	case *plan.Scan:
		if t := b.bestFirst; t != nil && t.Scan == node {
			return scan.New(env, node, t, needed, &b.board)
		}
		return scan.New(env, node, b.tables[node.Source], needed, &b.board)
	case *plan.Values:
		return newValues(env, node, needed), nil
	case *plan.Exchange:
		return b.buildExchange(env, node, needed), nil
	case *plan.SharedScan:
		if b.member != nil {
			return b.buildSharedReader(env, node, needed), nil
		}
		return b.buildSharedScan(env, node, needed)
	case *plan.Recursion:
		return b.newRecursion(env, node, needed), nil
	case *plan.RoundScan:
		return newRoundScan(env, b.rounds[node.Level], node.Output, needed), nil
	case *plan.Project:
		return b.buildProject(node, needed)
	case *plan.Union:
		return b.buildUnion(node, needed)
	case *plan.Sort:
		return b.buildSort(env, node, needed)
	}
	inputs, err := b.buildInputs(node, needed.Union(plan.Reads(node)))
	if err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *plan.Filter:
		return newFilter(inputs[0], node.Predicates)
	case *plan.Join:
		return join.New(env, node, inputs[0], inputs[1], needed, &b.board)
	case *plan.Aggregate:
		return groupby.New(env, node, inputs[0], needed)
	case *plan.Window:
		if window.IsGrouping(node, needed) {
			return b.newWindowJoin(env, node, inputs[0], needed)
		}
		return window.New(env, node, inputs[0], needed)
	case *plan.Limit:
		return newLimit(node, inputs[0]), nil
	}
	return nil, fmt.Errorf("internal error: no operator runs a %T", node)
}

func (b *builder) buildInputs(node plan.Node, needed expr.ColumnSet) (streams []pipeline.Stream, err error) {
	for _, input := range node.Inputs() {
		stream, err := b.build(*input, needed)
		if err != nil {
			return nil, err
		}
		streams = append(streams, stream)
	}
	return streams, nil
}

func (b *builder) buildSort(env pipeline.Env, node *plan.Sort, needed expr.ColumnSet) (pipeline.Stream, error) {
	outer, table := b.bestFirst, sort.NewBestFirst(node, b.tables)
	b.bestFirst = table
	input, err := b.build(node.Input, needed.Union(plan.Reads(node)))
	if b.bestFirst = outer; err != nil {
		return nil, err
	}
	return sort.NewOver(env, node, input, needed, table)
}

func (b *builder) buildProject(node *plan.Project, needed expr.ColumnSet) (pipeline.Stream, error) {
	columns, positions := node.Columns().Keep(needed)
	exprs := make([]*expr.Expr, len(positions))
	for i, position := range positions {
		exprs[i] = node.Bindings[position].Expr
	}
	return b.buildProjected(node.Input, columns, exprs)
}

// buildProjected returns a stream whose columns are expressions of a node's.
func (b *builder) buildProjected(node plan.Node, columns expr.Layout, exprs []*expr.Expr) (pipeline.Stream, error) {
	var read expr.ColumnSet
	read.AddReadBy(exprs...)
	input, err := b.build(node, read)
	if err != nil {
		return nil, err
	}
	return project.New(input, columns, exprs)
}

func (b *builder) newAccount(owner string) *memory.Account {
	account := b.options.Budget.NewAccount(owner)
	b.accounts = append(b.accounts, account)
	return account
}

// close frees what is left: shared results, and whatever a stream that never ran has reserved.
func (b *builder) close() {
	for _, account := range b.accounts {
		account.Close()
	}
}

// ownerName is what a memory error calls a node.
func ownerName(node plan.Node) string {
	switch node.(type) {
	case *plan.Scan:
		return "a scan"
	case *plan.Join:
		return "a join"
	case *plan.Aggregate:
		return "an aggregate"
	case *plan.Sort:
		return "a sort"
	case *plan.Window:
		return "a window function"
	case *plan.Exchange:
		return "an exchange"
	case *plan.Recursion:
		return "a recursive query"
	}
	return "the query"
}

// An accounted stream frees its operator's memory once the operator has run.
type accounted struct {
	pipeline.Stream
	account *memory.Account
}

func (a *accounted) Run(into pipeline.Sink) error {
	defer a.account.Close()
	return a.Stream.Run(into)
}
