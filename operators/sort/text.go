package sort

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	countBits = 3
	// fewStrings are not worth fetching on their own.
	fewStrings = 32
	maxStep    = 1<<countBits - 2
)

// A text is a key of strings that is read a few bytes at a time.
//
//	digit  | the next step bytes, padded with zeros | how many are left, up to step+1 |
//
// The count puts a string before the same one with zero bytes added, and tells whether ties are final.
type text struct {
	views   []vector.View // of each row; empty for NULL
	buffers [][]byte
	step    int
	rowMask uint64
	flip    uint64 // the digit's bits, if the order is descending
}

func (s *sorter) addTextLevel(key Key, leading bool) (err error) {
	t := &text{step: min((64-s.rowBits-countBits)/8, maxStep), rowMask: s.rowMask}
	if key.Descending {
		t.flip = math.MaxUint64 << t.countShift()
	}
	l := level{text: t}
	if leading {
		l.leading = ^s.rowMask
	}
	s.levels = append(s.levels, l)
	if t.views, err = memory.Carve[vector.View](&s.temporary, s.rows); err != nil {
		return err
	}
	firstBuffers := make([]int, len(key.Chunks))
	var previous [][]byte
	for i, chunk := range key.Chunks {
		if chunk.Dict != nil {
			chunk = &chunk.Dict.Values
		}
		if n := len(chunk.Buffers); n > 0 && (n != len(previous) || &chunk.Buffers[0] != &previous[0]) {
			t.buffers, previous = append(t.buffers, chunk.Buffers...), chunk.Buffers
		}
		firstBuffers[i] = len(t.buffers) - len(previous)
	}
	return s.eachChunk(func(_ *workspace, chunk int) {
		copyViews(t.views[s.chunkStarts[chunk]:][:s.chunkLen(chunk)], key.Chunks[chunk], firstBuffers[chunk])
	})
}

// copyViews copies v's views, for a list of buffers in which v's own start at firstBuffer.
func copyViews(views []vector.View, v *vector.Vector, firstBuffer int) {
	compute.Write(memory.Cast[byte](views), vector.KindView, v)
	setNulls(views, v, vector.View{})
	if firstBuffer == 0 {
		return
	}
	for i := range views {
		if view := &views[i]; view.Len() > vector.MaxInline {
			binary.LittleEndian.PutUint64(view[8:], view.Tail()+uint64(firstBuffer))
		}
	}
}

func (t *text) countShift() int { return 64 - 8*t.step - countBits }

// load gives entries the digit that starts depth bytes into their strings, none of which is shorter.
func (t *text) load(w *workspace, entries []uint64, depth int) {
	for piece := range slices.Chunk(entries, loadRows) {
		if len(piece) >= fewStrings {
			w.rows = appendRows(w.rows[:0], piece, t.rowMask)
			t.fetch(w, depth)
		}
		t.loadFetched(piece, depth)
	}
}

// fetch brings the strings of w.rows into the cache. Its loops are so short that many misses are under way at once.
func (t *text) fetch(w *workspace, depth int) {
	w.views = vector.Resize(w.views, len(w.rows))
	kernels.Gather(memory.Cast[byte](w.views), memory.Cast[byte](t.views), vector.KindView.Width(), w.rows)
	w.codes = vector.Resize(w.codes, len(w.views))
	tails, long := w.codes, 0
	for i := range w.views {
		view := &w.views[i]
		if tails[long] = view.Tail(); view.Len() > max(vector.MaxInline, depth) {
			long++
		}
	}
	var sum byte
	for _, tail := range tails[:long] {
		sum += t.buffers[uint32(tail)][int(tail>>32)+depth]
	}
	w.touched += sum
}

func (t *text) loadFetched(entries []uint64, depth int) {
	byteMask, countShift := uint64(math.MaxUint64)<<(64-8*t.step), t.countShift()&63
	for i, entry := range entries {
		row := entry & t.rowMask
		view := &t.views[row]
		bytes := padded(view, t.buffers)
		at := min(depth, len(bytes)-8)
		word := binary.BigEndian.Uint64(bytes[at:]) << uint(8*(depth-at))
		left := min(view.Len()-depth, t.step+1)
		entries[i] = (word&byteMask | uint64(left)<<countShift) ^ t.flip | row
	}
}

// padded returns a string with zeros added to make it at least MaxInline bytes long.
func padded(view *vector.View, buffers [][]byte) []byte {
	if view.Len() <= vector.MaxInline {
		return view[4:]
	}
	tail := view.Tail()
	return buffers[uint32(tail)][tail>>32:][:view.Len()]
}

// continues reports whether an entry's string has bytes after its digit.
func (t *text) continues(entry uint64) bool {
	return int((entry^t.flip)>>t.countShift()&(1<<countBits-1)) > t.step
}

// sharedDepth returns how many bytes the strings of entries and that of reference all start with.
// They are known to share depth bytes.
func (t *text) sharedDepth(entries []uint64, reference uint64, depth int) int {
	shared := t.views[reference&t.rowMask].Bytes(t.buffers)[depth:]
	for _, entry := range entries {
		if len(shared) == 0 {
			break
		}
		shared = shared[:commonPrefix(shared, t.views[entry&t.rowMask].Bytes(t.buffers)[depth:])]
	}
	return depth + len(shared)
}

func commonPrefix(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if differs := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); differs != 0 {
			return i + bits.TrailingZeros64(differs)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
