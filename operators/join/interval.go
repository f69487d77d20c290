package join

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// intervals answer a second inequality. With ranges sorted by their start, the
// first leaves those that start early enough, and this finds those among them that end late enough.
//
//	row      0  ├───────────────────────┤
//	         1    ├──┤                       each row links to the nearest before it that
//	         2         ├─────┤               ends later: 1, 2 and 4 to 0, and 3 to 2
//	         3           ├─┤
//	         4                  ├──┤
//
// A search goes back from the last row. From one that ends too early it follows the
// link, past all that end earlier still. So it costs O(log n) for each run that it
// finds, however wide some ranges are.
type intervals struct {
	values *sort.Index // the ends, in their own order, NULLs first
	nulls  int32
	links  []link // of row-1; links[0] stands before all rows and ends last. It is nil if inStep
}

type link struct {
	rank int32 // the first position in values that holds the row's end
	// parent is the link that the picture shows. far is one further along the chain, at the
	// distances of skew-binary numbers, which makes any chain logarithmic to search.
	parent, far int32
	depth       int32
}

// inStep reports whether the ends are in the same order as the starts, so that a plain search finds the one run.
func (v *intervals) inStep() bool { return v.links == nil }

// newIntervals takes the position in store of each row of the table's buffer.
func newIntervals(t *table, store *rowstore.Store, positions []int32) (v *intervals, err error) {
	env, column, descending := t.env, t.search.otherColumn, t.search.other.below
	keys := sort.Keys(t.buffer, []sort.Term{{Column: column, Descending: descending, NullsFirst: true}})
	order, err := sort.OrderRows(env, sort.Request{Keys: keys, Breaks: true})
	if err != nil {
		return nil, err
	}
	defer order.Free(env.Memory)
	v = &intervals{}
	for _, chunk := range keys[0].Chunks {
		if chunk.Valid != nil {
			v.nulls += int32(chunk.Len - chunk.Valid.Count(chunk.Len))
		}
	}
	if v.links, err = memory.Alloc[link](env.Memory, t.rows+1); err != nil {
		return nil, err
	}
	var rank int32
	for i, row := range order.Rows {
		if order.Breaks[i] != sort.Tie {
			rank = int32(i)
		}
		order.Rows[i] = positions[row]
		v.links[positions[row]+1].rank = rank
	}
	if v.values, err = sort.NewIndex(env, store, column-len(t.keys), order.Rows, descending); err != nil {
		return nil, err
	}
	if v.nulls == 0 && slices.IsSortedFunc(v.links[1:], func(a, b link) int { return int(a.rank - b.rank) }) {
		memory.Free(env.Memory, v.links)
		v.links = nil
	} else {
		v.connect()
	}
	return v, v.values.AddDirectory(env.Memory, int(v.nulls))
}

func (v *intervals) connect() {
	links := v.links
	links[0] = link{rank: math.MaxInt32}
	for i := int32(1); int(i) < len(links); i++ {
		own := &links[i]
		own.parent = v.lastReaching(i-1, own.rank+1)
		parent := &links[own.parent]
		own.far, own.depth = own.parent, parent.depth+1
		if far := &links[parent.far]; parent.depth-far.depth == far.depth-links[far.far].depth {
			own.far = far.far
		}
	}
}

// lastReaching returns the end of the last row before end whose rank is at least the given one, or 0.
func (v *intervals) lastReaching(end, rank int32) int32 {
	links := v.links
	for links[end].rank < rank {
		if l := &links[end]; links[l.far].rank < rank {
			end = l.far
		} else {
			end = l.parent
		}
	}
	return end
}

// searchIntervals delivers the matches among the runs that are left in rounds, a run for each probe row in each.
func (f *sortedFinder) searchIntervals(probe *vector.Vector) error {
	left, v, n := &f.left, f.intervals, len(f.left.rows)
	f.ranks, f.rankEnds = vector.Resize(f.ranks, n), vector.Resize(f.rankEnds, n)
	for i := range f.ranks {
		f.ranks[i], f.rankEnds[i] = v.nulls, int32(f.store.Len)
	}
	f.searcher.Search(v.values, f.ranks, f.rankEnds, f.probeValues(probe), !f.other.orEqual)
	// Runs start short, as a row may need only one match.
	for longest := int32(4); len(left.rows) > 0; longest = min(2*longest, vector.DefaultBatchSize) {
		if f.nextRuns(longest); len(left.rows) == 0 {
			break
		}
		if err := f.deliver(&f.found); err != nil {
			return err
		}
	}
	return nil
}

// nextRuns moves the last run of matches of each probe row from left to found, and drops the rows that have none.
func (f *sortedFinder) nextRuns(longest int32) {
	left, found, links, count := &f.left, &f.found, f.intervals.links, 0
	found.starts, found.ends = vector.Resize(found.starts, len(left.rows)), vector.Resize(found.ends, len(left.rows))
	for i, row := range left.rows {
		least, rank := left.starts[i], f.ranks[i]
		end := f.intervals.lastReaching(left.ends[i], rank)
		if end <= least || f.settled != nil && f.settled.Get(int(row)) {
			continue
		}
		start := end - 1
		for stop := max(least, end-longest); start > stop && links[start].rank >= rank; {
			start--
		}
		left.rows[count], left.starts[count], left.ends[count], f.ranks[count] = row, least, start, rank
		found.starts[count], found.ends[count] = start, end
		count++
	}
	left.rows = left.rows[:count]
	found.rows = append(found.rows[:0], left.rows...)
}
