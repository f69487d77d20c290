package function

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// highBits has the bit of each byte that only characters beyond ASCII use.
const highBits = 0x8080808080808080

func characters(s string) int64 {
	count, bytes := len(s), memory.AsBytes(s)
	if len(s) < 8 {
		for _, b := range bytes {
			count -= continuations(uint64(b))
		}
		return int64(count)
	}
	for i := 0; i+8 <= len(bytes); i += 8 {
		count -= continuations(binary.LittleEndian.Uint64(bytes[i:]))
	}
	return int64(count - continuations(binary.LittleEndian.Uint64(bytes[len(s)-8:])>>(64-len(s)%8*8)))
}

// continuations counts the bytes of a word that go on with a character: those that start with the bits 10.
func continuations(word uint64) int { return bits.OnesCount64(word &^ (word << 1) & highBits) }

func byteCount(s string) int64 { return int64(len(s)) }

// skip returns where the first count characters of s end.
func skip(s string, count int64) (end int) {
	if count >= int64(len(s)) {
		return len(s)
	}
	for bytes := memory.AsBytes(s); count > 0 && end+8 <= len(s) && binary.LittleEndian.Uint64(bytes[end:])&highBits == 0; {
		step := min(count, 8)
		end, count = end+int(step), count-step
	}
	for ; count > 0 && end < len(s); count-- {
		for end++; end < len(s) && !utf8.RuneStart(s[end]); {
			end++
		}
	}
	return end
}

// farAway is a position beyond any string, to which a length can still be added.
const farAway = 1 << 60

// boundary returns the offset that is |count| characters from the start, or from the end.
func boundary(s string, count int64, fromEnd bool) int {
	if count = max(count, -max(count, -farAway)); fromEnd {
		count = characters(s) - count
	}
	return skip(s, count)
}

// substring takes a negative length to mean the characters before start.
func substring(c *Call, s string, start, length int64) text {
	first, length := min(max(start, -farAway), farAway)-1, min(max(length, -farAway), farAway)
	if start < 0 {
		first += characters(s) + 1
	}
	first, last := max(min(first, first+length), 0), max(first, first+length)
	from := skip(s, first)
	return c.part(s, from, from+skip(s[from:], last-first))
}

// sliceASCII is substring for a constant start and length within the first 8 bytes,
// which it cuts out of one word unless they are not ASCII.
func sliceASCII(c *Call) bool {
	const wordBytes, headBytes = 8, 4
	if len(c.args) < 3 || c.args[1].Len > 1 || c.args[2].Len > 1 {
		return false
	}
	start, length := c.args[1].Value(0).Int.Lo-1, c.args[2].Value(0).Int.Lo
	if start >= wordBytes || length > wordBytes-start {
		return false
	}
	a, end := &c.args[0], int(start+length)
	kept := ^uint64(0) >> (64 - 8*end)
	views, out := vector.Values[vector.View](&a.Vector), results[text](c)
	for row := range views {
		view := &views[row]
		word := binary.LittleEndian.Uint64(view[4:])
		if end > headBytes && view.Len() > vector.MaxInline {
			word = binary.LittleEndian.Uint64(view.Bytes(a.Buffers))
		}
		if word &= kept; word&highBits != 0 {
			c.row = row
			out[row] = substring(c, c.stringAt(0), int64(start)+1, int64(length))
			continue
		}
		word >>= 8 * start
		out[row] = text{uint64(max(min(view.Len(), end)-int(start), 0)) | word<<32, word >> 32}
	}
	return true
}
