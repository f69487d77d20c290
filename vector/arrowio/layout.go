package arrowio

import (
	"sort"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// A shape is one of Arrow's physical layouts.
type shape uint8

const (
	shapeNull shape = iota
	shapeBits
	shapeFixed
	shapeBytes
	shapeViews
	shapeList
	shapeListView
	shapeFixedList
	shapeStruct
	shapeSparseUnion
	shapeDenseUnion
	shapeDictionary
	shapeRuns
)

// A format is what an Arrow type says about its arrays' buffers.
type format struct {
	dataType arrow.DataType // without any extension
	shape    shape
	// width is the bytes of a value, offset, index or run end, or the length of a fixed-size list.
	width      int
	childTypes []arrow.DataType // for a dictionary, the type of its values
}

func formatOf(dataType arrow.DataType) format {
	if extension, ok := dataType.(arrow.ExtensionType); ok {
		return formatOf(extension.StorageType())
	}
	f := format{dataType: dataType}
	if nested, ok := dataType.(arrow.NestedType); ok {
		for _, field := range nested.Fields() {
			f.childTypes = append(f.childTypes, field.Type)
		}
	}
	f.shape, f.width = shapeOf(dataType)
	if dictionary, ok := dataType.(*arrow.DictionaryType); ok {
		f.childTypes = []arrow.DataType{dictionary.ValueType}
	}
	return f
}

func shapeOf(dataType arrow.DataType) (_ shape, width int) {
	switch dataType.ID() {
	case arrow.NULL:
		return shapeNull, 0
	case arrow.BOOL:
		return shapeBits, 0
	case arrow.STRING, arrow.BINARY:
		return shapeBytes, 4
	case arrow.LARGE_STRING, arrow.LARGE_BINARY:
		return shapeBytes, 8
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		return shapeViews, vector.KindView.Width()
	case arrow.LIST, arrow.MAP:
		return shapeList, 4
	case arrow.LARGE_LIST:
		return shapeList, 8
	case arrow.LIST_VIEW:
		return shapeListView, 4
	case arrow.LARGE_LIST_VIEW:
		return shapeListView, 8
	case arrow.FIXED_SIZE_LIST:
		return shapeFixedList, int(dataType.(*arrow.FixedSizeListType).Len())
	case arrow.STRUCT:
		return shapeStruct, 0
	case arrow.SPARSE_UNION:
		return shapeSparseUnion, 1
	case arrow.DENSE_UNION:
		return shapeDenseUnion, 1
	case arrow.DICTIONARY:
		return shapeDictionary, byteWidth(dataType.(*arrow.DictionaryType).IndexType)
	case arrow.RUN_END_ENCODED:
		return shapeRuns, byteWidth(dataType.(*arrow.RunEndEncodedType).RunEnds())
	}
	return shapeFixed, byteWidth(dataType)
}

func byteWidth(dataType arrow.DataType) int {
	return dataType.(arrow.FixedWidthDataType).BitWidth() / 8
}

// hasValidity reports whether arrays of this format keep their NULLs in a bitmap of their own.
func (f *format) hasValidity() bool {
	return f.shape != shapeNull && f.shape != shapeSparseUnion && f.shape != shapeDenseUnion && f.shape != shapeRuns
}

func (f *format) hasUnsignedIndices() bool {
	return arrow.IsUnsignedInteger(f.dataType.(*arrow.DictionaryType).IndexType.ID())
}

// A layout is an array whose buffers have been checked. Its methods take rows, which count from offset.
type layout struct {
	format
	offset, length int
	nulls          int      // in valid
	valid          []byte   // nil if nulls is 0
	slots          []byte   // bits, values, offsets, views, indices or type codes; from row 0 on, except bits
	extra          []byte   // the bytes of strings, the sizes of list views or the offsets of a dense union
	buffers        [][]byte // of views
	children       []*layout
	// irregular says that some slots break a vector's rules, though not Arrow's: they
	// hold a stray view or index under a NULL, or a view that is not padded with zeros.
	irregular bool
}

func (l *layout) isNull(row int) bool {
	return l.shape == shapeNull || l.valid != nil && !bitutil.BitIsSet(l.valid, l.offset+row)
}

// integerAt returns the i-th of the signed integers of the given width in buffer.
func integerAt(buffer []byte, width, i int) int {
	switch width {
	case 1:
		return int(int8(buffer[i]))
	case 2:
		return int(memory.Cast[int16](buffer)[i])
	case 4:
		return int(memory.Cast[int32](buffer)[i])
	}
	return int(memory.Cast[int64](buffer)[i])
}

// span returns where a row's string or list lies among the bytes or the child's rows.
func (l *layout) span(row int) (start, end int) {
	if l.shape == shapeFixedList {
		start = (l.offset + row) * l.width
		return start, start + l.width
	}
	start = integerAt(l.slots, l.width, row)
	if l.shape == shapeListView {
		return start, start + integerAt(l.extra, l.width, row)
	}
	return start, integerAt(l.slots, l.width, row+1)
}

// bytes returns a fixed-width value or a string.
func (l *layout) bytes(row int) []byte {
	switch l.shape {
	case shapeFixed:
		return l.slots[row*l.width:][:l.width]
	case shapeViews:
		return memory.Cast[vector.View](l.slots)[row].Bytes(l.buffers)
	}
	start, end := l.span(row)
	return l.extra[start:end]
}

// values returns the array that a dictionary's or a run-end encoded array's rows refer to.
func (l *layout) values() *layout { return l.children[len(l.children)-1] }

// valueRow returns the row of values that a row refers to.
func (l *layout) valueRow(row int) int {
	if l.shape == shapeRuns {
		ends := l.children[0]
		return sort.Search(ends.length, func(run int) bool { return integerAt(ends.slots, l.width, run) > l.offset+row })
	}
	index := integerAt(l.slots, l.width, row)
	if index < 0 && l.width < 8 && l.hasUnsignedIndices() {
		index += 1 << (8 * l.width)
	}
	return index
}

// member returns which child holds a union's row, or -1 for a stray type code, and the row there.
func (l *layout) member(row int) (child, childRow int) {
	child = -1
	if code, ids := int(l.slots[row]), l.dataType.(arrow.UnionType).ChildIDs(); code < len(ids) {
		child = ids[code]
	}
	if l.shape == shapeDenseUnion {
		return child, integerAt(l.extra, 4, row)
	}
	return child, l.offset + row
}
