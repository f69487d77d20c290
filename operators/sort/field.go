package sort

import (
	"math"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const signBit = 1 << 63

// A field is a part of a key that fits a word. Its code is (word - base) >> shift,
// which has the given number of bits and compares as the values do.
type field struct {
	read        reader
	base        uint64
	shift, bits int

	chunks     []*vector.Vector // whose NULLs all get the same code; nil for the field that tells them apart
	descending bool
}

// A reader gives a word for each row of a chunk. The words compare as the values do.
type reader func(words []uint64, chunk int, scratch *vector.Vector)

func (f *field) encode(codes []uint64, chunk int, scratch *vector.Vector) {
	f.read(codes, chunk, scratch)
	var flip uint64
	if f.descending {
		flip = math.MaxUint64 >> (64 - f.bits)
	}
	base, shift := f.base, f.shift&63
	for i, word := range codes {
		codes[i] = (word-base)>>shift ^ flip
	}
	if f.chunks != nil {
		setNulls(codes, f.chunks[chunk], 0)
	}
}

func setNulls[T any](values []T, v *vector.Vector, null T) {
	if !v.Const {
		for row := range v.Valid.Unset(v.Len) {
			values[row] = null
		}
	} else if v.IsNull(0) {
		for row := range values {
			values[row] = null
		}
	}
}

// nullField tells a key's NULLs from its values. It has no bits if there are none.
func nullField(key Key) field {
	f := field{descending: key.NullsFirst, read: func(words []uint64, chunk int, _ *vector.Vector) {
		clear(words)
		setNulls(words, key.Chunks[chunk], 1)
	}}
	if slices.ContainsFunc(key.Chunks, func(v *vector.Vector) bool { return v.Valid != nil && v.Valid.Count(v.Slots()) < v.Slots() }) {
		f.bits = 1
	}
	return f
}

// numberFields codes a key of integers or floats.
func (s *sorter) numberFields(chunks []*vector.Vector) ([]field, error) {
	words := field{read: func(words []uint64, chunk int, scratch *vector.Vector) {
		orderedWords(words, chunks[chunk], scratch)
	}}
	if !chunks[0].ValueKind().IsInteger() {
		return s.measure(words)
	}
	bounds := compute.RangeOf(chunks[0])
	for _, chunk := range chunks[1:] {
		bounds = bounds.Union(compute.RangeOf(chunk))
	}
	if bounds.Known {
		words.base, words.bits = uint64(bounds.Min)^signBit, bits.Len64(bounds.Span())
		return []field{words}, nil
	}
	return s.measure(field{read: func(words []uint64, chunk int, scratch *vector.Vector) {
		highWords(words, chunks[chunk], scratch)
	}}, field{read: func(words []uint64, chunk int, scratch *vector.Vector) {
		for i, value := range wideValues(chunks[chunk], scratch) {
			words[i] = value.Lo
		}
	}})
}

func highWords(words []uint64, v, scratch *vector.Vector) {
	for i, value := range wideValues(v, scratch) {
		words[i] = uint64(value.Hi) ^ signBit
	}
}

func wideValues(v, scratch *vector.Vector) []vector.Int128 {
	return vector.Values[vector.Int128](compute.Convert(scratch, v, vector.KindInt128))
}

// orderedWords is the reader of floats, and of integers that fit 64 bits.
func orderedWords(words []uint64, v, scratch *vector.Vector) {
	switch v.ValueKind() {
	case vector.KindFloat32:
		for i, x := range vector.Values[float32](compute.Flatten(scratch, v)) {
			words[i] = floatWord(float64(x))
		}
	case vector.KindFloat64:
		for i, x := range vector.Values[float64](compute.Flatten(scratch, v)) {
			words[i] = floatWord(x)
		}
	default:
		compute.Write(memory.Cast[byte](words), vector.KindInt64, v)
		for i := range words {
			words[i] ^= signBit
		}
	}
}

// floatWord turns sign and magnitude into an offset from the middle. Negating, unlike
// inverting, keeps the zeros that a short fraction ends in.
func floatWord(x float64) uint64 {
	key := vector.FloatKey(x)
	negative := uint64(int64(key) >> 63)
	return key&^signBit ^ negative - negative + signBit
}

// measure leaves out of each field the high and low bits that all its words share.
func (s *sorter) measure(fields ...field) ([]field, error) {
	type extent struct{ low, high, anySet, allSet uint64 }
	nothing := extent{low: math.MaxUint64, allSet: math.MaxUint64}
	extents := make([]extent, len(s.chunkStarts))
	for i := range fields {
		f := &fields[i]
		err := s.eachChunk(func(w *workspace, chunk int) {
			w.codes = vector.Resize(w.codes, s.chunkLen(chunk))
			f.read(w.codes, chunk, &w.vector)
			e := nothing
			for _, word := range w.codes {
				e = extent{min(e.low, word), max(e.high, word), e.anySet | word, e.allSet & word}
			}
			extents[chunk] = e
		})
		if err != nil {
			return nil, err
		}
		all := nothing
		for _, e := range extents {
			all = extent{min(all.low, e.low), max(all.high, e.high), all.anySet | e.anySet, all.allSet & e.allSet}
		}
		f.base, f.shift = all.low, bits.TrailingZeros64(all.anySet^all.allSet)
		f.bits = bits.Len64((all.high - all.low) >> f.shift)
	}
	return fields, nil
}

func (s *sorter) chunkLen(chunk int) int { return s.request.Keys[0].Chunks[chunk].Len }
