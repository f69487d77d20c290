package engine

import (
	"context"
	"time"

	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
)

// A statement is one run of one statement.
type statement struct {
	outcome
	db         *Database
	session    *Session
	settings   settings
	parameters []*expr.Expr
	start      time.Time
	ctx        context.Context
	cancel     context.CancelCauseFunc

	snapshot    *catalog.Snapshot // nil until a name is looked up
	fileMemory  *memory.Account   // nil until a text file is opened
	explanation *explanation      // nil unless under EXPLAIN
}

// begin starts a statement, whose end method must be called.
func (s *Session) begin(ctx context.Context, parameters []*expr.Expr) (*statement, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	s.mu.Lock()
	st := &statement{db: s.db, session: s, settings: s.settings, parameters: parameters, start: time.Now()}
	s.mu.Unlock()
	st.ctx, st.cancel = context.WithCancelCause(ctx)
	if err := s.db.admit(st); err != nil {
		st.cancel(err)
		return nil, err
	}
	return st, nil
}

func (st *statement) end() {
	if st.snapshot != nil {
		st.snapshot.Release()
	}
	st.fileMemory.Close()
	st.cancel(nil)
	st.db.dismiss(st)
}

// execute runs a statement to its end.
func (st *statement) execute(node sql.Statement) error {
	switch node := node.(type) {
	case *sql.Query:
		return st.discardRows(node)
	case *sql.CreateTable:
		return st.createTable(node)
	case *sql.CreateView:
		return st.createView(node)
	case *sql.Drop:
		return st.drop(node)
	case *sql.CreateIndex:
		return st.createIndex(node)
	case *sql.DropIndex:
		return st.dropIndex(node)
	case *sql.Update:
		return st.updateRows(node)
	case *sql.Insert:
		return st.insert(node)
	case *sql.Delete:
		return st.delete(node)
	case *sql.Set:
		return st.session.set(node)
	case *sql.ComputeStats:
		return st.computeStats(node)
	case *sql.DropStats:
		return st.dropStats(node)
	case *sql.Explain:
		return st.explain(node)
	case *sql.Show:
		return st.show(node)
	case *sql.Describe:
		return st.describe(node)
	case *sql.Copy:
		return st.copy(node)
	}
	return sql.Errorf(node.Position(), "the statement is not supported")
}

func (st *statement) bindOptions() bind.Options {
	return bind.Options{
		Catalog: resolver{st}, Parameters: st.parameters, NullOrder: st.settings.nullOrder,
		Session: expr.Session{Zone: st.settings.zone, Now: st.start},
	}
}

// plan finishes what the binder returned.
func (st *statement) plan(query *logical.Query, err error) (*logical.Query, error) {
	if err != nil {
		return nil, err
	}
	if st.snapshot != nil {
		st.snapshot.Seal()
	}
	return query, planner.Optimize(query, st.settings.Options)
}

// run pushes the rows of a planned query into a sink.
func (st *statement) run(query *logical.Query, into pipeline.Sink) error {
	tables := make([]source.Table, len(query.Tables))
	for i := range tables {
		tables[i] = query.Tables[i].Data
	}
	options := operators.Options{
		Pool: st.db.pool, Budget: st.db.budget.Sub(st.settings.MemoryLimit),
		Threads: st.settings.threads, BatchSize: st.settings.batchSize,
	}
	if st.explanation != nil {
		if err := st.explanation.observe(query, &options); err != nil {
			return err
		}
	}
	return operators.Run(st.ctx, &query.Plan, tables, options, into)
}

func (st *statement) pipelineConfig() pipeline.Config {
	return pipeline.Config{Pool: st.db.pool, Threads: st.settings.threads, BatchSize: st.settings.batchSize, Nodes: 1}
}
