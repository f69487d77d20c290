package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/planner/bind"
)

func (st *statement) createIndex(node *sql.CreateIndex) error {
	return st.modify(node.Table, func(entry *catalog.Entry, data *table.Loaded) (*table.Loaded, error) {
		if _, exists := st.db.catalog.IndexedTables()[strings.ToLower(node.Name.Name)]; exists {
			if !node.IfNotExists {
				return nil, sql.Errorf(node.Name.Pos, "index %q already exists", node.Name.Name)
			}
			return unchanged(data)
		}
		positions := columnPositions{}
		for i, field := range data.Fields() {
			positions[strings.ToLower(field.Name)] = i
		}
		key, err := positions.ofKey(node.Columns)
		if err != nil {
			return nil, err
		}
		if !node.Unique {
			key = nil
		}
		entry.Indexes = append(slices.Clip(entry.Indexes), catalog.Index{Name: node.Name.Name, UniqueKey: key})
		if key == nil {
			return unchanged(data)
		}
		return st.withUniqueKeys(node.Table, data, append(slices.Clip(data.Definition().Unique), key))
	})
}

func (st *statement) dropIndex(node *sql.DropIndex) error {
	tables := st.db.catalog.IndexedTables()
	owner, exists := tables[strings.ToLower(node.Name.Name)]
	if !exists {
		if node.IfExists {
			return nil
		}
		return sql.Unknown("index", node.Name, slices.Sorted(maps.Keys(tables)))
	}
	name := sql.Ident{Pos: node.Name.Pos, Name: owner}
	return st.modify(name, func(entry *catalog.Entry, data *table.Loaded) (*table.Loaded, error) {
		found := entry.FindIndex(node.Name.Name)
		if found < 0 {
			return unchanged(data) // Another statement has just dropped it.
		}
		key := entry.Indexes[found].UniqueKey
		entry.Indexes = slices.Concat(entry.Indexes[:found], entry.Indexes[found+1:])
		if key == nil {
			return unchanged(data)
		}
		keys := data.Definition().Unique
		found = slices.IndexFunc(keys, func(other []int) bool { return slices.Equal(other, key) })
		return st.withUniqueKeys(name, data, slices.Concat(keys[:found], keys[found+1:]))
	})
}

func unchanged(data *table.Loaded) (*table.Loaded, error) {
	data.Retain()
	return data, nil
}

// withUniqueKeys copies the rows of a table into one that enforces other keys.
func (st *statement) withUniqueKeys(name sql.Ident, data *table.Loaded, keys [][]int) (*table.Loaded, error) {
	query, err := st.plan(bind.Query(sql.AllRowsOf(name), st.bindOptions()))
	if err != nil {
		return nil, err
	}
	definition := data.Definition()
	definition.Unique = keys
	empty := table.New(definition, st.db.budget)
	defer empty.Release()
	return st.appendRows(empty, query)
}
