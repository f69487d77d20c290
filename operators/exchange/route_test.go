package exchange

import (
	"slices"
	"testing"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// Every row has the same key, and a flag that is true in all but the last.
func TestHotRowsLeaveTheirNode(t *testing.T) {
	const rows, receivers = 801, 4
	var key, hot vector.Vector
	key.SetConst(types.Integer, vector.IntValue(7), rows)
	hot.SetValues(types.Boolean, append(slices.Repeat([]vector.Value{vector.BoolValue(true)}, rows-1), vector.NullValue)...)
	var batch vector.Batch
	batch.Reset(2, rows)
	batch.Set(0, &key)
	batch.Set(1, &hot)
	for name, test := range map[string]struct {
		route        route
		most, copied int
	}{
		"hashed": {route{keys: []int{0}, spread: absent, copy: absent}, rows, 0},
		"spread": {route{keys: []int{0}, spread: 1, copy: absent}, rows / receivers, 0},
		"copied": {route{keys: []int{0}, spread: absent, copy: 1}, 1, rows - 1},
		"no key": {route{spread: absent, copy: absent}, rows / receivers, 0},
	} {
		r, most, total := router{route: &test.route}, 0, 0
		r.split(&batch, receivers)
		for i := range receivers {
			n := len(r.rows(i))
			most, total = max(most, n), total+n
		}
		if most < test.most || most > test.most+3 || len(r.copied) != test.copied || total+test.copied != rows {
			t.Errorf("%s: %d rows were routed, at most %d to one node, and %d copied", name, total, most, len(r.copied))
		}
	}
}
