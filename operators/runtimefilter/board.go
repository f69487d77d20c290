package runtimefilter

import (
	"math/rand/v2"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/operators/pipeline"
)

// A Board holds the filters of one run of a plan. The zero value is empty.
//
// A join runs its build side before anything on its probe side, so a filter is
// there by the time a scan asks for it.
type Board struct{ filters map[int]*Filter }

// Publish makes a filter of keys and posts it. It is called between pipelines.
// The filter lives in the join's account, which outlasts the scans below the join.
func (b *Board) Publish(env pipeline.Env, id int, keys Keys) error {
	with := hashtable.Resources{Account: env.Memory, Workers: env.Threads, Parallel: env.Parallel}
	filter, err := Build(keys, rand.Uint64(), with)
	if err != nil {
		return err
	}
	if b.filters == nil {
		b.filters = map[int]*Filter{}
	}
	b.filters[id] = filter
	return nil
}

// Await returns a filter, or nil if every row passes. It is called between pipelines.
func (b *Board) Await(_ *pipeline.Worker, id int) (*Filter, error) { return b.filters[id], nil }
