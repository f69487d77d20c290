package window

import (
	"math/bits"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A rankedBitmap counts the set bits before any of its bits in constant time. It has a word to spare.
type rankedBitmap []rankedWord

type rankedWord struct {
	bits   uint64
	before int32
}

func newRankedBitmap(account *memory.Account, n int) (rankedBitmap, error) {
	return memory.AllocZeroed[rankedWord](account, n/64+1)
}

// seal follows the setting of the bits, and returns how many are set.
func (r rankedBitmap) seal() (total int32) {
	for i := range r {
		r[i].before = total
		total += int32(bits.OnesCount64(r[i].bits))
	}
	return total
}

func (r rankedBitmap) before(bit int32) int32 {
	word := &r[bit>>6]
	return word.before + int32(bits.OnesCount64(word.bits&(1<<(bit&63)-1)))
}

// A subset is the rows that take part in a function: its members, which are
// numbered in the order of their positions. The zero value has every row.
type subset struct {
	marks     rankedBitmap
	positions []int32 // of each member
}

// newSubset returns the positions whose bits are left set by restrict, which is called for blocks of them in parallel.
func newSubset(t *table, restrict func(worker, start, end int, mask vector.Bitmap)) (s subset, err error) {
	if s.marks, err = newRankedBitmap(t.env.Memory, len(t.Rows)); err != nil {
		return s, err
	}
	err = t.env.ParallelRange(len(t.Rows), taskRows, func(worker, start, end int) error {
		mask := make(vector.Bitmap, vector.BitmapWords(end-start))
		mask.Copy(0, nil, 0, end-start)
		restrict(worker, start, end, mask)
		for i, word := range mask {
			s.marks[start/64+i].bits = word
		}
		return nil
	})
	size := int(s.marks.seal())
	if err != nil || size == len(t.Rows) {
		memory.Free(t.env.Memory, s.marks)
		return subset{}, err
	}
	if s.positions, err = memory.Alloc[int32](t.env.Memory, size); err != nil {
		return s, err
	}
	return s, t.env.ParallelRange(len(s.marks), taskRows, func(_, start, end int) error {
		positions := s.positions[:s.marks[start].before]
		for i := start; i < end; i++ {
			for word := s.marks[i].bits; word != 0; word &= word - 1 {
				positions = append(positions, int32(64*i+bits.TrailingZeros64(word)))
			}
		}
		return nil
	})
}

// rowsWhere returns the rows for which one column of the table is true and another is not NULL. Either may be absent.
func rowsWhere(t *table, isTrue, notNull int) (subset, error) {
	if isTrue == absent && notNull == absent {
		return subset{}, nil
	}
	scratches := make([]operandScratch, t.env.Threads)
	return newSubset(t, func(worker, start, end int, mask vector.Bitmap) {
		scratch := &scratches[worker]
		if isTrue != absent {
			t.Store.Loader(isTrue).Load(&scratch.loaded, t.Rows[start:end])
			flags, set := compute.Convert(&scratch.flat, &scratch.loaded, vector.KindInt8), make(vector.Bitmap, len(mask))
			kernels.BetweenInt8(set, vector.Values[int8](flags), 1, 1)
			mask.And(set)
			mask.And(flags.Valid)
		}
		if notNull != absent {
			t.Store.Loader(notNull).Load(&scratch.loaded, t.Rows[start:end])
			mask.And(compute.Flatten(&scratch.flat, &scratch.loaded).Valid)
		}
	})
}

// absent stands for no column.
const absent = -1

func (s subset) size(t *table) int {
	if s.marks == nil {
		return len(t.Rows)
	}
	return len(s.positions)
}

// before returns how many members lie before a position.
func (s subset) before(position int32) int32 {
	if s.marks == nil {
		return position
	}
	return s.marks.before(position)
}

// toMembers replaces each position by the first member from there on.
func (s subset) toMembers(positions []int32) {
	if s.marks != nil {
		for i, position := range positions {
			positions[i] = s.marks.before(position)
		}
	}
}

func (s subset) position(member int32) int32 {
	if s.marks == nil {
		return member
	}
	return s.positions[member]
}

// toPositions returns the positions of members, in scratch if they are not the same.
func (s subset) toPositions(scratch *[]int32, members []int32) []int32 {
	if s.marks == nil {
		return members
	}
	return gather(scratch, s.positions, members)
}

func gather(scratch *[]int32, values, rows []int32) []int32 {
	*scratch = vector.Resize(*scratch, len(rows))
	compute.GatherRows(*scratch, values, rows)
	return *scratch
}
