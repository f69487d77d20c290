package arrowio

import (
	"encoding/binary"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// A view's offset has 32 bits, so a larger buffer is listed once for each 2^windowBits bytes of it.
const windowBits = 31

func (c *Column) importStrings() {
	if c.shape == shapeViews && !c.irregular {
		c.setDirect(vector.KindView)
		return
	}
	if c.shape != shapeBytes {
		c.convert = c.copyStrings
		return
	}
	var windows [][]byte
	for start := 0; start <= len(c.extra); start += 1 << windowBits {
		windows = append(windows, c.extra[start:])
	}
	c.convert = func(out *vector.Vector, start, n int, rows []int32) {
		out.Reset(vector.KindView, n)
		out.Buffers = windows
		if views := memory.Cast[[2]uint64](out.Data); c.width == 4 {
			offsetsToViews(views, c.extra, memory.Cast[int32](c.slots)[start:], rows)
		} else {
			offsetsToViews(views, c.extra, memory.Cast[int64](c.slots)[start:], rows)
		}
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

// viewMasks says, for each short length and then for any long one, which bits of a view's
// head and tail hold text, and which of its tail hold the string's position.
var viewMasks = func() (masks [vector.MaxInline + 2]struct{ head, tail, position uint64 }) {
	for n := range vector.MaxInline + 1 {
		masks[n].head = (1<<(8*min(n, 4)) - 1) << 32
		masks[n].tail = 1<<(8*max(n-4, 0)) - 1
	}
	long := &masks[vector.MaxInline+1]
	long.head, long.position = masks[vector.MaxInline].head, ^uint64(0)
	return masks
}()

// offsetsToViews makes views of strings that stay in text. It reads twelve bytes of each
// and masks them, so that mixed lengths cost no mispredicted branch.
func offsetsToViews[T int32 | int64](views [][2]uint64, text []byte, offsets []T, rows []int32) {
	var padded [vector.MaxInline]byte
	for i := range views {
		row := rowAt(0, i, rows)
		start, n := uint64(offsets[row]), uint64(offsets[row+1]-offsets[row])
		first := &padded
		if rest := text[start:]; len(rest) >= vector.MaxInline {
			first = (*[vector.MaxInline]byte)(rest)
		} else {
			copy(padded[:], rest)
		}
		mask := &viewMasks[min(n, vector.MaxInline+1)]
		position := start>>windowBits | start&(1<<windowBits-1)<<32
		views[i][0] = n | uint64(binary.LittleEndian.Uint32(first[:]))<<32&mask.head
		views[i][1] = binary.LittleEndian.Uint64(first[4:])&mask.tail | position&mask.position
	}
}
