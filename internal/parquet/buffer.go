package parquet

import "github.com/oribi-db/oribi/internal/memory"

// padding is the capacity that a buffer has past its contents, so that decoders may load whole words.
const padding = 64

// A buffer is memory that is reused from page to page. Without an account it lies on the Go heap.
//
// It starts and ends on a word, so the capacity of any slice of it tells how that slice is aligned.
type buffer struct {
	account *memory.Account
	words   []uint64
}

// resize returns size bytes with arbitrary contents, and ends the use of those that it returned before.
func (b *buffer) resize(size int) ([]byte, error) {
	if need := roundUp(size+padding) / 8; need > len(b.words) {
		if b.words != nil {
			need += need / 4 // pages differ a little in size
		}
		b.free()
		var err error
		if b.words, err = memory.Alloc[uint64](b.account, need); err != nil {
			return nil, err
		}
	}
	return memory.Cast[byte](b.words)[:size], nil
}

func (b *buffer) free() {
	memory.Free(b.account, b.words)
	b.words = nil
}

// roundUp rounds a size up to whole words.
func roundUp(size int) int { return (size + 7) &^ 7 }
