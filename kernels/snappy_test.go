package kernels_test

import (
	"bytes"
	"testing"

	"github.com/klauspost/compress/snappy"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
)

// repetitive returns noise mixed with repeats of every length and distance, or else numbers of a few bytes.
func repetitive(t trial) []byte {
	text := noise[byte](t, 8*t.n)
	if width, used := 4<<t.IntN(2), 1+t.IntN(4); t.IntN(2) == 0 {
		for i := range text {
			if i%width >= used {
				text[i] = 0
			}
		}
		return text
	}
	for at := 1; at < len(text); at += t.IntN(1 << t.IntN(8)) {
		distance := 1 + t.IntN(min(at, 1<<t.IntN(14)))
		for end := min(len(text), at+t.IntN(1<<t.IntN(8))); at < end; at++ {
			text[at] = text[at-distance]
		}
	}
	return text
}

func FuzzSnappy(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		for range 8 {
			text := repetitive(t)
			compressed, out := guard.Copy(t, snappy.Encode(nil, text)), noise[byte](t, len(text))
			// The block is whole at first, and then more and more damaged.
			for range 6 {
				want, err := snappy.DecodeStrict(nil, compressed)
				valid := err == nil && len(want) == len(out)
				if ok := kernels.DecodeSnappy(out, compressed, t.IntN(2) == 0); ok != valid || ok && !bytes.Equal(out, want) {
					t.Fatalf("decoded: %v, but the reference's error is %v, or its bytes differ", ok, err)
				}
				compressed[min(len(compressed)-1, 3+t.IntN(len(compressed)))] = byte(t.Uint32())
			}
		}
	})
}
