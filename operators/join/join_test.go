package join_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/oribi-db/oribi/internal/memory"
	_ "github.com/oribi-db/oribi/internal/seeded"
	"github.com/oribi-db/oribi/operators"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/join"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A row has a key, a value for the residual and a value for the membership.
type row [3]vector.Value

const keyColumn, residualColumn, memberColumn = 0, 1, 2

func drawInput(t *rapid.T, firstID int, spread int64) (*plan.Values, []row) {
	node := &plan.Values{}
	for i := range len(row{}) {
		node.Output = append(node.Output, expr.Column{ID: expr.ColumnID(firstID + i), Type: types.BigInt})
	}
	cell := rapid.Map(rapid.Int64Range(-1, 6), func(x int64) vector.Value {
		if x < 0 {
			return vector.NullValue
		}
		return vector.IntValue(x * spread)
	})
	rows := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) row {
		return row(rapid.SliceOfN(cell, 3, 3).Draw(t, "row"))
	}), 0, 25).Draw(t, "rows")
	for _, r := range rows {
		var tuple []*expr.Expr
		for _, value := range r {
			tuple = append(tuple, expr.Const(types.BigInt, value))
		}
		node.Tuples = append(node.Tuples, tuple)
	}
	return node, rows
}

// compare is a comparison in three-valued logic.
func compare(op expr.Op, a, b vector.Value) vector.Value {
	if a.Null || b.Null {
		return vector.NullValue
	}
	order := a.Compare(b)
	return vector.BoolValue(map[expr.Op]bool{expr.OpEqual: order == 0, expr.OpNotEqual: order != 0, expr.OpLess: order < 0}[op])
}

var isTrue, isFalse = vector.BoolValue(true), vector.BoolValue(false)

func matches(node *plan.Join, left, right row) bool {
	for _, key := range node.Keys {
		if a, b := left[keyColumn], right[keyColumn]; a != b || a.Null && !key.NullSafe {
			return false
		}
	}
	return node.Residual == nil || compare(node.Residual[0].Op, left[residualColumn], right[residualColumn]) == isTrue
}

// reference joins rows one pair at a time.
func reference(node *plan.Join, left, right []row) (result []string, err error) {
	add := func(parts ...[]vector.Value) { result = append(result, fmt.Sprint(slices.Concat(parts...))) }
	nulls, kind := slices.Repeat([]vector.Value{vector.NullValue}, 3), node.Kind
	rightMatched := make([]bool, len(right))
	for _, l := range left {
		count, mark := 0, isFalse
		for i, r := range right {
			if !matches(node, l, r) {
				continue
			}
			count, rightMatched[i] = count+1, true
			if kind.YieldsLeft() && kind.YieldsRight() {
				add(l[:], r[:])
			}
			if node.Membership == nil {
				mark = isTrue
			} else if member := compare(node.Membership.Op, l[memberColumn], r[memberColumn]); mark != isTrue && member != isFalse {
				mark = member
			}
		}
		switch {
		case kind == plan.Single && count > 1:
			return nil, join.ErrSeveralRows
		case kind == plan.Mark:
			add(l[:], []vector.Value{mark})
		case kind == plan.LeftSemi && mark == isTrue, (kind == plan.LeftAnti || kind == plan.NullAwareAnti) && mark == isFalse:
			add(l[:])
		case count == 0 && kind.KeepsUnmatchedLeft() && kind.YieldsRight():
			add(l[:], nulls)
		}
	}
	for i, r := range right {
		switch {
		case kind == plan.RightSemi && rightMatched[i], kind == plan.RightAnti && !rightMatched[i]:
			add(r[:])
		case kind.YieldsLeft() && kind.KeepsUnmatchedRight() && !rightMatched[i]:
			add(nulls, r[:])
		}
	}
	return result, nil
}

func run(node *plan.Join, batchSize int) (result []string, err error) {
	var mu sync.Mutex
	options := operators.Options{Pool: pipeline.NewPool(2), Budget: memory.NewBudget(1 << 30), Threads: 2, BatchSize: batchSize}
	collect := pipeline.PushFunc(func(batch *vector.Batch) error {
		if batch.Len < 1 || batch.Len > batchSize {
			return fmt.Errorf("a batch has %d rows", batch.Len)
		}
		mu.Lock()
		defer mu.Unlock()
		for r := range batch.Len {
			values := make([]vector.Value, batch.Width())
			for i := range values {
				values[i] = batch.Column(i).Value(r)
			}
			result = append(result, fmt.Sprint(values))
		}
		return nil
	})
	err = operators.Run(context.Background(), &plan.Plan{Root: node, Output: node.Columns()}, nil, options,
		func(*pipeline.Worker) (pipeline.Consumer, error) { return collect, nil })
	return result, err
}

func TestEveryKindAgreesWithALoopOverPairs(t *testing.T) {
	for kind := plan.Inner; kind <= plan.Single; kind++ {
		t.Run(fmt.Sprint("kind ", int(kind)), rapid.MakeCheck(func(t *rapid.T) {
			spread := rapid.SampledFrom([]int64{1, 1 << 40}).Draw(t, "spread")
			leftNode, left := drawInput(t, 0, spread)
			rightNode, right := drawInput(t, 3, spread)
			across := func(column int) *expr.Expr {
				op := rapid.SampledFrom([]expr.Op{expr.OpEqual, expr.OpNotEqual, expr.OpLess}).Draw(t, "comparison")
				return &expr.Expr{Op: op, Type: types.Boolean, Args: []*expr.Expr{leftNode.Output[column].Ref(), rightNode.Output[column].Ref()}}
			}
			node := &plan.Join{Kind: kind, Left: leftNode, Right: rightNode, Mark: expr.Column{ID: 6, Type: types.Boolean}}
			if rapid.Bool().Draw(t, "keyed") {
				sides := across(keyColumn).Args
				node.Keys = []plan.JoinKey{{Left: sides[0], Right: sides[1], NullSafe: rapid.Bool().Draw(t, "null-safe")}}
			}
			if rapid.Bool().Draw(t, "residual") {
				node.Residual = []*expr.Expr{across(residualColumn)}
			}
			if kind == plan.NullAwareAnti || kind == plan.Mark && rapid.Bool().Draw(t, "membership") {
				node.Membership = across(memberColumn)
			}
			want, wantErr := reference(node, left, right)
			got, err := run(node, rapid.SampledFrom([]int{1, 3, 2048}).Draw(t, "batch size"))
			slices.Sort(got)
			slices.Sort(want)
			if !errors.Is(err, wantErr) || err == nil && !slices.Equal(got, want) {
				t.Fatalf("got %v (%v), want %v (%v)", got, err, want, wantErr)
			}
		}))
	}
}
