package kernels_test

import (
	"bytes"
	"math/big"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
	"github.com/oribi-db/oribi/vector"
)

func FuzzGather(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		for _, width := range []int{1, 2, 4, 8, 16} {
			count, stride := 1+t.IntN(300), width+t.IntN(20)
			rows, out := t.rowsBelow(count, t.n), noise[byte](t, t.n*width)
			if t.IntN(2) == 0 { // nearly consecutive, up to the last value
				for count = 0; count < t.n; count++ {
					rows[count] = int32(count + count/70)
				}
				count = 1 + max(t.n-1, 0)*71/70
			}
			check := func(name string, values []byte, stride int) {
				for i, row := range rows {
					if got, want := out[i*width:][:width], values[int(row)*stride:][:width]; !bytes.Equal(got, want) {
						t.Fatalf("%s, width %d: value %d is %x, want %x", name, width, i, got, want)
					}
				}
			}
			dense, strided := noise[byte](t, count*width), noise[byte](t, (count-1)*stride+width)
			kernels.Gather(out, dense, width, rows)
			check("Gather", dense, width)
			kernels.GatherStrided(out, strided, width, stride, rows)
			check("GatherStrided", strided, stride)
			scattered := noise[byte](t, len(strided))
			kernels.Scatter(scattered, out, width, stride, rows)
			check("Scatter", scattered, stride)
			if t.n > 0 {
				rows[t.IntN(t.n)] = []int32{-1, int32(count)}[t.IntN(2)]
				t.wantPanic("Gather of a bad row", func() { kernels.Gather(out, dense, width, rows) })
				t.wantPanic("Scatter to a bad row", func() { kernels.Scatter(scattered, out, width, stride, rows) })
			}
		}
		from, rows, out := noise[uint64](t, 5), t.rowsBelow(5*64, t.n), noise[uint64](t, vector.BitmapWords(t.n))
		kernels.GatherBits(out, from, rows)
		for i, row := range rows {
			if bitAt(out, i) != bitAt(from, int(row)) {
				t.Fatalf("GatherBits: bit %d is wrong", i)
			}
		}
	})
}

// littleEndian reads a signed integer of any width.
func littleEndian(value []byte) *big.Int {
	reversed := slices.Clone(value)
	slices.Reverse(reversed)
	x := new(big.Int).SetBytes(reversed)
	if reversed[0] >= 0x80 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
	}
	return x
}

func FuzzConvert(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		for from := vector.KindInt8; from.IsInteger(); from++ {
			for to := vector.KindInt8; to.IsInteger(); to++ {
				values, out := noise[byte](t, t.n*from.Width()), noise[byte](t, t.n*to.Width())
				kernels.Convert(out, to, values, from)
				for i := range t.n {
					kept := values[i*from.Width():][:min(from.Width(), to.Width())]
					if got, want := littleEndian(out[i*to.Width():][:to.Width()]), littleEndian(kept); got.Cmp(want) != 0 {
						t.Fatalf("%d to %d bytes: value %d is %v, want %v", from.Width(), to.Width(), i, got, want)
					}
				}
			}
		}
	})
}

func FuzzMinMax(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		checkMinMax(t, kernels.MinMaxInt8)
		checkMinMax(t, kernels.MinMaxInt16)
		checkMinMax(t, kernels.MinMaxInt32)
		checkMinMax(t, kernels.MinMaxInt64)
	})
}

func checkMinMax[T int8 | int16 | int32 | int64](t trial, minMax func([]T) (T, T)) {
	values := noise[T](t, t.n+1)
	for i := range values {
		values[i] /= 2
	}
	values[t.IntN(len(values))] *= 2
	if low, high := minMax(values); low != slices.Min(values) || high != slices.Max(values) {
		t.Fatalf("%T: got %d to %d, want %d to %d", low, low, high, slices.Min(values), slices.Max(values))
	}
}

func FuzzSelection(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		values, share := noise[int32](t, t.n), t.Float64()
		var want []int32
		for i := range values {
			if values[i] |= -1 << 31; t.Float64() < share*share {
				values[i], want = ^values[i], append(want, int32(i))
			}
		}
		mask := noise[uint64](t, vector.BitmapWords(t.n))
		kernels.NonNegative(mask, values)
		if rest := t.n % 64; rest > 0 {
			mask[len(mask)-1] |= t.Uint64() << rest
		}
		if got := kernels.SelectSet(guard.Make[int32](t, t.n), mask, t.n); !slices.Equal(got, want) {
			t.Fatalf("got rows %v, want %v", got, want)
		}
	})
}

func FuzzExpandRuns(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		rows, starts, ends := t.rowsBelow(1000, t.n), t.rowsBelow(1000, t.n), t.rowsBelow(1+t.IntN(40), t.n)
		var got, want [][2]int32
		for i := range ends {
			ends[i] += starts[i]
			for position := starts[i]; position < ends[i]; position++ {
				want = append(want, [2]int32{rows[i], position})
			}
		}
		room := 1 + t.IntN(100) + kernels.ExpandSlack
		left, right := noise[int32](t, room), noise[int32](t, room)
		for next := 0; next < t.n; {
			done, count := kernels.ExpandRuns(left, right, rows[next:], starts[next:], ends[next:])
			for i := range count {
				got = append(got, [2]int32{left[i], right[i]})
			}
			next += done
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got pairs %v, want %v", got, want)
		}
	})
}
