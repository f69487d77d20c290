package window

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// narrowFrame is the most rows for which going through a frame beats looking it up in a wavelet matrix.
const narrowFrame = 32

// An aggregation is an aggregate function over a frame.
type aggregation struct {
	call    *plan.WindowCall
	program *aggregate.Program
	frame   *frame
	// Columns of the table.
	inputs, keys    []int // keys are the arguments, if they are compared
	filter, notNull int   // say which rows are members; absent if the accumulators are left to drop them

	table   *table
	members subset
	// earlier has, for DISTINCT, one more than the last member before each that has the same arguments, or 0.
	// It is nil if every member counts.
	earlier []int32
	// One of these gives the results.
	newSolver   func() solver
	byPartition *rowstore.Store
}

// A solver computes an aggregate over each of some ranges of members. It belongs to one worker.
type solver func(out *vector.Vector, starts, ends []int32) error

func newAggregation(list *project.List, call *plan.WindowCall, order []plan.SortKey) (_ function, err error) {
	a := &aggregation{call: call, frame: newFrame(list, call.Frame, order), filter: absent, notNull: absent}
	if a.program, err = aggregate.Compile([]plan.Call{call.Call}); err != nil {
		return nil, err
	}
	for _, input := range a.program.Inputs() {
		a.inputs = append(a.inputs, list.Add(input))
	}
	if !a.isDistinct() && !a.program.Holistic() && !a.onlyCounts() && !call.IgnoreNulls {
		return a, nil
	}
	if call.Filter != nil {
		a.filter = list.Add(call.Filter)
	}
	args := aggregate.Arguments(&call.Call)
	if len(args) > 0 && (a.program.Holistic() || a.onlyCounts() || call.IgnoreNulls) {
		a.notNull = list.Add(args[0])
	}
	for _, arg := range args {
		a.keys = append(a.keys, list.Add(expr.Key(arg)))
	}
	return a, nil
}

func (a *aggregation) isDistinct() bool { return a.call.Distinct && !a.program.IgnoresRepeats(0) }

// onlyCounts reports whether the result is the number of members.
func (a *aggregation) onlyCounts() bool { return a.call.Func == "count" }

func (a *aggregation) prepare(t *table) (err error) {
	a.table = t
	if err := a.frame.prepare(t); err != nil {
		return err
	}
	if a.members, err = rowsWhere(t, a.filter, a.notNull); err != nil {
		return err
	}
	if a.isDistinct() && a.size() > 0 {
		if err := a.findRepeats(); err != nil {
			return err
		}
	}
	holistic, narrow := a.program.Holistic(), a.frame.widest(t) <= narrowFrame || a.size() == 0
	switch {
	case a.frame.excludes():
		return a.prepareExcluding()
	case a.earlier == nil && a.onlyCounts():
		a.newSolver = func() solver { return countMembers }
	case a.earlier == nil && !holistic:
		return a.prepareSliding()
	case narrow:
		a.newSolver = a.newEnumerator
	case !holistic:
		return a.prepareDistinct()
	case a.frame.isWholePartition():
		return a.preparePartitions()
	case a.earlier == nil && a.program.IsQuantile(0):
		return a.prepareQuantile()
	default:
		a.newSolver = a.newEnumerator
	}
	return nil
}

func (a *aggregation) size() int { return a.members.size(a.table) }

func countMembers(out *vector.Vector, starts, ends []int32) error {
	out.Reset(vector.KindInt32, len(starts))
	counts := vector.Values[int32](out)
	for i, start := range starts {
		counts[i] = ends[i] - start
	}
	return nil
}

func (a *aggregation) newEvaluator() evaluator {
	if a.byPartition != nil {
		return func(b *batch, out *vector.Batch, column int) error {
			out.Defer(column, a.byPartition.Loader(0), b.inPartitions().ids)
			return nil
		}
	}
	if a.frame.excludes() {
		return a.newExcludingEvaluator()
	}
	framer, solve := framer{frame: a.frame}, a.newSolver()
	var results vector.Vector
	var slots []int32
	return func(b *batch, out *vector.Batch, column int) error {
		starts, ends, err := framer.frames(b)
		if err != nil {
			return err
		}
		a.members.toMembers(starts)
		a.members.toMembers(ends)
		slots = vector.Resize(slots, b.n)
		different := compact(starts, ends, slots)
		if different == b.n {
			out.Set(column, &results)
		} else {
			out.Defer(column, compute.Loader(&results), slots)
		}
		return solve(&results, starts[:different], ends[:different])
	}
}

// compact drops each frame that repeats the one before. It returns how many are left, and says which serves each row.
func compact(starts, ends, slots []int32) int {
	slot := int32(-1)
	lastStart, lastEnd := int32(-1), int32(-1)
	for i, start := range starts {
		end := ends[i]
		if (start^lastStart)|(end^lastEnd) != 0 {
			slot++
		}
		starts[slot], ends[slot], slots[i] = start, end, slot
		lastStart, lastEnd = start, end
	}
	return int(slot) + 1
}
