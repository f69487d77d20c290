package vector

import "math/bits"

// A Bitmap holds one bit for each row, in Arrow's order. Bits past the last row are arbitrary.
type Bitmap []uint64

// BitmapWords returns the length of a bitmap for n rows.
func BitmapWords(n int) int { return (n + 63) / 64 }

// Get reports whether a row's bit is set.
func (b Bitmap) Get(row int) bool { return b[row>>6]>>(row&63)&1 != 0 }

// Set sets a row's bit.
func (b Bitmap) Set(row int) { b[row>>6] |= 1 << (row & 63) }

// Clear clears a row's bit.
func (b Bitmap) Clear(row int) { b[row>>6] &^= 1 << (row & 63) }

// Fill sets every bit.
func (b Bitmap) Fill() {
	for i := range b {
		b[i] = ^uint64(0)
	}
}

// And clears the bits that other lacks. A nil other, like a nil validity, has every bit set.
func (b Bitmap) And(other Bitmap) {
	for i, word := range other[:min(len(b), len(other))] {
		b[i] &= word
	}
}

// AndNot clears the bits that other has.
func (b Bitmap) AndNot(other Bitmap) {
	for i, word := range other[:min(len(b), len(other))] {
		b[i] &^= word
	}
}

// Or sets the bits that other has.
func (b Bitmap) Or(other Bitmap) {
	for i, word := range other[:min(len(b), len(other))] {
		b[i] |= word
	}
}

// Invert flips every bit.
func (b Bitmap) Invert() {
	for i := range b {
		b[i] = ^b[i]
	}
}

// Count returns how many of the first n bits are set.
func (b Bitmap) Count(n int) int {
	count := 0
	for _, word := range b[:n/64] {
		count += bits.OnesCount64(word)
	}
	if rest := n % 64; rest > 0 {
		count += bits.OnesCount64(b[n/64] << (64 - rest))
	}
	return count
}

// Unset iterates over the rows, of the first n, whose bit is clear. A nil bitmap has none.
func (b Bitmap) Unset(n int) func(yield func(row int) bool) { return b.rows(n, ^uint64(0)) }

// Rows iterates over the rows, of the first n, whose bit is set. A nil bitmap has none.
func (b Bitmap) Rows(n int) func(yield func(row int) bool) { return b.rows(n, 0) }

func (b Bitmap) rows(n int, flip uint64) func(yield func(row int) bool) {
	return func(yield func(int) bool) {
		for i, word := range b {
			for word ^= flip; word != 0; word &= word - 1 {
				if row := i*64 + bits.TrailingZeros64(word); row >= n || !yield(row) {
					return
				}
			}
		}
	}
}

// Copy copies n bits of from, starting at fromRow, to b, starting at row. A nil from has every bit set.
func (b Bitmap) Copy(row int, from Bitmap, fromRow, n int) {
	for n > 0 {
		count := min(n, 64-row&63, 64-fromRow&63)
		mask := ^uint64(0) >> (64 - count)
		chunk := mask
		if from != nil {
			chunk &= from[fromRow>>6] >> (fromRow & 63)
		}
		b[row>>6] = b[row>>6]&^(mask<<(row&63)) | chunk<<(row&63)
		row, fromRow, n = row+count, fromRow+count, n-count
	}
}
