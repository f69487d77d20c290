package window

import (
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// Stand-ins for a row of the table.
const (
	noRow      = -1 // the result is the default, if there is one
	nullResult = -2
)

// A navigation gives each row the value of another: lag, lead, first_value, last_value and nth_value.
type navigation struct {
	name        string
	column      int
	distance    operand // lag's and lead's offset, or nth_value's n
	fallback    *operand
	frame       *frame // nil for lag and lead
	ignoreNulls bool

	members subset
}

func newNavigation(list *project.List, call *plan.WindowCall, order []plan.SortKey) *navigation {
	n := &navigation{name: call.Func, column: list.Add(call.Args[0]), distance: operand{constant: expr.BigInt(1)}, ignoreNulls: call.IgnoreNulls}
	if len(call.Args) > 1 {
		n.distance = newOperand(list, call.Args[1])
	}
	if len(call.Args) > 2 {
		n.fallback = new(newOperand(list, call.Args[2]))
	}
	if n.name != "lag" && n.name != "lead" {
		n.frame = newFrame(list, call.Frame, order)
	}
	return n
}

func (n *navigation) prepare(t *table) (err error) {
	if n.ignoreNulls {
		n.members, err = rowsWhere(t, absent, n.column)
	}
	if err != nil || n.frame == nil {
		return err
	}
	return n.frame.prepare(t)
}

// A navigator is one worker's state of a navigation.
type navigator struct {
	*navigation
	framer               framer
	rows                 []int32
	distances, fallbacks operandScratch
	values               compute.OptionalLoader
	found                vector.Vector
	choices              compute.Builder
}

func (n *navigation) newEvaluator() evaluator {
	return (&navigator{navigation: n, framer: framer{frame: n.frame}}).evaluate
}

func (n *navigator) evaluate(b *batch, out *vector.Batch, column int) error {
	distances, valid := n.distance.integers(b, &n.distances)
	n.rows, n.values.Values = vector.Resize(n.rows, b.n), b.Store.Loader(n.column)
	if n.frame == nil {
		n.step(b, distances)
	} else if err := n.pick(b, distances); err != nil {
		return err
	}
	for i := range valid.Unset(b.n) {
		n.rows[i] = nullResult
	}
	if n.fallback == nil || !slices.Contains(n.rows, noRow) {
		out.Defer(column, &n.values, n.rows)
		return nil
	}
	n.values.Load(&n.found, n.rows)
	n.choices.Reset()
	n.choices.Append(&n.found)
	n.choices.Append(n.fallback.load(b, &n.fallbacks))
	for i, row := range n.rows {
		if n.rows[i] = int32(i); row == noRow {
			n.rows[i] += int32(b.n)
		}
	}
	out.Defer(column, compute.Loader(n.choices.Vector()), n.rows)
	return nil
}

// step finds the rows that are some members before or after each row, within its partition.
func (n *navigator) step(b *batch, offsets []int64) {
	direction, members, partitions := int64(1), n.members, b.inPartitions()
	if n.name == "lag" {
		direction = -1
	}
	for i, offset := range offsets {
		offset = direction * min(max(offset, -farthest), farthest)
		target := int64(b.start+i) + offset
		if members.marks != nil && offset != 0 {
			target = members.step(int32(b.start+i), offset)
		}
		if n.rows[i] = noRow; int64(partitions.starts[i]) <= target && target < int64(partitions.ends[i]) {
			n.rows[i] = b.Rows[target]
		}
	}
}

// step returns the position of the member that is some members away from a position, or -1.
func (s subset) step(position int32, offset int64) int64 {
	member := int64(s.before(position)) + offset
	if offset > 0 {
		member = int64(s.before(position+1)) + offset - 1
	}
	if member < 0 || member >= int64(len(s.positions)) {
		return -1
	}
	return int64(s.positions[member])
}

// pick finds the nth member of each row's frame, counting from the end for last_value.
func (n *navigator) pick(b *batch, nths []int64) error {
	if n.frame.excludes() {
		return n.pickInParts(b, nths)
	}
	starts, ends, err := n.framer.frames(b)
	if err != nil {
		return err
	}
	n.members.toMembers(starts)
	n.members.toMembers(ends)
	fromEnd := n.name == "last_value"
	for i, nth := range nths {
		switch {
		case nth < 1 || nth > int64(ends[i]-starts[i]):
			n.rows[i] = noRow
		case fromEnd:
			n.rows[i] = b.Rows[n.members.position(ends[i]-int32(nth))]
		default:
			n.rows[i] = b.Rows[n.members.position(starts[i]+int32(nth)-1)]
		}
	}
	return nil
}
