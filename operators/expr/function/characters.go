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
	count, rest := len(s), memory.AsBytes(s)
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		count -= bits.OnesCount64(word &^ (word << 1) & highBits) // bytes that start with 10 go on with a character
	}
	for _, b := range rest {
		if !utf8.RuneStart(b) {
			count--
		}
	}
	return int64(count)
}

func byteCount(s string) int64 { return int64(len(s)) }

// skip returns where the first count characters of s end.
func skip(s string, count int64) (end int) {
	if count >= int64(len(s)) {
		return len(s)
	}
	for ; count >= 8 && end+8 <= len(s) && binary.LittleEndian.Uint64(memory.AsBytes(s)[end:])&highBits == 0; count -= 8 {
		end += 8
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
		out[row][0] = byte(max(min(view.Len(), end)-int(start), 0))
		binary.LittleEndian.PutUint64(out[row][4:], word>>(8*start))
	}
	return true
}
