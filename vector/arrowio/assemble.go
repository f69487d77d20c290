package arrowio

import (
	"encoding/binary"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	arrowmemory "github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi/vector"
)

var serializedNull = []byte{markNull}

// An assembler collects the buffers of one array. They are named as in a layout.
type assembler struct {
	format
	declared      arrow.DataType // with any extension
	length, nulls int
	valid         []byte // nil until a row is NULL
	slots, extra  []byte
	children      []*assembler
	indices       map[string]int // of a dictionary's values so far
}

func newAssembler(dataType arrow.DataType) *assembler {
	a := &assembler{format: formatOf(dataType), declared: dataType}
	for _, childType := range a.childTypes {
		a.children = append(a.children, newAssembler(childType))
	}
	return a
}

// growBits returns a bitmap with room for n bits, where the added ones are set.
func growBits(bits []byte, n int) []byte {
	for len(bits)*8 < n {
		bits = append(bits, 0xff)
	}
	return bits
}

// setNull makes a row NULL. Later rows are valid unless they are set too.
func (a *assembler) setNull(row int) {
	a.valid = growBits(a.valid, row+1)
	bitutil.ClearBit(a.valid, row)
	a.nulls++
}

func appendInteger(buffer []byte, width, value int) []byte {
	var bytes [8]byte
	binary.LittleEndian.PutUint64(bytes[:], uint64(value))
	return append(buffer, bytes[:width]...)
}

// startOffsets writes the first offset of a string or list array, if it is missing.
func (a *assembler) startOffsets() {
	if len(a.slots) == 0 && (a.shape == shapeBytes || a.shape == shapeList) {
		a.slots = appendInteger(a.slots, a.width, 0)
	}
}

// deserialize adds the serialized value at the start of in as a row, and returns what follows it.
func (a *assembler) deserialize(in []byte) []byte {
	a.startOffsets()
	a.length++
	if in[0] == markNull {
		a.fillNull()
		return in[1:]
	}
	in = in[1:]
	switch a.shape {
	case shapeBits:
		a.slots = growBits(a.slots, a.length)
		bitutil.SetBitTo(a.slots, a.length-1, in[0] != 0)
		return in[1:]
	case shapeFixed:
		a.slots = append(a.slots, in[:a.width]...)
		return in[a.width:]
	case shapeBytes, shapeViews:
		n, rest := readLength(in)
		a.addString(rest[:n])
		return rest[n:]
	case shapeList, shapeListView, shapeFixedList:
		return a.addList(readLength(in))
	case shapeStruct:
		for _, field := range a.children {
			in = field.deserialize(in)
		}
		return in
	case shapeSparseUnion, shapeDenseUnion:
		return a.addMember(int(in[0]), in[1:])
	case shapeDictionary:
		return a.addIndex(in)
	}
	return a.addRun(in)
}

// fillNull fills the slots of the last row, which is NULL.
func (a *assembler) fillNull() {
	if a.hasValidity() {
		a.setNull(a.length - 1)
	}
	switch a.shape {
	case shapeBits:
		a.slots = growBits(a.slots, a.length)
	case shapeFixed, shapeDictionary:
		a.slots = append(a.slots, make([]byte, a.width)...)
	case shapeBytes, shapeViews:
		a.addString(nil)
	case shapeList, shapeListView:
		a.addList(0, nil)
	case shapeFixedList:
		for range a.width {
			a.children[0].deserialize(serializedNull)
		}
	case shapeStruct:
		for _, field := range a.children {
			field.deserialize(serializedNull)
		}
	case shapeSparseUnion, shapeDenseUnion:
		a.addMember(0, serializedNull)
	case shapeRuns:
		a.addRun(serializedNull)
	}
}

