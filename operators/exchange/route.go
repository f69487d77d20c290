package exchange

import (
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

const (
	absent = -1
	// spreadStep is 2^64 over the golden ratio. Its multiples fall evenly into any number of partitions.
	spreadStep = 0x9e3779b97f4a7c15
)

// A route says which columns of a batch decide where the rows of a hash exchange go.
type route struct {
	keys         []int
	spread, copy int // or absent
	seed         uint64
}

// newRoute adds what the route reads to a list.
func newRoute(node *plan.Exchange, list *project.List, seed uint64) route {
	r := route{spread: absent, copy: absent, seed: seed}
	for _, key := range node.Keys {
		r.keys = append(r.keys, list.Add(expr.Key(key)))
	}
	if node.Spread != nil {
		r.spread = list.Add(node.Spread)
	}
	if node.Copy != nil {
		r.copy = list.Add(node.Copy)
	}
	return r
}

// A router divides one worker's batches among the receivers.
type router struct {
	*route
	copied []int32 // the rows of the batch that go to every receiver

	hasher      compute.Hasher
	partitioner compute.Partitioner
	columns     []*vector.Vector
	hot         []int32
	unkeyed     []uint64
	lastSpread  uint64
	flags       vector.Vector
}

func (r *router) split(batch *vector.Batch, receivers int) {
	var hashes []uint64
	spread := compute.Identity(batch.Len)
	if len(r.keys) == 0 {
		r.unkeyed = vector.Resize(r.unkeyed, batch.Len)
		hashes = r.unkeyed
	} else {
		r.columns = batch.Columns(r.columns, r.keys)
		r.hot = r.trueRows(r.hot, batch, r.spread)
		hashes, spread = r.hasher.Hash(r.seed, r.columns...), r.hot
	}
	for _, row := range spread {
		r.lastSpread += spreadStep
		hashes[row] = r.lastSpread
	}
	r.partitioner.Split(hashes, receivers)
	r.copied = r.trueRows(r.copied, batch, r.copy)
}

// rows returns the rows that go to one receiver alone.
func (r *router) rows(receiver int) []int32 {
	rows := r.partitioner.Rows(receiver)
	if len(r.copied) == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, func(row int32) bool {
		_, isCopied := slices.BinarySearch(r.copied, row)
		return isCopied
	})
}

// trueRows returns, in scratch, the rows in which a BOOLEAN column is true.
func (r *router) trueRows(scratch []int32, batch *vector.Batch, column int) []int32 {
	rows := scratch[:0]
	if column == absent {
		return rows
	}
	flags := compute.Convert(&r.flags, batch.Column(column), vector.KindInt8)
	for row, flag := range flags.Data {
		if flag != 0 && !flags.IsNull(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
