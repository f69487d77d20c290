package sort

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// A Term orders rows by one column of a buffer.
type Term struct {
	Column                 int
	Descending, NullsFirst bool
}

// Terms adds what sort keys compare to a list, and returns the terms that order by it: at least one.
func Terms(list *project.List, keys []plan.SortKey) []Term {
	if len(keys) == 0 {
		keys = []plan.SortKey{{Expr: expr.Bool(true)}}
	}
	terms := make([]Term, len(keys))
	for i, key := range keys {
		terms[i] = Term{Column: list.Add(expr.Key(key.Expr)), Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return terms
}

// Keys returns the keys that terms make of a sealed buffer.
func Keys(buffer *rowstore.Buffer, terms []Term) []Key {
	keys := make([]Key, len(terms))
	for i, term := range terms {
		keys[i] = Key{Chunks: make([]*vector.Vector, len(buffer.Chunks)), Descending: term.Descending, NullsFirst: term.NullsFirst}
		for j := range buffer.Chunks {
			keys[i].Chunks[j] = &buffer.Chunks[j].Columns[term.Column]
		}
	}
	return keys
}

// A Table is an order, and a store of the rows that it refers to.
type Table struct {
	Order
	Store *rowstore.Store
}

// NewTable orders the rows of a sealed buffer, and moves the given columns of it to a store.
func NewTable(env pipeline.Env, buffer *rowstore.Buffer, request Request, columns []int) (*Table, error) {
	order, err := OrderRows(env, request)
	if err != nil {
		return nil, err
	}
	defer buffer.DropChunks()
	store, err := rowstore.NewOrderedStore(buffer, columns, nil, newTeam(env, request.Alone).run)
	return &Table{Order: order, Store: store}, err
}

func (t *Table) free(account *memory.Account) {
	t.Free(account)
	memory.Free(account, t.Store.Data)
}
