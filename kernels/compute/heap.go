package compute

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// A StringHeap keeps long strings in an account's blocks, which start small, double, and never move.
type StringHeap struct {
	Account *memory.Account
	// Buffers are what the views that Add returns point into.
	Buffers [][]byte
	// Size is the length of all the strings.
	Size int

	room int // left in the last buffer
}

// Add returns a view of a copy of the string that view shows in buffers.
func (h *StringHeap) Add(view *vector.View, buffers [][]byte) (vector.View, error) {
	const firstBlock, largestBlock = 256, 2 << 20
	if view.Len() <= vector.MaxInline {
		return *view, nil
	}
	text := view.Bytes(buffers)
	if len(text) > h.room {
		block, err := memory.Alloc[byte](h.Account, max(len(text), min(max(h.Size, firstBlock), largestBlock)))
		if err != nil {
			return vector.View{}, err
		}
		h.Buffers, h.room = append(h.Buffers, block), len(block)
	}
	last := len(h.Buffers) - 1
	offset := len(h.Buffers[last]) - h.room
	copy(h.Buffers[last][offset:], text)
	h.room, h.Size = h.room-len(text), h.Size+len(text)
	return vector.LongView(text, last, offset), nil
}

// Free drops all strings. The heap may be used again.
func (h *StringHeap) Free() {
	for _, block := range h.Buffers {
		memory.Free(h.Account, block)
	}
	*h = StringHeap{Account: h.Account}
}
