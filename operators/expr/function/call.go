package function

import (
	"errors"
	"strings"
	"sync"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// ErrOverflow is the cause of failure where a result does not fit its type.
var ErrOverflow = errors.New("overflow")

var (
	errDivisionByZero = errors.New("division by zero")
	errScale          = errors.New("the product would have more than 38 digits after the point; cast an operand to DOUBLE or to a smaller scale")
)

// A Call computes a Binding batch after batch, for one goroutine.
type Call struct {
	*Binding
	args []argument
	out  vector.Vector
	// rows is how many results the kernel must compute: 1 if all arguments are constant.
	rows int
	row  int // the one that a row function is at

	valid     vector.Bitmap // of the result; nil if no row is NULL
	validRoom vector.Bitmap
	failed    vector.Bitmap // empty if no row has failed
	cause     error

	zone      calendar.Zone // of the signature's instants
	zoneError error
	textBytes int // how much the batch's strings take so far

	// What kernels keep from batch to batch.
	buffer   []byte // where a row function builds a string
	spare    vector.Vector
	mask     vector.Bitmap
	prepared preparation
	constant *argument // a second operand that the kernel supplies itself
	hasher   *compute.Hasher
	best     []string       // for greatest and least
	days     []dayAnswer    // for functions of the day
	daysUnit *calendar.Unit // what date_trunc's answers in days are for
}

// An argument is a flat vector with a slot for each row, or with a single one for all of them.
type argument struct {
	vector.Vector
	decoded, converted vector.Vector
	strings            []string
}

// NewCall returns a call of b, which must not change afterwards.
func (b *Binding) NewCall() *Call {
	c := new(Call)
	c.start(b)
	return c
}

func (c *Call) start(b *Binding) {
	c.Binding, c.args = b, vector.Resize(c.args, len(b.Params))
	zone := b.Result.Zone
	for _, param := range b.Params {
		if zone == "" {
			zone = param.Zone
		}
	}
	if b.Traits&Cheap == 0 {
		c.zone, c.zoneError = calendar.LoadZone(zone)
	}
}

// Run computes the function of n rows. The result is valid until the next Run, and while the arguments are.
func (c *Call) Run(args []*vector.Vector, n int) *vector.Vector {
	c.failed, c.valid, c.textBytes = c.failed[:0], nil, 0
	constant, strict := c.Traits&Volatile == 0, c.Traits&TakesNulls == 0
	for _, v := range args {
		if strict && v.Const && v.IsNull(0) {
			c.out.SetConst(c.Result, vector.NullValue, n)
			return &c.out
		}
		constant = constant && v.Const
	}
	if c.rows = n; constant {
		c.rows = 1
	}
	for i, v := range args {
		if c.args[i].take(v); strict && !v.Const && v.Valid != nil {
			c.ownValid().And(v.Valid)
		}
	}
	c.kernel(c)
	c.finish()
	if constant {
		c.out.Const, c.out.Len = true, n
		if len(c.failed) > 0 {
			c.failed = vector.Resize(c.failed, vector.BitmapWords(n))
			c.failed.Fill()
			c.failed[len(c.failed)-1] >>= -n & 63
		}
	}
	return &c.out
}

func (a *argument) take(v *vector.Vector) {
	if v.Dict != nil {
		v = compute.Flatten(&a.decoded, v)
	}
	a.Refer(v)
	a.Const, a.Len = false, v.Slots()
}

func (c *Call) finish() {
	if c.Result.ID == types.FloatID && c.out.Kind == vector.KindFloat64 {
		c.out, c.spare = c.spare, c.out
		c.out.Reset(vector.KindFloat32, c.rows)
		singles := vector.Values[float32](&c.out)
		for i, value := range vector.Values[float64](&c.spare) {
			singles[i] = float32(value)
		}
	}
	c.out.Valid, c.out.Stable = c.valid, false
}

// Failures returns the rows that the last Run could not compute, or nil, and why the last of them failed.
// They are NULL in the result.
func (c *Call) Failures() (vector.Bitmap, error) {
	if len(c.failed) == 0 {
		return nil, nil
	}
	return c.failed, c.cause
}

func (c *Call) ownValid() vector.Bitmap {
	if c.valid == nil {
		c.validRoom = vector.Resize(c.validRoom, vector.BitmapWords(c.rows))
		c.valid = c.validRoom
		c.valid.Fill()
	}
	return c.valid
}

func (c *Call) isValid(row int) bool { return c.valid == nil || c.valid.Get(row) }

// setNull makes the current row's result NULL.
func (c *Call) setNull() { c.ownValid().Clear(c.row) }

// check marks the current row as failed if there is an error, and reports whether there is none.
func (c *Call) check(err error) bool {
	if err != nil {
		c.failRow(c.row, err)
	}
	return err == nil
}

// failRow marks a row as failed, unless it is NULL.
func (c *Call) failRow(row int, cause error) {
	if !c.isValid(row) {
		return
	}
	if len(c.failed) == 0 {
		c.failed = vector.Resize(c.failed, vector.BitmapWords(c.rows))
		clear(c.failed)
	}
	c.failed.Set(row)
	c.ownValid().Clear(row)
	c.cause = cause
}

// isNull reports whether an argument is NULL in a row.
func (a *argument) isNull(row int) bool { return a.IsNull(min(row, a.Len-1)) }

// as returns an argument in its own kind or, for integers, in any that they fit.
func (a *argument) as(kind vector.Kind) *vector.Vector {
	if kind == vector.KindFloat64 {
		return compute.Doubles(&a.converted, &a.Vector)
	}
	return compute.Convert(&a.converted, &a.Vector, kind)
}

// A preparation is the last pattern, format or name that a row function parsed.
type preparation struct {
	source, options string
	result          any
	err             error
}

// prepare returns parse(source, options), which it calls only if they differ from the last row's.
// If that is an error, the row fails.
func prepare[T any](c *Call, source, options string, parse func(source, options string) (T, error)) (T, bool) {
	if p := &c.prepared; p.result == nil || p.source != source || p.options != options {
		p.source, p.options = strings.Clone(source), strings.Clone(options)
		p.result, p.err = parse(p.source, p.options)
	}
	return c.prepared.result.(T), c.check(c.prepared.err)
}

// A singleCall computes one value. Planning folds many constants, so its few small buffers are reused.
type singleCall struct {
	Call
	binding Binding
	values  []vector.Vector
	inputs  []*vector.Vector
}

var singleCalls = sync.Pool{New: func() any { return new(singleCall) }}

// Apply returns the function of one value for each parameter, unless that fails.
func (b Binding) Apply(value func(param int) vector.Value) (result vector.Value, ok bool) {
	const mostKeptBytes = 1 << 12
	s := singleCalls.Get().(*singleCall)
	s.binding, s.values, s.inputs = b, vector.Resize(s.values, len(b.Params)), s.inputs[:0]
	s.Call = Call{args: s.args, out: s.out, spare: s.spare, buffer: s.buffer}
	s.start(&s.binding)
	held := 0
	for i, param := range b.Params {
		s.values[i].SetConst(param, value(i), 1)
		s.inputs, held = append(s.inputs, &s.values[i]), held+len(value(i).Bytes)
	}
	result, ok = s.Run(s.inputs, 1).Value(0), len(s.failed) == 0
	if held+cap(s.buffer) < mostKeptBytes {
		singleCalls.Put(s)
	}
	return result, ok
}
