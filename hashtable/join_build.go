package hashtable

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	// minTaskRows is the least work that is worth handing to another thread.
	minTaskRows = 16 << 10
	// partitionRows keeps a partition's groups in the second-level cache while they are filled.
	partitionRows = 16 << 10
	// maxPartitions keeps the places that a scatter writes to in that cache as well.
	maxPartitions = 512
	// maxTaskChunks bounds the time between checks for cancellation.
	maxTaskChunks = 256
)

// A joinBuild is a table under construction. Workers scatter the rows into
// partitions, then claim whole partitions and index them. No step locks, and
// none does more work in all when there are more workers.
type joinBuild struct {
	JoinOptions
	table   *JoinTable
	rows    *rowstore.Buffer
	workers []buildWorker
}

// A buildWorker is one worker's scratch.
type buildWorker struct {
	prober         *Prober
	keys           []*vector.Vector
	hashes         []uint64
	ids, positions []int32
	column         vector.Vector
}

// A partitioning says where the rows of each partition go.
type partitioning struct {
	// hashes returns a chunk's hashes, and the rows that have a key (nil for all).
	hashes func(w *buildWorker, chunk *rowstore.Chunk) ([]uint64, vector.Bitmap)
	// scatter stores, beside the payload, what goes with the rows that were just hashed.
	scatter func(w *buildWorker, positions []int32)
}

// worker returns a worker's scratch, with the keys of a chunk at hand.
func (b *joinBuild) worker(index int, chunk *rowstore.Chunk) *buildWorker {
	w := &b.workers[index]
	if w.prober == nil {
		w.prober, w.keys = b.table.NewProber(), make([]*vector.Vector, b.Keys)
	}
	for i := range w.keys {
		w.keys[i] = &chunk.Columns[i]
	}
	w.ids, w.positions = vector.Resize(w.ids, chunk.Len), vector.Resize(w.positions, chunk.Len)
	return w
}

// tasks divides the chunks among the workers.
func (b *joinBuild) tasks() [][]rowstore.Chunk {
	return b.rows.Split(max(1, min(4*b.Workers, b.rows.Len/minTaskRows), len(b.rows.Chunks)/maxTaskChunks))
}

func (b *joinBuild) eachChunk(tasks [][]rowstore.Chunk, visit func(w *buildWorker, task int, chunk *rowstore.Chunk)) error {
	return b.Parallel(len(tasks), func(worker, task int) error {
		for i := range tasks[task] {
			visit(b.worker(worker, &tasks[task][i]), task, &tasks[task][i])
		}
		return nil
	})
}

// allocateRows makes the store, with prefix bytes before each row's columns.
func (b *joinBuild) allocateRows(prefix int) (err error) {
	var columns []int
	for i := range b.rows.Shapes {
		if i >= b.Keys {
			columns = append(columns, i)
		} else if b.table.layout.fields[i].form == hashedStringKey {
			columns, b.table.hashedStrings = append(columns, i), append(b.table.hashedStrings, i)
		}
	}
	b.table.store, err = rowstore.NewStore(b.rows, columns, prefix)
	return err
}

// partition fills the store by partition. It returns where each partition
// starts and, after those, where the rows without a key do.
func (b *joinBuild) partition(by partitioning) (starts []int32, err error) {
	count, tasks := min(maxPartitions, max(1, b.rows.Len/partitionRows)), b.tasks()
	next := make([][]int32, len(tasks)) // for each task and partition: first a count, then where to write
	for task := range next {
		next[task] = make([]int32, count+1)
	}
	err = b.eachChunk(tasks, func(w *buildWorker, task int, chunk *rowstore.Chunk) {
		if hashes, valid := by.hashes(w, chunk); valid == nil {
			compute.CountPartitions(next[task][:count], hashes)
		} else {
			placeWithNulls(w.positions, next[task], hashes, valid)
		}
	})
	if err != nil {
		return nil, err
	}
	starts = make([]int32, count+1)
	position := int32(0)
	for partition := range starts {
		starts[partition] = position
		for _, counts := range next {
			counts[partition], position = position, position+counts[partition]
		}
	}
	return starts, b.eachChunk(tasks, func(w *buildWorker, task int, chunk *rowstore.Chunk) {
		if hashes, valid := by.hashes(w, chunk); valid == nil {
			compute.PlacePartitions(w.positions, next[task][:count], hashes)
		} else {
			placeWithNulls(w.positions, next[task], hashes, valid)
		}
		by.scatter(w, w.positions)
		b.table.store.Scatter(chunk, w.positions, &w.column)
	})
}

// placeWithNulls is compute.PlacePartitions with an extra, last partition for the rows that are not valid.
func placeWithNulls(positions, next []int32, hashes []uint64, valid vector.Bitmap) {
	for row, hash := range hashes {
		partition := len(next) - 1
		if valid.Get(row) {
			partition = compute.Partition(hash, partition)
		}
		positions[row] = next[partition]
		next[partition]++
	}
}

// regroup sorts the rows from first on by their ids, which lie from firstID on.
// It sets each id's entry of ends, which must be zero, to where its rows end.
func (b *joinBuild) regroup(first int32, ids []int32, firstID int32, ends []int32) error {
	for _, id := range ids {
		ends[id-firstID]++
	}
	compute.StartsFromCounts(ends)
	stride := b.table.store.Stride
	rows := b.table.store.Data[int(first)*stride:][:len(ids)*stride]
	before, err := memory.Alloc[byte](b.Account, len(rows))
	if err != nil {
		return err
	}
	defer memory.Free(b.Account, before)
	copy(before, rows)
	// The ids become the positions that the rows move to.
	for i, id := range ids {
		ids[i] = ends[id-firstID]
		ends[id-firstID]++
	}
	moveRows(rows, before, stride, ids)
	for i := range ends {
		ends[i] += first
	}
	return nil
}
