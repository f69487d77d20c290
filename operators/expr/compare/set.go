package compare

import (
	"bytes"
	"slices"

	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	// maxPasses is how many SIMD passes over a vector take about as long as one lookup for each row.
	maxPasses = 8
	// A bitmap is worth its making up to this many bits, plus some for each member.
	freeBitmapBits, bitmapBitsPerMember = 1 << 16, 1 << 10
	maxBitmapBits                       = 1 << 27
)

// NewSet returns the test that values of type t are among members, none of which is NULL.
func NewSet(t types.Type, members []vector.Value) Test {
	if t.HeldAsInteger() {
		return newIntSet(members)
	}
	if len(members) > maxPasses {
		if t.IsFloat() {
			return floatSet{newMap(members, func(member vector.Value) uint64 { return vector.FloatKey(member.Float) })}
		}
		return textSet{newMap(members, func(member vector.Value) string { return member.Bytes })}
	}
	tests := make(anyOf, len(members))
	for i := range members {
		if bound := (Bound{Value: &members[i]}); t.IsFloat() {
			tests[i] = newFloatRange(bound, bound)
		} else {
			tests[i] = (*textEqual)(newTextBound(bound))
		}
	}
	return tests
}

func newIntSet(members []vector.Value) Test {
	members = slices.SortedFunc(slices.Values(members), func(a, b vector.Value) int { return a.Int.Compare(b.Int) })
	var runs anyOf
	var run *intRange
	for _, member := range members {
		if run == nil || member.Int.Compare(run.high.Add(vector.Int128{Lo: 1})) > 0 {
			run = &intRange{low: member.Int}
			runs = append(runs, run)
		}
		run.high = member.Int
	}
	if len(runs) <= maxPasses/2 {
		return runs
	}
	low, high := members[0].Int, run.high
	bounds := vector.Between(int64(low.Lo), int64(high.Lo))
	if !low.IsInt64() || !high.IsInt64() || bounds.Span() > uint64(min(freeBitmapBits+bitmapBitsPerMember*len(members), maxBitmapBits)) {
		return intSet{newMap(members, func(member vector.Value) vector.Int128 { return member.Int })}
	}
	set := newBitmapSet(bounds)
	for _, member := range members {
		set.bits.Set(int(int64(member.Int.Lo) - bounds.Min))
	}
	return set
}

// NewBitmapSet returns the test that integers are among low + i, for each i below n whose bit is set in members.
func NewBitmapSet(members vector.Bitmap, low int64, n int) Test {
	var runs anyOf
	for start := 0; start < n && len(runs) <= maxPasses/2; start++ {
		if end := start; members.Get(start) {
			for end+1 < n && members.Get(end+1) {
				end++
			}
			runs = append(runs, &intRange{vector.Int128From(low + int64(start)), vector.Int128From(low + int64(end))})
			start = end
		}
	}
	if len(runs) <= maxPasses/2 {
		return runs
	}
	set := newBitmapSet(vector.Between(low, low+int64(n-1)))
	set.bits.Copy(0, members, 0, n)
	return set
}

type anyOf []Test

func (tests anyOf) Mark(mask vector.Bitmap, v *vector.Vector, scratch *Scratch) {
	if len(tests) == 0 {
		clear(mask)
		return
	}
	tests[0].Mark(mask, v, scratch)
	for _, test := range tests[1:] {
		scratch.mask = vector.Resize(scratch.mask, len(mask))
		test.Mark(scratch.mask, v, scratch)
		mask.Or(scratch.mask)
	}
}

type bitmapSet struct {
	bounds vector.Range
	bits   vector.Bitmap // with a spare clear bit at the end, as compute.Members needs
}

func newBitmapSet(bounds vector.Range) *bitmapSet {
	return &bitmapSet{bounds: bounds, bits: make(vector.Bitmap, vector.BitmapWords(int(bounds.Span())+2))}
}

func (s *bitmapSet) Mark(mask vector.Bitmap, v *vector.Vector, _ *Scratch) {
	compute.Members(mask, v, s.bits, s.bounds)
}

type textEqual textBound

func (t *textEqual) Mark(mask vector.Bitmap, v *vector.Vector, _ *Scratch) {
	const headBytes = 8
	views := vector.Values[vector.View](v)
	var care vector.View
	for i := range care {
		if i < headBytes || t.view.Len() <= vector.MaxInline {
			care[i] = 0xff
		}
	}
	kernels.MatchViews(mask, views, t.view, care)
	if t.view.Len() > vector.MaxInline {
		for row := range mask.Rows(v.Len) {
			if !bytes.Equal(views[row].Bytes(v.Buffers), t.buffers[0]) {
				mask.Clear(row)
			}
		}
	}
}

func newMap[K comparable](members []vector.Value, key func(vector.Value) K) *swiss.Map[K, struct{}] {
	set := swiss.NewMap[K, struct{}](uint32(len(members)))
	for _, member := range members {
		set.Put(key(member), struct{}{})
	}
	return set
}

type (
	intSet struct {
		*swiss.Map[vector.Int128, struct{}]
	}
	floatSet struct{ *swiss.Map[uint64, struct{}] }
	textSet  struct{ *swiss.Map[string, struct{}] }
)

func (s intSet) Mark(mask vector.Bitmap, v *vector.Vector, scratch *Scratch) {
	values := vector.Values[vector.Int128](compute.Convert(&scratch.operands[1], v, vector.KindInt128))
	fill(mask, v.Len, func(i int) bool { return s.Has(values[i]) })
}

func (s floatSet) Mark(mask vector.Bitmap, v *vector.Vector, scratch *Scratch) {
	values := vector.Values[float64](scratch.widen(0, v))
	fill(mask, v.Len, func(i int) bool { return s.Has(vector.FloatKey(values[i])) })
}

func (s textSet) Mark(mask vector.Bitmap, v *vector.Vector, _ *Scratch) {
	views := vector.Values[vector.View](v)
	fill(mask, v.Len, func(i int) bool { return s.Has(memory.AsString(views[i].Bytes(v.Buffers))) })
}
