package vector

import "encoding/binary"

// MaxInline is the length of the longest string that fits inside its view.
const MaxInline = 12

// A View is a string in Arrow's 16-byte layout, which holds no Go pointer.
//
//	short  | length 4 | bytes, padded with zeros 12          |
//	long   | length 4 | first bytes 4 | buffer 4 | offset 4 |
//
// Two short strings are equal exactly when their views are.
type View [16]byte

// ShortView returns the view of a string of at most MaxInline bytes.
func ShortView(text []byte) (view View) {
	view[0] = byte(len(text))
	copy(view[4:], text)
	return view
}

// LongView returns the view of a string of more than MaxInline bytes that lies at offset in a buffer.
func LongView(text []byte, buffer, offset int) (view View) {
	binary.LittleEndian.PutUint64(view[:8], uint64(len(text))|uint64(binary.LittleEndian.Uint32(text))<<32)
	binary.LittleEndian.PutUint64(view[8:], uint64(buffer)|uint64(offset)<<32)
	return view
}

// ViewOf returns the view of a string of any length that lies at offset in a buffer.
func ViewOf(text []byte, buffer, offset int) View {
	if len(text) <= MaxInline {
		return ShortView(text)
	}
	return LongView(text, buffer, offset)
}

// Len returns the string's length in bytes.
func (w *View) Len() int { return int(binary.LittleEndian.Uint32(w[:4])) }

// Head returns the first eight bytes: the length and the start of the string.
func (w *View) Head() uint64 { return binary.LittleEndian.Uint64(w[:8]) }

// Tail returns the last eight bytes: the rest of a short string, or where a long one lies.
func (w *View) Tail() uint64 { return binary.LittleEndian.Uint64(w[8:]) }

// Bytes returns the string, which points into w itself if it is short.
func (w *View) Bytes(buffers [][]byte) []byte {
	n := binary.LittleEndian.Uint32(w[:4])
	if n <= MaxInline {
		return w[4 : 4+n]
	}
	at := binary.LittleEndian.Uint64(w[8:])
	return buffers[uint32(at)][at>>32:][:n]
}

// AddString returns a view of a copy of text. v must be a view vector in its
// own storage, whose Buffers only AddString has changed since Reset.
func (v *Vector) AddString(text []byte) View {
	if len(text) <= MaxInline {
		return ShortView(text)
	}
	last := len(v.Buffers) - 1
	if last < 0 || cap(v.Buffers[last])-len(v.Buffers[last]) < len(text) {
		v.addBuffer(len(text))
		last++
	}
	offset := len(v.Buffers[last])
	v.Buffers[last] = append(v.Buffers[last], text...)
	return LongView(text, last, offset)
}

func (v *Vector) addBuffer(need int) {
	const firstSize, maxDoublings = 256, 12
	own, index := v.own(), len(v.Buffers)
	if index == len(own.buffers) {
		own.buffers = append(own.buffers, nil)
	}
	if cap(own.buffers[index]) < need {
		own.buffers[index] = make([]byte, 0, max(need, firstSize<<min(2*index, maxDoublings)))
	}
	own.buffers[index] = own.buffers[index][:0]
	v.Buffers = own.buffers[: index+1 : index+1]
}
