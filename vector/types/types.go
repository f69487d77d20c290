// Package types defines SQL's logical types. How a value is stored is a
// separate matter, decided for each batch: see package vector.
package types

import "fmt"

// An ID names a family of types.
type ID uint8

// The families. The comments say how each value is held.
const (
	NullID      ID = iota // a bare NULL
	BooleanID             // integer 0 or 1
	TinyIntID             // integer
	SmallIntID            // integer
	IntegerID             // integer
	BigIntID              // integer
	UTinyIntID            // integer
	USmallIntID           // integer
	UIntegerID            // integer
	UBigIntID             // integer
	DecimalID             // integer: the value times 10^Scale
	FloatID               // float32
	DoubleID              // float64
	StringID              // UTF-8 bytes
	BinaryID              // bytes
	DateID                // integer: days since 1970-01-01
	TimeID                // integer: microseconds since midnight
	TimestampID           // integer: 10^-Scale seconds since 1970-01-01 00:00 UTC
	IntervalID            // integer: see vector.Interval
	OpaqueID              // bytes: an Arrow value that is carried along but not computed on
)

// MaxPrecision is the most digits that a DECIMAL has.
const MaxPrecision = 38

// A Type is a SQL type. Types compare with ==.
type Type struct {
	ID        ID
	Precision uint8  // DECIMAL: digits in all
	Scale     uint8  // DECIMAL: digits after the point. TIMESTAMP: digits of a second: 0, 3, 6 or 9
	Zone      string // TIMESTAMP: the zone's name, or empty for a time on a wall clock
	Schema    string // opaque: the Arrow type, serialized
}

// The types that have no parameters, and the usual timestamps.
var (
	Null        = Type{ID: NullID}
	Boolean     = Type{ID: BooleanID}
	TinyInt     = Type{ID: TinyIntID}
	SmallInt    = Type{ID: SmallIntID}
	Integer     = Type{ID: IntegerID}
	BigInt      = Type{ID: BigIntID}
	UTinyInt    = Type{ID: UTinyIntID}
	USmallInt   = Type{ID: USmallIntID}
	UInteger    = Type{ID: UIntegerID}
	UBigInt     = Type{ID: UBigIntID}
	Float       = Type{ID: FloatID}
	Double      = Type{ID: DoubleID}
	String      = Type{ID: StringID}
	Binary      = Type{ID: BinaryID}
	Date        = Type{ID: DateID}
	Time        = Type{ID: TimeID}
	Timestamp   = Type{ID: TimestampID, Scale: 6}
	TimestampTZ = Type{ID: TimestampID, Scale: 6, Zone: "UTC"}
	Interval    = Type{ID: IntervalID}
)

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) Type {
	return Type{ID: DecimalID, Precision: uint8(precision), Scale: uint8(scale)}
}

// IsInteger reports whether t is a signed or unsigned integer type.
func (t Type) IsInteger() bool { return TinyIntID <= t.ID && t.ID <= UBigIntID }

// IsUnsigned reports whether t is an unsigned integer type.
func (t Type) IsUnsigned() bool { return UTinyIntID <= t.ID && t.ID <= UBigIntID }

// IsFloat reports whether t is FLOAT or DOUBLE.
func (t Type) IsFloat() bool { return t.ID == FloatID || t.ID == DoubleID }

// IsNumeric reports whether t is an integer, decimal or floating-point type.
func (t Type) IsNumeric() bool { return TinyIntID <= t.ID && t.ID <= DoubleID }

// HeldAsBytes reports whether values of t are held as byte strings.
func (t Type) HeldAsBytes() bool { return t.ID == StringID || t.ID == BinaryID || t.ID == OpaqueID }

// HeldAsInteger reports whether values of t are held as integers.
func (t Type) HeldAsInteger() bool { return !t.IsFloat() && !t.HeldAsBytes() }

// StringOverhead is what a string takes beside its bytes, as Impala counts it.
const StringOverhead = 12

// FixedSize returns the bytes that a value takes at its type's full width, a string's text aside.
func (t Type) FixedSize() int {
	const digitsIn32Bits, digitsIn64Bits = 9, 18
	switch t.ID {
	case NullID, BooleanID, TinyIntID, UTinyIntID:
		return 1
	case SmallIntID, USmallIntID:
		return 2
	case IntegerID, UIntegerID, FloatID, DateID:
		return 4
	case StringID, BinaryID, OpaqueID:
		return StringOverhead
	case IntervalID:
		return 16
	case DecimalID:
		if t.Precision <= digitsIn32Bits {
			return 4
		}
		if t.Precision > digitsIn64Bits {
			return 16
		}
	}
	return 8
}

var names = [...]string{
	NullID: "NULL", BooleanID: "BOOLEAN",
	TinyIntID: "TINYINT", SmallIntID: "SMALLINT", IntegerID: "INTEGER", BigIntID: "BIGINT",
	UTinyIntID: "UTINYINT", USmallIntID: "USMALLINT", UIntegerID: "UINTEGER", UBigIntID: "UBIGINT",
	DecimalID: "DECIMAL", FloatID: "FLOAT", DoubleID: "DOUBLE", StringID: "STRING", BinaryID: "BINARY",
	DateID: "DATE", TimeID: "TIME", TimestampID: "TIMESTAMP", IntervalID: "INTERVAL", OpaqueID: "OPAQUE",
}

// String returns the type as SQL spells it.
func (t Type) String() string {
	name := names[t.ID]
	switch t.ID {
	case DecimalID:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case TimestampID:
		if t.Scale != Timestamp.Scale {
			name = fmt.Sprintf("%s(%d)", name, t.Scale)
		}
		if t.Zone != "" {
			name += " WITH TIME ZONE"
		}
	}
	return name
}
