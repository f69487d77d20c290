package compute

import (
	"github.com/zeebo/xxh3"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// nullWord stands for NULL in a hash.
const nullWord = 0x6a09e667f3bcc908

// A Hasher hashes rows. A hash depends only on the values and the seed: not on
// width, form or kernel tier, so it may cross nodes. Values that are equal in
// SQL have equal hashes, and so do NULLs. The zero value is ready to use.
type Hasher struct {
	hashes []uint64
	words  []int64
	flat   vector.Vector
}

// Hash returns a hash of each row of one or more columns, valid until the next call.
func (h *Hasher) Hash(seed uint64, columns ...*vector.Vector) []uint64 {
	h.hashes = vector.Resize(h.hashes, columns[0].Len)
	for i, column := range columns {
		v := Flatten(&h.flat, column)
		switch {
		case i > 0:
			kernels.CombineInt64(h.hashes, h.toWords(v, seed))
		case v.Kind == vector.KindInt32 && v.Valid == nil:
			kernels.HashInt32(h.hashes, vector.Values[int32](v), seed)
		default:
			kernels.HashInt64(h.hashes, h.toWords(v, seed), seed)
		}
	}
	return h.hashes
}

// toWords reduces each value of a flat vector to 64 bits. An integer that fits is itself.
func (h *Hasher) toWords(v *vector.Vector, seed uint64) []int64 {
	if v.Kind == vector.KindInt64 && v.Valid == nil {
		return vector.Values[int64](v)
	}
	h.words = vector.Resize(h.words, v.Len)
	words := memory.Cast[uint64](h.words)
	switch v.Kind {
	case vector.KindInt128:
		for i, value := range vector.Values[vector.Int128](v) {
			if words[i] = value.Lo; !value.IsInt64() {
				words[i] ^= kernels.Mix(uint64(value.Hi) ^ seed ^ nullWord)
			}
		}
	case vector.KindFloat32, vector.KindFloat64:
		FloatKeys(words, v)
	case vector.KindView:
		HashStrings(words, v, seed)
	default:
		kernels.Convert(memory.Cast[byte](words), vector.KindInt64, v.Data, v.Kind)
	}
	for row := range v.Valid.Unset(v.Len) {
		words[row] = nullWord
	}
	return h.words
}

// FloatKeys sets each word to the vector.FloatKey of a slot of v.
func FloatKeys(words []uint64, v *vector.Vector) {
	if v.Kind == vector.KindFloat32 {
		for i, value := range vector.Values[float32](v) {
			words[i] = vector.FloatKey(float64(value))
		}
		return
	}
	for i, value := range vector.Values[float64](v) {
		words[i] = vector.FloatKey(value)
	}
}

// HashStrings reduces each slot of a view vector to a word, which still needs mixing to be a good hash.
func HashStrings(words []uint64, v *vector.Vector, seed uint64) {
	views := vector.Values[vector.View](v)
	words = words[:len(views)]
	for i := range views {
		if view := &views[i]; view.Len() <= vector.MaxInline {
			words[i] = kernels.Mix(view.Head()^seed) ^ view.Tail()
		} else {
			words[i] = xxh3.HashSeed(view.Bytes(v.Buffers), seed)
		}
	}
}
