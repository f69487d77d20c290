package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// maxCalendarSteps bounds a series whose steps vary in length, as its values are part of the plan.
const maxCalendarSteps = 1 << 18

func (b *binder) tableFunction(call *sql.Call, alias sql.Alias, env environment) relation {
	if call.Name == "unnest" {
		return b.unnest(call, env).as(alias)
	}
	if known := b.Catalog.FunctionNames(); !slices.Contains(known, call.Name) {
		panic(sql.Unknown("table function", sql.Ident{Pos: call.Pos, Name: call.Name}, known))
	}
	bound := FunctionCall{Name: call.Name, Arguments: b.arguments(call.Arguments), Options: b.namedArguments(call.Options)}
	if isTimeSeries(bound) {
		return b.timeSeries(call, bound.Arguments).as(alias)
	}
	return b.scan(must(b.Catalog.Function(bound)).at(call), alias)
}

// unnest makes a row of each value in brackets.
func (b *binder) unnest(call *sql.Call, env environment) relation {
	values := &sql.Values{Pos: call.Pos}
	if len(call.Arguments) == 1 && call.Options == nil {
		if list, ok := call.Arguments[0].(*sql.List); ok {
			values.Rows = slices.Collect(slices.Chunk(list.Values, 1))
		}
	}
	if values.Rows == nil {
		fail(call, "unnest is supported only for one or more values in brackets: unnest([1, 2])")
	}
	result := b.bindValues(values, env)
	result.fields[0].name = call.Name
	return result
}

func isTimeSeries(call FunctionCall) bool {
	if call.Name != "range" && call.Name != "generate_series" || len(call.Arguments) != 3 || len(call.Options) > 0 ||
		slices.ContainsFunc(call.Arguments, func(argument Argument) bool { return argument.Value == nil }) {
		return false
	}
	start := call.Arguments[0].Value.Type
	return start == types.Date || start.ID == types.TimestampID || call.Arguments[2].Value.Type == types.Interval
}

// timeSeries binds range or generate_series of a start, a stop and an interval.
func (b *binder) timeSeries(call *sql.Call, arguments []Argument) relation {
	t := types.Timestamp
	if arguments[0].Value.Type.Zone != "" || arguments[1].Value.Type.Zone != "" {
		t = b.Session.Localize(expr.Null(types.TimestampTZ)).Type
	}
	valueOf := func(i int, t types.Type) vector.Value {
		return must(expr.Evaluate(must(expr.Cast(b.Session.Localize(arguments[i].Value), t)).at(call))).at(call)
	}
	start, stop, step := valueOf(0, t), valueOf(1, t), valueOf(2, types.Interval)
	values := &plan.Values{Output: expr.Layout{b.query.NewColumn(call.Name, t)}}
	if start.Null || stop.Null || step.Null {
		return relationOf(values, values.Output)
	}
	parts := vector.UnpackInterval(step.Int)
	forward, backward := parts.Months > 0 || parts.Days > 0 || parts.Micros > 0, parts.Months < 0 || parts.Days < 0 || parts.Micros < 0
	if forward == backward {
		fail(call.Arguments[2], "the step must not be zero, nor have parts of both signs")
	}
	if parts.Months == 0 && t == types.Timestamp {
		return b.evenTimeSeries(call, start, stop, parts)
	}
	for value := start; ; {
		order := value.Compare(stop)
		if order > 0 && forward || order < 0 && backward || order == 0 && call.Name == "range" {
			return relationOf(values, values.Output)
		}
		if len(values.Tuples) == maxCalendarSteps {
			fail(call, "a series in months or in a time zone can have at most %d rows", maxCalendarSteps)
		}
		values.Tuples = append(values.Tuples, []*expr.Expr{expr.Const(t, value)})
		value = must(expr.Evaluate(b.call(call, "+", expr.Const(t, value), expr.Const(types.Interval, step)))).at(call)
	}
}

// evenTimeSeries scans a series of microseconds.
func (b *binder) evenTimeSeries(call *sql.Call, start, stop vector.Value, step vector.Interval) relation {
	days := b.call(call, "*", expr.BigInt(int64(step.Days)), expr.BigInt(calendar.MicrosPerDay))
	length := must(expr.Evaluate(b.call(call, "+", days, expr.BigInt(step.Micros)))).at(call)
	micros := FunctionCall{Name: call.Name}
	for _, value := range []vector.Value{start, stop, length} {
		micros.Arguments = append(micros.Arguments, Argument{Value: expr.Const(types.BigInt, value)})
	}
	series := b.scan(must(b.Catalog.Function(micros)).at(call), named(sql.Alias{}, call.Name))
	return b.compute(series.node, []string{call.Name}, []*expr.Expr{b.call(call, "make_timestamp", series.references()...)})
}
