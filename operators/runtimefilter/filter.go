// Package runtimefilter carries what a join learns from its build side to the scans that feed its probe side.
//
//	join ─Publish─▶ Board ─Await─▶ scan: MayMatch on each morsel, a Tester on each batch
//
// A filter is sized from the real keys. It has their range, if they are integers,
// and either an exact bitmap, if they are dense, or a split-block bloom filter.
// It may pass a row that has no match, but never rejects one that has.
package runtimefilter

import (
	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A Filter summarizes the values of one join key. It never changes.
type Filter struct {
	Empty     bool         // there is no value
	KeepsNull bool         // NULL has a match
	Range     vector.Range // of the values, if they are integers of at most 64 bits

	// At most one of these is set.
	Set   *hashtable.KeySet
	Bloom []kernels.BloomBlock
	Seed  uint64 // of Bloom's hashes
}

// TestsRows reports whether a Tester can reject rows. If not, only MayMatch is of use.
func (f *Filter) TestsRows() bool { return f.Empty || f.Set != nil || f.Bloom != nil }

// Form describes the filter.
func (f *Filter) Form() string {
	switch {
	case f.Empty:
		return "empty"
	case f.Set != nil:
		return "bitmap"
	case f.Bloom != nil:
		return "bloom"
	}
	return "min-max"
}

// MayMatch reports whether values within bounds may pass.
func (f *Filter) MayMatch(bounds source.Bounds) bool {
	switch {
	case f.KeepsNull && !bounds.NoNulls:
		return true
	case f.Empty || bounds.AllNulls:
		return false
	case !f.Range.Known || !bounds.HasMinMax || !bounds.Min.Int.IsInt64() || !bounds.Max.Int.IsInt64():
		return true
	}
	low, high := max(int64(bounds.Min.Int.Lo), f.Range.Min), min(int64(bounds.Max.Int.Lo), f.Range.Max)
	return low <= high && (f.Set == nil || anyBit(f.Set.Bits, low-f.Set.Range.Min, high-f.Set.Range.Min))
}

// anyBit reports whether a bit from first to last may be set. It looks at whole words, and not at very many.
func anyBit(bits vector.Bitmap, first, last int64) bool {
	const maxWords = 4096
	words := bits[first/64 : last/64+1]
	for _, word := range words[:min(len(words), maxWords)] {
		if word != 0 {
			return true
		}
	}
	return len(words) > maxWords
}

// A Tester applies a filter to vectors, from one goroutine.
type Tester struct {
	filter  *Filter
	hasher  compute.Hasher
	memo    compute.Memo
	flat    vector.Vector
	offsets []int32
}

// NewTester returns a tester.
func (f *Filter) NewTester() *Tester { return &Tester{filter: f} }

// Test sets each row's bit of mask to whether the row may have a match.
func (t *Tester) Test(v *vector.Vector, mask vector.Bitmap) {
	mask = mask[:vector.BitmapWords(v.Len)]
	t.offsets = vector.Resize(t.offsets, v.Len)
	if t.filter.Bloom != nil && t.memo.Lookup(t.offsets, v, t.testEntries) {
		kernels.NonNegative(mask, t.offsets)
	} else {
		v = compute.Flatten(&t.flat, v)
		t.testValues(v, mask)
	}
	if v.Valid == nil {
		return
	}
	for i := range mask {
		if mask[i] &= v.Valid[i]; t.filter.KeepsNull {
			mask[i] |= ^v.Valid[i]
		}
	}
}

// testValues tests a flat vector. The bits of its NULLs are arbitrary.
func (t *Tester) testValues(v *vector.Vector, mask vector.Bitmap) {
	switch f := t.filter; {
	case f.Empty:
		clear(mask)
	case f.Set != nil:
		compute.Members(mask, v, f.Set.Bits, f.Set.Range)
	case f.Bloom != nil:
		kernels.BloomTest(mask, f.Bloom, t.hasher.Hash(f.Seed, v))
	default:
		mask.Fill()
	}
}

func (t *Tester) testEntries(answers []int32, values *vector.Vector) {
	mask := make(vector.Bitmap, vector.BitmapWords(values.Len))
	t.testValues(values, mask)
	clear(answers)
	for row := range mask.Unset(values.Len) {
		answers[row] = -1
	}
}
