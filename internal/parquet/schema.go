package parquet

import (
	"fmt"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

// unreadable returns the type of a column that cannot be read. No value ever has it, but a result's schema may.
var unreadable = sync.OnceValue(func() types.Type {
	t, _ := arrowio.TypeOf(arrow.ListOf(arrow.Null)) // every list has an opaque type
	return t
})

// A column is a top-level column of one file.
type column struct {
	name        string
	sqlType     types.Type
	unsupported string // if not empty, completes "the column is ..."
	optional    bool
	leaf        int // its chunk in each row group
	physical    format.Type
	width       int // of a plain value; 0 if each carries its length
	kind        vector.Kind
	convert     conversion // nil if plain values are a vector's Data as they are
	ordered     bool       // the footer declares the order of its statistics
}

// readSchema returns the top-level columns, and how many leaves lie under them.
func readSchema(meta *footer) (columns []column, leaves int, err error) {
	if len(meta.Schema) < 2 {
		return nil, 0, damaged("the schema has no columns")
	}
	rest := meta.Schema[1:]
	for range meta.Schema[0].NumChildren.V {
		elements, under := subtree(rest)
		if elements == 0 {
			return nil, 0, damaged("the schema is cut short")
		}
		c := newColumn(&rest[0])
		c.leaf = leaves
		c.ordered = leaves < len(meta.Orders) && meta.Orders[leaves].Value != nil
		columns, rest, leaves = append(columns, c), rest[elements:], leaves+under
	}
	if len(rest) > 0 {
		return nil, 0, damaged("the schema has elements outside its root")
	}
	return columns, leaves, nil
}

// subtree measures the tree at the start of a flattened schema. It has no elements if it is incomplete.
func subtree(schema []format.SchemaElement) (elements, leaves int) {
	for pending := 1; pending > 0; elements++ {
		if elements == len(schema) {
			return 0, 0
		}
		children := max(0, int(schema[elements].NumChildren.V))
		if children == 0 && schema[elements].Type.Valid {
			leaves++
		}
		pending += children - 1
	}
	return elements, leaves
}

func newColumn(element *format.SchemaElement) column {
	c := column{name: element.Name, physical: element.Type.V, optional: element.RepetitionType.V != format.Required}
	logical := logicalType(element)
	switch {
	case element.NumChildren.V > 0 || !element.Type.Valid || element.RepetitionType.V == format.Repeated:
		c.unsupported = "nested (a list, map or struct)"
	case !c.setPhysical(int(element.TypeLength.V)):
		c.unsupported = fmt.Sprintf("of physical type %d and length %d", c.physical, element.TypeLength.V)
	case element.ConvertedType.V == deprecated.Interval && c.isFixed(12):
		c.set(types.Interval, vector.KindInt128, convertInterval)
	case logical != nil && !c.setLogical(logical):
		c.unsupported = fmt.Sprintf("of type %v, stored as %v", logical, c.physical)
	}
	if c.unsupported != "" {
		c.sqlType = unreadable()
	}
	return c
}

func (c *column) set(t types.Type, kind vector.Kind, convert conversion) {
	c.sqlType, c.kind, c.convert = t, kind, convert
}

func (c *column) isFixed(width int) bool {
	return c.physical == format.FixedLenByteArray && c.width == width
}

// isBytes reports whether the column is stored as byte strings, of any length.
func (c *column) isBytes() bool {
	return c.physical == format.ByteArray || c.physical == format.FixedLenByteArray
}

func (c *column) setPhysical(length int) bool {
	switch c.physical {
	case format.Boolean:
		c.set(types.Boolean, vector.KindInt8, nil)
	case format.Int32:
		c.set(types.Integer, vector.KindInt32, nil)
	case format.Int64:
		c.set(types.BigInt, vector.KindInt64, nil)
	case format.Float:
		c.set(types.Float, vector.KindFloat32, nil)
	case format.Double:
		c.set(types.Double, vector.KindFloat64, nil)
	case format.Int96:
		c.set(types.Timestamp, vector.KindInt64, convertInt96)
		c.width = 12
		return true
	case format.ByteArray:
		c.set(types.Binary, vector.KindView, convertStrings)
		return true
	case format.FixedLenByteArray:
		c.set(types.Binary, vector.KindView, convertFixedStrings)
		c.width = length
		return length > 0
	default:
		return false
	}
	c.width = c.kind.Width()
	return true
}

// setLogical applies an annotation, and reports whether it fits the physical type.
func (c *column) setLogical(logical format.LogicalTypeValue) bool {
	switch logical := logical.(type) {
	case *format.StringType, *format.EnumType, *format.JsonType:
		c.sqlType = types.String
		return c.isBytes()
	case *format.NullType:
		c.sqlType = types.Null
	case *format.IntType:
		return c.setInteger(int(logical.BitWidth), logical.IsSigned)
	case *format.DecimalType:
		return c.setDecimal(int(logical.Precision), int(logical.Scale))
	case *format.DateType:
		c.sqlType = types.Date
		return c.physical == format.Int32
	case *format.TimeType:
		return c.setTime(logical.Unit)
	case *format.TimestampType:
		c.sqlType = types.Type{ID: types.TimestampID, Scale: secondDigits(logical.Unit)}
		if logical.IsAdjustedToUTC {
			c.sqlType.Zone = types.TimestampTZ.Zone
		}
		return c.physical == format.Int64 && c.sqlType.Scale > 0
	case *format.UUIDType:
		c.set(types.String, vector.KindView, convertUUID)
		return c.isFixed(16)
	case *format.Float16Type:
		c.set(types.Float, vector.KindFloat32, convertFloat16)
		return c.isFixed(2)
	}
	return true
}

var integerTypes = map[int][2]types.Type{
	8: {types.TinyInt, types.UTinyInt}, 16: {types.SmallInt, types.USmallInt},
	32: {types.Integer, types.UInteger}, 64: {types.BigInt, types.UBigInt},
}

func (c *column) setInteger(bits int, signed bool) bool {
	pair, known := integerTypes[bits]
	if c.sqlType = pair[0]; !signed {
		c.sqlType = pair[1]
	}
	switch {
	case bits < 32:
		low, high := int32(0), int32(1)<<max(bits, 0)-1
		if signed {
			low, high = ^(high >> 1), high>>1
		}
		c.convert = checkInt32(low, high)
	case bits == 32 && !signed:
		c.kind, c.convert = vector.KindInt64, convertUint32
	case !signed:
		c.kind, c.convert = vector.KindInt128, convertUint64
	}
	return known && (c.physical == format.Int32 && bits < 64 || c.physical == format.Int64 && bits == 64)
}

func (c *column) setDecimal(precision, scale int) bool {
	const maxInt64Digits = 18
	c.sqlType = types.Decimal(precision, scale)
	if c.isBytes() {
		c.kind, c.convert = vector.KindInt128, convertDecimal
		if precision <= maxInt64Digits {
			c.kind = vector.KindInt64
		}
	}
	return 0 < precision && precision <= types.MaxPrecision && 0 <= scale && scale <= precision &&
		(c.isBytes() || c.physical == format.Int32 || c.physical == format.Int64)
}

func (c *column) setTime(unit format.TimeUnit) bool {
	c.set(types.Time, vector.KindInt64, nil)
	switch secondDigits(unit) {
	case 3:
		c.convert = convertTimeMillis
		return c.physical == format.Int32
	case 9:
		c.convert = convertTimeNanos
	}
	return c.physical == format.Int64 && unit.Value != nil
}

func secondDigits(unit format.TimeUnit) uint8 {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return 3
	case *format.MicroSeconds:
		return 6
	case *format.NanoSeconds:
		return 9
	}
	return 0
}

