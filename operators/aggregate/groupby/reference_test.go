package groupby

import (
	"math/big"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A row holds each column's value at its id.
type row = streamtest.Row

// reference computes a node in the plainest way. Its expressions must be bare columns.
func reference(node *plan.Aggregate, rows []row) (results []row) {
	sets := node.Sets
	if sets == nil {
		sets = [][]int{[]int{0, 1, 2}[:len(node.Groups)]}
	}
	for number, set := range sets {
		groups := map[[3]vector.Value][]row{}
		keyOf := func(r row) [3]vector.Value {
			key := [3]vector.Value{vector.NullValue, vector.NullValue, vector.NullValue}
			for _, i := range set {
				key[i] = r[node.Groups[i].Expr.Column]
			}
			return key
		}
		if len(set) == 0 {
			groups[keyOf(nil)] = nil
		}
		for _, r := range rows {
			groups[keyOf(r)] = append(groups[keyOf(r)], r)
		}
		for key, members := range groups {
			result := slices.Clone(key[:len(node.Groups)])
			for i := range node.Calls {
				result = append(result, referenceCall(&node.Calls[i], members))
			}
			if node.Sets != nil {
				result = append(result, vector.IntValue(int64(number)))
			}
			results = append(results, result)
		}
	}
	return results
}

// argumentsOf returns the arguments of the rows that a call sees, in its order.
func argumentsOf(call *plan.Call, rows []row) (kept [][2]vector.Value) {
	rows = slices.Clone(rows)
	for _, key := range call.OrderBy {
		slices.SortStableFunc(rows, func(a, b row) int {
			if key.Descending {
				a, b = b, a
			}
			return compareValues(a[key.Expr.Column], b[key.Expr.Column])
		})
	}
	seen := map[[2]vector.Value]bool{}
	for _, r := range rows {
		var args [2]vector.Value
		for i, arg := range call.Args {
			if arg.Op == expr.OpColumn {
				args[i] = r[arg.Column]
			}
		}
		passes := call.Filter == nil || r[call.Filter.Column] == vector.BoolValue(true)
		if passes && !args[1].Null && (!args[0].Null || slices.Contains([]string{"first", "last", "arg_min_null"}, call.Func)) && (!call.Distinct || !seen[args]) {
			seen[args], kept = true, append(kept, args)
		}
	}
	return kept
}

// compareValues puts NULL last.
func compareValues(a, b vector.Value) int {
	switch {
	case a.Null == b.Null:
		return a.Compare(b)
	case a.Null:
		return 1
	}
	return -1
}

func referenceCall(call *plan.Call, rows []row) vector.Value {
	args := argumentsOf(call, rows)
	if call.Func == "count" {
		return vector.IntValue(int64(len(args)))
	}
	if len(args) == 0 {
		return vector.NullValue
	}
	var values []vector.Value
	for _, pair := range args {
		values = append(values, pair[0])
	}
	byKey := func(a, b [2]vector.Value) int { return a[1].Compare(b[1]) }
	switch call.Func {
	case "min":
		return slices.MinFunc(values, vector.Value.Compare)
	case "max":
		return slices.MaxFunc(values, vector.Value.Compare)
	case "first", "any_value":
		return values[0]
	case "last":
		return values[len(values)-1]
	case "arg_min", "arg_min_null":
		return slices.MinFunc(args, byKey)[0]
	case "arg_max":
		return slices.MaxFunc(args, byKey)[0]
	case "quantile_disc":
		return slices.SortedFunc(slices.Values(values), vector.Value.Compare)[(len(values)+3)/4-1]
	case "mode":
		counts := map[vector.Value]int{}
		for _, value := range values {
			counts[value]++
		}
		return slices.MaxFunc(values, func(a, b vector.Value) int { return counts[a] - counts[b] })
	case "string_agg":
		var texts []string
		for _, value := range values {
			texts = append(texts, value.Bytes)
		}
		return vector.Value{Bytes: strings.Join(texts, ",")}
	}
	return referenceArithmetic(call, args)
}

func referenceArithmetic(call *plan.Call, args [][2]vector.Value) vector.Value {
	var sum vector.Int128
	var xor uint64
	var floats [2]float64
	n := float64(len(args))
	for _, pair := range args {
		sum, xor = sum.Add(pair[0].Int), xor^pair[0].Int.Lo
		floats[0], floats[1] = floats[0]+pair[0].Float, floats[1]+pair[1].Float
	}
	switch call.Func {
	case "sum":
		return vector.Value{Int: sum, Float: floats[0]}
	case "bit_xor":
		return vector.IntValue(int64(xor))
	case "avg":
		exact := new(big.Int).Lsh(big.NewInt(sum.Hi), 64)
		rounded, _ := exact.Add(exact, new(big.Int).SetUint64(sum.Lo)).Float64()
		return vector.Value{Float: (rounded + floats[0]) / n}
	}
	other, products := len(call.Args)-1, 0.0 // a variance is a covariance with itself
	for _, pair := range args {
		products += (pair[0].Float - floats[0]/n) * (pair[other].Float - floats[other]/n)
	}
	return vector.Value{Float: products / n}
}
