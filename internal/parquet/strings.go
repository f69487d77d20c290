package parquet

import (
	"encoding/binary"
	"errors"
	"unicode/utf8"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// lengthSize is the size of the length before each plain string.
const lengthSize = 4

var errNotUTF8 = errors.New("a string is not valid UTF-8")

// A stringCursor walks forward through plain strings, and makes views that point at them.
type stringCursor struct {
	buffers [1][]byte // the strings, in a padded buffer
	index   int       // of the string at offset
	offset  int
	isText  bool
}

func newStringCursor(c *column, plain []byte) stringCursor {
	return stringCursor{buffers: [1][]byte{plain}, isText: c.sqlType == types.String}
}

// skipTo moves forward to a string.
func (s *stringCursor) skipTo(index int) error {
	plain, offset := s.buffers[0], s.offset
	for range index - s.index {
		if offset+lengthSize > len(plain) {
			return errShortPage
		}
		offset += lengthSize + int(binary.LittleEndian.Uint32(plain[offset:]))
	}
	s.index, s.offset = index, offset
	return nil
}

// read fills out with the strings from first on.
func (s *stringCursor) read(out *vector.Vector, first int) error {
	if err := s.skipTo(first); err != nil {
		return err
	}
	start := s.offset
	end, ok := makeViews(memory.Cast[[2]uint64](out.Data), s.buffers[0], start)
	if !ok {
		return errShortPage
	}
	s.index, s.offset = first+out.Len, end
	return s.finish(out, start, end)
}

// pick fills out with the strings at first plus each of picks, which do not decrease.
func (s *stringCursor) pick(out *vector.Vector, first int, picks []int32) error {
	views := memory.Cast[[2]uint64](out.Data)
	start, end := s.offset, s.offset
	for i, pick := range picks {
		if err := s.skipTo(first + int(pick)); err != nil {
			return err
		}
		var ok bool
		if end, ok = makeViews(views[i:i+1], s.buffers[0], s.offset); !ok {
			return errShortPage
		}
	}
	return s.finish(out, start, end)
}

// finish completes a vector whose strings lie between start and end.
func (s *stringCursor) finish(out *vector.Vector, start, end int) error {
	out.Buffers = s.buffers[:]
	if !s.isText {
		return nil
	}
	return checkText(out, s.buffers[0][start:end])
}

// makeViews fills views with the plain strings at offset, and returns where they end.
func makeViews(views [][2]uint64, plain []byte, offset int) (end int, ok bool) {
	padded := plain[:cap(plain)]
	for i := range views {
		if offset > len(plain) {
			return 0, false
		}
		// A plain string starts as its view does: the length, then the bytes.
		stored := (*[16]byte)(padded[offset:])
		head := binary.LittleEndian.Uint64(stored[:8])
		length := uint32(head)
		if length > vector.MaxInline {
			views[i] = [2]uint64{head, uint64(offset+lengthSize) << 32}
		} else {
			mask := &inlineMasks[length]
			views[i] = [2]uint64{head & mask[0], binary.LittleEndian.Uint64(stored[8:]) & mask[1]}
		}
		offset += lengthSize + int(length)
	}
	return offset, offset <= len(plain)
}

// inlineMasks keep, for each length, the bytes of a view that a short string uses.
var inlineMasks = func() (masks [vector.MaxInline + 1][2]uint64) {
	for length := range masks {
		for i := range lengthSize + length {
			masks[length][i/8] |= 0xff << (i % 8 * 8)
		}
	}
	return masks
}()

// checkText verifies that the strings of v, which all lie within span, are UTF-8.
func checkText(v *vector.Vector, span []byte) error {
	const sparseBytesPerString = 256
	if len(span) <= v.Len*sparseBytesPerString && isASCII(span) {
		return nil
	}
	views := vector.Values[vector.View](v)
	for i := range views {
		if !utf8.Valid(views[i].Bytes(v.Buffers)) {
			return errNotUTF8
		}
	}
	return nil
}

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 32; text = text[32:] {
		seen |= binary.LittleEndian.Uint64(text) | binary.LittleEndian.Uint64(text[8:]) |
			binary.LittleEndian.Uint64(text[16:]) | binary.LittleEndian.Uint64(text[24:])
	}
	for _, last := range text {
		seen |= uint64(last)
	}
	return seen&0x8080808080808080 == 0
}

func convertStrings(c *column, out *vector.Vector, plain []byte) error {
	cursor := newStringCursor(c, plain)
	return cursor.read(out, 0)
}

func convertFixedStrings(c *column, out *vector.Vector, plain []byte) error {
	views := vector.Values[vector.View](out)
	for i := range views {
		if text := plain[i*c.width:][:c.width]; c.width <= vector.MaxInline {
			views[i] = vector.ShortView(text)
		} else {
			views[i] = vector.LongView(text, 0, i*c.width)
		}
	}
	out.Buffers = [][]byte{plain}
	if c.sqlType != types.String {
		return nil
	}
	return checkText(out, plain)
}
