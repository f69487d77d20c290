package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math"

	"github.com/apache/arrow/go/v17/arrow/float16"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

const (
	microsPerDay   = 24 * 60 * 60 * 1_000_000
	julianUnixDay  = 2440588 // 1970-01-01
	uuidTextLength = 36
)

// A conversion fills out.Data from plain values. There is room behind it for out.Len UUIDs in text.
type conversion func(c *column, out *vector.Vector, plain []byte) error

// decodePlain makes out a vector of n plain values, which must lie in a buffer.
// It points into plain where it can, and otherwise into space.
func (c *column) decodePlain(out *vector.Vector, plain []byte, n int, space *buffer) (err error) {
	if c.width > 0 && len(plain) < n*c.width || c.width == 0 && len(plain) < n*lengthSize {
		return errShortPage
	}
	*out = vector.Vector{Kind: c.kind, Len: n}
	size := n * c.kind.Width()
	if c.convert == nil && cap(plain)%c.width == 0 {
		out.Data = plain[:size]
		return nil
	}
	text := 0
	if c.kind == vector.KindView && c.width == 16 {
		text = n * uuidTextLength
	}
	if out.Data, err = space.resize(size + text); err != nil {
		return err
	}
	out.Data = out.Data[:size]
	if c.convert == nil {
		copy(out.Data, plain)
		return nil
	}
	return c.convert(c, out, plain)
}

// checkInt32 returns the conversion of a small integer type, which is stored in 32 bits.
func checkInt32(low, high int32) conversion {
	return func(c *column, out *vector.Vector, plain []byte) error {
		copy(out.Data, plain)
		for _, value := range vector.Values[int32](out) {
			if value < low || value > high {
				return damaged("%d is not a %v", value, c.sqlType)
			}
		}
		out.Range = vector.Between(int64(low), int64(high))
		return nil
	}
}

func convertUint32(_ *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[int64](out)
	for i := range values {
		values[i] = int64(binary.LittleEndian.Uint32(plain[4*i:]))
	}
	return nil
}

func convertUint64(_ *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[vector.Int128](out)
	for i := range values {
		values[i] = vector.Int128{Lo: binary.LittleEndian.Uint64(plain[8*i:])}
	}
	return nil
}

func convertTimeMillis(_ *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[int64](out)
	for i := range values {
		values[i] = int64(int32(binary.LittleEndian.Uint32(plain[4*i:]))) * 1000
	}
	return nil
}

func convertTimeNanos(_ *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[int64](out)
	for i := range values {
		values[i] = int64(binary.LittleEndian.Uint64(plain[8*i:])) / 1000
	}
	return nil
}

// convertInt96 reads nanoseconds within a Julian day as microseconds, which cover
// every year that writers use. It wraps around exactly as Spark does when it writes them.
func convertInt96(_ *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[int64](out)
	for i := range values {
		nanos, day := int64(binary.LittleEndian.Uint64(plain[12*i:])), int32(binary.LittleEndian.Uint32(plain[12*i+8:]))
		values[i] = (int64(day)-julianUnixDay)*microsPerDay + nanos/1000
	}
	return nil
}

func convertInterval(_ *column, out *vector.Vector, plain []byte) error {
	const maxDays = math.MaxInt64/microsPerDay - 50 // the milliseconds add less than 50 days
	values := vector.Values[vector.Int128](out)
	for i := range values {
		parts := plain[12*i:]
		interval := vector.Interval{
			Months: int32(binary.LittleEndian.Uint32(parts)),
			Days:   int32(binary.LittleEndian.Uint32(parts[4:])),
			Micros: int64(binary.LittleEndian.Uint32(parts[8:])) * 1000,
		}
		if days := int64(interval.Months)*30 + int64(interval.Days); days > maxDays || days < -maxDays {
			return damaged("an interval of %d days is out of range", days)
		}
		values[i] = interval.Pack()
	}
	return nil
}

func convertFloat16(_ *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[float32](out)
	for i := range values {
		values[i] = halfToFloat(binary.LittleEndian.Uint16(plain[2*i:]))
	}
	return nil
}

func halfToFloat(bits uint16) float32 {
	const sign, exponent = 0x8000, 0x7c00
	if bits&exponent != 0 {
		return float16.FromBits(bits).Float32()
	}
	// Arrow's conversion is wrong for subnormal numbers.
	magnitude := float32(bits&^sign) * 0x1p-24
	return math.Float32frombits(math.Float32bits(magnitude) | uint32(bits&sign)<<16)
}

// convertToDouble serves a column of smaller floats that another file holds as DOUBLE.
func convertToDouble(c *column, out *vector.Vector, plain []byte) error {
	values := vector.Values[float64](out)
	for i := range values {
		if c.width == 2 {
			values[i] = float64(halfToFloat(binary.LittleEndian.Uint16(plain[2*i:])))
		} else {
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(plain[4*i:])))
		}
	}
	return nil
}

// convertDecimal reads big-endian integers of any length.
func convertDecimal(c *column, out *vector.Vector, plain []byte) error {
	narrow, wide := vector.Values[int64](out), vector.Values[vector.Int128](out)
	if c.kind == vector.KindInt64 && 0 < c.width && c.width <= 8 {
		padded, spare := plain[:cap(plain)], uint(64-8*c.width)
		for i := range narrow {
			narrow[i] = int64(binary.BigEndian.Uint64(padded[i*c.width:])) >> (spare & 63)
		}
		return nil
	}
	for i := range out.Len {
		length := c.width
		if length == 0 && len(plain) >= lengthSize {
			length, plain = int(binary.LittleEndian.Uint32(plain)), plain[lengthSize:]
		}
		if length <= 0 || length > len(plain) {
			return errShortPage
		}
		value, fits := bigEndian(plain[:length])
		switch plain = plain[length:]; {
		case fits && c.kind == vector.KindInt128:
			wide[i] = value
		case fits && value.IsInt64():
			narrow[i] = int64(value.Lo)
		default:
			return damaged("a value is too large for %v", c.sqlType)
		}
	}
	return nil
}

func bigEndian(bytes []byte) (value vector.Int128, fits bool) {
	value = vector.Int128From(int64(int8(bytes[0])))
	for _, next := range bytes[1:] {
		if value.Hi<<8>>8 != value.Hi {
			return value, false
		}
		value = vector.Int128{Hi: value.Hi<<8 | int64(value.Lo>>56), Lo: value.Lo<<8 | uint64(next)}
	}
	return value, true
}

func convertUUID(_ *column, out *vector.Vector, plain []byte) error {
	text := out.Data[len(out.Data):cap(out.Data)][:0]
	views := memory.Cast[vector.View](out.Data)
	for i := range views {
		start := len(text)
		for _, size := range [...]int{4, 2, 2, 2} {
			text, plain = append(hex.AppendEncode(text, plain[:size]), '-'), plain[size:]
		}
		text, plain = hex.AppendEncode(text, plain[:6]), plain[6:]
		views[i] = vector.LongView(text[start:], 0, start)
	}
	out.Buffers = [][]byte{text}
	return nil
}
