package estimate

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

// Values describes what an expression gives over the rows of a relation.
type Values struct {
	// Distinct counts the values among the rows, without NULL. It is at least 1.
	Distinct float64
	// Domain counts the values that they are drawn from. A filter on another column
	// lowers Distinct but not Domain, which is what a join's selectivity depends on.
	Domain    float64
	NullShare float64

	low, high  float64 // as stats.Number places them
	hasRange   bool
	integers   bool
	reshaped   bool    // a predicate or a grouping has changed how frequent each value is
	sourceRows float64 // of the table or aggregate that defined the values, before any filter
	origin     *scan   // if not nil, the values are those of its field
	field      int
	mean       float64 // of a count or a sum, which is never below low; otherwise 0
}

// Span returns how many integers the values' range holds. It is infinite for other types, and if the range is unknown.
func (v Values) Span() float64 {
	if !v.hasRange || !v.integers {
		return math.Inf(1)
	}
	return v.high - v.low + 1
}

func (v Values) isKey() bool { return v.Domain >= uniqueShare*v.sourceRows }

// Frequent returns the values that are known to be frequent, with their shares of all rows.
func (v Values) Frequent() []stats.Frequent {
	if v.origin == nil || v.reshaped || v.isKey() {
		return nil
	}
	return v.origin.view.Frequent(v.field)
}

// unknownValues takes every row to have a value of its own.
func unknownValues(rows float64) Values {
	rows = max(rows, 1)
	return Values{Distinct: rows, Domain: rows, sourceRows: rows}
}

// thinned returns the values that are left when rows are dropped at random.
func (v Values) thinned(before, after float64) Values {
	if after < before {
		v.Distinct *= -math.Expm1(math.Log1p(-after/before) * before / v.Distinct)
	}
	return v.among(after)
}

// among returns v with no more values than some rows can hold.
func (v Values) among(rows float64) Values {
	v.Distinct = max(1, min(v.Distinct, rows))
	return v
}

// Values describes an expression of the relation's columns.
func (r *Relation) Values(e *expr.Expr) Values { return valuesOf(e, r.column).among(r.Rows) }

// A lookup describes a column.
type lookup func(expr.ColumnID) Values

func isColumn(e *expr.Expr, id expr.ColumnID) bool { return e.Op == expr.OpColumn && e.Column == id }

func valuesOf(e *expr.Expr, column lookup) Values {
	switch {
	case e.Op == expr.OpColumn:
		return column(e.Column)
	case e.Op == expr.OpConst:
		return constantValues(e)
	case e.Op == expr.OpCast && e.Type.IsInteger() && e.Args[0].Type.IsInteger():
		return valuesOf(e.Args[0], column)
	case isShift(e):
		v, offset := valuesOf(e.Args[0], column), stats.Number(e.Args[1].Value)
		if e.Name == "-" {
			offset = -offset
		}
		v.low, v.high, v.origin = v.low+offset, v.high+offset, nil
		return v
	case expr.Volatile(e):
		return unknownValues(MaxRows)
	}
	result := Values{Distinct: 1, Domain: 1}
	for id := range e.Columns().All() {
		v := column(id)
		result.Distinct, result.Domain = min(result.Distinct*v.Distinct, MaxRows), min(result.Domain*v.Domain, MaxRows)
		result.sourceRows = max(result.sourceRows, v.sourceRows)
	}
	result.Domain = max(1, min(result.Domain, result.sourceRows, possibleResults(e, column)))
	return result.among(result.Domain)
}

func constantValues(e *expr.Expr) Values {
	v := Values{Distinct: 1, Domain: 1, sourceRows: 1, integers: e.Type.HeldAsInteger()}
	if e.Value.Null {
		v.NullShare = 1
	} else if v.integers {
		v.low, v.high, v.hasRange = stats.Number(e.Value), stats.Number(e.Value), true
	}
	return v
}

