package arrowio

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// maxRows keeps the product of a row count and a width from overflowing.
const maxRows = math.MaxInt32

var errShortBuffer = errors.New("a buffer is too short for the array's length")

// A checker remembers the arrays that it has checked, because chunks share dictionaries and children.
type checker map[arrow.ArrayData]*layout

// check returns the layout of an array, which should be of the given type.
func (c checker) check(data arrow.ArrayData, dataType arrow.DataType) (*layout, error) {
	if concrete, ok := data.(*array.Data); !ok || concrete == nil {
		return nil, errors.New("an array is missing, or has been released")
	}
	l := &layout{format: formatOf(dataType), offset: data.Offset(), length: data.Len()}
	if actual := formatOf(data.DataType()); actual.shape != l.shape || actual.width != l.width {
		return nil, fmt.Errorf("an array of %s stands where the type says %s", data.DataType(), dataType)
	}
	if known := c[data]; known != nil {
		return known, nil
	}
	if l.offset < 0 || l.length < 0 || l.length > maxRows-l.offset {
		return nil, fmt.Errorf("an array has offset %d and length %d", l.offset, l.length)
	}
	if err := c.checkChildren(l, data); err != nil {
		return nil, err
	}
	if l.length > 0 {
		if err := l.takeBuffers(data); err != nil {
			return nil, err
		}
		if err := l.checkReferences(); err != nil {
			return nil, err
		}
	}
	c[data] = l
	return l, nil
}

func (c checker) checkChildren(l *layout, data arrow.ArrayData) error {
	children := data.Children()
	if l.shape == shapeDictionary {
		children = []arrow.ArrayData{data.Dictionary()}
		if data.Dictionary().(*array.Data) == nil && l.length == 0 {
			l.children = []*layout{{}}
			return nil
		}
	}
	if len(children) != len(l.childTypes) {
		return fmt.Errorf("an array of %s has %d children", l.dataType, len(children))
	}
	for i, childType := range l.childTypes {
		child, err := c.check(children[i], childType)
		if err != nil {
			return err
		}
		l.children = append(l.children, child)
	}
	return nil
}

func bufferOf(data arrow.ArrayData, i int) []byte {
	if buffers := data.Buffers(); i < len(buffers) && buffers[i] != nil {
		return slices.Clip(buffers[i].Bytes())
	}
	return nil
}

// takeBuffers finds the array's buffers and checks their sizes.
func (l *layout) takeBuffers(data arrow.ArrayData) (err error) {
	bitmapBytes := (l.offset + l.length + 7) / 8
	if valid := bufferOf(data, 0); l.hasValidity() && data.NullN() != 0 && (len(valid) > 0 || data.NullN() > 0) {
		if len(valid) < bitmapBytes {
			return errShortBuffer
		}
		if l.nulls = l.length - bitutil.CountSetBits(valid, l.offset, l.length); l.nulls > 0 {
			l.valid = valid
		}
	}
	take := func(buffer, width, count int) []byte {
		bytes := bufferOf(data, buffer)
		if width < 0 || len(bytes) < (l.offset+count)*width {
			err = errShortBuffer
			return nil
		}
		return bytes[l.offset*width:][:count*width]
	}
	switch l.shape {
	case shapeBits:
		if l.slots = bufferOf(data, 1); len(l.slots) < bitmapBytes {
			return errShortBuffer
		}
	case shapeFixed, shapeDictionary, shapeSparseUnion:
		l.slots = take(1, l.width, l.length)
	case shapeBytes, shapeList:
		l.slots, l.extra = take(1, l.width, l.length+1), bufferOf(data, 2)
	case shapeListView:
		l.slots, l.extra = take(1, l.width, l.length), take(2, l.width, l.length)
	case shapeDenseUnion:
		l.slots, l.extra = take(1, 1, l.length), take(2, 4, l.length)
	case shapeViews:
		l.slots = take(1, l.width, l.length)
		for i := 2; i < len(data.Buffers()); i++ {
			l.buffers = append(l.buffers, bufferOf(data, i))
		}
	}
	return err
}

// checkReferences checks whatever points into another buffer or array.
func (l *layout) checkReferences() error {
	switch l.shape {
	case shapeBytes:
		return l.checkOffsets(len(l.extra))
	case shapeList:
		return l.checkOffsets(l.children[0].length)
	case shapeViews:
		return l.checkViews()
	case shapeListView, shapeFixedList:
		return l.checkRows("a list lies outside its values", func(row int) bool {
			start, end := l.span(row)
			return 0 <= start && start <= end && end <= l.children[0].length
		})
	case shapeStruct:
		for _, child := range l.children {
			if child.length < l.offset+l.length {
				return errors.New("a field is shorter than its struct")
			}
		}
	case shapeSparseUnion, shapeDenseUnion:
		return l.checkRows("a union's value lies outside its members", func(row int) bool {
			child, childRow := l.member(row)
			return child >= 0 && 0 <= childRow && childRow < l.children[child].length
		})
	case shapeDictionary:
		size := uint(l.values().length)
		return l.checkRows("an index lies outside its dictionary", func(row int) bool { return uint(l.valueRow(row)) < size })
	case shapeRuns:
		return l.checkRuns()
	}
	return nil
}

// checkRows reports the first row that is neither sound nor NULL.
func (l *layout) checkRows(problem string, sound func(row int) bool) error {
	for row := range l.length {
		if !sound(row) {
			if !l.isNull(row) {
				return fmt.Errorf("%s at row %d", problem, row)
			}
			l.irregular = true
		}
	}
	return nil
}

func (l *layout) checkOffsets(limit int) error {
	if l.width == 4 {
		return checkOffsets(memory.Cast[int32](l.slots), limit)
	}
	return checkOffsets(memory.Cast[int64](l.slots), limit)
}

func checkOffsets[T int32 | int64](offsets []T, limit int) error {
	for row, end := range offsets[1:] {
		start := offsets[row]
		if start < 0 || end < start || int64(end) > int64(limit) {
			return fmt.Errorf("row %d has offsets %d to %d, in values of length %d", row, start, end, limit)
		}
		if end-start > math.MaxInt32 {
			return fmt.Errorf("the value at row %d is longer than 2 GiB", row)
		}
	}
	return nil
}

func (l *layout) checkViews() error {
	views := memory.Cast[vector.View](l.slots)
	return l.checkRows("a string lies outside its buffer", func(row int) bool {
		view := &views[row]
		if view.Len() <= vector.MaxInline {
			l.irregular = l.irregular || *view != vector.ShortView(view.Bytes(nil))
			return true
		}
		buffer, offset := int(uint32(view.Tail())), int(view.Tail()>>32)
		if buffer >= len(l.buffers) || view.Len() > min(math.MaxInt32, len(l.buffers[buffer])-offset) {
			return false
		}
		l.irregular = l.irregular || *view != vector.LongView(view.Bytes(l.buffers), buffer, offset)
		return true
	})
}

func (l *layout) checkRuns() error {
	ends, last := l.children[0], 0
	for run := range ends.length {
		end := integerAt(ends.slots, l.width, run)
		if end <= last {
			return fmt.Errorf("run %d ends at %d, which is not after %d", run, end, last)
		}
		last = end
	}
	if last < l.offset+l.length || l.values().length < ends.length {
		return errors.New("the runs are too few for the array's length")
	}
	return nil
}
