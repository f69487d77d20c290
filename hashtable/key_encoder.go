package hashtable

import (
	"encoding/binary"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A keyEncoder turns batches of keys into words, for one goroutine. Its results last until the next batch.
type keyEncoder struct {
	*keyLayout
	n       int
	encoded [][]uint64       // one slice for each word; may be a column's own memory
	columns []*vector.Vector // the keys, flat
	valid   vector.Bitmap    // the rows that can match; nil if all can

	buffers     [][]uint64
	flats       []vector.Vector
	validBuffer vector.Bitmap
	hashes      []uint64
}

func newKeyEncoder(l *keyLayout) *keyEncoder {
	return &keyEncoder{
		keyLayout: l,
		encoded:   make([][]uint64, l.words), buffers: make([][]uint64, l.words),
		columns: make([]*vector.Vector, len(l.fields)), flats: make([]vector.Vector, len(l.fields)),
	}
}

func (e *keyEncoder) encode(keys []*vector.Vector) {
	e.n, e.valid = keys[0].Len, nil
	for _, word := range e.packedWords {
		clear(e.own(word))
	}
	for i := range e.fields {
		f, v := &e.fields[i], compute.Flatten(&e.flats[i], keys[i])
		e.columns[i] = v
		e.encodeValues(f, v)
		switch {
		case v.Valid == nil:
		case f.keepsNull:
			e.encodeNulls(f, v)
		default:
			e.matchable().And(v.Valid)
		}
	}
}

// hashKeys returns the hashes of the keys that were last encoded.
func (e *keyEncoder) hashKeys() []uint64 {
	e.hashes = vector.Resize(e.hashes, e.n)
	e.hash(e.hashes, e.encoded)
	return e.hashes
}

// own points a word at the encoder's own memory, and returns that.
func (e *keyEncoder) own(word int) []uint64 {
	e.buffers[word] = vector.Resize(e.buffers[word], e.n)
	e.encoded[word] = e.buffers[word]
	return e.buffers[word]
}

func (e *keyEncoder) matchable() vector.Bitmap {
	if e.valid == nil {
		e.validBuffer = vector.Resize(e.validBuffer, vector.BitmapWords(e.n))
		e.valid = e.validBuffer
		e.valid.Fill()
	}
	return e.valid
}

func (e *keyEncoder) encodeValues(f *keyField, v *vector.Vector) {
	switch f.form {
	case packedKey:
		pack(e.encoded[f.digit.word], v, f)
	case rawKey:
		e.encodeRaw(f, v)
	case wideKey:
		low, high := e.own(f.word), e.own(f.word+1)
		for i := range low {
			value := wideValue(v, i)
			low[i], high[i] = value.Lo, uint64(value.Hi)
		}
	case floatKey:
		compute.FloatKeys(e.own(f.word), v)
	case inlineStringKey:
		for word := range f.words {
			e.own(f.word + word)
		}
		spell(e.encoded[f.word:][:f.words], v)
	case hashedStringKey:
		compute.HashStrings(e.own(f.word), v, e.seed)
	}
}

func (e *keyEncoder) encodeRaw(f *keyField, v *vector.Vector) {
	if v.Kind == vector.KindInt64 && !f.keepsNull {
		e.encoded[f.word] = memory.Cast[uint64](v.Data)
		return
	}
	kernels.Convert(memory.Cast[byte](e.own(f.word)), vector.KindInt64, v.Data, v.Kind)
	if v.Kind == vector.KindInt128 {
		for row, value := range vector.Values[vector.Int128](v) {
			if !value.IsInt64() && !v.IsNull(row) {
				e.matchable().Clear(row)
			}
		}
	}
}

// encodeNulls replaces what encodeValues made of the slots under NULLs.
func (e *keyEncoder) encodeNulls(f *keyField, v *vector.Vector) {
	digits := e.encoded[f.digit.word]
	for row := range v.Valid.Unset(v.Len) {
		if f.form == packedKey {
			digits[row] += (f.bounds.Span() + 2 - f.digitOf(wideValue(v, row))) * f.digit.multiplier
			continue
		}
		digits[row] += f.digit.multiplier
		for _, words := range e.encoded[f.word:][:f.words] {
			words[row] = 0
		}
	}
}

func wideValue(v *vector.Vector, row int) vector.Int128 {
	if v.Kind == vector.KindInt128 {
		return vector.Values[vector.Int128](v)[row]
	}
	return vector.Int128From(v.Int64(row))
}

func (f *keyField) digitOf(value vector.Int128) uint64 {
	if !value.IsInt64() {
		return f.bounds.Span() + 1
	}
	return min(value.Lo-uint64(f.bounds.Min), f.bounds.Span()+1)
}

func pack(words []uint64, v *vector.Vector, f *keyField) {
	low, outside, multiplier := f.bounds.Min, f.bounds.Span()+1, f.digit.multiplier
	switch v.Kind {
	case vector.KindInt8:
		kernels.PackInt8(words, vector.Values[int8](v), low, outside, multiplier)
	case vector.KindInt16:
		kernels.PackInt16(words, vector.Values[int16](v), low, outside, multiplier)
	case vector.KindInt32:
		kernels.PackInt32(words, vector.Values[int32](v), low, outside, multiplier)
	case vector.KindInt64:
		kernels.PackInt64(words, vector.Values[int64](v), low, outside, multiplier)
	default:
		for i, value := range vector.Values[vector.Int128](v) {
			words[i] += f.digitOf(value) * multiplier
		}
	}
}

// spell writes out each string. Word 0 is the length, capped at 255, and seven
// bytes; each later word is eight more. A short string is padded with zeros. A
// long one repeats its last eight bytes instead, which needs no masking.
func spell(words [][]uint64, v *vector.Vector) {
	views := vector.Values[vector.View](v)
	first := words[0][:len(views)]
	for i := range views {
		first[i] = uint64(min(views[i].Len(), 255)) | binary.LittleEndian.Uint64(views[i][4:])<<8
	}
	if len(words) == 1 {
		return // the length alone sets a long string apart
	}
	second := words[1][:len(views)]
	for i := range views {
		second[i] = views[i].Tail() >> 24
	}
	for _, later := range words[2:] {
		clear(later)
	}
	if len(v.Buffers) == 0 {
		return
	}
	for i := range views {
		if views[i].Len() <= vector.MaxInline {
			continue
		}
		text := views[i].Bytes(v.Buffers)
		first[i] = first[i]&0xff | binary.LittleEndian.Uint64(text)<<8
		for word := 1; word < len(words); word++ {
			words[word][i] = binary.LittleEndian.Uint64(text[min(8*word-1, len(text)-8):])
		}
	}
}

func signed(words []uint64) []int64 { return memory.Cast[int64](words) }
