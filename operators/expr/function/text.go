package function

import (
	"encoding/binary"
	"fmt"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// A text is a STRING result: a vector.View as two words, which Go passes in registers.
type text struct{ head, tail uint64 }

// shortText is vector.ShortView by overlapping loads, since a copy of varying length costs more than most functions.
func shortText(bytes []byte) text {
	n := uint64(len(bytes))
	switch {
	case n >= 8:
		last := binary.LittleEndian.Uint64(bytes[n-8:])
		return text{n | uint64(binary.LittleEndian.Uint32(bytes))<<32, last >> (8 * (vector.MaxInline - n))}
	case n >= 4:
		last := uint64(binary.LittleEndian.Uint32(bytes[n-4:]))
		return text{n | uint64(binary.LittleEndian.Uint32(bytes))<<32, last >> (8 * (8 - n))}
	case n > 0:
		return text{head: n | (uint64(bytes[0])|uint64(bytes[n/2])<<(8*(n/2))|uint64(bytes[n-1])<<(8*(n-1)))<<32}
	}
	return text{}
}

// longText is vector.LongView, with the buffer and the offset as one word.
func longText(bytes []byte, place uint64) text {
	return text{uint64(len(bytes)) | uint64(binary.LittleEndian.Uint32(bytes))<<32, place}
}

// Strings are built in memory that no budget accounts for, so there are limits to one, and to those of a batch.
const (
	maxTextBytes  = 64 << 20
	maxBatchBytes = 512 << 20
)

var errTooLong = fmt.Errorf("the result is too long: the limit is %d MiB for a string, and %d MiB for those of a batch",
	maxTextBytes>>20, maxBatchBytes>>20)

func (c *Call) room() int { return min(maxTextBytes, maxBatchBytes-c.textBytes) }

// hasRoom reports whether the current row may have a string of count times size bytes. If not, the row fails.
func (c *Call) hasRoom(count int64, size int) bool {
	return count <= int64(c.room()/size) || c.check(errTooLong)
}

// scratch returns an empty buffer, to build a string in and pass to Call.built.
func (c *Call) scratch() []byte { return c.buffer[:0] }

// built returns a string that was built in Call.scratch.
func (c *Call) built(buffer []byte) text {
	if cap(buffer) > cap(c.buffer) {
		c.buffer = buffer
	}
	return c.copyText(memory.AsString(buffer))
}

// copyText returns a copy of s as a result.
func (c *Call) copyText(s string) text {
	bytes := memory.AsBytes(s)
	if len(s) <= vector.MaxInline {
		return shortText(bytes)
	}
	if len(s) > c.room() {
		c.check(errTooLong)
		return text{}
	}
	c.textBytes += len(s)
	view := c.out.AddString(bytes)
	return text{view.Head(), view.Tail()}
}

// part returns whole[start:end] without copying a long string. whole must be the
// first argument, and a function that uses part may not use copyText.
func (c *Call) part(whole string, start, end int) text {
	bytes := memory.AsBytes(whole[start:end])
	if len(bytes) <= vector.MaxInline {
		return shortText(bytes)
	}
	a := &c.args[0]
	if c.out.Buffers == nil {
		c.out.Buffers = a.Buffers
	}
	return longText(bytes, vector.Values[vector.View](&a.Vector)[min(c.row, a.Len-1)].Tail()+uint64(start)<<32)
}
