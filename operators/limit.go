package operators

import (
	"errors"
	"math"
	"sync/atomic"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A limit passes on the rows from start to end, in its input's order. Workers
// take turns to count rows, so only those that have rows to count wait.
type limit struct {
	pipeline.Stream
	start, end int64
	// full stops the input's pipelines. It is this limit's own, so another limit lets it through.
	full error
	seen atomic.Int64
}

func newLimit(node *plan.Limit, input pipeline.Stream) *limit {
	l := &limit{Stream: input, start: node.Offset, end: math.MaxInt64, full: errors.New("limit reached")}
	if node.Count != plan.Unlimited && node.Count < math.MaxInt64-node.Offset {
		l.end = node.Offset + node.Count
	}
	return l
}

func (l *limit) Run(into pipeline.Sink) error {
	if l.start == l.end {
		return nil
	}
	err := l.Stream.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		next, err := into(w)
		return &limiter{Consumer: next, limit: l, worker: w}, err
	})
	if errors.Is(err, l.full) {
		return nil
	}
	return err
}

type limiter struct {
	pipeline.Consumer
	limit    *limit
	worker   *pipeline.Worker
	selector compute.Selector
}

func (c *limiter) Push(batch *vector.Batch) error {
	l, n := c.limit, int64(batch.Len)
	if l.end == math.MaxInt64 && l.seen.Load() >= l.start {
		return c.Consumer.Push(batch)
	}
	if err := c.worker.AwaitTurn(); err != nil {
		return err
	}
	before := l.seen.Add(n) - n
	from, to := max(l.start-before, 0), min(l.end-before, n)
	if from >= to {
		return nil
	}
	if to-from < n {
		batch = c.selector.Select(batch, compute.Identity(int(to))[from:])
	}
	if err := c.Consumer.Push(batch); err != nil || before+n < l.end {
		return err
	}
	if err := c.Flush(); err != nil {
		return err
	}
	return l.full
}
