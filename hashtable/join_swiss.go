package hashtable

import (
	"bytes"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// sparseRows is the most rows of a table that has room to be only a third full
// and still fit the cache. Its probes then take the slow path less often.
const sparseRows = 16 << 10

// buildSwiss builds the swiss form, where a key's id is the first of its rows.
func (b *joinBuild) buildSwiss() error {
	t := b.table
	if err := b.allocateRows(8 * t.layout.words); err != nil {
		return err
	}
	starts, err := b.partition(partitioning{
		hashes: func(w *buildWorker, _ *rowstore.Chunk) ([]uint64, vector.Bitmap) {
			encoder := w.prober.encoder
			encoder.encode(w.keys)
			return encoder.hashKeys(), encoder.valid
		},
		scatter: func(w *buildWorker, positions []int32) {
			for i, words := range w.prober.encoder.encoded {
				kernels.Scatter(t.store.Data[8*i:], memory.Cast[byte](words), 8, t.store.Stride, positions)
			}
		},
	})
	if err != nil {
		return err
	}
	t.partitions = make([]stretch, len(starts)-1)
	groups := 0
	for i := range t.partitions {
		keys := int(starts[i+1] - starts[i])
		if b.rows.Len <= sparseRows {
			keys += keys / 2
		}
		t.partitions[i] = stretch{start: int32(groups), length: int32(groupsFor(keys))}
		groups += groupsFor(keys)
	}
	if t.groups, err = memory.Alloc[kernels.Group](b.Account, groups); err != nil {
		return err
	}
	return b.indexPartitions(starts)
}

func (b *joinBuild) indexPartitions(starts []int32) error {
	t := b.table
	allocateEnds := sync.OnceValue(func() (err error) {
		t.ends, err = memory.Alloc[int32](b.Account, b.rows.Len)
		return err
	})
	regrouped := make([]bool, len(t.partitions))
	err := b.Parallel(len(t.partitions), func(_, partition int) error {
		first := starts[partition]
		ids, err := memory.Alloc[int32](b.Account, int(starts[partition+1]-first))
		if err != nil {
			return err
		}
		defer memory.Free(b.Account, ids)
		if duplicates := t.index(partition, first, ids); !duplicates || b.KeysOnly {
			return nil
		}
		if err := allocateEnds(); err != nil {
			return err
		}
		regrouped[partition] = true
		return b.regroupSwiss(partition, first, ids)
	})
	if err != nil || t.Unique() {
		return err
	}
	return b.Parallel(len(t.partitions), func(_, partition int) error {
		if first, end := starts[partition], starts[partition+1]; !regrouped[partition] {
			compute.Sequence(t.ends[first:end], int(first)+1, int(end-first))
		}
		return nil
	})
}

func (t *JoinTable) partition(i int) swiss {
	return t.groups[t.partitions[i].start:][:t.partitions[i].length]
}

// index inserts the keys of a partition's rows, which start at first, and sets
// each row's id to the first row that has its key.
func (t *JoinTable) index(partition int, first int32, ids []int32) (duplicates bool) {
	const piece = 256
	var hashes [piece]uint64
	var homes [piece]int32
	table, stride := t.partition(partition), t.store.Stride
	clear(table)
	words := make([][]uint64, t.layout.words)
	for start := 0; start < len(ids); start += piece {
		n, base := min(piece, len(ids)-start), first+int32(start)
		for i := range words {
			words[i] = vector.Resize(words[i], n)
			kernels.GatherStrided(memory.Cast[byte](words[i]), t.store.Data[int(base)*stride+8*i:], 8, stride, compute.Identity(n))
		}
		t.layout.hash(hashes[:n], words)
		kernels.Locate(homes[:], hashes[:n], int32(len(table)))
		own := compute.Sequence(ids[start:start+n], int(base), n)
		for i := 0; ; i++ {
			if i += kernels.InsertFresh(table, homes[i:n], hashes[i:n], own[i:]); i == n {
				break
			}
			row := own[i]
			if id := table.find(hashes[i], func(id int32) bool { return t.sameKey(id, row) }); id == absent {
				table.insert(hashes[i], row)
			} else {
				own[i], duplicates = id, true
			}
		}
	}
	return duplicates
}

func (t *JoinTable) sameKey(a, b int32) bool {
	for word := range t.layout.words {
		if t.word(a, word) != t.word(b, word) {
			return false
		}
	}
	for column := range t.hashedStrings {
		if !bytes.Equal(t.store.String(column, int(a)), t.store.String(column, int(b))) {
			return false
		}
	}
	return true
}

// regroupSwiss brings a partition's equal keys together, and gives them their new ids.
func (b *joinBuild) regroupSwiss(partition int, first int32, ids []int32) error {
	t := b.table
	bounds, err := memory.AllocZeroed[int32](b.Account, len(ids)+1)
	if err != nil {
		return err
	}
	defer memory.Free(b.Account, bounds)
	bounds[0] = first
	if err := b.regroup(first, ids, first, bounds[1:]); err != nil {
		return err
	}
	// The rows of the key whose id was first+i now lie from bounds[i] up to bounds[i+1].
	for i, start := range bounds[:len(ids)] {
		if end := bounds[i+1]; start < end {
			t.ends[start] = end
		}
	}
	t.partition(partition).renumber(first, bounds)
	return nil
}
