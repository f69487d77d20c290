package hashtable

import (
	"math/bits"
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// buildDirect builds the direct form, where a key's id is its rank among the keys.
func (b *joinBuild) buildDirect(bounds vector.Range) (err error) {
	t := b.table
	var keyless atomic.Int64
	t.set, err = BuildKeySet(KeySetSource{Rows: b.rows, Range: bounds, Offsets: func(worker int, chunk *rowstore.Chunk) []int32 {
		w := b.worker(worker, chunk)
		w.prober.offsets(w.ids, w.keys, bounds)
		keyless.Add(int64(chunk.Len - len(w.prober.rows.NonNegative(w.ids))))
		return w.ids
	}}, b.Resources)
	if err != nil {
		return err
	}
	if err := b.allocateRows(0); err != nil || b.KeysOnly {
		return err
	}
	distinct, err := b.rankKeys()
	switch {
	case err != nil:
		return err
	case distinct+int(keyless.Load()) < b.rows.Len:
		return b.placeDuplicates(distinct)
	case t.store.Stride == 0:
		return nil
	}
	return b.placeUnique(distinct)
}

// rankKeys counts the keys, and if they leave gaps in their range, those before each word.
func (b *joinBuild) rankKeys() (distinct int, err error) {
	t := b.table
	size := int(t.set.Range.Span()) + 1
	if b.rows.Len >= size && t.set.Bits.Count(size) == size {
		return size, nil
	}
	if t.ranks, err = memory.Alloc[int32](b.Account, len(t.set.Bits)); err != nil {
		return 0, err
	}
	for i, word := range t.set.Bits {
		t.ranks[i] = int32(distinct)
		distinct += bits.OnesCount64(word)
	}
	return distinct, nil
}

// placeUnique puts each row at its id.
func (b *joinBuild) placeUnique(distinct int) error {
	var nextKeyless atomic.Int32
	nextKeyless.Store(int32(distinct))
	return b.eachChunk(b.tasks(), func(w *buildWorker, _ int, chunk *rowstore.Chunk) {
		w.prober.lookupDirect(w.ids, w.keys)
		if keyless := int32(chunk.Len - len(w.prober.rows.NonNegative(w.ids))); keyless > 0 {
			position := nextKeyless.Add(keyless)
			for row, id := range w.ids {
				if id < 0 {
					position--
					w.ids[row] = position
				}
			}
		}
		b.table.store.Scatter(chunk, w.ids, &w.column)
	})
}

// placeDuplicates sorts the rows by id: first into partitions of consecutive ids, then within each.
func (b *joinBuild) placeDuplicates(distinct int) error {
	t := b.table
	ids, err := memory.Alloc[int32](b.Account, b.rows.Len)
	if err != nil {
		return err
	}
	defer memory.Free(b.Account, ids)
	bounds, err := memory.AllocZeroed[int32](b.Account, distinct+1)
	if err != nil {
		return err
	}
	scale := ^uint64(0) / uint64(distinct) // spreads the ids over all 64 bits, in order
	starts, err := b.partition(partitioning{
		hashes: func(w *buildWorker, chunk *rowstore.Chunk) ([]uint64, vector.Bitmap) {
			w.prober.lookupDirect(w.ids, w.keys)
			w.hashes = vector.Resize(w.hashes, chunk.Len)
			for i, id := range w.ids {
				w.hashes[i] = uint64(id) * scale
			}
			if valid := w.prober.maskOf(w.ids); valid.Count(chunk.Len) < chunk.Len {
				return w.hashes, valid
			}
			return w.hashes, nil
		},
		scatter: func(w *buildWorker, positions []int32) {
			kernels.Scatter(memory.Cast[byte](ids), memory.Cast[byte](w.ids), 4, 4, positions)
		},
	})
	if err != nil {
		return err
	}
	t.starts, t.ends = bounds[:distinct], bounds[1:]
	return b.Parallel(len(starts)-1, func(_, partition int) error {
		own := ids[starts[partition]:starts[partition+1]]
		if len(own) == 0 {
			return nil
		}
		low, high := kernels.MinMaxInt32(own)
		return b.regroup(starts[partition], own, low, t.ends[low:high+1])
	})
}
