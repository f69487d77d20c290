package function

import (
	"fmt"
	"math"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// IsFreeCast reports whether a cast leaves every value held just as it was.
func IsFreeCast(from, to types.Type) bool {
	factor, scales := coerce.Factor(asNumber(from), to)
	return from == to || from.ID == types.NullID && to.HeldAsInteger() ||
		scales && factor == exact{Lo: 1} && decimal.LimitsOf(to).Covers(decimal.LimitsOf(from))
}

// asNumber treats BOOLEAN as the integer that holds it.
func asNumber(t types.Type) types.Type {
	if t.ID == types.BooleanID {
		return types.TinyInt
	}
	return t
}

// ResolveCast returns the implementation of a cast.
func ResolveCast(from, to types.Type) (Binding, error) {
	b := Binding{Params: []types.Type{from}, Result: to}
	factor, scales := coerce.Factor(asNumber(from), to)
	switch {
	case from.ID == types.NullID:
		b.kernel, b.Traits = allNull, Cheap
	case IsFreeCast(from, to):
		b.kernel, b.Traits = unchanged, Cheap
	case scales:
		b.kernel, b.Traits = scaleUp(factor), Cheap|MayFail
		bounds, ok := multiplication.bounds(decimal.LimitsOf(from), decimal.Limits{Min: factor, Max: factor})
		// A date too late for a timestamp is not worth planning around.
		if ok && decimal.LimitsOf(to).Covers(bounds) || from.ID == types.DateID && to.Scale <= types.Timestamp.Scale {
			b.Traits = Cheap
		}
	case from.ID == types.OpaqueID:
	case to.ID == types.StringID:
		b.kernel = toString(from)
	case from.ID == types.StringID:
		b.kernel, b.Traits = fromString(to), MayFail
	case asNumber(from).IsNumeric() && asNumber(to).IsNumeric():
		b.kernel, b.Traits = numberCast(from, to)
	default:
		b.kernel, b.Traits = calendarCast(from, to)
	}
	if b.kernel == nil {
		return b, fmt.Errorf("cannot cast %s to %s", from, to)
	}
	return b, nil
}

func allNull(c *Call) {
	c.out.Reset(vector.NarrowestKind(c.Result), c.rows)
	clear(c.out.Data)
	clear(c.ownValid())
}

// scaleUp multiplies by a factor. If that is 1 and the values fit, it does nothing.
func scaleUp(factor exact) kernel {
	multiply := multiplication.withConstant(factor)
	return func(c *Call) {
		if a := &c.args[0]; factor == (exact{Lo: 1}) {
			if a.Range = compute.RangeOf(&a.Vector); a.Range.Known && decimal.LimitsOf(c.Result).Covers(limitsOfRange(a.Range)) {
				unchanged(c)
				return
			}
		}
		multiply(c)
		c.cause = decimal.ErrRange
	}
}

func numberCast(from, to types.Type) (kernel, Traits) {
	switch {
	case to.ID == types.BooleanID && from.IsFloat():
		return pure1(func(x float64) bool { return x != 0 }).kernel, plain
	case to.ID == types.BooleanID:
		return pure1(func(x exact) bool { return x != exact{} }).kernel, plain
	case from.ID == types.FloatID && to.ID == types.DoubleID:
		return func(c *Call) { c.out.Refer(c.args[0].as(vector.KindFloat64)) }, Cheap
	case from.IsFloat() && to.IsFloat():
		return rows1(narrowFloat).kernel, MayFail
	case to.IsFloat():
		return exactToFloat, Cheap
	case from.IsFloat():
		return within(decimal.ErrRange, rows1(floatToExact)).shortcut(floatsToSmallInts).kernel, MayFail
	}
	return scaleDown(from, to), MayFail
}

func scaleDown(from, to types.Type) kernel {
	divisor := decimal.Pow10(int(from.Scale - to.Scale))
	return within(decimal.ErrRange, pure1(func(x exact) exact { return decimal.DivideRounded(x, divisor, decimal.HalfAway) })).
		shortcut(func(c *Call) bool { return c.dropDigits(int(from.Scale-to.Scale), decimal.HalfAway) }).kernel
}

func narrowFloat(c *Call, x float64) float64 {
	if math.IsInf(float64(float32(x)), 0) && !math.IsInf(x, 0) {
		c.check(decimal.ErrRange)
	}
	return x
}

func exactToFloat(c *Call) {
	a, scale := &c.args[0], int(c.Params[0].Scale)
	c.out.Reset(vector.KindFloat64, c.rows)
	out := vector.Values[float64](&c.out)
	if !vector.Between(-kernels.SmallIntLimit, kernels.SmallIntLimit-1).Covers(compute.RangeOf(&a.Vector)) {
		for row, value := range load[exact](a) {
			out[row] = decimal.ToFloat(value, scale)
		}
		return
	}
	if kernels.SmallIntsToFloat64(out, load[int64](a)); scale > 0 {
		kernels.DivideFloat64(out, out, []float64{math.Pow10(scale)})
	}
}

// wholeFloat scales a float for a type that is held as an integer. It rounds a tie
// to even for an integer, and away from zero for a decimal, as DuckDB does.
func wholeFloat(x float64, to *types.Type) float64 {
	if to.ID == types.DecimalID {
		return roundHalfAway(x * math.Pow10(int(to.Scale)))
	}
	return math.RoundToEven(x)
}

func floatToExact(c *Call, x float64) exact {
	value, ok := decimal.FromFloat(wholeFloat(x, &c.Result))
	if !ok {
		c.check(decimal.ErrRange)
	}
	return value
}

// floatsToSmallInts casts in 64 bits, and gives up unless all results fit.
func floatsToSmallInts(c *Call) bool {
	out := results[int64](c)
	for row, x := range load[float64](&c.args[0]) {
		if x = wholeFloat(x, &c.Result); !(math.Abs(x) < math.MaxInt64) {
			return false
		}
		out[row] = int64(x)
	}
	c.out.Range = compute.MeasureRange(&c.out)
	return decimal.LimitsOf(c.Result).Covers(limitsOfRange(c.out.Range))
}

// calendarCast returns the casts among dates, times and timestamps that do more than multiply.
func calendarCast(from, to types.Type) (kernel, Traits) {
	switch {
	case from.ID == types.TimestampID && to.ID == types.DateID:
		return rows1(func(c *Call, ticks int64) int64 {
			day, _ := c.splitWall(ticks)
			return day
		}).shortcut(wallDates).kernel, plain
	case from.ID == types.TimestampID && to.ID == types.TimeID:
		return rows1(func(c *Call, ticks int64) int64 {
			_, nanos := c.splitWall(ticks)
			return nanos / calendar.NanosPerMicro
		}).kernel, plain
	case from.ID == types.TimestampID && to.ID == types.TimestampID && (from.Zone == "") == (to.Zone == ""):
		return scaleDown(from, to), plain
	case from.ID == types.TimestampID && to.ID == types.TimestampID:
		return rows1(func(c *Call, ticks int64) int64 {
			day, nanos := c.splitWall(ticks)
			return c.timestampOf(calendar.Reading{Date: day, Nanos: nanos})
		}).kernel, MayFail
	case from.ID == types.DateID && to.ID == types.TimestampID:
		return rows1(func(c *Call, day int64) int64 { return c.timestampOf(calendar.Reading{Date: day}) }).kernel, MayFail
	}
	return nil, plain
}

// wallDates casts microseconds that need no offset to dates.
func wallDates(c *Call) bool {
	if c.Params[0].Scale != types.Timestamp.Scale || c.zone != (calendar.Zone{}) {
		return false
	}
	days := results[int64](c)
	for row, micros := range load[int64](&c.args[0]) {
		days[row], _ = calendar.FloorDivide(micros, calendar.MicrosPerDay)
	}
	return true
}

// splitWall returns the date and the time on the wall clock, for a value of a cast's timestamp argument.
func (c *Call) splitWall(ticks int64) (day, nanos int64) {
	const nanosPerSecond = calendar.MicrosPerSecond * calendar.NanosPerMicro
	perSecond := calendar.TicksPerSecond(int(c.Params[0].Scale))
	seconds, fraction := calendar.FloorDivide(ticks, perSecond)
	if c.Params[0].Zone != "" {
		seconds += c.zone.Offset(seconds*calendar.MicrosPerSecond) / calendar.MicrosPerSecond
	}
	day, seconds = calendar.FloorDivide(seconds, calendar.SecondsPerDay)
	return day, seconds*nanosPerSecond + fraction*(nanosPerSecond/perSecond)
}

// timestampOf returns a reading as a value of the result's type, which is a timestamp.
func (c *Call) timestampOf(reading calendar.Reading) int64 {
	if c.Result.Zone == "" {
		return c.must(reading.Wall(int(c.Result.Scale)))
	}
	return c.must(reading.In(c.zone).UTC(int(c.Result.Scale)))
}

// must returns value. If there is an error, the current row fails.
func (c *Call) must(value int64, err error) int64 {
	if !c.check(err) {
		return 0
	}
	return value
}
