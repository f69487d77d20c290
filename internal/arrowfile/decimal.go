package arrowfile

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/oribi-db/oribi/vector/types"
)

// Decimals of 32 and 64 bits are newer than the Arrow library. They are laid out as integers, so that is what it is told they are.

// More of Schema.fbs.
const (
	fieldTypeKind, fieldType, fieldDictionary   = 2, 3, 4
	integerKind, decimalKind                    = 2, 7
	decimalPrecision, decimalScale, decimalBits = 0, 1, 2
	integerBits                                 = 0
)

// disguiseDecimals turns the narrow decimal columns of a schema into integers, and returns their true types by column.
func disguiseDecimals(schema node) map[int]types.Type {
	decimals := map[int]types.Type{}
	start, fields := schema.list(schemaFields)
	for i := range fields {
		field := schema.at(start + flatbuffers.UOffsetT(wordSize*i))
		if field.GetByteSlot(slotOffset(fieldTypeKind), 0) != decimalKind || field.Offset(slotOffset(fieldDictionary)) != 0 {
			continue
		}
		t := field.child(fieldType)
		precision, scale, bits := t.int32(decimalPrecision), t.int32(decimalScale), t.int32(decimalBits)
		if (bits == 32 || bits == 64) && 0 < precision && precision <= types.MaxPrecision && 0 <= scale && scale <= precision {
			field.MutateByteSlot(slotOffset(fieldTypeKind), integerKind)
			t.MutateInt32Slot(slotOffset(integerBits), bits)
			decimals[i] = types.Decimal(int(precision), int(scale))
		}
	}
	return decimals
}

func (n node) int32(slot int) int32 { return n.GetInt32Slot(slotOffset(slot), 0) }

// signed returns a disguised column as signed integers. The slot of its scale has stood in for that flag.
func signed(values arrow.Array) arrow.Array {
	data, as := values.Data(), arrow.PrimitiveTypes.Int32
	if id := data.DataType().ID(); id == arrow.INT64 || id == arrow.UINT64 {
		as = arrow.PrimitiveTypes.Int64
	}
	// The buffers are borrowed, so that the decoder still learns when the record is released.
	buffers := make([]*memory.Buffer, len(data.Buffers()))
	for i, buffer := range data.Buffers() {
		if buffer != nil {
			buffers[i] = memory.NewBufferBytes(buffer.Bytes())
		}
	}
	return array.MakeFromData(array.NewData(as, data.Len(), buffers, nil, data.NullN(), data.Offset()))
}
