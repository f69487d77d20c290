package window

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/streamtest"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A partition computes window functions from their definitions, a row at a time.
type partition struct {
	node   *plan.Window
	rows   []streamtest.Row
	groups []int64 // of peers, for each row
}

func integer(v vector.Value) int64 { return int64(v.Int.Lo) }

func valueOf(e *expr.Expr, row streamtest.Row) vector.Value {
	if e.Op == expr.OpConst {
		return e.Value
	}
	return row[e.Column]
}

func compareOrder(node *plan.Window, a, b vector.Value) int {
	if node.OrderBy == nil {
		return 0
	}
	return streamtest.CompareKeys(a, b, node.OrderBy[0].Descending, node.OrderBy[0].NullsFirst)
}

func partitionsOf(node *plan.Window, rows []streamtest.Row) (all []*partition) {
	comparePartitions := func(a, b streamtest.Row) int {
		return len(node.PartitionBy) * streamtest.CompareKeys(a[partitionColumn], b[partitionColumn], false, false)
	}
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b streamtest.Row) int {
		return cmp.Or(comparePartitions(a, b), compareOrder(node, a[orderColumn], b[orderColumn]))
	})
	var group int64
	for i, row := range rows {
		if i == 0 || comparePartitions(rows[i-1], row) != 0 {
			all, group = append(all, &partition{node: node}), 0
		} else if compareOrder(node, rows[i-1][orderColumn], row[orderColumn]) != 0 {
			group++
		}
		last := all[len(all)-1]
		last.rows, last.groups = append(last.rows, row), append(last.groups, group)
	}
	return all
}

func (p *partition) results(i int) (results streamtest.Row) {
	for _, call := range p.node.Calls {
		results = append(results, p.result(&call, i))
	}
	return results
}

func (p *partition) result(call *plan.WindowCall, i int) vector.Value {
	size := len(p.rows)
	before, _ := slices.BinarySearch(p.groups, p.groups[i])
	through, _ := slices.BinarySearch(p.groups, p.groups[i]+1)
	switch call.Func {
	case "row_number":
		return vector.IntValue(int64(i + 1))
	case "rank":
		return vector.IntValue(int64(before + 1))
	case "dense_rank":
		return vector.IntValue(p.groups[i] + 1)
	case "percent_rank":
		return vector.Value{Float: float64(before) / float64(max(size-1, 1))}
	case "cume_dist":
		return vector.Value{Float: float64(through) / float64(size)}
	case "ntile":
		dealt := make([]int64, size)
		for r := range dealt {
			dealt[r] = int64(r)%integer(call.Args[0].Value) + 1
		}
		slices.Sort(dealt)
		return vector.IntValue(dealt[i])
	case "lag", "lead":
		return p.neighbour(call, i)
	}
	return overFrame(call, p.rows[i], p.frameValues(call, i))
}

func (p *partition) neighbour(call *plan.WindowCall, i int) vector.Value {
	offset, direction := vector.IntValue(1), 1
	if len(call.Args) > 1 {
		offset = valueOf(call.Args[1], p.rows[i])
	}
	if offset.Null {
		return offset
	}
	if (call.Func == "lag") == (integer(offset) > 0) {
		direction = -1
	}
	left := max(integer(offset), -integer(offset))
	for at := i; at >= 0 && at < len(p.rows); at += direction {
		value := valueOf(call.Args[0], p.rows[at])
		if at != i && (!value.Null || !call.IgnoreNulls) {
			left--
		}
		if left == 0 {
			return value
		}
	}
	if len(call.Args) > 2 {
		return valueOf(call.Args[2], p.rows[i])
	}
	return vector.NullValue
}

// side says whether another row lies before, at or after a bound of row i.
func (p *partition) side(unit plan.FrameUnit, at plan.FrameBound, i, other int) int {
	var offset int64
	switch {
	case at.Kind == plan.UnboundedPreceding:
		return 1
	case at.Kind == plan.UnboundedFollowing:
		return -1
	case at.Kind == plan.CurrentRow:
	case unit == plan.FrameRange:
		return compareOrder(p.node, p.rows[other][orderColumn], valueOf(at.Value, p.rows[i]))
	case at.Kind == plan.Preceding:
		offset = -integer(valueOf(at.Value, p.rows[i]))
	default:
		offset = integer(valueOf(at.Value, p.rows[i]))
	}
	if unit == plan.FrameRows {
		return cmp.Compare(int64(other-i), offset)
	}
	return cmp.Compare(p.groups[other]-p.groups[i], offset)
}

func (p *partition) frameValues(call *plan.WindowCall, i int) (values []vector.Value) {
	frame, seen := call.Frame, map[vector.Value]bool{}
	keepsNull := !call.IgnoreNulls && (IsWindowOnly(call.Func) || call.Func == "last")
	for other, row := range p.rows {
		value := valueOf(call.Args[0], row)
		switch {
		case p.side(frame.Unit, frame.Start, i, other) < 0, p.side(frame.Unit, frame.End, i, other) > 0:
		case value.Null && !keepsNull, call.Filter != nil && valueOf(call.Filter, row) != vector.BoolValue(true):
		case !call.Distinct:
			values = append(values, value)
		case !seen[value]:
			values, seen[value] = append(values, value), true
		}
	}
	return values
}

func overFrame(call *plan.WindowCall, row streamtest.Row, values []vector.Value) vector.Value {
	n := len(values)
	if call.Func == "count" {
		return vector.IntValue(int64(n))
	}
	if n == 0 {
		return vector.NullValue
	}
	switch call.Func {
	case "first_value":
		return values[0]
	case "last_value", "last":
		return values[n-1]
	case "nth_value":
		if nth := integer(valueOf(call.Args[1], row)); nth >= 1 && nth <= int64(n) {
			return values[nth-1]
		}
		return vector.NullValue
	case "min":
		return slices.MinFunc(values, vector.Value.Compare)
	case "sum":
		var sum int64
		for _, value := range values {
			sum += integer(value)
		}
		return vector.IntValue(sum)
	case "string_agg":
		var texts []string
		for _, value := range values {
			texts = append(texts, value.Bytes)
		}
		return vector.Value{Bytes: strings.Join(texts, ",")}
	}
	slices.SortFunc(values, vector.Value.Compare)
	if call.Func == "median" {
		return vector.Value{Float: float64(integer(values[(n-1)/2])+integer(values[n/2])) / 2}
	}
	return values[int(math.Ceil(float64(n)*call.Args[1].Value.Float))-1]
}
