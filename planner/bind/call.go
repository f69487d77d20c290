package bind

import (
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/window"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func (s *scope) bindCall(call *sql.Call) *expr.Expr {
	if call.Name == "columns" {
		return s.bindColumns(call)
	}
	isAggregate, isWindow := aggregate.IsAggregate(call.Name), window.IsWindowOnly(call.Name)
	isMask := call.Name == "grouping" || call.Name == "grouping_id"
	switch {
	case !isAggregate && !isWindow && !isMask && !expr.IsFunction(call.Name):
		known := slices.Concat(expr.FunctionNames(), aggregate.Names(), window.Names())
		panic(sql.Unknown("function", sql.Ident{Pos: call.Pos, Name: call.Name}, known))
	case call.Options != nil:
		fail(call.Options[0].Name, "%s takes no named arguments", call.Name)
	case call.Over != nil && (isAggregate || isWindow):
		return s.bindWindowCall(call)
	case isWindow:
		fail(call, "%s is a window function, so it needs OVER", call.Name)
	case call.IgnoreNulls:
		fail(call, "IGNORE NULLS is only for window functions")
	case isAggregate:
		return s.bindAggregate(call)
	case call.Over != nil || call.Distinct || call.Filter != nil || call.OrderBy != nil:
		fail(call, "%s is not an aggregate function, so it takes no DISTINCT, ORDER BY, FILTER or OVER", call.Name)
	case isMask:
		return s.bindGroupingMask(call)
	}
	args := s.bindAll(call.Arguments)
	if call.Name == "nullif" && len(args) > 0 {
		s.repeat(args[0], call)
	}
	return s.call(call, call.Name, args...)
}

func (b *binder) call(at sql.Node, name string, args ...*expr.Expr) *expr.Expr {
	return must(b.Session.Call(name, args...)).at(at)
}

// A resolver checks a call, and returns its function's own name, cast arguments and type.
type resolver func(name string, args []*expr.Expr) (string, []*expr.Expr, types.Type, error)

// resolveCall binds all of an aggregate or window call but its column's id.
func (s *scope) resolveCall(syntax *sql.Call, resolve resolver) plan.Call {
	call := plan.Call{Distinct: syntax.Distinct, OrderBy: s.bindSortKeys(syntax.OrderBy)}
	args := s.bindCallArguments(syntax)
	for i, arg := range args {
		if args[i] = expr.Fold(arg); call.Distinct {
			checkComparable(arg, syntax, "DISTINCT on")
		}
	}
	var err error
	call.Func, call.Args, call.Column.Type, err = resolve(syntax.Name, args)
	check(syntax, err)
	if syntax.Filter != nil {
		call.Filter = s.bindCondition(syntax.Filter)
	}
	call.Column.Name = callLabel(&call)
	return call
}

// bindCallArguments binds the row of count(DISTINCT (a, b)) as a text that only equal rows share.
func (s *scope) bindCallArguments(syntax *sql.Call) []*expr.Expr {
	if syntax.Name != "count" || !syntax.Distinct || len(syntax.Arguments) != 1 {
		return s.bindAll(syntax.Arguments)
	}
	values := s.bindRow(syntax.Arguments[0])
	if len(values) == 1 {
		return values
	}
	var parts []*expr.Expr
	for _, value := range values {
		checkComparable(value, syntax, "DISTINCT on")
		if value.Type.IsFloat() {
			value = s.call(syntax, "+", value, expr.Const(value.Type, vector.Value{})) // -0 becomes 0
		}
		text := s.repeat(must(expr.Cast(expr.Key(value), types.String)).at(syntax), syntax)
		parts = append(parts, s.call(syntax, "strlen", text), expr.Text(":"), text)
	}
	return []*expr.Expr{s.call(syntax, "concat", parts...)}
}

func callLabel(call *plan.Call) string {
	labels := make([]string, len(call.Args))
	for i, arg := range call.Args {
		labels[i] = logical.Label(arg)
	}
	arguments := strings.Join(labels, ", ")
	if call.Distinct {
		arguments = "DISTINCT " + arguments
	} else if call.Func == "count" && arguments == "" {
		arguments = "*"
	}
	return call.Func + "(" + arguments + ")"
}

func (s *scope) bindAggregate(syntax *sql.Call) *expr.Expr {
	// Until its arguments show whose aggregate this is, every block takes them to be inside one.
	var clauses []clause
	for block := s; block != nil; block = block.outer {
		clauses = append(clauses, block.within(clause{name: "an aggregate function"}))
	}
	call := s.resolveCall(syntax, aggregate.Resolve)
	for block := s; block != nil; block = block.outer {
		block.clause, clauses = clauses[0], clauses[1:]
	}
	owner := s.ownerOf(call)
	if !owner.clause.aggregates {
		fail(syntax, "an aggregate function is not allowed in %s", owner.clause.name)
	}
	if earlier := owner.grouping.findCall(&call); earlier != nil {
		return earlier.Column.Ref()
	}
	call.Column = s.query.NewColumn(call.Column.Name, call.Column.Type)
	owner.grouping.calls = append(owner.grouping.calls, call)
	owner.aggregated.Add(call.Column.ID)
	return call.Column.Ref()
}

// ownerOf returns the block that computes an aggregate: the innermost one whose columns it reads.
func (s *scope) ownerOf(call plan.Call) *scope {
	if s.outer == nil {
		return s
	}
	reads := plan.Reads(&plan.Aggregate{Calls: []plan.Call{call}})
	for block := s; block != nil; block = block.outer {
		if slices.ContainsFunc(block.fields, func(f field) bool { return reads.Has(f.column.ID) }) ||
			slices.ContainsFunc(block.subqueries, func(sub subquery) bool { return reads.Has(sub.result) }) {
			return block
		}
	}
	return s
}
