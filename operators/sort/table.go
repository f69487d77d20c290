package sort

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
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

// Terms adds what sort keys compare to a list, and returns the terms that order by it.
func Terms(list *project.List, keys []plan.SortKey) []Term {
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
	store, err := rowstore.NewStore(buffer, columns, 0)
	if err != nil {
		return nil, err
	}
	defer buffer.DropChunks()
	team := newTeam(env, request.Alone)
	pieces := buffer.Split(buffer.Len/blockRows + 1)
	return &Table{Order: order, Store: store}, team.parallel(len(pieces), func(w *workspace, piece int) error {
		for i := range pieces[piece] {
			chunk := &pieces[piece][i]
			w.positions = compute.Sequence(w.positions, chunk.Start, chunk.Len)
			store.Scatter(chunk, w.positions, &w.vector)
		}
		return nil
	})
}

func (t *Table) free(account *memory.Account) {
	t.Order.Free(account)
	memory.Free(account, t.Store.Data)
}
