package bind

import (
	"hash/maphash"
	"iter"
	"strings"
)

// An index keeps searches of a growing list from making wide queries quadratic.
// While the list is short or seldom searched, it does nothing.
type index struct {
	searches  int
	indexed   int
	positions map[uint64][]int
}

// candidates yields, in order, the positions in a list that may hold an item.
// The functions give that item's hash, and the hash of the one at a position.
func (x *index) candidates(length int, wanted func() uint64, hashAt func(int) uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		const few = 32
		if x.searches++; length <= few || x.searches <= few {
			for i := range length {
				if !yield(i) {
					return
				}
			}
			return
		}
		if x.positions == nil {
			x.positions = make(map[uint64][]int, length)
		}
		for ; x.indexed < length; x.indexed++ {
			hash := hashAt(x.indexed)
			x.positions[hash] = append(x.positions[hash], x.indexed)
		}
		for _, i := range x.positions[wanted()] {
			if !yield(i) {
				return
			}
		}
	}
}

// named is candidates for a list of things that have names.
func (x *index) named(length int, name string, nameAt func(int) string) iter.Seq[int] {
	return x.candidates(length, func() uint64 { return hashName(name) }, func(i int) uint64 { return hashName(nameAt(i)) })
}

var nameSeed = maphash.MakeSeed()

func hashName(name string) uint64 { return maphash.String(nameSeed, strings.ToLower(name)) }
