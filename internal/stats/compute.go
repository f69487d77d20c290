package stats

import (
	"context"
	"math/rand/v2"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// Compute reads all of data, in parallel, and keeps its statistics.
func (h *Handle) Compute(ctx context.Context, config pipeline.Config, budget *memory.Budget, data source.Table) error {
	// Columns are cut into parts only as far as it takes to keep every thread busy to the end.
	const tasksPerThread = 8
	fields := len(data.Fields())
	c := &computation{
		ctx: ctx, data: data, account: budget.NewAccount("COMPUTE STATS"),
		parts:   max(1, min(data.Morsels(), tasksPerThread*config.Threads/max(fields, 1))),
		pending: make([]pendingColumn, fields),
		table:   Table{Columns: make([]Column, fields)},
	}
	defer c.account.Close()
	instance := pipeline.NewInstance(ctx, config)
	err := instance.Run(func() error {
		return instance.Parallel(fields*c.parts, func(_, task int) error { return c.run(task/c.parts, task%c.parts) })
	})
	if err == nil {
		h.computed.Store(&c.table)
		h.sample.Store(nil)
	}
	return err
}

// A computation is one run of Compute. Each task reads one part of one column.
type computation struct {
	ctx     context.Context
	data    source.Table
	account *memory.Account
	parts   int
	pending []pendingColumn
	table   Table
}

type pendingColumn struct {
	mu     sync.Mutex
	merged *collector
	parts  int
}

func (c *computation) run(field, part int) error {
	rows := c.data.Rows()
	values := &collector{tallyStride: int(max(1, rows/talliedRows)), random: rand.New(rand.NewPCG(0, uint64(part)))}
	if c.data.Fields()[field].Type.HeldAsInteger() {
		all := measureExtent(c.data, field, c.data.Morsels())
		if err := values.distinct.useBitmap(all.integers(), rows, c.account); err != nil {
			return err
		}
	}
	reader := c.data.NewReader([]int{field}, c.account)
	defer reader.Close()
	morsels := c.data.Morsels()
	for morsel := part * morsels / c.parts; morsel < (part+1)*morsels/c.parts; morsel++ {
		if err := c.readMorsel(reader, morsel, values); err != nil {
			return err
		}
	}
	return c.finish(field, values)
}

func (c *computation) readMorsel(reader source.Reader, morsel int, into *collector) error {
	if err := reader.Seek(morsel); err != nil {
		return err
	}
	var v vector.Vector
	for c.ctx.Err() == nil {
		if n, err := reader.Next(vector.DefaultBatchSize); n == 0 || err != nil {
			return err
		}
		loader, err := reader.Column(0, nil)
		if err != nil {
			return err
		}
		loader.Load(&v, nil)
		into.add(&v)
	}
	return context.Cause(c.ctx)
}

// finish merges a part into its column, and sums the column up after its last part.
func (c *computation) finish(field int, part *collector) error {
	pending := &c.pending[field]
	pending.mu.Lock()
	defer pending.mu.Unlock()
	if pending.merged != nil {
		if err := part.merge(pending.merged); err != nil {
			return err
		}
		memory.Free(c.account, pending.merged.distinct.present)
	}
	pending.merged = part
	if pending.parts++; pending.parts < c.parts {
		return nil
	}
	c.table.Columns[field] = part.column(c.data.Fields()[field].Type)
	if field == 0 {
		c.table.Rows = part.rows
	}
	memory.Free(c.account, part.distinct.present)
	pending.merged = nil
	return nil
}
