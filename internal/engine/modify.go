package engine

import (
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
)

// modify replaces the rows of a loaded table with those that change returns. The entry
// that change gets is a copy, and is the one that is stored.
func (st *statement) modify(name sql.Ident, change func(*catalog.Entry, *table.Loaded) (*table.Loaded, error)) error {
	return st.update(name.Name, func(update *catalog.Update) error {
		if err := st.checkKind(name, update.Entry, false); err != nil {
			return err
		}
		entry := *update.Entry
		before, ok := entry.Data.(*table.Loaded)
		if !ok {
			return sql.Errorf(name.Pos, "%q is registered Arrow data, which SQL cannot change; copy it with CREATE TABLE ... AS", entry.Name)
		}
		after, err := change(&entry, before)
		if err != nil {
			return err
		}
		st.changed += max(after.Rows()-before.Rows(), before.Rows()-after.Rows())
		entry.Data = after
		update.Put(&entry)
		return nil
	})
}

func (st *statement) insert(node *sql.Insert) error {
	return st.modify(node.Table, func(entry *catalog.Entry, before *table.Loaded) (*table.Loaded, error) {
		query, err := st.plan(bind.Insert(node, before.Fields(), entry.Defaults, st.bindOptions()))
		if err != nil {
			return nil, err
		}
		return st.appendRows(before, query)
	})
}

func (st *statement) delete(node *sql.Delete) error {
	return st.modify(node.Table, func(entry *catalog.Entry, before *table.Loaded) (*table.Loaded, error) {
		entry.Stats = &stats.Handle{}
		if node.Where == nil && st.explanation == nil {
			return before.Empty(), nil
		}
		doomed, err := st.plan(bind.Delete(node, numbered(entry, before), st.bindOptions()))
		if err != nil {
			return nil, err
		}
		return before.Delete(st.ctx, st.pipelineConfig(), func(into pipeline.Sink) error { return st.run(doomed, into) })
	})
}

func numbered(entry *catalog.Entry, data *table.Loaded) logical.Table {
	return logical.Table{Name: entry.Name, Data: data.Numbered(), PrimaryKey: entry.PrimaryKey}
}

// updateRows writes the whole table anew.
func (st *statement) updateRows(node *sql.Update) error {
	return st.modify(node.Table, func(entry *catalog.Entry, before *table.Loaded) (*table.Loaded, error) {
		entry.Stats = &stats.Handle{}
		query, err := st.plan(bind.Update(node, numbered(entry, before), entry.Defaults, st.bindOptions()))
		if err != nil {
			return nil, err
		}
		empty := before.Empty()
		defer empty.Release()
		var changed atomic.Int64
		defer func() { st.changed = changed.Load() }()
		return empty.Append(st.ctx, st.pipelineConfig(), func(into pipeline.Sink) error {
			return st.run(query, func(worker *pipeline.Worker) (pipeline.Consumer, error) {
				next, err := into(worker)
				return changeCounter{next, len(before.Fields()), &changed}, err
			})
		})
	})
}

// A changeCounter counts the rows that are not NULL in the column after a table's fields.
type changeCounter struct {
	pipeline.Consumer
	column int
	count  *atomic.Int64
}

func (c changeCounter) Push(batch *vector.Batch) error {
	changed, count := batch.Column(c.column), int64(0)
	for row := range batch.Len {
		if !changed.IsNull(row) {
			count++
		}
	}
	c.count.Add(count)
	return c.Consumer.Push(batch)
}

func (st *statement) appendRows(to *table.Loaded, query *logical.Query) (*table.Loaded, error) {
	return to.Append(st.ctx, st.pipelineConfig(), func(into pipeline.Sink) error { return st.run(query, into) })
}

func (st *statement) computeStats(node *sql.ComputeStats) error {
	names := st.db.catalog.Names()
	if node.Table.Name != "" {
		if _, err := st.table(node.Table); err != nil {
			return err
		}
		names = []string{node.Table.Name}
	}
	budget := st.db.budget.Sub(st.settings.MemoryLimit)
	for _, name := range names {
		if entry := st.lookup(name); entry != nil && entry.View == nil {
			if err := entry.Stats.Compute(st.ctx, st.pipelineConfig(), budget, entry.Data); err != nil {
				return err
			}
		}
	}
	return nil
}

func (st *statement) dropStats(node *sql.DropStats) error {
	entry, err := st.table(node.Table)
	if err == nil {
		entry.Stats.Drop()
	}
	return err
}
