package window

import (
	"cmp"
	"errors"
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

var (
	errNullOffset     = errors.New("the offset of a window's frame cannot be NULL")
	errNegativeOffset = errors.New("the offset of a window's frame cannot be negative")
)

// A frame says which positions a function sees from each row.
type frame struct {
	unit       plan.FrameUnit
	start, end bound
	exclusion  plan.Exclusion
	// For a RANGE with an offset: the order's key, as a column of the table and as an index.
	key   sort.Term
	index *sort.Index
}

type bound struct {
	kind  plan.BoundKind
	value operand
	isEnd bool
}

func (b bound) hasOffset() bool { return b.kind == plan.Preceding || b.kind == plan.Following }

func newFrame(list *project.List, from plan.Frame, order []plan.SortKey) *frame {
	f := &frame{unit: from.Unit, exclusion: from.Exclusion, start: bound{kind: from.Start.Kind}, end: bound{kind: from.End.Kind, isEnd: true}}
	if f.start.hasOffset() {
		f.start.value = newOperand(list, from.Start.Value)
	}
	if f.end.hasOffset() {
		f.end.value = newOperand(list, from.End.Value)
	}
	switch {
	case f.searchesKey():
		f.key = sort.Terms(list, order)[0]
	case len(order) == 0 && f.unit != plan.FrameRows && !f.hasOffset():
		// All rows of a partition are peers.
		f.start.kind, f.end.kind = plan.UnboundedPreceding, plan.UnboundedFollowing
	}
	return f
}

func (f *frame) hasOffset() bool { return f.start.hasOffset() || f.end.hasOffset() }

func (f *frame) searchesKey() bool { return f.unit == plan.FrameRange && f.hasOffset() }

func (f *frame) isWholePartition() bool {
	return f.start.kind == plan.UnboundedPreceding && f.end.kind == plan.UnboundedFollowing && !f.excludes()
}

// widest returns a number of rows that no frame exceeds.
func (f *frame) widest(t *table) int {
	if f.unit != plan.FrameRows {
		return t.largestPartition
	}
	return int(min(1+f.start.reach()+f.end.reach(), int64(t.largestPartition)))
}

// reach returns how far, at most, a bound of a ROWS frame lies from the row.
func (b bound) reach() int64 {
	if b.kind == plan.CurrentRow {
		return 0
	}
	if e := b.value.constant; e != nil {
		return int64(min(e.Value.Int.Lo, farthest))
	}
	return farthest
}

func (f *frame) prepare(t *table) (err error) {
	if f.unit == plan.FrameRows && !f.excludes() || f.isWholePartition() {
		return nil
	}
	if err := t.findStarts(&t.peers); err != nil || !f.searchesKey() {
		return err
	}
	f.index, err = sort.NewIndex(t.env, t.Store, f.key.Column, t.Rows, f.key.Descending)
	return err
}

// A framer computes frames, for one worker.
type framer struct {
	*frame
	starts, ends         []int32
	partStarts, partEnds []int32

	offsets, keys operandScratch
	// The positions to search for each row: its partition, less the rows whose key is NULL.
	spanStarts, spanEnds []int32
	edgeRows, check      []int32
	searcher             sort.Searcher
}

// frames returns where each row's frame starts and ends, never before its start. The caller may change both.
func (f *framer) frames(b *batch) (starts, ends []int32, err error) {
	f.starts, f.ends = vector.Resize(f.starts, b.n), vector.Resize(f.ends, b.n)
	if f.searchesKey() {
		f.findSpans(b)
	}
	if err := cmp.Or(f.place(f.starts, b, f.start), f.place(f.ends, b, f.end)); err != nil {
		return nil, nil, err
	}
	if f.hasOffset() {
		for i, start := range f.starts {
			f.ends[i] = max(f.ends[i], start)
		}
	}
	return f.starts, f.ends, nil
}

func (g *groups) edges(at bound) []int32 {
	if at.isEnd {
		return g.ends
	}
	return g.starts
}

func (f *framer) place(out []int32, b *batch, at bound) error {
	switch {
	case at.kind == plan.UnboundedPreceding:
		copy(out, b.inPartitions().starts)
	case at.kind == plan.UnboundedFollowing:
		copy(out, b.inPartitions().ends)
	case at.kind == plan.CurrentRow && f.unit == plan.FrameRows:
		compute.Sequence(out, b.start+at.past(), b.n)
	case at.kind == plan.CurrentRow:
		copy(out, b.inPeers().edges(at))
	case f.unit == plan.FrameRange:
		return f.search(out, b, at)
	default:
		return f.count(out, b, at)
	}
	return nil
}

// past returns 1 for the end of a frame, which lies after the row or group that it names.
func (b bound) past() int {
	if b.isEnd {
		return 1
	}
	return 0
}

// count places a bound that is some rows or groups away.
func (f *framer) count(out []int32, b *batch, at bound) error {
	offsets, valid := at.value.integers(b, &f.offsets)
	if valid != nil && valid.Count(b.n) < b.n {
		return errNullOffset
	}
	if compute.RangeOf(&f.offsets.loaded).Min < 0 && slices.Min(offsets) < 0 {
		return errNegativeOffset
	}
	direction, past := int64(1), int64(at.past())
	if at.kind == plan.Preceding {
		direction = -1
	}
	partitions := b.inPartitions()
	starts, ends := partitions.starts[:len(out)], partitions.ends[:len(out)]
	if f.unit == plan.FrameRows {
		for i, offset := range offsets[:len(out)] {
			position := int64(b.start+i) + past + direction*min(offset, farthest)
			out[i] = int32(min(max(position, int64(starts[i])), int64(ends[i])))
		}
		return nil
	}
	groupStarts := b.peers.starts
	for i, id := range b.inPeers().ids {
		group := min(max(int64(id)+past+direction*min(offsets[i], farthest), 0), int64(len(groupStarts)-1))
		out[i] = min(max(groupStarts[group], starts[i]), ends[i])
	}
	return nil
}

func (f *framer) findSpans(b *batch) {
	partitions := b.inPartitions()
	f.spanStarts, f.spanEnds = append(f.spanStarts[:0], partitions.starts...), append(f.spanEnds[:0], partitions.ends...)
	edges, inside := f.spanEnds, int32(-1)
	if f.key.NullsFirst {
		edges, inside = f.spanStarts, 0
	}
	f.edgeRows = vector.Resize(f.edgeRows, b.n)
	for i, edge := range edges {
		f.edgeRows[i] = b.Rows[edge+inside]
	}
	loader, keys := b.Store.Loader(f.key.Column), &f.keys.loaded
	loader.Load(keys, f.edgeRows)
	var group, groupPartition int32 = 0, -1
	for i := range compute.Flatten(&f.keys.flat, keys).Valid.Unset(b.n) {
		if partitions.ids[i] != groupPartition {
			group, groupPartition = b.peers.groupAt(edges[i]+inside), partitions.ids[i]
		}
		edges[i] = b.peers.starts[group+1+inside]
	}
}

// search places a bound that is a value of the order's key. Where the key is NULL, the bound is that of the row's peers.
func (f *framer) search(out []int32, b *batch, at bound) error {
	values, peers := at.value.load(b, &f.offsets), b.inPeers()
	copy(out, f.spanStarts)
	f.searcher.Search(f.index, out, f.spanEnds, values, at.isEnd)
	// The offset is negative if the value lies on the wrong side of the row's peers.
	following, check := at.kind == plan.Following, out
	if following != at.isEnd {
		f.check = append(f.check[:0], f.spanStarts...)
		check = f.check
		f.searcher.Search(f.index, check, f.spanEnds, values, following)
	}
	for i := range out {
		switch position := int32(b.start + i); {
		case position < f.spanStarts[i] || position >= f.spanEnds[i]:
			out[i] = peers.edges(at)[i]
		case values.IsNull(i):
			return errNullOffset
		case following == (check[i] <= position):
			return errNegativeOffset
		}
	}
	return nil
}
