package operators

import (
	"fmt"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
)

// A builder makes the streams of one instance.
type builder struct {
	plan     *plan.Plan
	tables   []source.Table
	options  Options
	instance *pipeline.Instance

	accounts []*memory.Account
}

// build returns the stream of a node, which yields at least its needed columns.
func (b *builder) build(node plan.Node, needed expr.ColumnSet) (pipeline.Stream, error) {
	env := pipeline.Env{Instance: b.instance, Memory: b.newAccount(ownerName(node)), Stats: b.options.Profile[node.Info().ID]}
	stream, err := b.operator(env, node, needed)
	if err != nil {
		return nil, err
	}
	if env.Stats != nil {
		stream = &profiled{Stream: stream, env: env}
	}
	return &accounted{Stream: stream, account: env.Memory}, nil
}

func (b *builder) operator(env pipeline.Env, node plan.Node, needed expr.ColumnSet) (pipeline.Stream, error) {
	switch node := node.(type) {
	case *plan.Limit:
		input, err := b.build(node.Input, needed)
		return &limit{Stream: input, node: node}, err
	}
	return nil, fmt.Errorf("internal error: no operator runs a %T", node)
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
