package hashtable

import (
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// A KeySet is an exact set of integers: one bit for each value of a range.
type KeySet struct {
	Range vector.Range
	Bits  vector.Bitmap // longer than the range, as kernels.TestBits needs
}

// IsDense reports whether a KeySet of count keys in a range beats hashing them.
// A bitmap that fits the cache is worth having even if it is nearly empty.
func IsDense(bounds vector.Range, count int) bool {
	const bitsPerKey, cachedBitsPerKey, cachedBits = 128, 8192, 8 << 20
	limit := max(bitsPerKey*count, min(cachedBitsPerKey*count, cachedBits))
	return bounds.Known && bounds.Span() < uint64(min(limit, math.MaxInt32-128))
}

// A KeySetSource says where the keys of a KeySet come from.
type KeySetSource struct {
	Rows  *rowstore.Buffer
	Range vector.Range
	// Offsets returns a chunk's keys minus Range.Min, with -1 for a row that has none.
	Offsets func(worker int, chunk *rowstore.Chunk) []int32
}

// BuildKeySet collects keys. Workers fill bitmaps of their own, since shared
// words would bounce between cores, but only so many that merging them costs
// less than reading the keys.
func BuildKeySet(from KeySetSource, with Resources) (*KeySet, error) {
	words := vector.BitmapWords(int(from.Range.Span()) + 2)
	runs := from.Rows.Split(max(1, min(with.Workers, from.Rows.Len/words, from.Rows.Len/minTaskRows)))
	bitmaps := make([]vector.Bitmap, len(runs))
	err := with.Parallel(len(runs), func(worker, task int) (err error) {
		if bitmaps[task], err = memory.AllocZeroed[uint64](with.Account, words); err != nil {
			return err
		}
		for i := range runs[task] {
			kernels.SetBits(bitmaps[task], from.Offsets(worker, &runs[task][i]))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	set := &KeySet{Range: from.Range, Bits: bitmaps[0]}
	for _, other := range bitmaps[1:] {
		for i, word := range other {
			set.Bits[i] |= word
		}
		memory.Free(with.Account, other)
	}
	return set, nil
}
