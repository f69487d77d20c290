package sort

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// An Index finds where values belong in a column that is in order, as a whole or span by span.
// It is safe for concurrent use.
type Index struct {
	descending bool
	// One of these holds the column: words, which ascend whatever its direction, if they can.
	words []uint64
	other vector.Vector

	// directory[b] is the first position whose word, less least and shifted right, is at least b.
	directory []int32
	least     uint64
	shift     int
}

// NewIndex copies the given rows of a column of a store. No search may reach one that is NULL.
func NewIndex(env pipeline.Env, store *rowstore.Store, column int, rows []int32, descending bool) (x *Index, err error) {
	x = &Index{descending: descending}
	if len(rows) == 0 {
		return x, nil
	}
	var first, flat vector.Vector
	store.Loader(column).Load(&first, rows[:1])
	if kind := first.ValueKind(); kind == vector.KindView || kind == vector.KindInt128 {
		x.other = vector.Vector{Kind: kind, Len: len(rows), Buffers: compute.Flatten(&flat, &first).Buffers}
		x.other.Data, err = memory.Alloc[byte](env.Memory, len(rows)*kind.Width())
	} else {
		x.words, err = memory.Alloc[uint64](env.Memory, len(rows))
	}
	if err != nil {
		return nil, err
	}
	return x, newTeam(env, false).parallel((len(rows)+blockRows-1)/blockRows, func(w *workspace, block int) error {
		start, end := block*blockRows, min((block+1)*blockRows, len(rows))
		store.Loader(column).Load(&w.loaded, rows[start:end])
		if x.words == nil {
			compute.Write(x.other.Data[start*x.other.Kind.Width():], x.other.Kind, &w.loaded)
		} else {
			x.encode(x.words[start:end], &w.loaded, &w.vector)
		}
		return nil
	})
}

func (x *Index) encode(words []uint64, v, scratch *vector.Vector) {
	if orderedWords(words, v, scratch); x.descending {
		invert(words)
	}
}

// AddDirectory speeds up scattered searches of an index that is in order from start to its end.
func (x *Index) AddDirectory(account *memory.Account, start int) (err error) {
	if start >= len(x.words) {
		return nil
	}
	x.least = x.words[start]
	span := x.words[len(x.words)-1] - x.least
	x.shift = max(0, bits.Len64(span)-bits.Len(uint(len(x.words))))
	if x.directory, err = memory.Alloc[int32](account, int(span>>x.shift)+2); err != nil {
		return err
	}
	position := start
	for bucket := range x.directory {
		for position < len(x.words) && (x.words[position]-x.least)>>x.shift < uint64(bucket) {
			position++
		}
		x.directory[bucket] = int32(position)
	}
	return nil
}

// A Searcher searches indexes, for one goroutine. The zero value is ready to use.
type Searcher struct {
	scratch vector.Vector
	words   []uint64
	lengths []int32
}

// Search moves each of positions forward, at most to its end, past the index's values that sort
// before that row of v, and with pastTies past those that equal it. For a NULL it stops anywhere on the way.
func (s *Searcher) Search(x *Index, positions, ends []int32, v *vector.Vector, pastTies bool) {
	if x.words == nil || v.ValueKind() == vector.KindInt128 && !compute.RangeOf(v).Known {
		s.searchByComparing(x, positions, ends, v, pastTies)
		return
	}
	s.words = vector.Resize(s.words, len(positions))
	x.encode(s.words, v, &s.scratch)
	if pastTies {
		for i := range s.words {
			if s.words[i]++; s.words[i] == 0 {
				positions[i] = ends[i]
			}
		}
	}
	if mostlyAscend(s.words, ends) {
		x.gallop(positions, ends, s.words)
		return
	}
	s.lengths = vector.Resize(s.lengths, len(positions))
	x.narrow(positions, ends, s.lengths, s.words)
	x.bisect(positions, s.lengths, s.words)
}

// mostlyAscend guesses from the first searches whether each ends a little after the one before.
func mostlyAscend(words []uint64, ends []int32) bool {
	const sample = 32
	n, following := min(len(words), sample), 0
	for i := 1; i < n; i++ {
		if words[i] >= words[i-1] && ends[i] == ends[i-1] {
			following++
		}
	}
	return following > n*3/4
}

// gallop starts each search where the one before ended, if it can, and takes ever longer strides.
func (x *Index) gallop(positions, ends []int32, targets []uint64) {
	words := x.words
	for i, target := range targets {
		low, end := int(positions[i]), int(ends[i])
		if i > 0 {
			if last := int(positions[i-1]); last > low && last <= end && words[last-1] < target {
				low = last
			}
		}
		stride := 1
		for ; low+stride <= end && words[low+stride-1] < target; stride *= 2 {
			low += stride
		}
		if stride > 1 {
			offset, _ := slices.BinarySearch(words[low:min(low+stride-1, end)], target)
			low += offset
		}
		positions[i] = int32(low)
	}
}

// narrow gives each search a length, as short as the directory allows.
func (x *Index) narrow(positions, ends, lengths []int32, targets []uint64) {
	if x.directory == nil {
		for i := range lengths {
			lengths[i] = ends[i] - positions[i]
		}
		return
	}
	least, last, shift := x.least, uint64(len(x.directory)-2), x.shift&63
	for i, target := range targets {
		bucket := min((max(target, least)-least)>>shift, last)
		start := min(max(positions[i], x.directory[bucket]), ends[i])
		positions[i], lengths[i] = start, max(min(ends[i], x.directory[bucket+1])-start, 0)
	}
}

// bisect takes a step of every search in turn, without branches, so that their cache misses overlap.
func (x *Index) bisect(positions, lengths []int32, targets []uint64) {
	words, last := x.words, int32(len(x.words)-1)
	positions, lengths = positions[:len(targets)], lengths[:len(targets)]
	for range bits.Len32(uint32(slices.Max(lengths))) {
		for i, target := range targets {
			position, length := positions[i], lengths[i]
			_, before := bits.Sub64(words[min(position+length>>1, last)], target, 0)
			positions[i], lengths[i] = position+(length-length>>1)&-int32(before), length>>1
		}
	}
}

// searchByComparing serves strings and integers wider than a word.
func (s *Searcher) searchByComparing(x *Index, positions, ends []int32, v *vector.Vector, pastTies bool) {
	compare := x.comparer(v, &s.scratch)
	for row := range positions {
		low, high := int(positions[row]), int(ends[row])
		for low < high {
			middle := (low + high) / 2
			if order := compare(middle, row); order == 0 && pastTies || order != 0 && order > 0 == x.descending {
				low = middle + 1
			} else {
				high = middle
			}
		}
		positions[row] = int32(low)
	}
}

// comparer returns a function that compares a value of the index with one of v.
func (x *Index) comparer(v, scratch *vector.Vector) func(position, row int) int {
	if v.ValueKind() == vector.KindView {
		v = compute.Flatten(scratch, v)
		held, sought := vector.Values[vector.View](&x.other), vector.Values[vector.View](v)
		return func(position, row int) int {
			return bytes.Compare(held[position].Bytes(x.other.Buffers), sought[row].Bytes(v.Buffers))
		}
	}
	if !v.ValueKind().IsInteger() {
		return nil // the index is empty
	}
	held, sought := vector.Values[vector.Int128](&x.other), wideValues(v, scratch)
	if held != nil {
		return func(position, row int) int { return held[position].Compare(sought[row]) }
	}
	flip := uint64(signBit)
	if x.descending {
		flip = ^flip
	}
	return func(position, row int) int {
		return vector.Int128From(int64(x.words[position] ^ flip)).Compare(sought[row])
	}
}
