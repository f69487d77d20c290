package arrowio

import (
	"encoding/binary"

	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/oribi-db/oribi/vector"
)

// An opaque value is serialized as a marker and, unless it is NULL:
//
//	boolean          a byte
//	fixed width      its bytes
//	string           its length as a uvarint, its bytes
//	list, map        its length as a uvarint, each element
//	struct           each field
//	union            the member's position as a byte, the member
//	dictionary, run  the value that it refers to
const (
	markNull byte = iota
	markValue
)

// serializeRows is the converter of opaque columns.
func (c *Column) serializeRows(out *vector.Vector, start, n int, rows []int32) {
	out.Reset(vector.KindView, n)
	views := vector.Values[vector.View](out)
	var value []byte
	for i := range views {
		value = c.serialize(value[:0], rowAt(start, i, rows))
		views[i] = out.AddString(value)
	}
}

func (l *layout) serialize(out []byte, row int) []byte {
	if l.isNull(row) {
		return append(out, markNull)
	}
	out = append(out, markValue)
	switch l.shape {
	case shapeBits:
		if bitutil.BitIsSet(l.slots, l.offset+row) {
			return append(out, 1)
		}
		return append(out, 0)
	case shapeFixed:
		return append(out, l.bytes(row)...)
	case shapeBytes, shapeViews:
		text := l.bytes(row)
		return append(binary.AppendUvarint(out, uint64(len(text))), text...)
	case shapeList, shapeListView, shapeFixedList:
		start, end := l.span(row)
		out = binary.AppendUvarint(out, uint64(end-start))
		for element := start; element < end; element++ {
			out = l.children[0].serialize(out, element)
		}
		return out
	case shapeStruct:
		for _, field := range l.children {
			out = field.serialize(out, l.offset+row)
		}
		return out
	case shapeSparseUnion, shapeDenseUnion:
		child, childRow := l.member(row)
		return l.children[child].serialize(append(out, byte(child)), childRow)
	}
	return l.values().serialize(out, l.valueRow(row))
}

// skip returns what follows the serialized value at the start of in.
func (a *assembler) skip(in []byte) []byte {
	if in[0] == markNull {
		return in[1:]
	}
	in = in[1:]
	switch a.shape {
	case shapeBits:
		return in[1:]
	case shapeFixed:
		return in[a.width:]
	case shapeBytes, shapeViews:
		n, rest := readLength(in)
		return rest[n:]
	case shapeList, shapeListView, shapeFixedList:
		n, rest := readLength(in)
		for range n {
			rest = a.children[0].skip(rest)
		}
		return rest
	case shapeStruct:
		for _, field := range a.children {
			in = field.skip(in)
		}
		return in
	case shapeSparseUnion, shapeDenseUnion:
		return a.children[in[0]].skip(in[1:])
	}
	return a.children[len(a.children)-1].skip(in)
}

func readLength(in []byte) (n int, rest []byte) {
	length, size := binary.Uvarint(in)
	return int(length), in[size:]
}
