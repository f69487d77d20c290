package runtimefilter

import (
	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	bloomBitsPerKey = 12
	// A filter of up to this many keys costs next to nothing, so it is always built, and with bits to spare.
	cheapKeys = 64 << 10
	// A bloom filter of more keys than this no longer fits the cache, and is hardly faster than the join itself.
	cachedKeys = 4 << 20
	// Each of these workers fills a bloom filter of its own, and then they are merged.
	maxBloomWorkers = 4
)

// Keys are the values that a filter is made of: one column of a join's build side.
type Keys struct {
	Rows     *rowstore.Buffer // sealed
	Column   int              // flat
	NullSafe bool
	Set      *hashtable.KeySet // the join table's own bitmap of these values, if it has one
	// TargetRows is how many rows the filter is expected to test.
	TargetRows float64
}

// Build makes the filter of keys. It lives as long as the account.
func Build(keys Keys, seed uint64, with hashtable.Resources) (*Filter, error) {
	return keys.build(keys.summary(), seed, with)
}

// A summary is what decides a filter's form and size.
type summary struct {
	count    int
	bounds   vector.Range
	nullable bool
}

func (k Keys) summary() summary {
	shape := k.Rows.Shapes[k.Column]
	return summary{count: k.Rows.Len, bounds: shape.Range, nullable: shape.Nullable}
}

func (s *summary) add(other summary) {
	if s.count == 0 {
		*s = other
	} else if other.count > 0 {
		*s = summary{count: s.count + other.count, bounds: s.bounds.Union(other.bounds), nullable: s.nullable || other.nullable}
	}
}

// build makes a filter of k that has room for all the keys that a summary describes.
func (k Keys) build(all summary, seed uint64, with hashtable.Resources) (f *Filter, err error) {
	f = &Filter{Empty: all.count == 0, KeepsNull: k.NullSafe && all.nullable, Range: all.bounds, Set: k.Set, Seed: seed}
	switch {
	case f.Empty || f.Set != nil || !earnsItsCost(all.count, k.TargetRows):
	case hashtable.IsDense(all.bounds, all.count):
		f.Set, err = k.buildSet(all.bounds, with)
	default:
		f.Bloom, err = k.buildBloom(bloomBlocks(all.count), seed, with)
	}
	return f, err
}

func earnsItsCost(keys int, targetRows float64) bool {
	switch {
	case keys <= cheapKeys:
		return true
	case keys <= cachedKeys:
		return targetRows >= 2*float64(keys)
	}
	return targetRows >= 8*float64(keys)
}

func bloomBlocks(keys int) int { return (keys+min(keys, cheapKeys))*bloomBitsPerKey/256 + 1 }

func (k Keys) buildSet(bounds vector.Range, with hashtable.Resources) (*hashtable.KeySet, error) {
	offsets := make([][]int32, with.Workers)
	return hashtable.BuildKeySet(hashtable.KeySetSource{Rows: k.Rows, Range: bounds, Offsets: func(worker int, chunk *rowstore.Chunk) []int32 {
		offsets[worker] = vector.Resize(offsets[worker], chunk.Len)
		compute.Offsets(offsets[worker], &chunk.Columns[k.Column], bounds)
		return offsets[worker]
	}}, with)
}

func (k Keys) buildBloom(blocks int, seed uint64, with hashtable.Resources) ([]kernels.BloomBlock, error) {
	runs := k.Rows.Split(min(with.Workers, maxBloomWorkers, k.Rows.Len/cheapKeys+1))
	parts := make([][]kernels.BloomBlock, len(runs))
	err := with.Parallel(len(runs), func(_, task int) (err error) {
		if parts[task], err = memory.AllocZeroed[kernels.BloomBlock](with.Account, blocks); err != nil {
			return err
		}
		var hasher compute.Hasher
		for i := range runs[task] {
			kernels.BloomInsert(parts[task], hasher.Hash(seed, &runs[task][i].Columns[k.Column]))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	merged := memory.Cast[uint64](parts[0])
	for _, part := range parts[1:] {
		for i, word := range memory.Cast[uint64](part) {
			merged[i] |= word
		}
		memory.Free(with.Account, part)
	}
	return parts[0], nil
}
