package kernels_test

import (
	"math"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

func FuzzAggregate(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkSums(t, kernels.SumInt8, kernels.SumByGroupInt8, kernels.RaiseByGroupInt8)
		checkSums(t, kernels.SumInt16, kernels.SumByGroupInt16, kernels.RaiseByGroupInt16)
		checkSums(t, kernels.SumInt32, kernels.SumByGroupInt32, kernels.RaiseByGroupInt32)
		checkSums(t, kernels.SumInt64, kernels.SumByGroupInt64, kernels.RaiseByGroupInt64)
		checkGroupSums(t, func(int) int64 { return 1 }, kernels.SumByGroupOnes)
		checkFloatSum(t)
	})
}

func checkSums[T int8 | int16 | int32 | int64](t trial, sum func([]T) vector.Int128,
	sumByGroup func([]int64, []int32, []T), raise func([]uint64, []int32, []T, uint64),
) {
	values := noise[T](t, t.n)
	var want vector.Int128
	for _, value := range values {
		want = want.Add(vector.Int128From(int64(value)))
	}
	if got := sum(values); got != want {
		t.Fatalf("%T: sum is %v, want %v", values, got, want)
	}
	checkGroupSums(t, func(i int) int64 { return int64(values[i]) }, func(sums []int64, groups []int32) { sumByGroup(sums, groups, values) })

	peaks, flip := noise[uint64](t, 1+t.IntN(2*t.n+1)), t.Uint64()
	groups, wantPeaks := t.rowsBelow(len(peaks), t.n), slices.Clone(peaks)
	for i, group := range groups {
		wantPeaks[group] = max(wantPeaks[group], uint64(values[i])^flip)
	}
	if raise(peaks, groups, values, flip); !slices.Equal(peaks, wantPeaks) {
		t.Fatalf("%T: wrong peaks", values)
	}
}

func checkGroupSums(t trial, value func(row int) int64, add func([]int64, []int32)) {
	for _, count := range []int{1, 3, 4, 5, 8, 9, 64, 65, 40_000} {
		sums, groups := noise[int64](t, count), t.rowsBelow(count, t.n)
		want := slices.Clone(sums)
		for i, group := range groups {
			want[group] += value(i)
		}
		if add(sums, groups); !slices.Equal(sums, want) {
			t.Fatalf("wrong sums of %d groups", count)
		}
		if t.n > 0 && count > 8 {
			groups[t.IntN(t.n)] = int32(count)
			t.wantPanic("a group out of range", func() { add(sums, groups) })
		}
	}
}

func checkFloatSum(t trial) {
	values, want := noise[float64](t, t.n), 0.0
	for i := range values {
		values[i] = t.Float64()
		want += values[i]
	}
	got := kernels.SumFloat64(values)
	defer kernels.Use(kernels.Portable)()
	if math.Abs(got-want) > 1e-9 || got != kernels.SumFloat64(values) {
		t.Fatalf("sum is %v, want %v", got, want)
	}
}

func FuzzGroupKeys(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkPackBits(t, kernels.PackBitsInt8)
		checkPackBits(t, kernels.PackBitsInt16)
		checkPackBits(t, kernels.PackBitsInt32)
		checkPackBits(t, kernels.PackBitsInt64)
		checkRuns(t)
		checkConfirm(t, 3)
		checkConfirm(t, 40_000)
	})
}

func checkPackBits[T int8 | int16 | int32 | int64](t trial, pack func([]uint64, []T, int64, uint)) {
	values, words, low, shift, mask := noise[T](t, t.n), noise[uint64](t, t.n), t.Int64(), t.UintN(64), t.Uint64()
	want := slices.Clone(words)
	for i, value := range values {
		want[i] |= uint64(int64(value)-low) << shift
	}
	if pack(words, values, low, shift); !slices.Equal(words, want) {
		t.Fatalf("%T: packed wrongly", values)
	}
	for i := range want {
		want[i] = want[i]>>shift&mask + uint64(low)
	}
	if kernels.UnpackBits(words, low, shift, mask); !slices.Equal(words, want) {
		t.Fatal("unpacked wrongly")
	}
}

func checkRuns(t trial) {
	words, mask, runs := noise[uint64](t, t.n), noise[uint64](t, vector.BitmapWords(t.n)), noise[int32](t, t.n)
	for i := range words {
		words[i] &= 1 << 63
	}
	before, run := slices.Clone(mask), t.Int32N(100)-1
	kernels.MarkChanges(mask, words)
	kernels.NumberRuns(runs, mask, run)
	for i := range words {
		changes := bitAt(before, i) || i > 0 && words[i] != words[i-1]
		if changes {
			run++
		}
		if bitAt(mask, i) != changes || runs[i] != run {
			t.Fatalf("row %d: marked %v in run %d, want %v and %d", i, bitAt(mask, i), runs[i], changes, run)
		}
	}
}

func checkConfirm(t trial, keys int) {
	stride := 1 + t.IntN(3)
	stored, ids, words := noise[uint64](t, (keys-1)*stride+1), t.rowsBelow(keys, t.n), noise[uint64](t, t.n)
	want := make([]bool, t.n)
	for i := range ids {
		switch t.IntN(3) {
		case 0:
			words[i], want[i] = stored[int(ids[i])*stride], true
		case 1:
			ids[i], words[i] = -1-t.Int32N(13), stored[0]
		}
	}
	before := slices.Clone(ids)
	kernels.Confirm(ids, words, stored, stride)
	for i, id := range ids {
		if want[i] && id != before[i] || !want[i] && id >= 0 {
			t.Fatalf("row %d: id %d became %d", i, before[i], id)
		}
	}
}
