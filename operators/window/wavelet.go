package window

import (
	"math/bits"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/pipeline"
)

// A wavelet matrix answers questions about the values within any range of a
// sequence, in a step for each of their bits, highest first. A level marks the
// values that have its bit. For the next, they move behind those that do not:
//
//	level 0   5 1 6 2 7 0   marks 1 0 1 0 1 0
//	level 1   1 2 0 5 6 7   marks 0 1 0 0 1 1
//
// So a range of one level turns into two of the next, one for each value of the bit.
type wavelet []waveletLevel

type waveletLevel struct {
	marks rankedBitmap
	zeros int32
}

// newWavelet uses up values, which are all below limit.
func newWavelet(env pipeline.Env, values []int32, limit int) (wavelet, error) {
	w := make(wavelet, bits.Len(uint(limit-1)))
	moved, err := memory.Alloc[int32](env.Memory, len(values))
	if err != nil {
		return nil, err
	}
	defer memory.Free(env.Memory, moved)
	for i := range w {
		if err := w[i].mark(env, values, len(w)-1-i); err != nil {
			return nil, err
		}
		if err := w[i].rearrange(env, moved, values); err != nil {
			return nil, err
		}
		values, moved = moved, values
	}
	return w, nil
}

func (l *waveletLevel) mark(env pipeline.Env, values []int32, bit int) (err error) {
	if l.marks, err = newRankedBitmap(env.Memory, len(values)); err != nil {
		return err
	}
	err = env.ParallelRange(len(values), taskRows, func(_, start, end int) error {
		for ; start < end; start += 64 {
			var word uint64
			for i, value := range values[start:min(start+64, end)] {
				word |= uint64(value>>(bit&31)&1) << (i & 63)
			}
			l.marks[start/64].bits = word
		}
		return nil
	})
	l.zeros = int32(len(values)) - l.marks.seal()
	return err
}

// rearrange copies a sequence from the order of this level to that of the next.
func (l *waveletLevel) rearrange(env pipeline.Env, out, sequence []int32) error {
	return env.ParallelRange(len(sequence), taskRows, func(_, start, end int) error {
		zero, one := l.split(int32(start))
		for ; start < end; start += 64 {
			word := l.marks[start/64].bits
			for _, value := range sequence[start:min(start+64, end)] {
				bit := int32(word & 1)
				out[zero+(one-zero)&-bit] = value
				zero, one, word = zero+1-bit, one+bit, word>>1
			}
		}
		return nil
	})
}

// split returns where a place in the sequence goes on the next level, among the values without the bit and among those with it.
func (l *waveletLevel) split(place int32) (zero, one int32) {
	ones := l.marks.before(place)
	return place - ones, l.zeros + ones
}

// selectRanks sets values to the value of a given rank within each range. It uses up the ranges and the ranks.
func (w wavelet) selectRanks(values, starts, ends, ranks []int32) {
	clear(values)
	for depth := range w {
		level := &w[depth]
		for i, rank := range ranks {
			zeroStart, oneStart := level.split(starts[i])
			zeroEnd, oneEnd := level.split(ends[i])
			isOne := (zeroEnd - zeroStart - 1 - rank) >> 31 // all bits set, or none
			starts[i], ends[i] = zeroStart+(oneStart-zeroStart)&isOne, zeroEnd+(oneEnd-zeroEnd)&isOne
			ranks[i], values[i] = rank-(zeroEnd-zeroStart)&isOne, 2*values[i]-isOne
		}
	}
}

// stepBelow moves ranges down from one level, along the bits of their limits. It sets belowStarts and
// belowEnds to the ranges of the next level whose values have now turned out to be below the limits.
func (w wavelet) stepBelow(depth int, starts, ends, limits, belowStarts, belowEnds []int32) {
	level, bit := &w[depth], (len(w)-1-depth)&31
	for i, limit := range limits {
		zeroStart, oneStart := level.split(starts[i])
		zeroEnd, oneEnd := level.split(ends[i])
		isOne := -(limit >> bit & 1)
		starts[i], ends[i] = zeroStart+(oneStart-zeroStart)&isOne, zeroEnd+(oneEnd-zeroEnd)&isOne
		belowStarts[i], belowEnds[i] = zeroStart, zeroStart+(zeroEnd-zeroStart)&isOne
	}
}
