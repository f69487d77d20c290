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
type Board struct {
	// Network is nil unless the plan is distributed. Each instance then has a board of its own.
	Network *Network

	filters map[int]*Filter
}

// Publish makes a filter of keys and posts it. It is called between pipelines.
// The filter lives in the join's account, which outlasts the scans below the join.
func (b *Board) Publish(env pipeline.Env, id int, keys Keys) (err error) {
	with := hashtable.Resources{Account: env.Memory, Workers: env.Threads, Parallel: env.Parallel}
	var filter *Filter
	if b.Network != nil && b.Network.Routes[id].Partitioned {
		filter, err = b.Network.merge(env.First(), id, keys, with)
	} else {
		filter, err = Build(keys, rand.Uint64(), with)
	}
	if err == nil && b.Network != nil {
		err = b.Network.publish(env.First(), id, filter)
	}
	b.post(id, filter)
	return err
}

func (b *Board) post(id int, filter *Filter) {
	if b.filters == nil {
		b.filters = map[int]*Filter{}
	}
	b.filters[id] = filter
}

// Await returns a filter, or nil if every row passes. It is called between pipelines.
func (b *Board) Await(w *pipeline.Worker, id int) (filter *Filter, err error) {
	filter, posted := b.filters[id]
	if !posted && b.Network != nil {
		filter, err = b.Network.await(w, id)
		b.post(id, filter)
	}
	return filter, err
}
