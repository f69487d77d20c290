package hashtable

import (
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// batchesBetweenChecks is how long a table that found few repeated rows waits before it looks again.
const batchesBetweenChecks = 16

// A repeatFilter drops the rows that are bit for bit the row before, as the
// matches of a join often are, before any of their strings is read.
type repeatFilter struct {
	untilCheck int
	changes    vector.Bitmap
	heads      compute.Rows
	gathered   []vector.Vector
	keys       []*vector.Vector
	words      []uint64
	runs, ids  []int32
}

// filter returns the keys that are left, or nil if that would not be worth it.
func (f *repeatFilter) filter(n int, keys []*vector.Vector) []*vector.Vector {
	const fewestRows = 64
	if f.untilCheck--; f.untilCheck > 0 || n < fewestRows ||
		!slices.ContainsFunc(keys, func(v *vector.Vector) bool { return v.Kind == vector.KindView && len(v.Buffers) > 0 }) {
		return nil
	}
	f.changes = startChanges(f.changes, n)
	for _, v := range keys {
		if f.mark(v); f.changes.Count(n) > n/2 {
			f.untilCheck = batchesBetweenChecks
			return nil
		}
	}
	heads := f.heads.Set(f.changes, n)
	f.gathered, f.keys = vector.Resize(f.gathered, len(keys)), f.keys[:0]
	for i, v := range keys {
		compute.Gather(&f.gathered[i], v, heads)
		f.keys = append(f.keys, &f.gathered[i])
	}
	return f.keys
}

// startChanges returns a bitmap of n rows in which only the first starts a run.
func startChanges(scratch vector.Bitmap, n int) vector.Bitmap {
	changes := vector.Resize(scratch, vector.BitmapWords(n))
	clear(changes)
	changes.Set(0)
	return changes
}

func (f *repeatFilter) mark(v *vector.Vector) {
	if v.Const {
		return
	}
	f.words = vector.Resize(f.words, v.Len)
	words, width := memory.Cast[byte](f.words), v.Kind.Width()
	for offset := 0; offset < width; offset += 8 {
		if width < 8 {
			kernels.Convert(words, vector.KindInt64, v.Data, [...]vector.Kind{1: vector.KindInt8, 2: vector.KindInt16, 4: vector.KindInt32}[width])
		} else {
			kernels.GatherStrided(words, v.Data[offset:], 8, width, compute.Identity(v.Len))
		}
		kernels.MarkChanges(f.changes, f.words)
	}
	var before uint64
	for i, valid := range v.Valid[:min(len(v.Valid), len(f.changes))] {
		f.changes[i] |= valid ^ (valid<<1 | before)
		before = valid >> 63
	}
}

// spread gives each of n rows the id of the one that was left in its place.
func (f *repeatFilter) spread(n int, ids []int32) []int32 {
	f.runs, f.ids = vector.Resize(f.runs, n), vector.Resize(f.ids, n)
	kernels.NumberRuns(f.runs, f.changes, -1)
	compute.GatherRows(f.ids, ids, f.runs)
	return f.ids
}