// logicalType returns an element's annotation, translating the older kind, or nil.
func logicalType(element *format.SchemaElement) format.LogicalTypeValue {
	if element.LogicalType.Value != nil || !element.ConvertedType.Valid {
		return element.LogicalType.Value
	}
	millis, micros := format.TimeUnit{Value: &format.MilliSeconds{}}, format.TimeUnit{Value: &format.MicroSeconds{}}
	switch converted := element.ConvertedType.V; converted {
	case deprecated.UTF8, deprecated.Enum, deprecated.Json:
		return &format.StringType{}
	case deprecated.Decimal:
		return &format.DecimalType{Scale: element.Scale.V, Precision: element.Precision.V}
	case deprecated.Date:
		return &format.DateType{}
	case deprecated.TimeMillis:
		return &format.TimeType{Unit: millis}
	case deprecated.TimeMicros:
		return &format.TimeType{Unit: micros}
	case deprecated.TimestampMillis:
		return &format.TimestampType{Unit: millis}
	case deprecated.TimestampMicros:
		return &format.TimestampType{Unit: micros}
	case deprecated.Uint8, deprecated.Uint16, deprecated.Uint32, deprecated.Uint64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Uint8)}
	case deprecated.Int8, deprecated.Int16, deprecated.Int32, deprecated.Int64:
		return &format.IntType{BitWidth: 8 << (converted - deprecated.Int8), IsSigned: true}
	default:
		return nil
	}
}
