package groupby

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	// partitions is enough for the tables of some millions of groups to fit the cache one by one.
	partitions    = 128
	partitionSeed = 0xa54ff53a5f1d36f1
)

// partitionEnds says where each partition's rows end, among rows that are sorted by partition.
type partitionEnds [partitions]int32

func (e *partitionEnds) bounds(partition int) (start, end int) {
	if partition > 0 {
		start = int(e[partition-1])
	}
	return start, int(e[partition])
}

// sortByPartition fills order with first plus the index of each hash, by partition and otherwise in order.
func sortByPartition(order []int32, first int32, hashes []uint64) (ends partitionEnds) {
	compute.CountPartitions(ends[:], hashes)
	compute.StartsFromCounts(ends[:])
	for i, hash := range hashes {
		next := &ends[compute.Partition(hash, partitions)]
		order[*next] = first + int32(i)
		*next++
	}
	return ends
}

// A runWriter keeps rows in runs, each of which is sorted by partition.
type runWriter struct {
	buffer  *rowstore.Buffer // has a chunk for each run
	ends    []partitionEnds  // of each run
	writer  *rowstore.Writer
	runRows int

	pending []compute.Builder
	hashes  []uint64
	hasher  compute.Hasher
	order   []int32
	sorted  []*vector.Vector
}

func newRunWriter(g *grouping, width int) *runWriter {
	w := &runWriter{buffer: rowstore.NewBuffer(g.env.Memory, width), runRows: g.runRows, pending: make([]compute.Builder, width)}
	w.writer = w.buffer.NewWriter()
	for range width {
		w.sorted = append(w.sorted, &vector.Vector{})
	}
	return w
}

// add returns the keys' hashes.
func (w *runWriter) add(keys, inputs []*vector.Vector) ([]uint64, error) {
	const mostLongBytes = 4 << 20
	hashes := w.hasher.Hash(partitionSeed, keys...)
	w.hashes = append(w.hashes, hashes...)
	longBytes := 0
	for i := range w.pending {
		if i < len(keys) {
			w.pending[i].Append(keys[i])
		} else {
			w.pending[i].Append(inputs[i-len(keys)])
		}
		longBytes += w.pending[i].LongBytes()
	}
	if len(w.hashes) < w.runRows && longBytes < mostLongBytes {
		return hashes, nil
	}
	return hashes, w.endRun()
}

func (w *runWriter) endRun() error {
	n := len(w.hashes)
	if n == 0 {
		return nil
	}
	w.order = vector.Resize(w.order, n)
	w.ends, w.hashes = append(w.ends, sortByPartition(w.order, 0, w.hashes)), w.hashes[:0]
	for i := range w.pending {
		compute.Gather(w.sorted[i], w.pending[i].Vector(), w.order)
		w.pending[i].Reset()
	}
	if err := w.writer.Append(n, w.sorted); err != nil {
		return err
	}
	return w.writer.SetOrder(int64(len(w.ends))) // keeps a short run from being merged with the next
}

func (w *runWriter) seal() error {
	if err := w.endRun(); err != nil {
		return err
	}
	w.pending, w.hashes, w.order, w.sorted = nil, nil, nil, nil
	return w.buffer.Seal()
}

// A groupRun is some groups of a part, sorted by partition.
type groupRun struct {
	span
	order []int32
	ends  partitionEnds
}
