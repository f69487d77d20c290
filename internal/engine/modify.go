package engine

import (
	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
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
		st.changed, entry.Data = max(after.Rows()-before.Rows(), before.Rows()-after.Rows()), after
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
		numbered := logical.Table{Name: entry.Name, Data: before.Numbered(), PrimaryKey: entry.PrimaryKey}
		doomed, err := st.plan(bind.Delete(node, numbered, st.bindOptions()))
		if err != nil {
			return nil, err
		}
		return before.Delete(st.ctx, st.pipelineConfig(), func(into pipeline.Sink) error { return st.run(doomed, into) })
	})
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
