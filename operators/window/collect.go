package window

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// collect fills a buffer, in parallel, with the rows that produce makes of each block of the range from 0 to n.
func collect(env pipeline.Env, n, width int, produce func(worker, start, end int, columns []*vector.Vector) (int, error)) (*rowstore.Buffer, error) {
	buffer := rowstore.NewBuffer(env.Memory, width)
	writers, columns := make([]*rowstore.Writer, env.Threads), make([][]*vector.Vector, env.Threads)
	err := env.ParallelRange(n, taskRows, func(worker, start, end int) error {
		if writers[worker] == nil {
			writers[worker], columns[worker] = buffer.NewWriter(), newVectors(width)
		}
		rows, err := produce(worker, start, end, columns[worker])
		if err != nil || rows == 0 {
			return err
		}
		if err := writers[worker].SetOrder(int64(start)); err != nil {
			return err
		}
		return writers[worker].Append(rows, columns[worker])
	})
	if err != nil {
		return nil, err
	}
	return buffer, buffer.Seal()
}

func newVectors(n int) []*vector.Vector {
	vectors := make([]*vector.Vector, n)
	for i := range vectors {
		vectors[i] = &vector.Vector{}
	}
	return vectors
}

// orderMembers sorts the members by their arguments. Those that are equal stay in order.
func (a *aggregation) orderMembers() (sort.Order, error) {
	t := a.table
	buffer, err := collect(t.env, a.size(), len(a.keys), func(_, start, end int, columns []*vector.Vector) (int, error) {
		rows := t.Rows[start:end]
		if a.members.marks != nil {
			rows = gather(new([]int32), t.Rows, a.members.positions[start:end])
		}
		for i, key := range a.keys {
			t.Store.Loader(key).Load(columns[i], rows)
		}
		return len(rows), nil
	})
	if err != nil {
		return sort.Order{}, err
	}
	defer buffer.Free()
	terms := make([]sort.Term, len(a.keys))
	for i := range terms {
		terms[i].Column = i
	}
	return sort.OrderRows(t.env, sort.Request{Keys: sort.Keys(buffer, terms), Breaks: true})
}
