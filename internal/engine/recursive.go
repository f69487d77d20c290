package engine

import (
	"fmt"

	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/planner"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
)

// maxRounds stops a recursion that never ends. One that adds few rows would take hours to fill the memory.
const maxRounds = 100_000

// recurse computes a recursive WITH query, whose rows last until the statement ends.
func (st *statement) recurse(recursion bind.Recursion) (logical.Table, error) {
	asTable := func(data *table.Loaded) logical.Table { return logical.Table{Name: recursion.Name, Data: data} }
	all := table.New(table.Definition{Name: recursion.Name, Fields: recursion.Fields}, st.db.budget.Sub(st.settings.MemoryLimit))
	latest := all.Empty()
	defer func() {
		latest.Release()
		st.temporary = append(st.temporary, all)
	}()
	if st.bindsOnly {
		_, err := recursion.Next(asTable(latest), asTable(all))
		return asTable(all), err
	}
	// EXPLAIN ANALYZE shows the statement's own query, not the rounds.
	defer func(e *explanation) { st.explanation = e }(st.explanation)
	st.explanation = nil

	query := recursion.First
	for round := 0; query != nil; round++ {
		if round > maxRounds {
			return logical.Table{}, fmt.Errorf("the recursive query %q still yields rows after %d rounds", recursion.Name, maxRounds)
		}
		previous := latest
		latest = previous.Empty()
		err := st.extend(&latest, query)
		previous.Release()
		if err != nil || latest.Rows() == 0 && round > 0 {
			return asTable(all), err
		}
		if query, err = bind.AllRows(asTable(latest)); err == nil {
			err = st.extend(&all, query)
		}
		if err == nil {
			query, err = recursion.Next(asTable(latest), asTable(all))
		}
		if err != nil {
			return logical.Table{}, err
		}
	}
	return asTable(all), nil
}

// extend replaces a table with one that has a query's rows too.
func (st *statement) extend(data **table.Loaded, query *logical.Query) error {
	if err := planner.Optimize(query, st.settings.Options); err != nil {
		return err
	}
	longer, err := st.appendRows(*data, query)
	if err == nil {
		(*data).Release()
		*data = longer
	}
	return err
}
