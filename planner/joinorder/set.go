package joinorder

import (
	"iter"
	"math/bits"
)

// setSize is the most members that a set has.
const setSize = 64

// A set holds relations, or classes, by their index.
type set uint64

// only returns the set of one member. It is empty for an index that a set cannot hold.
func only(index int) set { return 1 << index }

// below returns the set of the indexes below n.
func below(n int) set { return only(n) - 1 }

func (s set) has(index int) bool { return s&only(index) != 0 }

func (s set) covers(other set) bool { return other&^s == 0 }

func (s set) size() int { return bits.OnesCount64(uint64(s)) }

func (s set) first() int { return bits.TrailingZeros64(uint64(s)) }

func (s set) isSingle() bool { return s != 0 && s&(s-1) == 0 }

func (s set) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := s; rest != 0 && yield(rest.first()); {
			rest &= rest - 1
		}
	}
}

// subsets iterates over the subsets that are not empty.
func (s set) subsets() iter.Seq[set] {
	return func(yield func(set) bool) {
		for subset := s & -s; subset != 0 && yield(subset); {
			subset = (subset - s) & s
		}
	}
}
