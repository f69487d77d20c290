package export

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	intervalSize = 12
	// maxStatisticSize keeps long strings out of the footer.
	maxStatisticSize = 256
)

var errInterval = errors.New("an interval in Parquet cannot be negative, finer than a millisecond or have 1,193 hours; cast it to STRING")

// A parquetColumn says how a column is stored.
type parquetColumn struct {
	element format.SchemaElement
	sqlType types.Type
	kind    vector.Kind // that its values are encoded from
}

// parquetType returns the type nearest to t that Parquet has.
func parquetType(t types.Type) types.Type {
	switch {
	case t == types.Null:
		return types.Integer
	case t.ID == types.TimestampID && t.Scale == 0:
		t.Scale = 3
	}
	return t
}

// simpleColumns has the types that a physical and a converted type describe in full.
var simpleColumns = map[types.ID]struct {
	physical  format.Type
	converted deprecated.ConvertedType
	kind      vector.Kind
}{
	types.TinyIntID:   {format.Int32, deprecated.Int8, vector.KindInt32},
	types.SmallIntID:  {format.Int32, deprecated.Int16, vector.KindInt32},
	types.IntegerID:   {format.Int32, deprecated.Int32, vector.KindInt32},
	types.BigIntID:    {format.Int64, deprecated.Int64, vector.KindInt64},
	types.UTinyIntID:  {format.Int32, deprecated.Uint8, vector.KindInt32},
	types.USmallIntID: {format.Int32, deprecated.Uint16, vector.KindInt32},
	types.UIntegerID:  {format.Int32, deprecated.Uint32, vector.KindInt128},
	types.UBigIntID:   {format.Int64, deprecated.Uint64, vector.KindInt128},
	types.DateID:      {format.Int32, deprecated.Date, vector.KindInt32},
	types.StringID:    {format.ByteArray, deprecated.UTF8, vector.KindView},
	types.IntervalID:  {format.FixedLenByteArray, deprecated.Interval, vector.KindInt128},
}

func newParquetColumn(field source.Field) (parquetColumn, error) {
	t := parquetType(field.Type)
	c := parquetColumn{sqlType: t, element: format.SchemaElement{Name: field.Name, RepetitionType: thrift.New(format.Optional)}}
	if simple, ok := simpleColumns[t.ID]; ok {
		c.store(simple.physical, simple.kind)
		c.element.ConvertedType = thrift.New(simple.converted)
	}
	switch t.ID {
	case types.BooleanID:
		c.store(format.Boolean, vector.KindInt8)
	case types.FloatID:
		c.store(format.Float, vector.KindFloat32)
	case types.DoubleID:
		c.store(format.Double, vector.KindFloat64)
	case types.BinaryID:
		c.store(format.ByteArray, vector.KindView)
	case types.IntervalID:
		c.element.TypeLength = thrift.New[int32](intervalSize)
	case types.DecimalID:
		c.storeDecimal()
	case types.TimeID:
		c.store(format.Int64, vector.KindInt64)
		c.element.LogicalType.Value = &format.TimeType{Unit: timeUnit(types.Timestamp.Scale)}
	case types.TimestampID:
		c.store(format.Int64, vector.KindInt64)
		c.element.LogicalType.Value = &format.TimestampType{IsAdjustedToUTC: t.Zone != "", Unit: timeUnit(t.Scale)}
	case types.OpaqueID:
		return c, fmt.Errorf("column %q is nested, which is not supported in Parquet; write Arrow or JSON Lines", field.Name)
	}
	return c, nil
}

func (c *parquetColumn) store(physical format.Type, kind vector.Kind) {
	c.element.Type, c.kind = thrift.New(physical), kind
}

func (c *parquetColumn) storeDecimal() {
	switch size := c.sqlType.FixedSize(); size {
	case vector.KindInt32.Width():
		c.store(format.Int32, vector.KindInt32)
	case vector.KindInt64.Width():
		c.store(format.Int64, vector.KindInt64)
	default:
		c.store(format.FixedLenByteArray, vector.KindInt128)
		c.element.TypeLength = thrift.New(int32(size))
	}
	precision, scale := int32(c.sqlType.Precision), int32(c.sqlType.Scale)
	c.element.ConvertedType, c.element.Precision, c.element.Scale = thrift.New(deprecated.Decimal), thrift.New(precision), thrift.New(scale)
	c.element.LogicalType.Value = &format.DecimalType{Precision: precision, Scale: scale}
}

func timeUnit(digits uint8) format.TimeUnit {
	return format.TimeUnit{Value: map[uint8]format.TimeUnitValue{3: &format.MilliSeconds{}, 6: &format.MicroSeconds{}, 9: &format.NanoSeconds{}}[digits]}
}

// appendInteger appends the plain form of any number that is held as an integer.
func (c *parquetColumn) appendInteger(plain []byte, x vector.Int128) []byte {
	switch c.element.Type.V {
	case format.Int32:
		return binary.LittleEndian.AppendUint32(plain, uint32(x.Lo))
	case format.Int64:
		return binary.LittleEndian.AppendUint64(plain, x.Lo)
	}
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(plain, uint64(x.Hi)), x.Lo)
}

func appendInterval(plain []byte, interval vector.Interval) ([]byte, error) {
	const microsPerMilli = 1000
	millis := interval.Micros / microsPerMilli
	if interval.Months < 0 || interval.Days < 0 || interval.Micros < 0 || interval.Micros%microsPerMilli != 0 || millis > math.MaxUint32 {
		return nil, errInterval
	}
	for _, part := range [...]uint32{uint32(interval.Months), uint32(interval.Days), uint32(millis)} {
		plain = binary.LittleEndian.AppendUint32(plain, part)
	}
	return plain, nil
}

// A summary is what the statistics of some values say.
type summary struct {
	nulls int64
	source.Bounds
}

func (s *summary) merge(other summary) {
	if s.nulls += other.nulls; other.HasMinMax {
		s.Include(other.Min, other.Max)
	}
}

func (c *parquetColumn) statistics(s summary) format.Statistics {
	statistics := format.Statistics{NullCount: s.nulls}
	switch {
	case !s.HasMinMax || max(len(s.Min.Bytes), len(s.Max.Bytes)) > maxStatisticSize:
	case c.kind == vector.KindView:
		statistics.MinValue, statistics.MaxValue = []byte(s.Min.Bytes), []byte(s.Max.Bytes)
	default:
		statistics.MinValue, statistics.MaxValue = c.appendInteger(nil, s.Min.Int), c.appendInteger(nil, s.Max.Int)
	}
	return statistics
}
