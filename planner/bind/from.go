package bind

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A fromClause binds the FROM of one SELECT block.
type fromClause struct {
	*binder
	straight bool
}

func (f fromClause) bind(table sql.Table, env environment) relation {
	if table == nil {
		return relation{node: oneRow()}
	}
	if f.tables++; f.tables > maxTables {
		fail(table, "with its views and WITH queries, the statement reads more than %d tables", maxTables)
	}
	switch table := table.(type) {
	case *sql.Join:
		return f.join(table, env)
	case *sql.NamedTable:
		return f.namedTable(table, env)
	case *sql.DerivedTable:
		return f.separated(f.bindQuery(table.Query, env)).as(named(table.Alias, "unnamed_subquery"))
	case *sql.FileTable:
		name, _, _ := strings.Cut(path.Base(table.Path), ".")
		return f.scan(must(f.Catalog.File(table.Path)).at(table), named(table.Alias, name))
	case *sql.FunctionTable:
		result := f.tableFunction(table.Call, named(table.Alias, table.Call.Name), env)
		if len(result.fields) == 1 {
			result.fields[0].sole = true
		}
		return result
	}
	panic(fmt.Sprintf("bind: unknown table %T", table))
}

// named gives an alias a name, if it has none.
func named(alias sql.Alias, name string) sql.Alias {
	alias.Name.Name = cmp.Or(alias.Name.Name, name)
	return alias
}

func (b *binder) namedTable(table *sql.NamedTable, env environment) relation {
	alias := named(table.Alias, table.Name.Name)
	if common := env.with.find(table.Name); common != nil && !table.Qualified {
		return b.separated(b.readCommonTable(common, table)).as(alias)
	}
	found, ok := b.Catalog.Relation(table.Name.Name)
	switch {
	case !ok:
		panic(sql.Unknown("table", table.Name, append(env.with.names(), b.Catalog.Names()...)))
	case found.View != nil:
		return b.separated(b.expandView(found.View, table)).as(alias)
	}
	return b.scan(found.Table, alias)
}

func (b *binder) expandView(view *sql.CreateView, at sql.Node) relation {
	name := view.Name.Name
	if slices.Contains(b.views, name) {
		fail(at, "the view %q is defined in terms of itself", name)
	}
	if len(b.views) == maxViewDepth {
		fail(at, "views are nested more than %d deep", maxViewDepth)
	}
	b.views = append(b.views, name)
	defer func() {
		b.views = b.views[:len(b.views)-1]
		if len(b.views) > 0 {
			return
		}
		// A position within a view's text would mean nothing to the reader.
		if failure := recover(); failure != nil {
			if err, ok := failure.(*sql.Error); ok {
				err.Pos, err.Message = at.Position(), fmt.Sprintf("in the view %q: %s", name, err.Message)
			}
			panic(failure)
		}
	}()
	return b.bindQuery(view.Query, environment{}).as(sql.Alias{Columns: view.Columns})
}

func (b *binder) scan(table logical.Table, alias sql.Alias) relation {
	source := table.Data.Fields()
	scan := &plan.Scan{
		Source: b.query.AddTable(table),
		Alias:  strings.ToLower(alias.Name.Name),
		Output: make(expr.Layout, len(source)),
		Fields: make([]int, len(source)),
	}
	result := relation{scan, make([]field, len(source))}
	for i := range source {
		result.fields[i].name = source[i].Name
	}
	result.rename(alias)
	for i := range source {
		column := b.query.NewColumn(scan.Alias+"."+strings.ToLower(result.fields[i].name), source[i].Type)
		scan.Output[i], scan.Fields[i], result.fields[i].column = column, i, column
	}
	return result
}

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
