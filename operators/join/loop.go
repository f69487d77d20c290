package join

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A loopIndex is the nested loop: every row is a candidate.
type loopIndex struct{ store *rowstore.Store }

func buildLoopIndex(t *table) (index, error) {
	store, err := rowstore.NewOrderedStore(t.buffer, rowstore.EveryColumn(len(t.buffer.Shapes)), nil, t.env.Parallel)
	return loopIndex{store}, err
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
