package estimate

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

func aggregateRows(node *plan.Aggregate, input *Relation) float64 {
	if node.Sets == nil {
		return GroupCount(node.Groups, input)
	}
	var rows float64
	for _, set := range node.Sets {
		groups := make([]plan.Binding, len(set))
		for i, index := range set {
			groups[i] = node.Groups[index]
		}
		rows += GroupCount(groups, input)
	}
	return rows
}

// GroupCount estimates the distinct values of some keys.
// It takes columns of different tables to be independent. Those of one table
// have no more combinations than it has rows left.
func GroupCount(groups []plan.Binding, input *Relation) float64 {
	type table struct {
		origin       *scan
		combinations float64
	}
	var tables []table
	widest := 1.0
	for _, group := range groups {
		v := input.Values(group.Expr)
		if v.NullShare > 0 {
			v.Distinct++
		}
		if widest = max(widest, v.Distinct); widest >= input.Rows {
			return input.Rows
		}
		i := slices.IndexFunc(tables, func(t table) bool { return t.origin == v.origin })
		if i < 0 || v.origin == nil {
			tables = append(tables, table{origin: v.origin, combinations: v.Distinct})
		} else {
			tables[i].combinations = min(tables[i].combinations*v.Distinct, v.origin.rows)
		}
	}
	combinations := 1.0
	for _, t := range tables {
		combinations = min(combinations*t.combinations, MaxRows)
	}
	// Rows that fall on the combinations at random miss some of them.
	return max(widest, -combinations*math.Expm1(-input.Rows/combinations))
}

func aggregateColumn(node *plan.Aggregate, r *Relation, id expr.ColumnID) Values {
	source := aggregateSource(node, id)
	if source == nil {
		return totalValues(node, r, id)
	}
	v := r.inputs[0].Values(source)
	v.reshaped = true
	return v
}

// totalValues describes a result that is computed from a whole group.
func totalValues(node *plan.Aggregate, r *Relation, id expr.ColumnID) Values {
	v, input := unknownValues(r.Rows), r.inputs[0]
	i := slices.IndexFunc(node.Calls, func(call plan.Call) bool { return call.Column.ID == id })
	if i < 0 || node.Calls[i].Filter != nil || node.Calls[i].Distinct || r.Rows == 0 {
		return v
	}
	switch call, groupRows := &node.Calls[i], input.Rows/r.Rows; call.Func {
	case "count":
		v.low, v.mean = 1, max(groupRows, 1.25)
		// Counts that differ add up to at least 1 + 2 + 3..., which is no more than the rows.
		v.Domain = max(1, min(v.Domain, math.Sqrt(2*input.Rows)))
	case "sum":
		if term := input.Values(call.Args[0]); term.hasRange && term.low >= 0 {
			v.mean = groupRows * (term.low + term.high) / 2
		}
	}
	return v.among(v.Domain)
}

// aggregateSource returns the expression whose values a column of an aggregate takes, or nil if it has values of its own.
func aggregateSource(node *plan.Aggregate, id expr.ColumnID) *expr.Expr {
	for i := range node.Calls {
		if call := &node.Calls[i]; call.Column.ID == id && (call.Func == "min" || call.Func == "max") {
			return call.Args[0]
		}
	}
	return boundTo(node.Groups, id)
}