// isShift reports whether e adds a whole number to an integer or a date, or takes one away.
func isShift(e *expr.Expr) bool {
	return e.Op == expr.OpCall && (e.Name == "+" || e.Name == "-") && len(e.Args) == 2 &&
		(e.Type.IsInteger() || e.Type.ID == types.DateID) && e.Args[0].Type == e.Type &&
		e.Args[1].Op == expr.OpConst && e.Args[1].Type.IsInteger()
}

// possibleResults bounds the distinct results of an expression that maps many values to few.
func possibleResults(e *expr.Expr, column lookup) float64 {
	const daysPerYear, monthsPerYear = 365, 12
	switch {
	case e.Type.ID == types.BooleanID:
		return 2
	case e.Op == expr.OpCase:
		results := valuesOf(e.Args[len(e.Args)-1], column).Domain
		for i := 1; i < len(e.Args); i += 2 {
			results += valuesOf(e.Args[i], column).Domain
		}
		return results
	case e.Op != expr.OpCall:
	case e.Name == "%" && e.Type.IsInteger() && e.Args[1].Op == expr.OpConst:
		return math.Abs(stats.Number(e.Args[1].Value))
	case e.Name == "year" && e.Args[0].Type.ID == types.DateID:
		return math.Ceil(valuesOf(e.Args[0], column).Span() / daysPerYear)
	case e.Name == "month":
		return monthsPerYear
	}
	return math.Inf(1)
}

func (r *Relation) column(id expr.ColumnID) Values {
	if !r.Columns.Has(id) {
		// While joins are being ordered, a mark join's right input stands for the mark too.
		return markValues
	}
	for i := range r.known {
		if r.known[i].id == id {
			return r.known[i].values
		}
	}
	values := r.deriveColumn(id).among(r.Rows)
	r.known = append(r.known, knownColumn{id: id, values: values})
	return values
}

func (r *Relation) deriveColumn(id expr.ColumnID) Values {
	switch node := r.node.(type) {
	case *plan.Scan:
		return r.scan.filteredColumn(id)
	case *plan.SharedScan:
		return r.inputs[0].column(node.Fields[node.Output.Position(id)])
	case *plan.Filter:
		return narrow(r.inputs[0].column(id), id, node.Predicates, r.inputs[0].Rows, r.Rows)
	case *plan.Project:
		return r.inputs[0].Values(boundTo(node.Bindings, id))
	case *plan.Aggregate:
		return aggregateColumn(node, r, id)
	case *plan.Union:
		return r.unionColumn(node, node.Output.Position(id))
	case *plan.Join:
		return joinColumn(node, r, id)
	}
	for _, input := range r.inputs {
		if input.Columns.Has(id) {
			return input.column(id).thinned(input.Rows, r.Rows)
		}
	}
	return unknownValues(r.Rows)
}

func boundTo(bindings []plan.Binding, id expr.ColumnID) *expr.Expr {
	if i := slices.IndexFunc(bindings, func(b plan.Binding) bool { return b.Column.ID == id }); i >= 0 {
		return bindings[i].Expr
	}
	return nil
}

func (r *Relation) unionColumn(node *plan.Union, position int) Values {
	all := Values{hasRange: true, integers: node.Output[position].Type.HeldAsInteger(), low: math.Inf(1), high: math.Inf(-1)}
	for i, branch := range r.inputs {
		v := branch.Values(node.Sources[i][position])
		all.Distinct, all.Domain, all.sourceRows = all.Distinct+v.Distinct, all.Domain+v.Domain, all.sourceRows+v.sourceRows
		all.NullShare += v.NullShare * branch.Rows / max(r.Rows, 1)
		all.low, all.high, all.hasRange = min(all.low, v.low), max(all.high, v.high), all.hasRange && v.hasRange
	}
	all.Domain = min(all.Domain, all.Span())
	return all.among(all.Domain)
}
