// Package arrowio converts between Arrow arrays and vectors.
//
//	arrow.Array ─ check ─▶ Column ─ Window.Load ─▶ Vector ─ RecordBuilder ─▶ arrow.Record
//
// An array is checked once, so that nothing later reads outside its buffers.
// Where Arrow's layout is a vector's, the vector points into the array, which
// must then outlive it; any other layout is converted when it is loaded, for the
// chosen rows only. A value of a type that SQL lacks is serialized to bytes on
// the way in and rebuilt on the way out.
//
// Arrays that this package makes own their memory, on the Go heap, and start at
// offset 0. Each SQL type has one Arrow type, whatever the vector's encoding.
//
// The package is built on kernels/compute, so it lies above that in the order of imports.
package arrowio

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/oribi-db/oribi/vector/types"
)

// digitsPerUnit is how many digits of a second lie between one arrow.TimeUnit and the next.
const digitsPerUnit = 3

var sqlTypes = map[arrow.Type]types.Type{
	arrow.NULL: types.Null, arrow.BOOL: types.Boolean,
	arrow.INT8: types.TinyInt, arrow.INT16: types.SmallInt, arrow.INT32: types.Integer, arrow.INT64: types.BigInt,
	arrow.UINT8: types.UTinyInt, arrow.UINT16: types.USmallInt, arrow.UINT32: types.UInteger, arrow.UINT64: types.UBigInt,
	arrow.FLOAT16: types.Float, arrow.FLOAT32: types.Float, arrow.FLOAT64: types.Double,
	arrow.STRING: types.String, arrow.LARGE_STRING: types.String, arrow.STRING_VIEW: types.String,
	arrow.BINARY: types.Binary, arrow.LARGE_BINARY: types.Binary, arrow.BINARY_VIEW: types.Binary,
	arrow.FIXED_SIZE_BINARY: types.Binary,
	arrow.DATE32:            types.Date, arrow.DATE64: types.Date, arrow.TIME32: types.Time, arrow.TIME64: types.Time,
	arrow.DURATION: types.Interval, arrow.INTERVAL_MONTHS: types.Interval,
	arrow.INTERVAL_DAY_TIME: types.Interval, arrow.INTERVAL_MONTH_DAY_NANO: types.Interval,
}

var arrowTypes = [...]arrow.DataType{
	types.NullID: arrow.Null, types.BooleanID: arrow.FixedWidthTypes.Boolean,
	types.TinyIntID: arrow.PrimitiveTypes.Int8, types.SmallIntID: arrow.PrimitiveTypes.Int16,
	types.IntegerID: arrow.PrimitiveTypes.Int32, types.BigIntID: arrow.PrimitiveTypes.Int64,
	types.UTinyIntID: arrow.PrimitiveTypes.Uint8, types.USmallIntID: arrow.PrimitiveTypes.Uint16,
	types.UIntegerID: arrow.PrimitiveTypes.Uint32, types.UBigIntID: arrow.PrimitiveTypes.Uint64,
	types.FloatID: arrow.PrimitiveTypes.Float32, types.DoubleID: arrow.PrimitiveTypes.Float64,
	types.StringID: arrow.BinaryTypes.String, types.BinaryID: arrow.BinaryTypes.Binary,
	types.DateID: arrow.FixedWidthTypes.Date32, types.TimeID: arrow.FixedWidthTypes.Time64us,
	types.IntervalID: arrow.FixedWidthTypes.MonthDayNanoInterval,
}

// TypeOf returns the SQL type of an Arrow type. Dictionary and run-end encodings
// have the type of their values. Times and intervals keep whole microseconds.
func TypeOf(dataType arrow.DataType) (types.Type, error) {
	switch t := dataType.(type) {
	case *arrow.DictionaryType:
		return TypeOf(t.ValueType)
	case *arrow.RunEndEncodedType:
		return TypeOf(t.Encoded())
	}
	if t, ok := computedType(dataType); ok {
		return t, nil
	}
	return opaqueType(dataType)
}

// computedType returns the SQL type of an Arrow type that is neither opaque nor an encoding.
func computedType(dataType arrow.DataType) (types.Type, bool) {
	switch t := dataType.(type) {
	case *arrow.TimestampType:
		return types.Type{ID: types.TimestampID, Scale: uint8(t.Unit) * digitsPerUnit, Zone: t.TimeZone}, true
	case *arrow.Decimal128Type:
		ok := 0 < t.Precision && t.Precision <= types.MaxPrecision && 0 <= t.Scale && t.Scale <= t.Precision
		return types.Decimal(int(t.Precision), int(t.Scale)), ok
	}
	t, ok := sqlTypes[dataType.ID()]
	return t, ok
}

// opaqueType describes an Arrow type by an IPC stream that has one such column and no rows.
func opaqueType(dataType arrow.DataType) (_ types.Type, err error) {
	defer func() {
		// Arrow panics on a type that it cannot serialize.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the Arrow type %s is not supported: %v", dataType, cause)
		}
	}()
	var stream bytes.Buffer
	schema := arrow.NewSchema([]arrow.Field{{Type: dataType, Nullable: true}}, nil)
	if err := ipc.NewWriter(&stream, ipc.WithSchema(schema)).Close(); err != nil {
		return types.Type{}, fmt.Errorf("the Arrow type %s is not supported: %w", dataType, err)
	}
	t := types.Type{ID: types.OpaqueID, Schema: base64.StdEncoding.EncodeToString(stream.Bytes())}
	if _, err := opaqueDataType(t); err != nil {
		return types.Type{}, fmt.Errorf("the Arrow type %s is not supported: %w", dataType, err)
	}
	return t, nil
}

func opaqueDataType(t types.Type) (arrow.DataType, error) {
	reader, err := ipc.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(t.Schema)))
	if err != nil {
		return nil, err
	}
	defer reader.Release()
	return reader.Schema().Field(0).Type, nil
}

// DataType returns the Arrow type of results of type t. An opaque t must come from TypeOf.
// An extension type that is not registered with Arrow comes back as its storage type.
func DataType(t types.Type) arrow.DataType {
	switch t.ID {
	case types.DecimalID:
		return &arrow.Decimal128Type{Precision: int32(t.Precision), Scale: int32(t.Scale)}
	case types.TimestampID:
		return &arrow.TimestampType{Unit: arrow.TimeUnit(t.Scale / digitsPerUnit), TimeZone: t.Zone}
	case types.OpaqueID:
		dataType, err := opaqueDataType(t)
		if err != nil {
			panic(fmt.Errorf("arrowio: an opaque type did not come from TypeOf: %w", err))
		}
		return dataType
	}
	return arrowTypes[t.ID]
}
