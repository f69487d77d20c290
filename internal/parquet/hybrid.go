package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/bitpack"

	"github.com/oribi-db/oribi/vector"
)

// A hybrid walks forward through runs of repeated and of bit-packed numbers,
// the encoding of dictionary codes, definition levels and booleans.
type hybrid struct {
	rest  []byte // the runs after the current one, in a padded buffer
	width int    // in bits

	start, end int    // which numbers the current run holds
	packed     []byte // the run's bits and everything after them, or nil if it repeats value
	value      int32
}

// seek moves to the run that holds a number.
func (h *hybrid) seek(index int) error {
	for index >= h.end {
		header, size := binary.Uvarint(h.rest)
		if size <= 0 || header > math.MaxUint32 {
			return errShortPage
		}
		count, body := int(header>>1), h.rest[size:]
		if header&1 == 0 {
			size = (h.width + 7) / 8
			if size > len(body) {
				return errShortPage
			}
			h.packed, h.value = nil, int32(uint64(binary.LittleEndian.Uint32(body[:4]))&(1<<(8*size)-1))
		} else {
			size, count = count*h.width, count*8
			if size > len(body) { // a writer may leave out the end of the last group
				size, count = len(body), len(body)*8/h.width
			}
			h.packed, h.value = body[:cap(body)], 0
			if h.width == 0 {
				h.packed = nil
			}
		}
		h.rest, h.start, h.end = body[size:], h.end, h.end+count
	}
	return nil
}

// at returns a number of the current run, which must be bit-packed.
func (h *hybrid) at(index int) int32 {
	bit := (index - h.start) * h.width
	return int32(binary.LittleEndian.Uint64(h.packed[bit>>3:]) >> (bit & 7) & (1<<(h.width&63) - 1))
}

// read fills out with the numbers from first on.
func (h *hybrid) read(out []int32, first int) error {
	for len(out) > 0 {
		if err := h.seek(first); err != nil {
			return err
		}
		part := out[:min(len(out), h.end-first)]
		if h.packed == nil {
			for i := range part {
				part[i] = h.value
			}
		} else {
			// Only every eighth number starts on a byte.
			lead := min(len(part), (h.start-first)&7)
			for i := range lead {
				part[i] = h.at(first + i)
			}
			if lead < len(part) {
				bitpack.Unpack(part[lead:], h.packed[(first+lead-h.start)/8*h.width:], uint(h.width))
			}
		}
		out, first = out[len(part):], first+len(part)
	}
	return nil
}

// pick fills out with the numbers at first plus each of picks, which do not decrease.
func (h *hybrid) pick(out []int32, first int, picks []int32) error {
	for i, pick := range picks {
		index := first + int(pick)
		if index >= h.end {
			if err := h.seek(index); err != nil {
				return err
			}
		}
		if h.packed == nil {
			out[i] = h.value
		} else {
			out[i] = h.at(index)
		}
	}
	return nil
}

// readBits fills out with the first n numbers, whose width must be 1.
func (h *hybrid) readBits(out vector.Bitmap, n int) error {
	clear(out)
	for row := 0; row < n; {
		if err := h.seek(row); err != nil {
			return err
		}
		end := min(n, h.end)
		switch {
		case h.packed != nil:
			for ; row < end; row += 64 {
				word := [1]uint64{binary.LittleEndian.Uint64(h.packed[(row-h.start)/8:])}
				out.Copy(row, word[:], 0, min(64, end-row))
			}
		case h.value == 1:
			out.Copy(row, nil, 0, end-row)
		case h.value != 0:
			return damaged("%d is not a bit", h.value)
		}
		row = end
	}
	return nil
}

// cutRuns splits off runs of bits that start with their size.
func cutRuns(body []byte) (runs hybrid, rest []byte, err error) {
	if len(body) < lengthSize {
		return hybrid{}, nil, errShortPage
	}
	size, body := int(binary.LittleEndian.Uint32(body)), body[lengthSize:]
	if size > len(body) {
		return hybrid{}, nil, errShortPage
	}
	return hybrid{rest: body[:size], width: 1}, body[size:], nil
}
