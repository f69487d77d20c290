package sort

import (
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
)

const (
	// blockRows is the least work that is worth a task.
	blockRows = 1 << 14
	// maxSmallRun is the most entries that one worker sorts alone.
	maxSmallRun = 1 << 17
	// Partitioning aims at runs of 2^idealRunBits entries, which fit the cache with their scratch.
	idealRunBits = 12
)

// A run is the positions from start to end, whose rows tie on everything before some digit.
type run struct {
	start, end   int
	level, depth int  // of the digit; the run is in its final order once it is past the last level
	array        int8 // which one holds its entries
	loaded       bool // the entries have the digit already
}

func (s *sorter) entries(r run) []uint64 { return s.arrays[r.array][r.start:r.end] }

func (s *sorter) isFinal(r run) bool { return r.level == len(s.levels) }

// splitLargeRuns partitions the entries until each run is small, and drops the runs that are not wanted.
func (s *sorter) splitLargeRuns() (small []run, err error) {
	limit := min(max(s.rows/(4*s.threads()), 2*blockRows), maxSmallRun)
	pending := []run{{end: s.rows, loaded: len(s.levels) > 0 && s.levels[0].text == nil}}
	for len(pending) > 0 {
		r := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch {
		case r.start >= s.wanted:
		case r.end-r.start <= limit:
			small = append(small, r)
		case s.isFinal(r):
			head, rest := r, r
			head.end, rest.start = r.start+limit, r.start+limit
			pending = append(pending, rest, head)
		default:
			parts, err := s.split(r)
			if err != nil {
				return nil, err
			}
			slices.Reverse(parts)
			pending = append(pending, parts...)
		}
	}
	return small, nil
}

// blocks cuts a run into pieces for all workers.
func (s *sorter) blocks(r run) [][]uint64 {
	const maxBlockRows = 1 << 20
	entries := s.entries(r)
	size := min(max(len(entries)/(4*s.threads())+1, blockRows), maxBlockRows)
	return slices.Collect(slices.Chunk(entries, size))
}

// split partitions a run by the highest bits in which its digits differ, or moves it on if there are none.
func (s *sorter) split(r run) ([]run, error) {
	blocks := s.blocks(r)
	differences := make([]uint64, len(blocks))
	err := s.parallel(len(blocks), func(w *workspace, i int) error {
		if !r.loaded {
			s.load(w, blocks[i], r)
		}
		differences[i] = differingBits(blocks[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	var differing uint64
	for i, block := range blocks {
		differing |= (differences[i] | (block[0] ^ blocks[0][0])) &^ s.rowMask
	}
	if differing == 0 {
		r, err = s.skipShared(s.advance(r, blocks[0][0]), blocks)
		return []run{r}, err
	}
	high, low := bits.Len64(differing), bits.TrailingZeros64(differing)
	if high-low > maxRadixBits {
		const minRadixBits = 6
		low = high - min(max(bits.Len(uint(r.end-r.start))-idealRunBits, minRadixBits), maxRadixBits)
	}
	return s.partition(r, blocks, radix{shift: low, bits: high - low}, differing<<(64-low) == 0)
}

// skipShared moves a run of strings past all the bytes that they share.
func (s *sorter) skipShared(r run, blocks [][]uint64) (run, error) {
	if r.depth == 0 {
		return r, nil
	}
	depths := make([]int, len(blocks))
	err := s.parallel(len(blocks), func(_ *workspace, i int) error {
		depths[i] = s.levels[r.level].text.sharedDepth(blocks[i], blocks[0][0], r.depth)
		return nil
	})
	r.depth = slices.Min(depths)
	return r, err
}

// partition moves a run to the other array, in the order of a radix. whole says that the digits differ in no other bits.
func (s *sorter) partition(r run, blocks [][]uint64, by radix, whole bool) (parts []run, err error) {
	if s.arrays[1] == nil {
		if s.arrays[1], err = memory.Carve[uint64](&s.temporary, s.rows); err != nil {
			return nil, err
		}
	}
	counts := make([]histogram, len(blocks))
	if err := s.parallel(len(blocks), func(_ *workspace, i int) error { by.count(&counts[i], blocks[i]); return nil }); err != nil {
		return nil, err
	}
	part := run{end: r.start, level: r.level, depth: r.depth, array: 1 - r.array, loaded: true}
	for bucket := range 1 << by.bits {
		part.start = part.end
		for i := range counts {
			counts[i][bucket], part.end = uint32(part.end), part.end+int(counts[i][bucket])
		}
		if part.end > part.start {
			parts = append(parts, part)
		}
	}
	moved := s.arrays[part.array]
	if err := s.parallel(len(blocks), func(_ *workspace, i int) error { by.scatter(moved, blocks[i], &counts[i]); return nil }); err != nil {
		return nil, err
	}
	for i, part := range parts {
		if i > 0 && s.order.Breaks != nil {
			s.order.Breaks[part.start] = s.levels[r.level].breakBetween(moved[part.start-1], moved[part.start])
		}
		if whole {
			parts[i] = s.advance(part, moved[part.start])
		}
	}
	return parts, nil
}
