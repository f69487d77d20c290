package function

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	errNotBoolean = errors.New("expected true or false")
	errNotBinary  = errors.New(`expected ASCII characters and escapes such as \xFF; encode() gives the bytes of any string`)
)

// Format returns a value as a cast to STRING gives it, or "NULL".
func Format(t types.Type, value vector.Value) string {
	switch {
	case value.Null:
		return "NULL"
	case t.ID == types.StringID:
		return value.Bytes
	}
	zone, err := calendar.LoadZone(t.Zone)
	if err != nil {
		zone = calendar.Zone{} // the offset is printed, so UTC shows the same instant
	}
	return string(appendValue(nil, t, value, zone))
}

// Literal returns a value as SQL.
func Literal(t types.Type, value vector.Value) string {
	formatted := Format(t, value)
	switch {
	case value.Null, t.IsNumeric() && !math.IsNaN(value.Float) && !math.IsInf(value.Float, 0):
		return formatted
	case t.ID == types.BooleanID:
		return strings.ToUpper(formatted)
	}
	quoted := "'" + strings.ReplaceAll(formatted, "'", "''") + "'"
	if t.ID == types.StringID {
		return quoted
	}
	return t.String() + " " + quoted
}

func floatBits(t types.Type) int { return 8 * vector.NarrowestKind(t).Width() }

func appendValue(buffer []byte, t types.Type, value vector.Value, zone calendar.Zone) []byte {
	switch number := int64(value.Int.Lo); t.ID {
	case types.BooleanID:
		return strconv.AppendBool(buffer, number != 0)
	case types.FloatID, types.DoubleID:
		return decimal.AppendFloat(buffer, value.Float, floatBits(t))
	case types.StringID:
		return append(buffer, value.Bytes...)
	case types.BinaryID, types.OpaqueID:
		return appendEscaped(buffer, value.Bytes)
	case types.DateID:
		return calendar.AppendDate(buffer, number)
	case types.TimeID:
		return calendar.AppendTime(buffer, number)
	case types.TimestampID:
		if t.Zone != "" {
			return calendar.AppendInstant(buffer, number, int(t.Scale), zone)
		}
		return calendar.AppendTimestamp(buffer, number, int(t.Scale))
	case types.IntervalID:
		return calendar.AppendInterval(buffer, vector.UnpackInterval(value.Int))
	}
	start := len(buffer)
	buffer = decimal.Append(buffer, value.Int, int(t.Scale))
	if t.ID == types.DecimalID && t.Scale == t.Precision { // the type has no digit before the point, so DuckDB writes none
		zero := start + bytes.IndexByte(buffer[start:], '0')
		buffer = slices.Delete(buffer, zero, zero+1)
	}
	return buffer
}

const upperHexDigits = "0123456789ABCDEF"

func appendEscaped(buffer []byte, binary string) []byte {
	for _, b := range []byte(binary) {
		if b < ' ' || b > '~' || b == '\\' || b == '\'' || b == '"' {
			buffer = append(buffer, '\\', 'x', upperHexDigits[b>>4], upperHexDigits[b&15])
		} else {
			buffer = append(buffer, b)
		}
	}
	return buffer
}

func toString(from types.Type) kernel {
	format := func(c *Call, value vector.Value) text { return c.built(appendValue(c.scratch(), from, value, c.zone)) }
	switch {
	case from.IsFloat():
		return rows1(func(c *Call, x float64) text { return format(c, vector.Value{Float: x}) }).kernel
	case from.IsInteger() && from != types.UBigInt:
		return rows1(func(c *Call, x int64) text { return c.built(strconv.AppendInt(c.scratch(), x, 10)) }).kernel
	case from.HeldAsBytes():
		return rows1(func(c *Call, s string) text { return format(c, vector.Value{Bytes: s}) }).kernel
	}
	return rows1(func(c *Call, x exact) text { return format(c, vector.Value{Int: x}) }).kernel
}

func fromString(to types.Type) kernel {
	switch to.ID {
	case types.NullID, types.OpaqueID:
		return nil
	case types.BooleanID:
		return rows1(parseBoolean).kernel
	case types.FloatID, types.DoubleID:
		return rows1(parseFloat).kernel
	case types.BinaryID:
		return rows1(parseBinary).kernel
	case types.DateID, types.TimestampID:
		return rows1(parseTimestamp).kernel
	case types.TimeID:
		return rows1(func(c *Call, s string) int64 { return c.must(calendar.ParseTime(s)) }).kernel
	case types.IntervalID:
		return rows1(func(c *Call, s string) interval { return c.pack(calendar.ParseInterval(s)) }).kernel
	}
	return within(decimal.ErrRange, rows1(parseExact)).kernel
}

func parseBoolean(c *Call, s string) bool {
	for i, word := range [...]string{"true", "false", "t", "f", "yes", "no", "y", "n", "1", "0"} {
		if strings.EqualFold(s, word) {
			return i%2 == 0
		}
	}
	return c.check(errNotBoolean)
}

func parseFloat(c *Call, s string) float64 {
	value, err := decimal.ParseFloat(s, floatBits(c.Result))
	c.check(err)
	return value
}

func parseExact(c *Call, s string) (value exact) {
	var err error
	if c.Result.ID == types.DecimalID {
		value, err = decimal.Parse(s, int(c.Result.Scale))
	} else {
		value, err = decimal.ParseInteger(s)
	}
	c.check(err)
	return value
}

func parseTimestamp(c *Call, s string) int64 {
	reading, err := calendar.ParseTimestamp(s)
	if !c.check(err) || c.Result.ID == types.DateID {
		return reading.Date
	}
	return c.timestampOf(reading)
}

func parseBinary(c *Call, s string) text {
	const escapeLength = len(`\xFF`)
	buffer := c.scratch()
	for s != "" {
		var err error
		switch {
		case strings.HasPrefix(s, `\x`) && len(s) >= escapeLength:
			buffer, err = hex.AppendDecode(buffer, []byte(s[2:escapeLength]))
			s = s[escapeLength:]
		case s[0] == '\\' || s[0] > math.MaxInt8:
			err = errNotBinary
		default:
			buffer, s = append(buffer, s[0]), s[1:]
		}
		if err != nil {
			c.check(errNotBinary)
			break
		}
	}
	return c.built(buffer)
}
