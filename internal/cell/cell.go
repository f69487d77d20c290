// Package cell reads the records of a result a value at a time, as text or as Go
// values, for the interfaces that work by rows.
package cell

import (
	"reflect"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

const secondsPerDay = 24 * 60 * 60

// A Column is valid for as long as its record.
type Column struct {
	Type types.Type

	array  arrow.Array
	vector *vector.Vector
}

// Columns returns the columns of a record.
func Columns(record arrow.Record) (columns []Column, err error) {
	columns = make([]Column, record.NumCols())
	for i := range columns {
		c := &columns[i]
		c.array = record.Column(i)
		if c.Type, err = arrowio.TypeOf(c.array.DataType()); err != nil {
			return nil, err
		}
		if c.vector, err = arrowio.Import(c.array); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// IsNull reports whether a row is NULL.
func (c *Column) IsNull(row int) bool { return c.vector.IsNull(row) }

// Text spells a row as a cast to text does, and NULL as "NULL". A nested value is JSON.
func (c *Column) Text(row int) string {
	switch {
	case c.IsNull(row):
		return "NULL"
	case c.Type.ID == types.OpaqueID:
		return c.array.ValueStr(row)
	}
	return expr.FormatValue(c.Type, c.vector.Value(row))
}

// AppendText appends a row's Text, without allocating for the common types.
func (c *Column) AppendText(text []byte, row int) []byte {
	switch v := c.vector; {
	case c.IsNull(row) || v.Const || v.Dict != nil:
	case c.Type.ID == types.StringID:
		return append(text, vector.Values[vector.View](v)[row].Bytes(v.Buffers)...)
	case c.Type.IsInteger() && v.Kind <= vector.KindInt64:
		return strconv.AppendInt(text, v.Int64(row), 10)
	}
	return append(text, c.Text(row)...)
}

// Value returns nil for NULL, and else a value of GoType that owns its memory.
func (c *Column) Value(row int) any {
	if c.IsNull(row) {
		return nil
	}
	switch t := c.Type; {
	case t.ID == types.BooleanID:
		return c.integer(row) != 0
	case t.ID == types.UBigIntID:
		return uint64(c.integer(row))
	case t.IsInteger():
		return c.integer(row)
	case t.IsFloat():
		return c.vector.Value(row).Float
	case t.ID == types.BinaryID:
		return []byte(c.vector.Value(row).Bytes)
	case t.ID == types.DateID:
		return time.Unix(c.integer(row)*secondsPerDay, 0).UTC()
	case t.ID == types.TimestampID:
		ticks, perSecond := c.integer(row), int64(decimal.Pow10(int(t.Scale)).Lo)
		return time.Unix(ticks/perSecond, ticks%perSecond*(int64(time.Second)/perSecond)).UTC()
	}
	return c.Text(row)
}

func (c *Column) integer(row int) int64 { return int64(c.vector.Value(row).Int.Lo) }

// GoType returns the type of what Value gives for a SQL type.
func GoType(t types.Type) reflect.Type {
	sample := Column{Type: t, vector: &vector.Vector{}}
	if t.ID == types.OpaqueID {
		sample.Type = types.String
	}
	sample.vector.SetValues(t, vector.Value{})
	return reflect.TypeOf(sample.Value(0))
}
