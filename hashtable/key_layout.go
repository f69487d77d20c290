package hashtable

import (
	"math/bits"
	"math/rand/v2"

	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// maxInlineWords is the most words that a string is spelled out in. Five hold a UUID.
const maxInlineWords = 5

// A keyForm says how one column of a key becomes words.
type keyForm uint8

const (
	packedKey       keyForm = iota // a digit of a word that it shares: the value minus the least
	rawKey                         // one word: the value
	wideKey                        // two words: a 128-bit value
	floatKey                       // one word: vector.FloatKey
	inlineStringKey                // a few words: the length and the bytes
	hashedStringKey                // one word: a hash, so equal words still need their bytes compared
)

// A digit is a small number within a word: word = ... + digit*multiplier.
type digit struct {
	word       int
	multiplier uint64
}

// A keyField is one column of a key.
type keyField struct {
	form        keyForm
	word, words int          // the words that are its own
	bounds      vector.Range // packedKey: the digit after the range's last stands for any value outside it
	// digit holds a packedKey, where NULL is the digit after that; and for the other forms, whether the value is NULL.
	digit     digit
	keepsNull bool // NULL is a key; otherwise a row with a NULL matches nothing
}

// A keyLayout says how the columns of a key become words. Keys are equal when
// their words are, and the bytes of their hashed strings.
type keyLayout struct {
	fields []keyField
	words  int
	// The words that hold digits, and how many values each of them has so far.
	packedWords []int
	domains     []uint64

	seed   uint64
	weaken func(hashes []uint64) // lets tests force collisions
}

// newKeyLayout lays out keys whose flat values have the given shapes. It also
// encodes values outside the shapes, as words that none inside has.
func newKeyLayout(shapes []rowstore.Shape, nullEqual []bool) *keyLayout {
	l := &keyLayout{fields: make([]keyField, len(shapes)), seed: rand.Uint64()}
	for i, shape := range shapes {
		f := &l.fields[i]
		f.keepsNull = shape.Nullable && i < len(nullEqual) && nullEqual[i]
		f.form, f.words = chooseKeyForm(shape, len(shapes) > 1 || f.keepsNull)
		f.word, f.bounds = l.words, shape.Range
		l.words += f.words
		switch {
		case f.form == packedKey && f.keepsNull:
			f.digit = l.addDigit(f.bounds.Span() + 3)
		case f.form == packedKey:
			f.digit = l.addDigit(f.bounds.Span() + 2)
		case f.keepsNull:
			f.digit = l.addDigit(2)
		}
	}
	return l
}

func chooseKeyForm(shape rowstore.Shape, pack bool) (form keyForm, words int) {
	switch {
	case shape.Kind == vector.KindView && shape.MaxLen < 8*maxInlineWords:
		return inlineStringKey, shape.MaxLen/8 + 1
	case shape.Kind == vector.KindView:
		return hashedStringKey, 1
	case !shape.Kind.IsInteger():
		return floatKey, 1
	case !shape.Range.Known:
		return wideKey, 2
	case pack && shape.Range.Span() < 1<<62:
		return packedKey, 0
	}
	return rawKey, 1
}

// addDigit finds room for a digit of count values, in the first word that has it.
func (l *keyLayout) addDigit(count uint64) digit {
	for i, domain := range l.domains {
		if overflow, product := bits.Mul64(domain, count); overflow == 0 {
			l.domains[i] = product
			return digit{word: l.packedWords[i], multiplier: domain}
		}
	}
	l.packedWords, l.domains = append(l.packedWords, l.words), append(l.domains, count)
	l.words++
	return digit{word: l.words - 1, multiplier: 1}
}

// integerRange returns the range of the key, if it is one word that is an integer.
func (l *keyLayout) integerRange() vector.Range {
	switch {
	case l.words != 1:
	case l.fields[0].form == rawKey:
		return l.fields[0].bounds
	case len(l.domains) == 1 && l.domains[0] <= 1<<63:
		return vector.Between(0, int64(l.domains[0]-1))
	}
	return vector.Range{}
}

// hash hashes keys, given as one slice for each word.
func (l *keyLayout) hash(hashes []uint64, words [][]uint64) {
	kernels.HashInt64(hashes, signed(words[0]), l.seed)
	for _, word := range words[1:] {
		kernels.CombineInt64(hashes, signed(word))
	}
	if l.weaken != nil {
		l.weaken(hashes)
	}
}
