package arrowio

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var errTooManyBytes = errors.New("the strings of one Arrow array cannot exceed 2 GiB")

// Export returns a copy of a vector, whose SQL type is t, as an array.
func Export(t types.Type, v *vector.Vector) (arrow.Array, error) {
	e := newExporter(t, DataType(t))
	if err := e.add(v); err != nil {
		return nil, err
	}
	return e.array()
}

// An exporter copies vectors into one array after another.
type exporter struct {
	*assembler
	sqlType types.Type
	flat    vector.Vector
}

func newExporter(t types.Type, dataType arrow.DataType) *exporter {
	return &exporter{assembler: newAssembler(dataType), sqlType: t}
}

func (e *exporter) array() (arrow.Array, error) {
	data, err := e.finish()
	if err != nil {
		return nil, err
	}
	defer data.Release()
	return array.MakeFromData(data), nil
}

// extend returns buffer with n more bytes, and those bytes.
func extend(buffer []byte, n int) (whole, added []byte) {
	whole = slices.Grow(buffer, n)[:len(buffer)+n]
	return whole, whole[len(buffer):]
}

func (e *exporter) add(v *vector.Vector) error {
	if v.Len == 0 {
		return nil
	}
	var err error
	switch t := e.sqlType; {
	case t.ID == types.OpaqueID:
		e.addOpaque(compute.Flatten(&e.flat, v))
		return nil
	case t.ID == types.NullID:
		e.length += v.Len
		return nil
	case t.ID == types.BooleanID:
		e.addBooleans(compute.Convert(&e.flat, v, vector.KindInt8))
	case t.ID == types.IntervalID:
		err = e.addIntervals(compute.Convert(&e.flat, v, vector.KindInt128))
	case t.HeldAsBytes():
		err = e.addStrings(compute.Flatten(&e.flat, v))
	default:
		kind := vector.NarrowestKind(t)
		if kind.IsInteger() {
			kind = kindOfWidth[e.width] // narrowing keeps the low bits, which is right for unsigned types
		}
		var added []byte
		e.slots, added = extend(e.slots, v.Len*e.width)
		compute.Write(added, kind, v)
	}
	e.addValidity(v)
	e.length += v.Len
	return err
}

func (e *exporter) addValidity(v *vector.Vector) {
	if v.Valid == nil || v.Const && !v.IsNull(0) {
		return
	}
	e.valid = growBits(e.valid, e.length+v.Len)
	if v.Const {
		bitutil.SetBitsTo(e.valid, int64(e.length), int64(v.Len), false)
		e.nulls += v.Len
		return
	}
	bitutil.CopyBitmap(memory.Cast[byte](v.Valid), 0, v.Len, e.valid, e.length)
	e.nulls += v.Len - v.Valid.Count(v.Len)
}

func (e *exporter) addOpaque(v *vector.Vector) {
	views := vector.Values[vector.View](v)
	for row := range views {
		if v.IsNull(row) {
			e.deserialize(serializedNull)
		} else {
			e.deserialize(views[row].Bytes(v.Buffers))
		}
	}
}

func (e *exporter) addBooleans(v *vector.Vector) {
	e.slots = growBits(e.slots, e.length+v.Len)
	for row, flag := range v.Data {
		bit := e.length + row
		e.slots[bit>>3] &^= (^flag & 1) << (bit & 7)
	}
}

func (e *exporter) addIntervals(v *vector.Vector) error {
	var added []byte
	e.slots, added = extend(e.slots, v.Len*e.width)
	out := memory.Cast[arrow.MonthDayNanoInterval](added)
	for row, packed := range vector.Values[vector.Int128](v) {
		interval := vector.UnpackInterval(packed)
		nanos := interval.Micros * nanosPerMicro
		if nanos/nanosPerMicro != interval.Micros && !v.IsNull(row) {
			return fmt.Errorf("an INTERVAL of %d microseconds is too long for Arrow, which counts nanoseconds", interval.Micros)
		}
		out[row] = arrow.MonthDayNanoInterval{Months: interval.Months, Days: interval.Days, Nanoseconds: nanos}
	}
	return nil
}

// addStrings copies the strings of a flat vector.
func (e *exporter) addStrings(v *vector.Vector) error {
	end, size := len(e.extra), compute.StringBytes(v)
	if size > math.MaxInt32-end {
		return errTooManyBytes
	}
	e.startOffsets()
	var added []byte
	e.slots, added = extend(e.slots, v.Len*e.width)
	// With room to spare, a short string is copied as two whole words.
	text, _ := extend(e.extra, size+vector.MaxInline)
	offsets, views := memory.Cast[int32](added), vector.Values[vector.View](v)
	for row := range views {
		switch view := &views[row]; {
		case v.Valid != nil && !v.Valid.Get(row):
		case view.Len() <= vector.MaxInline:
			to := text[end:][:vector.MaxInline]
			binary.LittleEndian.PutUint32(to, uint32(view.Head()>>32))
			binary.LittleEndian.PutUint64(to[4:], view.Tail())
			end += view.Len()
		default:
			end += copy(text[end:], view.Bytes(v.Buffers))
		}
		offsets[row] = int32(end)
	}
	e.extra = text[:end]
	return nil
}
