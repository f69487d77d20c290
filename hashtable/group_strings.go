package hashtable

import (
	"bytes"

	"github.com/zeebo/xxh3"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A stringTable numbers the strings of one key column, so that keys hold only integers.
//
// A short string's key is its view. A long one's is its length, its first bytes
// and a hash; if another string has that key already, it tries the next hash up.
type stringTable struct {
	table wordTable
	views []vector.View // by id; empty while all strings are short, as the keys then serve
	heap  compute.StringHeap
	words [2][]uint64
	long  []int32 // rows

	// The ids of the entries of the dictionary that was seen last, filled in as they are met.
	dict        *vector.Dictionary
	rowsSeen    int
	translation []int32

	flat, codes       vector.Vector
	missing, foundIDs []int32
}

func newStringTable(account *memory.Account, weaken func([]uint64)) *stringTable {
	return &stringTable{table: newWordTable(account, 2, weaken), heap: compute.StringHeap{Account: account}}
}

func (s *stringTable) reset() {
	s.table.reset()
	s.heap.Free()
	s.views, s.dict = s.views[:0], nil
}

// dictionary returns the strings so far, of which there must be some. It lasts until the table changes.
func (s *stringTable) dictionary() *vector.Dictionary {
	data := s.table.bytes(0)
	if len(s.views) > 0 {
		data = memory.Cast[byte](s.views)
	}
	values := vector.Vector{Kind: vector.KindView, Len: s.table.len, Data: data[:16*s.table.len], Buffers: s.heap.Buffers}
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

func (s *stringTable) findFlat(ids []int32, v *vector.Vector) error {
	views := vector.Values[vector.View](v)
	heads, tails := vector.Resize(s.words[0], len(views)), vector.Resize(s.words[1], len(views))
	s.words, s.long = [2][]uint64{heads, tails}, s.long[:0]
	for i := range views {
		view := &views[i]
		if heads[i], tails[i] = view.Head(), view.Tail(); view.Len() > vector.MaxInline {
			s.long = append(s.long, int32(i))
		}
	}
	for _, row := range s.long {
		tails[row] = xxh3.HashSeed(views[row].Bytes(v.Buffers), s.table.hasher.seed)
	}
	if len(s.long) > 0 && s.table.hasher.weaken != nil {
		for _, row := range s.long {
			s.table.hasher.weaken(tails[row : row+1])
		}
	}
	for {
		if err := s.table.find(ids, s.words[:]); err != nil {
			return err
		}
		if err := s.keepAdded(views, v.Buffers); err != nil {
			return err
		}
		if !s.stepPastCollisions(ids, views, v.Buffers) {
			return nil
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
func (s *stringTable) stepPastCollisions(ids []int32, views []vector.View, buffers [][]byte) (collided bool) {
	for _, row := range s.long {
		if !bytes.Equal(views[row].Bytes(buffers), s.views[ids[row]].Bytes(s.heap.Buffers)) {
			s.words[1][row]++
			collided = true
		}
	}
	return collided
}
