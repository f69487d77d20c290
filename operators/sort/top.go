package sort

import (
	"slices"

	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	// A larger top-N is a full sort that stops early.
	maxTop = 1 << 21
	// spareCandidates spreads the fixed cost of pruning over enough rows when N is small.
	spareCandidates = 256
)

// collectTop keeps, on each worker, only the rows that may be among its first N.
// They get one more column, the place of their morsel, which orders ties between workers.
func (s *stream) collectTop() (*rowstore.Buffer, []Term, error) {
	width := len(s.input.Columns())
	workers := pipeline.NewPerWorker[candidates](s.env.Instance)
	err := s.input.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return pipeline.PushFunc(workers.Get(w, func() *candidates {
			c := &candidates{stream: s, worker: w, columns: make([]*vector.Vector, width+1)}
			c.renew()
			return c
		}).push), nil
	})
	if err != nil {
		return nil, nil, err
	}
	used := workers.Used()
	if len(used) == 1 {
		return used[0].buffer, s.terms, used[0].buffer.Seal()
	}
	all := rowstore.NewBuffer(s.env.Memory, width+1)
	if err := s.env.Parallel(len(used), func(_, i int) error { return used[i].moveTo(all.NewWriter()) }); err != nil {
		return nil, nil, err
	}
	return all, append(slices.Clip(s.terms), Term{Column: width}), all.Seal()
}

// candidates are one worker's best rows so far. When there are twice as many as
// wanted, they are sorted and cut, and the last of them becomes the cutoff.
type candidates struct {
	*stream
	worker *pipeline.Worker
	buffer *rowstore.Buffer
	writer *rowstore.Writer
	held   int64
	cutoff *expr.Filter // passes the rows that sort before the cutoff; nil until there is one

	shortlist shortlist
	selectors [2]compute.Selector
	columns   []*vector.Vector
	place     vector.Vector
}

func (c *candidates) renew() {
	c.buffer, c.held = rowstore.NewBuffer(c.env.Memory, len(c.columns)), 0
	c.writer = c.buffer.NewWriter()
}

func (c *candidates) push(batch *vector.Batch) error {
	if c.held >= 2*c.top+spareCandidates || c.held >= c.top && c.cutoff == nil {
		if err := c.prune(); err != nil {
			return err
		}
	}
	if c.cutoff != nil {
		rows, err := c.cutoff.Select(batch)
		if err != nil || len(rows) == 0 {
			return err
		}
		batch = narrow(&c.selectors[0], batch, rows)
	}
	if first := c.terms[0]; int64(batch.Len) >= 4*c.top {
		batch = narrow(&c.selectors[1], batch, c.shortlist.rows(batch.Column(first.Column), first, int(c.top)))
	}
	for i := range batch.Width() {
		c.columns[i] = batch.Column(i)
	}
	c.place.SetConst(types.BigInt, vector.IntValue(c.worker.Place()), batch.Len)
	c.columns[batch.Width()] = &c.place
	c.held += int64(batch.Len)
	return c.writer.Append(batch.Len, c.columns)
}

func narrow(selector *compute.Selector, batch *vector.Batch, rows []int32) *vector.Batch {
	if len(rows) == batch.Len {
		return batch
	}
	return selector.Select(batch, rows)
}

func (c *candidates) prune() error {
	old := c.buffer
	defer old.Free()
	if err := old.Seal(); err != nil {
		return err
	}
	vectors := make([]vector.Vector, len(c.columns))
	for i := range vectors {
		c.columns[i] = &vectors[i]
	}
	table, err := NewTable(c.env, old, Request{Keys: Keys(old, c.terms), Top: c.top, Alone: true}, rowstore.EveryColumn(len(vectors)))
	if err != nil {
		return err
	}
	defer table.free(c.env.Memory)
	c.renew()
	for rows := range slices.Chunk(table.Rows, vector.DefaultBatchSize) {
		for i := range vectors {
			table.Store.Loader(i).Load(&vectors[i], rows)
		}
		if err := c.writer.Append(len(rows), c.columns); err != nil {
			return err
		}
	}
	last := make([]vector.Value, len(c.terms))
	for i, term := range c.terms {
		last[i] = vectors[term.Column].Value(vectors[term.Column].Len - 1)
	}
	if c.table != nil {
		c.table.tighten(last[0])
	}
	predicate, err := expr.CompilePredicate(sortsBefore(c.input.Columns(), c.terms, last), c.input.Columns())
	if err != nil {
		return err
	}
	c.held, c.cutoff = c.top, predicate.NewFilter()
	return nil
}

func (c *candidates) moveTo(writer *rowstore.Writer) error {
	defer c.buffer.Free()
	if err := c.buffer.Seal(); err != nil {
		return err
	}
	for _, chunk := range c.buffer.Chunks {
		for i := range c.columns {
			c.columns[i] = &chunk.Columns[i]
		}
		if err := writer.Append(chunk.Len, c.columns); err != nil {
			return err
		}
	}
	return nil
}
