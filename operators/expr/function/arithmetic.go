package function

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
)

// An arithmetic is +, - or * on numbers that are held as integers. For each batch,
// the operands' ranges bound the result. If those bounds are within the result's type,
// nothing can overflow, and an unchecked kernel runs at the narrowest width that holds them.
type arithmetic struct {
	wide func(a, b exact) (exact, bool)
	// The kernels that the operation has; that for 8 bits may be missing.
	int8s  func(out, left, right []int8)
	int16s func(out, left, right []int16)
	int32s func(out, left, right []int32)
	int64s func(out, left, right []int64)
}

var (
	addition       = &arithmetic{decimal.Add, kernels.AddInt8, kernels.AddInt16, kernels.AddInt32, kernels.AddInt64}
	subtraction    = &arithmetic{decimal.Subtract, kernels.SubtractInt8, kernels.SubtractInt16, kernels.SubtractInt32, kernels.SubtractInt64}
	multiplication = &arithmetic{decimal.Multiply, nil, kernels.MultiplyInt16, kernels.MultiplyInt32, kernels.MultiplyInt64}
)

// bounds returns the limits of the result, given those of the operands, and whether they fit in 128 bits.
func (o *arithmetic) bounds(a, b decimal.Limits) (decimal.Limits, bool) {
	first, ok := o.wide(a.Min, b.Min)
	bounds := decimal.Limits{Min: first, Max: first}
	for _, pair := range [...][2]exact{{a.Min, b.Max}, {a.Max, b.Min}, {a.Max, b.Max}} {
		corner, fits := o.wide(pair[0], pair[1])
		if ok = ok && fits; corner.Compare(bounds.Min) < 0 {
			bounds.Min = corner
		} else if corner.Compare(bounds.Max) > 0 {
			bounds.Max = corner
		}
	}
	return bounds, ok
}

func limitsOfRange(r vector.Range) decimal.Limits {
	return decimal.Limits{Min: vector.Int128From(r.Min), Max: vector.Int128From(r.Max)}
}

// safeRange returns the range of the result, which is not known if it may overflow or need 128 bits.
func (o *arithmetic) safeRange(a, b vector.Range, limits decimal.Limits) vector.Range {
	if !a.Known || !b.Known {
		return vector.Range{}
	}
	if bounds, _ := o.bounds(limitsOfRange(a), limitsOfRange(b)); limits.Covers(bounds) {
		return bounds.Range()
	}
	return vector.Range{}
}

func (o *arithmetic) kernel(c *Call) { o.apply(c, &c.args[0], &c.args[1]) }

func (o *arithmetic) apply(c *Call, a, b *argument) {
	limits := decimal.LimitsOf(c.Result)
	inherited := a.Range.Known || b.Range.Known
	a.Range, b.Range = compute.RangeOf(&a.Vector), compute.RangeOf(&b.Vector)
	bounds := o.safeRange(a.Range, b.Range, limits)
	if !bounds.Known && inherited { // an inherited range may be far wider than the values
		a.Range, b.Range = compute.MeasureRange(&a.Vector), compute.MeasureRange(&b.Vector)
		bounds = o.safeRange(a.Range, b.Range, limits)
	}
	if !bounds.Known {
		o.checked(c, a, b, limits)
		return
	}
	// Narrowing an operand would cost a pass, which the narrower kernel does not win back.
	operands := max(a.workingKind(), b.workingKind())
	kind := max(bounds.Kind(), operands)
	if kind == vector.KindInt8 && o.int8s == nil {
		kind = vector.KindInt16
	}
	c.out.Reset(kind, c.rows)
	c.out.Range = bounds
	switch {
	case kind == vector.KindInt8:
		runKernel(o.int8s, c, a, b)
	case kind == vector.KindInt16:
		runKernel(o.int16s, c, a, b)
	case kind == vector.KindInt32:
		runKernel(o.int32s, c, a, b)
	case o == multiplication && operands <= vector.KindInt32:
		kernels.MultiplyInt32ToInt64(vector.Values[int64](&c.out),
			vector.Values[int32](a.as(vector.KindInt32)), vector.Values[int32](b.as(vector.KindInt32)))
	default:
		runKernel(o.int64s, c, a, b)
	}
}

// workingKind returns the kind to compute on an argument in, whose range is known.
func (a *argument) workingKind() vector.Kind {
	if a.Kind == vector.KindInt128 || a.Len == 1 {
		return a.Range.Kind()
	}
	return a.Kind
}

func runKernel[T vector.Element](kernel func(out, left, right []T), c *Call, a, b *argument) {
	kernel(vector.Values[T](&c.out), vector.Values[T](a.as(c.out.Kind)), vector.Values[T](b.as(c.out.Kind)))
}

// checked computes in 128 bits, and fails the rows that leave the limits.
func (o *arithmetic) checked(c *Call, a, b *argument, limits decimal.Limits) {
	c.out.Reset(vector.KindInt128, c.rows)
	out := vector.Values[exact](&c.out)
	if a.Range.Known && b.Range.Known {
		o.widening(out, load[int64](a), load[int64](b))
	} else {
		left, right := load[exact](a), load[exact](b)
		for row := range out {
			var fits bool
			if out[row], fits = o.wide(left.at(row), right.at(row)); !fits {
				c.failRow(row, ErrOverflow)
			}
		}
	}
	c.enforce(limits, ErrOverflow)
}

// widening computes on operands of 64 bits, whose result always fits in 128.
func (o *arithmetic) widening(out []exact, left, right slots[int64]) {
	switch o {
	case addition:
		for row := range out {
			out[row] = vector.Int128From(left.at(row)).Add(vector.Int128From(right.at(row)))
		}
	case subtraction:
		for row := range out {
			out[row] = vector.Int128From(left.at(row)).Sub(vector.Int128From(right.at(row)))
		}
	default:
		for row := range out {
			out[row] = decimal.Multiply64(left.at(row), right.at(row))
		}
	}
}

// enforce fails the rows of a result of 128 bits that are outside limits, and narrows the result if its type is narrower.
func (c *Call) enforce(limits decimal.Limits, cause error) {
	out, span := vector.Values[exact](&c.out), limits.Max.Sub(limits.Min)
	for row, value := range out {
		offset := value.Sub(limits.Min)
		if uint64(offset.Hi) > uint64(span.Hi) || offset.Hi == span.Hi && offset.Lo > span.Lo {
			out[row] = exact{}
			c.failRow(row, cause)
		}
	}
	if limits.Range().Known {
		c.out, c.spare = c.spare, c.out
		compute.Convert(&c.out, &c.spare, vector.KindInt64)
	}
}

// within returns o, a row function with an exact result, with the check that this fits the result's type.
func within(cause error, o overload) overload {
	unchecked := o.kernel
	o.kernel = func(c *Call) {
		unchecked(c)
		c.enforce(decimal.LimitsOf(c.Result), cause)
	}
	return o
}

// withConstant returns the kernel of a function of one argument that is o of that argument and a constant.
func (o *arithmetic) withConstant(constant exact) kernel {
	return func(c *Call) {
		if c.constant == nil {
			c.constant = &argument{}
			c.constant.SetValues(typeOf[exact](), vector.Value{Int: constant})
		}
		o.apply(c, &c.args[0], c.constant)
	}
}

func floatKernel(operation func(out, left, right []float64)) kernel {
	return func(c *Call) {
		c.out.Reset(vector.KindFloat64, c.rows)
		runKernel(operation, c, &c.args[0], &c.args[1])
	}
}
