package kernels_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
	"github.com/oribi-db/oribi/vector"
)

func FuzzCompare(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkIntComparisons(t, kernels.BetweenInt8, kernels.LessInt8, kernels.EqualInt8, kernels.BlendInt8)
		checkIntComparisons(t, kernels.BetweenInt16, kernels.LessInt16, kernels.EqualInt16, kernels.BlendInt16)
		checkIntComparisons(t, kernels.BetweenInt32, kernels.LessInt32, kernels.EqualInt32, kernels.BlendInt32)
		checkIntComparisons(t, kernels.BetweenInt64, kernels.LessInt64, kernels.EqualInt64, kernels.BlendInt64)
		checkFloatComparisons(t)
		checkMatchViews(t)
	})
}

// wantMask checks the mask that a kernel fills, which starts as noise.
func (t trial) wantMask(what string, fill func(mask []uint64), want func(row int) bool) {
	t.Helper()
	mask := noise[uint64](t, vector.BitmapWords(t.n))
	fill(mask)
	for row := range t.n {
		if bitAt(mask, row) != want(row) {
			t.Fatalf("%s: row %d of %d is %v", what, row, t.n, bitAt(mask, row))
		}
	}
}

// drawnFrom returns values that are mostly among a few, so that many are equal.
func drawnFrom[T any](t trial, few []T) []T {
	values := noise[T](t, t.n)
	for i := range values {
		if t.IntN(4) > 0 {
			values[i] = few[t.IntN(len(few))]
		}
	}
	return values
}

func checkIntComparisons[T int8 | int16 | int32 | int64](t trial, between func([]uint64, []T, T, T),
	less, equal func([]uint64, []T, []T), blend func(out, values []T, mask []uint64),
) {
	least := T(-1)
	for least<<1 < 0 {
		least <<= 1
	}
	few := append(slices.Clone(noise[T](t, 2)), least, least+1, -1, 0, ^least-1, ^least)
	left, right := drawnFrom(t, few), drawnFrom(t, few)
	for _, low := range few {
		for _, high := range few {
			if low <= high {
				t.wantMask("between", func(mask []uint64) { between(mask, left, low, high) },
					func(i int) bool { return low <= left[i] && left[i] <= high })
			}
		}
	}
	t.wantMask("less", func(mask []uint64) { less(mask, left, right) }, func(i int) bool { return left[i] < right[i] })
	t.wantMask("equal", func(mask []uint64) { equal(mask, left, right) }, func(i int) bool { return left[i] == right[i] })

	for _, values := range [][]T{right, noise[T](t, 1)} {
		out, mask := guard.Copy(t, left), noise[uint64](t, vector.BitmapWords(t.n))
		blend(out, values, mask)
		for i, want := range left {
			if bitAt(mask, i) {
				want = values[i%len(values)]
			}
			if out[i] != want {
				t.Fatalf("%T: blended row %d is %d, want %d", out, i, out[i], want)
			}
		}
	}
}

func checkFloatComparisons(t trial) {
	few := []float64{math.Inf(-1), -1.5, math.Copysign(0, -1), 0, 2, math.Inf(1), math.NaN()}
	left, right := drawnFrom(t, few), drawnFrom(t, few)
	low, high := few[t.IntN(len(few))], few[t.IntN(len(few))]
	t.wantMask("between", func(mask []uint64) { kernels.BetweenFloat64(mask, left, low, high) },
		func(i int) bool { return low <= left[i] && left[i] <= high })
	t.wantMask("less", func(mask []uint64) { kernels.LessFloat64(mask, left, right) },
		func(i int) bool { return vector.CompareFloats(left[i], right[i]) < 0 })
	t.wantMask("equal", func(mask []uint64) { kernels.EqualFloat64(mask, left, right) },
		func(i int) bool { return vector.CompareFloats(left[i], right[i]) == 0 })
}

func checkMatchViews(t trial) {
	random, views := noise[vector.View](t, 2), guard.Make[vector.View](t, t.n)
	pattern, care := random[0], random[1]
	for i := range views {
		views[i] = pattern
		views[i][t.IntN(len(pattern))] ^= 1 << t.IntN(8)
	}
	t.wantMask("views", func(mask []uint64) { kernels.MatchViews(mask, views, pattern, care) }, func(i int) bool {
		for k := range care {
			if (views[i][k]^pattern[k])&care[k] != 0 {
				return false
			}
		}
		return true
	})
}

func FuzzSearch(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		letters := func(n int) []byte {
			text := noise[byte](t, n)
			for i := range text {
				text[i] = 'a' + text[i]%4
			}
			return text
		}
		buffers, views := [][]byte{letters(300), letters(4000)}, guard.Make[vector.View](t, t.n)
		for i := range views {
			buffer, length := t.IntN(2), t.IntN(1<<t.IntN(9))
			offset := t.IntN(len(buffers[buffer]) - length + 1)
			if text := buffers[buffer][offset:][:length]; length <= vector.MaxInline {
				views[i] = vector.ShortView(text)
			} else {
				views[i] = vector.LongView(text, buffer, offset)
			}
		}
		for _, needle := range [][]byte{letters(1), letters(3), letters(5), buffers[0][100:170], []byte("zz")} {
			before := noise[uint64](t, vector.BitmapWords(t.n))
			mask, kept := guard.Copy(t, before), 0
			kernels.ScreenViews(mask, views, buffers, needle)
			for i := range views {
				if bitAt(mask, i) {
					kept++
				}
				if bitAt(mask, i) != bitAt(before, i) && (bitAt(mask, i) || bytes.Contains(views[i].Bytes(buffers), needle)) {
					t.Fatalf("looking for %q changed the bit of %q", needle, views[i].Bytes(buffers))
				}
			}
			if needle[0] == 'z' && kept > 8+t.n/8 {
				t.Fatalf("%d of %d rows were kept, though none has the needle's letters", kept, t.n)
			}
		}
	})
}
