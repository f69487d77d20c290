package join

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A loopIndex is the nested loop: every row is a candidate.
type loopIndex struct{ store *rowstore.Store }

func buildLoopIndex(t *table) (index, error) {
	columns := make([]int, len(t.buffer.Shapes))
	for i := range columns {
		columns[i] = i
	}
	store, err := rowstore.NewStore(t.buffer, columns, 0)
	if err != nil {
		return nil, err
	}
	tasks := t.buffer.Split(t.env.Threads)
	return loopIndex{store}, t.env.Parallel(len(tasks), func(_, task int) error {
		var positions []int32
		var scratch vector.Vector
		for i := range tasks[task] {
			chunk := &tasks[task][i]
			positions = compute.Sequence(positions, chunk.Start, chunk.Len)
			store.Scatter(chunk, positions, &scratch)
		}
		return nil
	})
}

func (l loopIndex) payload(column int) vector.Loader { return l.store.Loader(column) }

func (loopIndex) form() string { return "rows" }

func (l loopIndex) newFinder() finder { return &loopFinder{rows: int32(l.store.Len)} }

type loopFinder struct {
	rows  int32
	found runs
}

func (f *loopFinder) find(n int, _ []*vector.Vector, visit func(*runs) error) error {
	f.found.rows, f.found.starts = compute.Identity(n), vector.Resize(f.found.starts, n)
	clear(f.found.starts)
	if f.rows > 1 {
		f.found.ends = vector.Resize(f.found.ends, n)
		for i := range f.found.ends {
			f.found.ends[i] = f.rows
		}
	}
	return visit(&f.found)
}
