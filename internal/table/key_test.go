package table

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func TestConstraints(t *testing.T) {
	one, null := vector.IntValue(1), vector.NullValue
	month, thirtyDays := vector.Interval{Months: 1}.Pack(), vector.Interval{Days: 30}.Pack()
	cases := []struct {
		sqlType types.Type
		unique  bool
		values  []vector.Value
		message string
	}{
		{types.Integer, false, []vector.Value{one, null}, `NOT NULL constraint failed: column "c0" of table "t"`},
		{types.Integer, false, []vector.Value{one, one}, `PRIMARY KEY constraint failed: duplicate key (c0) = (1) in table "t"`},
		{types.Double, false, []vector.Value{{}, {Float: math.Copysign(0, -1)}}, "duplicate key"},
		{types.Double, false, []vector.Value{{Float: math.NaN()}, {Float: -math.NaN()}}, "duplicate key"},
		{types.Interval, false, []vector.Value{{Int: month}, {Int: thirtyDays}}, "duplicate key"},
		{types.String, true, []vector.Value{text("a"), null, text("a")}, "UNIQUE constraint failed: duplicate key (c0) = (a)"},
		{types.String, true, []vector.Value{null, text(""), null}, ""},
	}
	for _, c := range cases {
		definition := define(c.sqlType)
		if definition.PrimaryKey = []int{0}; c.unique {
			definition.PrimaryKey, definition.Unique = nil, [][]int{{0}}
		}
		table := New(definition, newBudget(t, 1<<20))
		next, err := rowsOf(c.values).into(t, table)
		if (err == nil) != (c.message == "") || err != nil && !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s %v: got error %v, want %q", c.sqlType, c.values, err, c.message)
		}
		if table.Release(); err == nil {
			next.Release()
		}
	}
}

// TestKeysAgreeWithAMap also checks that keys of deleted rows, and of a failed or discarded write, are free to use again.
func TestKeysAgreeWithAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		definition := define(types.Integer, types.String)
		definition.PrimaryKey = []int{1, 0}
		table, taken := newTable(definition, newBudget(t, 1<<30), 8), map[int]bool{}
		defer func() { table.Release() }()
		var inOrder []int
		for range 80 {
			if len(inOrder) > 0 && rapid.IntRange(0, 2).Draw(t, "0 to delete") == 0 {
				start := rapid.IntRange(0, len(inOrder)-1).Draw(t, "first deleted")
				end := min(start+rapid.IntRange(1, 8).Draw(t, "deleted"), len(inOrder))
				before := table
				table = deleteRows(before, start, end)
				before.Release()
				for _, key := range inOrder[start:end] {
					delete(taken, key)
				}
				inOrder = slices.Delete(inOrder, start, end)
			}
			keys := rapid.SliceOfN(rapid.IntRange(0, 400), 1, 6).Draw(t, "keys")
			grown, free := maps.Clone(taken), true
			for _, key := range keys {
				free, grown[key] = free && !grown[key], true
			}
			next, err := rowsOf(
				generate(len(keys), func(row int) vector.Value { return vector.IntValue(int64(keys[row] / 20)) }),
				generate(len(keys), func(row int) vector.Value { return text(fmt.Sprint(keys[row] % 20)) }),
			).into(t, table)
			switch {
			case (err == nil) != free:
				t.Fatalf("keys %v: error %v", keys, err)
			case free && rapid.IntRange(0, 5).Draw(t, "0 to discard") == 0:
				next.Release()
			case free:
				table.Release()
				table, taken, inOrder = next, grown, append(inOrder, keys...)
			}
		}
	})
}
