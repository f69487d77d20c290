package function

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// The Go types that stand for SQL's in the signature of a row function,
// besides bool, int64 (BIGINT), float64 (DOUBLE), and string and text (STRING, as a parameter and as a result).
type (
	date      int64
	clock     int64         // TIME
	timestamp int64         // on a wall clock
	instant   int64         // TIMESTAMP WITH TIME ZONE, in Call.zone
	interval  vector.Int128 // packed
	exact     = decimal.Int // any integer or decimal; the overload must say which
)

// held lists those that a vector holds just as Go does.
type held interface {
	bool | int64 | float64 | date | clock | timestamp | instant | interval | exact
}

type (
	param  interface{ held | string }
	result interface{ held | text }
)

// describe returns the SQL type that a Go type stands for, and the kind that holds it.
func describe[T param | result]() (types.Type, vector.Kind) {
	var zero T
	switch any(zero).(type) {
	case bool:
		return types.Boolean, vector.KindInt8
	case float64:
		return types.Double, vector.KindFloat64
	case date:
		return types.Date, vector.KindInt64
	case clock:
		return types.Time, vector.KindInt64
	case timestamp:
		return types.Timestamp, vector.KindInt64
	case instant:
		return types.TimestampTZ, vector.KindInt64
	case interval:
		return types.Interval, vector.KindInt128
	case exact:
		return types.Decimal(types.MaxPrecision, 0), vector.KindInt128
	case string, text:
		return types.String, vector.KindView
	}
	return types.BigInt, vector.KindInt64
}

func typeOf[T param | result]() types.Type {
	t, _ := describe[T]()
	return t
}

// slots are an argument's values: one for each row, or one for all.
type slots[T any] []T

func (s slots[T]) at(row int) T { return s[min(row, len(s)-1)] }

func load[T param](a *argument) slots[T] {
	strings, isString := any(&a.strings).(*[]T)
	if !isString {
		_, kind := describe[T]()
		return memory.Cast[T](a.as(kind).Data)
	}
	views := vector.Values[vector.View](&a.Vector)
	a.strings = vector.Resize(a.strings, len(views))
	for i := range views {
		a.strings[i] = memory.AsString(views[i].Bytes(a.Buffers))
	}
	return *strings
}

// results returns the slots of the call's result, all zero.
func results[R result](c *Call) []R {
	t, kind := describe[R]()
	c.out.Reset(kind, c.rows)
	clear(c.out.Data)
	if t.ID == types.BooleanID {
		c.out.Range = vector.Between(0, 1)
	}
	if c.zoneError != nil {
		for row := range c.rows {
			c.failRow(row, c.zoneError)
		}
	}
	return memory.Cast[R](c.out.Data)
}

// rows0 and its siblings make an overload of a function of one row.
func rows0[R result](f func(*Call) R) overload {
	return overload{result: typeOf[R](), kernel: func(c *Call) {
		out := results[R](c)
		for c.row = range out {
			if c.isValid(c.row) {
				out[c.row] = f(c)
			}
		}
	}}
}

func rows1[A param, R result](f func(*Call, A) R) overload {
	return overload{params: []types.Type{typeOf[A]()}, result: typeOf[R](), kernel: func(c *Call) {
		first, out := load[A](&c.args[0]), results[R](c)
		for row := range out {
			if c.row = row; c.isValid(row) {
				out[row] = f(c, first.at(row))
			}
		}
	}}
}

func rows2[A, B param, R result](f func(*Call, A, B) R) overload {
	return overload{params: []types.Type{typeOf[A](), typeOf[B]()}, result: typeOf[R](), kernel: func(c *Call) {
		first, second, out := load[A](&c.args[0]), load[B](&c.args[1]), results[R](c)
		for row := range out {
			if c.row = row; c.isValid(row) {
				out[row] = f(c, first.at(row), second.at(row))
			}
		}
	}}
}

func rows3[A, B, C param, R result](f func(*Call, A, B, C) R) overload {
	return overload{params: []types.Type{typeOf[A](), typeOf[B](), typeOf[C]()}, result: typeOf[R](), kernel: func(c *Call) {
		first, second, third, out := load[A](&c.args[0]), load[B](&c.args[1]), load[C](&c.args[2]), results[R](c)
		for row := range out {
			if c.row = row; c.isValid(row) {
				out[row] = f(c, first.at(row), second.at(row), third.at(row))
			}
		}
	}}
}

// pure1 and pure2 are like rows1 and rows2, for functions that cannot fail and make no string.
func pure1[A param, R result](f func(A) R) overload {
	return overload{params: []types.Type{typeOf[A]()}, result: typeOf[R](), kernel: func(c *Call) {
		first, out := load[A](&c.args[0]), results[R](c)
		for row, value := range first {
			out[row] = f(value)
		}
	}}
}

func pure2[A, B param, R result](f func(A, B) R) overload {
	return rows2(func(_ *Call, a A, b B) R { return f(a, b) })
}

// plus adds parameters, which the row function reads with stringAt and intAt.
func (o overload) plus(params ...types.Type) overload {
	o.params = append(o.params[:len(o.params):len(o.params)], params...)
	return o
}

// stringAt returns an argument in the current row, or "" if the call has no such argument.
func (c *Call) stringAt(i int) string {
	if i >= len(c.args) {
		return ""
	}
	a := &c.args[i]
	return memory.AsString(vector.Values[vector.View](&a.Vector)[min(c.row, a.Len-1)].Bytes(a.Buffers))
}

// valueAt returns an argument in the current row.
func (c *Call) valueAt(i int) vector.Value { return c.args[i].Value(min(c.row, c.args[i].Len-1)) }

// intAt returns an integer argument in the current row.
func (c *Call) intAt(i int) int64 { return int64(c.valueAt(i).Int.Lo) }
