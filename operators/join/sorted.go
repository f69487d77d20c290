package join

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// Up to this many candidates for each probe row, testing them all is quicker than searching.
const (
	fewRows       = 4
	fewRowsPerKey = 32
)

// A sortedIndex serves range and ASOF joins. Its rows are sorted by one side of an
// inequality, so the matches of a probe row are found by searching for the other.
// If the join has keys too, that holds within the stretch of rows of each key.
type sortedIndex struct {
	*search
	keys   *hashIndex // gives each key's stretch; nil if there are no keys
	store  *rowstore.Store
	values *sort.Index
	// firstValue has, for each row, the first from there on whose value is not NULL. It is nil if none is.
	firstValue []int32
	intervals  *intervals
	// wholeRuns says that an ASOF join wants all rows that satisfy the inequality, to test the residual on.
	wholeRuns bool
}

// worthSearching reports whether a probe row has enough candidates in an index to search among them.
func worthSearching(t *table, hashed *hashIndex) bool {
	if t.search.nearest {
		return t.rows > 0
	}
	if hashed == nil {
		return t.rows > fewRows
	}
	if t.rows <= fewRowsPerKey || hashed.Unique() {
		return false
	}
	const sampledChunks = 8
	finder, candidates, sampled := hashed.newFinder(), 0, 0
	for _, chunks := range t.buffer.Split(sampledChunks) {
		sampled += chunks[0].Len
		_ = findOwnKeys(t, finder, &chunks[0], func(found *runs) error { // fails only if this function does
			for i, start := range found.starts {
				candidates += int(found.ends[i] - start)
			}
			return nil
		})
	}
	return candidates > fewRowsPerKey*sampled
}

// findOwnKeys looks up the keys of some of a table's own rows.
func findOwnKeys(t *table, f finder, chunk *rowstore.Chunk, visit func(*runs) error) error {
	keys := make([]*vector.Vector, len(t.keys))
	for i := range keys {
		keys[i] = &chunk.Columns[i]
	}
	return f.find(chunk.Len, keys, visit)
}

func buildSortedIndex(t *table, hashed *hashIndex) (_ index, err error) {
	s, env, first := t.search, t.env, t.search.sorted[0]
	x := &sortedIndex{search: s, keys: hashed, wholeRuns: !s.nearest || len(t.residual) > 0}
	positions, err := x.sortRows(t)
	if err != nil {
		return nil, err
	}
	defer memory.Free(env.Memory, positions)
	payload := rowstore.EveryColumn(len(t.buffer.Shapes))[len(t.keys):]
	if x.store, err = rowstore.NewOrderedStore(t.buffer, payload, positions, env.Parallel); err != nil {
		return nil, err
	}
	if s.other != nil {
		if x.intervals, err = newIntervals(t, x.store, positions); err != nil {
			return nil, err
		}
	}
	column, inOrder := s.sortedColumn-len(t.keys), compute.Sequence(positions, 0, t.rows)
	if x.values, err = sort.NewIndex(env, x.store, column, inOrder, !first.below); err != nil {
		return nil, err
	}
	if t.buffer.Shapes[s.sortedColumn].Nullable {
		if x.firstValue, err = skipNulls(env, x.store.Loader(column), t.rows); err != nil {
			return nil, err
		}
	}
	if hashed == nil {
		err = x.values.AddDirectory(env.Memory, int(x.skipNulls(0)))
	}
	return x, err
}

// sortRows returns the position of each row of the buffer.
func (x *sortedIndex) sortRows(t *table) (positions []int32, err error) {
	if positions, err = memory.Alloc[int32](t.env.Memory, t.rows); err != nil {
		return nil, err
	}
	keys := sort.Keys(t.buffer, []sort.Term{{Column: x.sortedColumn, Descending: !x.sorted[0].below, NullsFirst: true}})
	if x.keys != nil {
		stretches, err := x.findStretches(t, positions)
		if err != nil {
			return nil, err
		}
		keys = []sort.Key{stretches, keys[0]}
	}
	order, err := sort.OrderRows(t.env, sort.Request{Keys: keys})
	if err != nil {
		return nil, err
	}
	defer order.Free(t.env.Memory)
	return positions, order.Invert(t.env, positions)
}

// findStretches returns a key, held in starts, that puts each row into the stretch that the hash table has for its keys.
func (x *sortedIndex) findStretches(t *table, starts []int32) (sort.Key, error) {
	key, finders := sort.Key{Chunks: make([]*vector.Vector, len(t.buffer.Chunks))}, make([]finder, t.env.Threads)
	return key, t.env.Parallel(len(key.Chunks), func(worker, i int) error {
		chunk := &t.buffer.Chunks[i]
		own := starts[chunk.Start:][:chunk.Len]
		key.Chunks[i] = &vector.Vector{Kind: vector.KindInt32, Len: chunk.Len, Data: memory.Cast[byte](own)}
		for row := range own {
			own[row] = int32(t.rows) // a key that matches nothing comes last
		}
		if finders[worker] == nil {
			finders[worker] = x.keys.newFinder()
		}
		return findOwnKeys(t, finders[worker], chunk, func(found *runs) error {
			for i, row := range found.rows {
				own[row] = found.starts[i]
			}
			return nil
		})
	})
}

// skipNulls returns, for each row of a column, the first from there on that is not NULL.
func skipNulls(env pipeline.Env, column vector.Loader, rows int) ([]int32, error) {
	next, err := memory.Alloc[int32](env.Memory, rows)
	if err != nil {
		return nil, err
	}
	var values vector.Vector
	found := int32(rows)
	for end := rows; end > 0; end -= vector.DefaultBatchSize {
		start := max(end-vector.DefaultBatchSize, 0)
		column.Load(&values, compute.Sequence(next[start:end], start, end-start))
		for row := end - 1; row >= start; row-- {
			if !values.IsNull(row - start) {
				found = int32(row)
			}
			next[row] = found
		}
	}
	return next, nil
}

func (x *sortedIndex) skipNulls(row int32) int32 {
	if x.firstValue == nil {
		return row
	}
	return x.firstValue[row]
}

func (x *sortedIndex) payload(column int) vector.Loader { return x.store.Loader(column) }

func (x *sortedIndex) form() string {
	form := "sorted"
	if x.intervals != nil {
		form = "sorted intervals"
	}
	if x.keys != nil {
		form += " within each key, " + x.keys.form()
	}
	return form
}
