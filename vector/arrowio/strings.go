package arrowio

import (
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

func (c *Column) importStrings() {
	switch {
	case c.shape == shapeViews && !c.irregular:
		c.setDirect(vector.KindView)
	case c.shape != shapeBytes:
		c.convert = c.copyStrings
	case c.width == 4:
		c.text, c.convert = [][]byte{c.extra}, c.viewStrings
	default:
		for start := 0; start <= len(c.extra); start += largeWindow {
			c.text = append(c.text, c.extra[start:])
		}
		c.convert = c.viewLargeStrings
	}
}

func (c *Column) viewStrings(out *vector.Vector, start, n int, rows []int32) {
	out.Reset(vector.KindView, n)
	out.Buffers = c.text
	if n > 0 {
		kernels.OffsetsToViews(vector.Values[vector.View](out), c.extra, memory.Cast[int32](c.slots)[start:], rows)
	}
}

// A view's offset has 32 bits, so the bytes of large strings are listed as a buffer once for each largeWindow of them.
const largeWindow = math.MaxInt32

func (c *Column) viewLargeStrings(out *vector.Vector, start, n int, rows []int32) {
	out.Reset(vector.KindView, n)
	out.Buffers = c.text
	views, offsets := vector.Values[vector.View](out), memory.Cast[int64](c.slots)
	if rows == nil && len(c.text) == 1 {
		var narrow [256 + 1]int32
		for ; len(views) > 0; views, start = views[n:], start+n {
			n = min(len(views), len(narrow)-1)
			kernels.ConvertInt64ToInt32(narrow[:], offsets[start:][:n+1])
			kernels.OffsetsToViews(views[:n], c.extra, narrow[:n+1], nil)
		}
	}
	for i := range views {
		row := rowAt(start, i, rows)
		offset := int(offsets[row])
		views[i] = vector.ViewOf(c.extra[offset:offsets[row+1]], offset/largeWindow, offset%largeWindow)
	}
}

func (c *Column) copyStrings(out *vector.Vector, start, n int, rows []int32) {
	out.Reset(vector.KindView, n)
	views := vector.Values[vector.View](out)
	for i := range views {
		views[i] = vector.View{}
		if row := rowAt(start, i, rows); !c.isNull(row) {
			views[i] = out.AddString(c.bytes(row))
		}
	}
}
