package join

import (
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

type sortedFinder struct {
	*sortedIndex
	byKey finder
	// settled, unless nil, marks the probe rows that need no more candidates.
	settled vector.Bitmap

	// What the call in progress works on.
	probes      []*vector.Vector
	visit       func(*runs) error
	onStretches func(*runs) error

	left, found, delivered  runs // left is what is still to be searched
	bounds, ranks, rankEnds []int32
	searcher                sort.Searcher
	gathered                vector.Vector
}

func (x *sortedIndex) newFinder() finder {
	f := &sortedFinder{sortedIndex: x}
	if f.onStretches = f.searchStretches; x.keys != nil {
		f.byKey = x.keys.newFinder()
	} else {
		f.byKey = &loopFinder{rows: int32(x.store.Len)}
	}
	return f
}

// find takes the keys followed by the probe side of each inequality.
func (f *sortedFinder) find(n int, values []*vector.Vector, visit func(*runs) error) error {
	keys := len(values) - len(f.sorted)
	if f.other != nil {
		keys--
	}
	f.probes, f.visit = values[keys:], visit
	return f.byKey.find(n, values[:keys], f.onStretches)
}

func (f *sortedFinder) searchStretches(stretches *runs) error {
	left := &f.left
	left.rows, left.starts = append(left.rows[:0], stretches.rows...), append(left.starts[:0], stretches.starts...)
	if left.ends = append(left.ends[:0], stretches.ends...); stretches.ends == nil {
		for _, start := range left.starts {
			left.ends = append(left.ends, start+1)
		}
	}
	if f.firstValue != nil {
		for i, start := range left.starts {
			left.starts[i] = min(f.firstValue[start], left.ends[i])
		}
	}
	for i, q := range f.sorted {
		if q.opposes(f.sorted[0]) {
			f.raiseStarts(f.values, f.probes[i], q)
		} else {
			f.lowerEnds(f.probes[i], q)
		}
	}
	if f.intervals != nil {
		if !f.intervals.inStep() {
			return f.searchIntervals(f.probes[len(f.sorted)])
		}
		f.raiseStarts(f.intervals.values, f.probes[len(f.sorted)], *f.other)
	}
	if !f.wholeRuns {
		for i, end := range left.ends {
			left.starts[i] = max(left.starts[i], end-1)
		}
	}
	return f.deliver(left)
}

// probeValues returns a probe column for the rows that are left, and empties the runs of those where it is NULL.
func (f *sortedFinder) probeValues(v *vector.Vector) *vector.Vector {
	if len(f.left.rows) < v.Len {
		compute.Gather(&f.gathered, v, f.left.rows)
		v = &f.gathered
	}
	if v.Const && v.IsNull(0) {
		copy(f.left.ends, f.left.starts)
	}
	for i := range v.Valid.Unset(v.Slots()) {
		f.left.ends[i] = f.left.starts[i]
	}
	return v
}

// raiseStarts applies an inequality that holds from some row of an index on.
func (f *sortedFinder) raiseStarts(index *sort.Index, probe *vector.Vector, q inequality) {
	f.searcher.Search(index, f.left.starts, f.left.ends, f.probeValues(probe), !q.orEqual)
}

// lowerEnds applies an inequality that holds up to some row.
func (f *sortedFinder) lowerEnds(probe *vector.Vector, q inequality) {
	f.bounds = append(f.bounds[:0], f.left.starts...)
	f.searcher.Search(f.values, f.bounds, f.left.ends, f.probeValues(probe), q.orEqual)
	f.left.ends, f.bounds = f.bounds, f.left.ends
}

// deliver passes on the runs that are not empty. It changes those that it is given.
func (f *sortedFinder) deliver(all *runs) error {
	count, lengths := 0, int32(0)
	for i, row := range all.rows {
		start, end := all.starts[i], all.ends[i]
		all.rows[count], all.starts[count], all.ends[count] = row, start, end
		count += int(uint32(start-end) >> 31)
		lengths |= end - start
	}
	if count == 0 {
		return nil
	}
	if f.delivered = (runs{rows: all.rows[:count], starts: all.starts[:count]}); lengths > 1 {
		f.delivered.ends = all.ends[:count]
	}
	return f.visit(&f.delivered)
}