func (a *assembler) addString(text []byte) {
	if a.shape == shapeBytes {
		a.extra = append(a.extra, text...)
		a.slots = appendInteger(a.slots, a.width, len(a.extra))
		return
	}
	view := vector.ViewOf(text, 0, len(a.extra))
	if a.slots = append(a.slots, view[:]...); len(text) > vector.MaxInline {
		a.extra = append(a.extra, text...)
	}
}

func (a *assembler) addList(n int, in []byte) []byte {
	elements := a.children[0]
	switch a.shape {
	case shapeList:
		a.slots = appendInteger(a.slots, a.width, elements.length+n)
	case shapeListView:
		a.slots, a.extra = appendInteger(a.slots, a.width, elements.length), appendInteger(a.extra, a.width, n)
	}
	for range n {
		in = elements.deserialize(in)
	}
	return in
}

func (a *assembler) addMember(member int, in []byte) []byte {
	a.slots = append(a.slots, byte(a.dataType.(arrow.UnionType).TypeCodes()[member]))
	if a.shape == shapeDenseUnion {
		a.extra = appendInteger(a.extra, 4, a.children[member].length)
	}
	for i, other := range a.children {
		if i != member && a.shape == shapeSparseUnion {
			other.deserialize(serializedNull)
		}
	}
	return a.children[member].deserialize(in)
}

func (a *assembler) addIndex(in []byte) []byte {
	values := a.children[0]
	rest := values.skip(in)
	value := in[:len(in)-len(rest)]
	index, known := a.indices[string(value)]
	if !known {
		if a.indices == nil {
			a.indices = map[string]int{}
		}
		index = values.length
		a.indices[string(value)] = index
		values.deserialize(value)
	}
	a.slots = appendInteger(a.slots, a.width, index)
	return rest
}

func (a *assembler) addRun(in []byte) []byte {
	ends := a.children[0]
	ends.slots = appendInteger(ends.slots, a.width, a.length)
	ends.length++
	return a.children[1].deserialize(in)
}

// overflows reports whether a dictionary's indices or the run ends are too narrow for the rows.
func (a *assembler) overflows() bool {
	bits := 8*a.width - 1
	switch {
	case a.width == 8:
		return false
	case a.shape == shapeDictionary && a.hasUnsignedIndices():
		return len(a.indices) > 2<<bits
	case a.shape == shapeDictionary:
		return len(a.indices) > 1<<bits
	}
	return a.shape == shapeRuns && a.length >= 1<<bits
}

// finish returns the array and starts another.
func (a *assembler) finish() (*array.Data, error) {
	if a.overflows() {
		return nil, fmt.Errorf("a result has too many values for the Arrow type %s", a.dataType)
	}
	children := make([]arrow.ArrayData, len(a.children))
	for i, child := range a.children {
		data, err := child.finish()
		if err != nil {
			return nil, err
		}
		defer data.Release()
		children[i] = data
	}
	buffers, length, nulls := a.buffers(), a.length, a.nulls
	*a = assembler{format: a.format, declared: a.declared, children: a.children}
	switch a.shape {
	case shapeNull:
		nulls = length
	case shapeDictionary:
		return array.NewDataWithDictionary(a.declared, length, buffers, nulls, 0, children[0].(*array.Data)), nil
	}
	return array.NewData(a.declared, length, buffers, children, nulls, 0), nil
}

func (a *assembler) buffers() []*arrowmemory.Buffer {
	a.startOffsets()
	buffers := make([]*arrowmemory.Buffer, 1, 3)
	if a.nulls > 0 {
		buffers[0] = arrowmemory.NewBufferBytes(growBits(a.valid, a.length))
	}
	switch a.shape {
	case shapeBits, shapeFixed, shapeList, shapeSparseUnion, shapeDictionary:
		return append(buffers, arrowmemory.NewBufferBytes(a.slots))
	case shapeBytes, shapeViews, shapeListView, shapeDenseUnion:
		return append(buffers, arrowmemory.NewBufferBytes(a.slots), arrowmemory.NewBufferBytes(a.extra))
	}
	return buffers
}
