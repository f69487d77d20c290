package kernels_test

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
	"github.com/oribi-db/oribi/vector"
)

func FuzzProbe(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		// The larger size takes the loop that prefetches.
		groups := guard.Make[kernels.Group](t, []int{1 + t.n/20, 5000}[t.IntN(2)])
		hashes, homes, ids := noise[uint64](t, t.n), noise[int32](t, t.n), t.rowsBelow(1<<30, t.n)
		kernels.Locate(homes, hashes, int32(len(groups)))
		type slot struct {
			home int32
			tag  uint8
		}
		stored, used := map[slot]int32{}, map[int32]int{}
		for start := 0; start < t.n/2; start++ {
			count := kernels.InsertFresh(groups, homes[start:t.n/2], hashes[start:], ids[start:])
			for i := start; i <= start+count && i < t.n/2; i++ {
				_, taken := stored[slot{homes[i], uint8(hashes[i])}]
				if simple := !taken && used[homes[i]] < kernels.GroupSlots; simple != (i < start+count) {
					t.Fatalf("key %d is simple to insert: %t, but %d from %d were", i, simple, count, start)
				} else if simple {
					stored[slot{homes[i], uint8(hashes[i])}] = ids[i]
					used[homes[i]]++
				}
			}
			start += count
		}
		found := noise[int32](t, t.n)
		kernels.MatchTags(found, groups, homes, hashes)
		for i, hash := range hashes {
			if homes[i] != kernels.Home(hash, int32(len(groups))) {
				t.Fatalf("home %d is wrong", i)
			}
			if want, ok := stored[slot{homes[i], uint8(hash)}]; ok && found[i] != want || !ok && found[i] >= 0 {
				t.Fatalf("key %d: got id %d, want %d (%t)", i, found[i], want, ok)
			}
		}
	})
}

func FuzzMismatches(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		count, stride := []int{1 + t.IntN(100), 40_000}[t.IntN(2)], 8+t.IntN(9)
		stored, ids, words := noise[byte](t, (count-1)*stride+8), t.rowsBelow(count, t.n), noise[uint64](t, t.n)
		var rows, want []int32
		for row := range int32(t.n) {
			switch t.IntN(4) {
			case 0:
				continue
			case 1:
				ids[row] = []int32{-1, -13, int32(count)}[t.IntN(3)]
			case 2:
				words[row] = binary.LittleEndian.Uint64(stored[int(ids[row])*stride:])
			default:
				want = append(want, row)
			}
			rows = append(rows, row)
		}
		if got := kernels.Mismatches(noise[int32](t, len(rows)), guard.Copy(t, rows), ids, words, stored, stride, true); !slices.Equal(got, want) {
			t.Fatalf("got rows %v, want %v", got, want)
		}
	})
}

func FuzzDirect(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkOffsets(t, kernels.OffsetsInt8, kernels.PackInt8)
		checkOffsets(t, kernels.OffsetsInt16, kernels.PackInt16)
		checkOffsets(t, kernels.OffsetsInt32, kernels.PackInt32)
		checkOffsets(t, kernels.OffsetsInt64, kernels.PackInt64)

		set, before := guard.Make[uint64](t, 4), guard.Make[int32](t, 4)
		members := t.rowsBelow(4*64-1, 100)
		kernels.SetBits(set, append([]int32{-1}, members...))
		members = slices.Compact(slices.Sorted(slices.Values(members)))
		for word := range before {
			rank, _ := slices.BinarySearch(members, int32(64*word))
			before[word] = int32(rank)
		}
		offsets, mask := t.rowsBelow(400, t.n), noise[uint64](t, vector.BitmapWords(t.n))
		for i := range offsets {
			offsets[i] -= 20
		}
		ranks := guard.Copy(t, offsets)
		kernels.TestBits(mask, set, offsets)
		kernels.RankBits(ranks, set, before)
		for i, offset := range offsets {
			if want := slices.Index(members, offset); int(ranks[i]) != want || bitAt(mask, i) != (want >= 0) {
				t.Fatalf("offset %d: got rank %d and bit %t, want rank %d", offset, ranks[i], bitAt(mask, i), want)
			}
		}
	})
}

func checkOffsets[T int8 | int16 | int32 | int64](
	t trial, offsetsOf func([]int32, []T, int64, int64), pack func([]uint64, []T, int64, uint64, uint64),
) {
	values, offsets, words := noise[T](t, t.n), noise[int32](t, t.n), guard.Make[uint64](t, t.n)
	low := int64(t.Uint64()) >> (2 + t.IntN(62))
	high := low + t.Int64N(1<<(1+t.IntN(31)))
	for i := 0; i < t.n; i += 2 {
		values[i] = T(low + t.Int64N(high-low+3) - 1)
	}
	offsetsOf(offsets, values, low, high)
	pack(words, values, low, uint64(high-low+1), 3)
	for i, value := range values {
		offset, digit := int64(value)-low, int64(value)-low
		if int64(value) < low || int64(value) > high {
			offset, digit = -1, high-low+1
		}
		if int64(offsets[i]) != offset || words[i] != 3*uint64(digit) {
			t.Fatalf("%T %d in %d to %d: got offset %d and word %d", value, value, low, high, offsets[i], words[i])
		}
	}
}
