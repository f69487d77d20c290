package kernels_test

import (
	"testing"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/internal/guard"
	"github.com/oribi-db/oribi/vector"
)

func FuzzOffsetsToViews(f *testing.F) {
	fuzzTiers(f, func(t trial) {
		offsets := guard.Make[int32](t, t.n+2)
		for i := range offsets[1:] {
			offsets[i+1] = offsets[i] + t.Int32N(20)
		}
		text, rows := noise[byte](t, int(offsets[t.n+1])), t.rowsBelow(t.n+1, t.n+1)
		all, picked := noise[vector.View](t, t.n+1), noise[vector.View](t, t.n+1)
		kernels.OffsetsToViews(all, text, offsets, nil)
		kernels.OffsetsToViews(picked, text, offsets, rows)
		for i, row := range rows {
			if want := vector.ViewOf(text[offsets[i]:offsets[i+1]], 0, int(offsets[i])); all[i] != want || picked[i] != all[row] {
				t.Fatalf("view %d is %x, want %x; picked %x, want %x", i, all[i], want, picked[i], all[row])
			}
		}
		rows[t.IntN(len(rows))] = []int32{-1, int32(t.n + 1)}[t.IntN(2)]
		t.wantPanic("a bad row", func() { kernels.OffsetsToViews(picked, text, offsets, rows) })
		t.wantPanic("too few offsets", func() { kernels.OffsetsToViews(all, text, offsets[1:], nil) })
	})
}
