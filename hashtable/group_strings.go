package hashtable

import (
	"github.com/zeebo/xxh3"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const viewBytes = len(vector.View{})

// A stringTable numbers the strings of one key column, so that keys hold only integers.
//
// A short string's key is its view. A long one's is its length, its first bytes
// and a hash; if another string has that key already, it tries the next hash up.
type stringTable struct {
	table wordTable
	views []vector.View // by id; empty while all strings are short, as the keys then serve
	heap  compute.StringHeap
	cache shortCache

	words [2][]uint64
	// The batch's long strings: their rows and bytes, and the ids and views that they found.
	long, longIDs []int32
	texts         [][]byte
	found         []vector.View

	// The ids of the entries of the dictionary that was seen last, filled in as they are met.
	dict        *vector.Dictionary
	rowsSeen    int
	translation []int32

	flat, codes           vector.Vector
	missing, foundIDs     []int32
	uncached, uncachedIDs []int32
	gathered              []vector.View
}

func newStringTable(account *memory.Account, weaken func([]uint64)) *stringTable {
	return &stringTable{table: newWordTable(account, 2, weaken), heap: compute.StringHeap{Account: account}}
}

func (s *stringTable) reset() {
	s.table.reset()
	s.heap.Free()
	clear(s.cache.entries)
	s.views, s.dict = s.views[:0], nil
}

// dictionary returns the strings so far, of which there must be some. It lasts until the table changes.
func (s *stringTable) dictionary() *vector.Dictionary {
	data := s.table.bytes(0)
	if len(s.views) > 0 {
		data = memory.Cast[byte](s.views)
	}
	values := vector.Vector{Kind: vector.KindView, Len: s.table.len, Data: data[:viewBytes*s.table.len], Buffers: s.heap.Buffers}
	return &vector.Dictionary{Values: values, Distinct: true}
}

// find sets the id of each slot of v, and adds the strings that are new.
func (s *stringTable) find(ids []int32, v *vector.Vector) error {
	// Preparing a translation costs a little for each entry, which the rows must repay.
	const entriesPerRow = 64
	if v.Dict == nil {
		return s.findFlat(ids, v)
	}
	if v.Dict != s.dict {
		s.dict, s.rowsSeen, s.translation = v.Dict, 0, s.translation[:0]
	}
	if s.rowsSeen += v.Len; s.rowsSeen*entriesPerRow < v.Dict.Values.Len {
		return s.findFlat(ids, compute.Flatten(&s.flat, v))
	}
	return s.translate(ids, compute.Codes(&s.codes, v))
}

func (s *stringTable) translate(ids, codes []int32) (err error) {
	if len(s.translation) == 0 {
		if s.translation, err = memory.Grow(s.table.account, s.translation, s.dict.Values.Len); err != nil {
			return err
		}
		fillAbsent(s.translation)
	}
	compute.GatherRows(ids, s.translation, codes)
	s.missing = s.missing[:0]
	for _, row := range s.table.absentRows(ids) {
		if code := codes[row]; s.translation[code] == absent {
			s.translation[code], s.missing = 0, append(s.missing, code)
		}
	}
	if len(s.missing) == 0 {
		return nil
	}
	s.foundIDs = vector.Resize(s.foundIDs, len(s.missing))
	compute.Gather(&s.flat, &s.dict.Values, s.missing)
	if err := s.findFlat(s.foundIDs, &s.flat); err != nil {
		return err
	}
	for i, code := range s.missing {
		s.translation[code] = s.foundIDs[i]
	}
	compute.GatherRows(ids, s.translation, codes)
	return nil
}

func fillAbsent(ids []int32) {
	ids[0] = absent
	for done := 1; done < len(ids); {
		done += copy(ids[done:], ids[:min(done, 1<<12)])
	}
}

// findFlat tries the cache first, for as long as it serves most rows.
func (s *stringTable) findFlat(ids []int32, v *vector.Vector) error {
	views := vector.Values[vector.View](v)
	if !s.cache.suits(&s.table, len(views)) || len(s.views) > 0 {
		return s.findViews(ids, views, v.Buffers)
	}
	s.cache.lookup(ids, views)
	s.uncached = append(s.uncached[:0], s.table.absentRows(ids)...)
	if len(s.uncached) == 0 {
		return nil
	}
	s.uncachedIDs, s.gathered = vector.Resize(s.uncachedIDs, len(s.uncached)), vector.Resize(s.gathered, len(s.uncached))
	kernels.Gather(memory.Cast[byte](s.gathered), v.Data, viewBytes, s.uncached)
	if err := s.findViews(s.uncachedIDs, s.gathered, v.Buffers); err != nil {
		return err
	}
	for i, row := range s.uncached {
		ids[row] = s.uncachedIDs[i]
		s.cache.remember(&views[row], ids[row])
	}
	return nil
}

func (s *stringTable) findViews(ids []int32, views []vector.View, buffers [][]byte) error {
	s.encode(views, buffers)
	for {
		if err := s.table.find(ids, s.words[:]); err != nil {
			return err
		}
		if err := s.keepAdded(views, buffers); err != nil {
			return err
		}
		if len(s.long) == 0 || !s.stepPastCollisions(ids) {
			return nil
		}
	}
}

func (s *stringTable) encode(views []vector.View, buffers [][]byte) {
	heads, tails := vector.Resize(s.words[0], len(views)), vector.Resize(s.words[1], len(views))
	long, count := vector.Resize(s.long, len(views)), 0
	for i := range views {
		view := &views[i]
		heads[i], tails[i], long[count] = view.Head(), view.Tail(), int32(i)
		count += int(uint64(vector.MaxInline-view.Len()) >> 63)
	}
	s.words, s.long, s.texts = [2][]uint64{heads, tails}, long[:count], vector.Resize(s.texts, count)
	texts, seed := s.texts, s.table.hasher.seed
	for i, row := range s.long {
		at := tails[row]
		texts[i] = buffers[uint32(at)][at>>32:][:uint32(heads[row])]
		tails[row] = xxh3.HashSeed(texts[i], seed)
	}
	if weaken := s.table.hasher.weaken; weaken != nil {
		for _, row := range s.long {
			weaken(tails[row : row+1])
		}
	}
}

func (s *stringTable) keepAdded(views []vector.View, buffers [][]byte) (err error) {
	had := len(s.views)
	if had == 0 && len(s.long) == 0 {
		return nil
	}
	if s.views, err = memory.Grow(s.table.account, s.views, s.table.len); err != nil {
		return err
	}
	first := s.table.len - len(s.table.added)
	copy(s.views[had:first], memory.Cast[vector.View](s.table.keys)[had:])
	for i, row := range s.table.added {
		if s.views[first+i], err = s.heap.Add(&views[row], buffers); err != nil {
			return err
		}
	}
	return nil
}

// stepPastCollisions moves on the long strings that found another's id, and reports whether there were any.
func (s *stringTable) stepPastCollisions(ids []int32) (collided bool) {
	const cachedBytes = 256 << 10
	s.longIDs, s.found = vector.Resize(s.longIDs, len(s.long)), vector.Resize(s.found, len(s.long))
	compute.GatherRows(s.longIDs, ids, s.long)
	kernels.Gather(memory.Cast[byte](s.found), memory.Cast[byte](s.views), viewBytes, s.longIDs)
	found, buffers := s.found, s.heap.Buffers
	if s.heap.Size > cachedBytes {
		kernels.PrefetchStrings(found, buffers)
	}
	for i, text := range s.texts {
		if at := found[i].Tail(); !sameLongString(text, buffers[uint32(at)][at>>32:]) {
			s.words[1][s.long[i]]++
			collided = true
		}
	}
	return collided
}

// sameLongString reports whether stored starts with text, which is too long for a view.
func sameLongString(text, stored []byte) bool {
	const shortest, longestInline = 16, 32
	n := len(text)
	if stored = stored[:n]; n < shortest || n > longestInline {
		return string(text) == string(stored)
	}
	return [shortest]byte(text) == [shortest]byte(stored) && [shortest]byte(text[n-shortest:]) == [shortest]byte(stored[n-shortest:])
}
