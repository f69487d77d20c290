package aggregate

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	registerBits  = 11
	registerCount = 1 << registerBits
	rankBits      = 6
	// sketchSeed is fixed, so that sketches made on different nodes can be merged.
	sketchSeed = 0x3c6ef372fe94f82b
)

// A sketch counts a group's distinct values: exactly while they are few, and
// then by HyperLogLog. So many small groups take a cache line each.
type sketch struct {
	marks [14]uint32 // the top of each value's hash, above its rank
	used  int32      // of marks
	block int32      // one more than the index of the group's registers, or zero while it has none
}

type registers [registerCount]uint8

type sketches struct {
	perGroup[sketch]
	blocks []registers
	hasher compute.Hasher
}

func (s *sketches) resize(n int) error {
	if n == 0 {
		s.blocks = s.blocks[:0]
	}
	return s.perGroup.resize(n)
}

func markOf(hash uint64) uint32 {
	rank := bits.TrailingZeros64(hash|1<<(64-registerBits)) + 1
	return uint32(hash>>32)>>rankBits<<rankBits | uint32(rank)
}

func (r *registers) add(mark uint32) {
	if index, rank := mark>>(32-registerBits), uint8(mark%(1<<rankBits)); rank > r[index] {
		r[index] = rank
	}
}

func (s *sketches) update(in *rows) error {
	hashes := s.hasher.Hash(sketchSeed, in.column(0))
	for i, group := range in.groups() {
		if state := &s.states[group]; state.block != 0 {
			s.blocks[state.block-1].add(markOf(hashes[i]))
		} else if err := s.addMark(state, markOf(hashes[i])); err != nil {
			return err
		}
	}
	return nil
}

func (s *sketches) addMark(state *sketch, mark uint32) error {
	switch {
	case slices.Contains(state.marks[:state.used], mark):
	case state.block == 0 && int(state.used) < len(state.marks):
		state.marks[state.used] = mark
		state.used++
	default:
		block, err := s.registersOf(state)
		if err != nil {
			return err
		}
		block.add(mark)
	}
	return nil
}

// registersOf returns a group's registers, first moving its marks into new ones if it has none.
func (s *sketches) registersOf(state *sketch) (_ *registers, err error) {
	if state.block == 0 {
		if s.blocks, err = memory.Grow(s.account, s.blocks, len(s.blocks)+1); err != nil {
			return nil, err
		}
		for _, mark := range state.marks[:state.used] {
			s.blocks[len(s.blocks)-1].add(mark)
		}
		state.used, state.block = 0, int32(len(s.blocks))
	}
	return &s.blocks[state.block-1], nil
}

func (s *sketches) combine(into []int32, from accumulator, groups []int32) error {
	var state []byte
	for i, group := range into {
		state = from.(*sketches).serialize(state[:0], groups[i])
		if err := s.absorb(group, state); err != nil {
			return err
		}
	}
	return nil
}

// serialize writes the marks or the registers. Their length tells which.
func (s *sketches) serialize(out []byte, group int32) []byte {
	state := &s.states[group]
	if state.block != 0 {
		return append(out, s.blocks[state.block-1][:]...)
	}
	return append(out, memory.Cast[byte](state.marks[:state.used])...)
}

func (s *sketches) absorb(group int32, other []byte) error {
	state := &s.states[group]
	if len(other) == registerCount {
		block, err := s.registersOf(state)
		if err != nil {
			return err
		}
		for i, rank := range other {
			block[i] = max(block[i], rank)
		}
		return nil
	}
	for ; len(other) >= 4; other = other[4:] {
		if err := s.addMark(state, binary.NativeEndian.Uint32(other)); err != nil {
			return err
		}
	}
	return nil
}

// estimate is the harmonic-mean estimate, with Ertl's correction for empty registers.
func (r *registers) estimate() float64 {
	var byRank [1 << rankBits]int
	for _, rank := range r {
		byRank[rank%(1<<rankBits)]++
	}
	sum := 0.0
	for rank := len(byRank) - 1; rank > 0; rank-- {
		sum = (sum + float64(byRank[rank])) / 2
	}
	empty := float64(byRank[0]) / registerCount
	correction := empty
	for weight := 1.0; empty > 0 && empty < 1; weight *= 2 {
		empty *= empty
		correction += empty * weight
	}
	return registerCount * registerCount / (2 * math.Ln2) / (sum + registerCount*correction)
}

func readEstimate(r *Reader, out *vector.Vector) error {
	s, results := r.accumulator().(*sketches), r.newIntegers()
	for i, group := range r.groups {
		state := &s.states[group]
		if results[i] = int64(state.used); state.block != 0 {
			results[i] = int64(math.Round(s.blocks[state.block-1].estimate()))
		}
	}
	return r.narrow(out)
}

// A DistinctSample estimates the number of distinct hashes from one in sampleRate of them.
type DistinctSample struct{ registers registers }

const sampleRate = 64

// Add counts hashes.
func (s *DistinctSample) Add(hashes []uint64) {
	const unusedBits = 32 // a sketch looks at the top of a hash, and seldom far up from the bottom
	for _, hash := range hashes {
		if hash>>unusedBits%sampleRate == 0 {
			s.registers.add(markOf(hash))
		}
	}
}

// Estimate returns about how many of them were distinct.
func (s *DistinctSample) Estimate() float64 { return sampleRate * s.registers.estimate() }
