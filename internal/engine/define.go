package engine

import (
	"maps"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/vector/types"
)

// update lets change put a new entry under a name. It must come before the statement
// looks up any name, so that its snapshot holds the entry that it replaces.
func (st *statement) update(name string, change func(*catalog.Update) error) error {
	update, err := st.db.catalog.Update(st.ctx, name)
	if err != nil {
		return err
	}
	defer update.End()
	return change(update)
}

// A creation is what CREATE TABLE and CREATE VIEW have in common.
type creation struct {
	name                         sql.Ident
	view, orReplace, ifNotExists bool
}

func (st *statement) create(c creation, build func() (*catalog.Entry, error)) error {
	return st.update(c.name.Name, func(update *catalog.Update) error {
		if old := update.Entry; old != nil {
			if c.ifNotExists {
				return nil
			}
			if !c.orReplace {
				return sql.Errorf(c.name.Pos, "%s %q already exists", kindName(old.View != nil), old.Name)
			}
			if err := st.checkKind(c.name, old, c.view); err != nil {
				return err
			}
		}
		entry, err := build()
		if err == nil {
			update.Put(entry)
		}
		return err
	})
}

func (st *statement) drop(node *sql.Drop) error {
	return st.update(node.Name.Name, func(update *catalog.Update) error {
		if update.Entry == nil && node.IfExists {
			return nil
		}
		err := st.checkKind(node.Name, update.Entry, node.View)
		if err == nil {
			update.Put(nil)
		}
		return err
	})
}

// checkKind returns an error unless entry exists and is of the kind wanted.
func (st *statement) checkKind(name sql.Ident, entry *catalog.Entry, wantView bool) error {
	if entry == nil {
		return sql.Unknown(kindName(wantView), name, st.db.catalog.Names())
	}
	if isView := entry.View != nil; isView != wantView {
		return sql.Errorf(name.Pos, "%q is a %s, not a %s", entry.Name, kindName(isView), kindName(wantView))
	}
	return nil
}

func kindName(view bool) string {
	if view {
		return "view"
	}
	return "table"
}

func (st *statement) createView(node *sql.CreateView) error {
	if len(st.parameters) > 0 {
		return sql.Errorf(node.Pos, "a view cannot have parameters")
	}
	return st.create(creation{node.Name, true, node.OrReplace, node.IfNotExists}, func() (*catalog.Entry, error) {
		// A view is bound at each use. Binding it now reports its faults early.
		_, err := bind.Definition(node.Query, node.Columns, st.bindOptions())
		return &catalog.Entry{Name: node.Name.Name, View: node}, err
	})
}

func (st *statement) createTable(node *sql.CreateTable) error {
	return st.create(creation{node.Name, false, node.OrReplace, node.IfNotExists}, func() (*catalog.Entry, error) {
		if node.Query != nil {
			return st.tableOfQuery(node)
		}
		return st.emptyTable(node)
	})
}

func (st *statement) tableOfQuery(node *sql.CreateTable) (*catalog.Entry, error) {
	query, err := st.plan(bind.Definition(node.Query, node.ColumnNames, st.bindOptions()))
	if err != nil {
		return nil, err
	}
	fields := outputFields(query)
	for i := range fields {
		if fields[i].Type == types.Null {
			fields[i].Type = types.Integer
		}
	}
	empty := table.New(table.Definition{Name: node.Name.Name, Fields: fields}, st.db.budget)
	defer empty.Release()
	data, err := st.appendRows(empty, query)
	if err != nil {
		return nil, err
	}
	st.changed = data.Rows()
	return &catalog.Entry{Name: node.Name.Name, Data: data, Stats: &stats.Handle{}}, nil
}

func (st *statement) emptyTable(node *sql.CreateTable) (entry *catalog.Entry, err error) {
	if len(st.parameters) > 0 {
		return nil, sql.Errorf(node.Pos, "a column's DEFAULT cannot have parameters")
	}
	definition := table.Definition{Name: node.Name.Name}
	entry = &catalog.Entry{Name: node.Name.Name, Stats: &stats.Handle{}}
	positions := columnPositions{}
	for i, column := range node.Columns {
		if _, taken := positions[strings.ToLower(column.Name.Name)]; taken {
			return nil, sql.Errorf(column.Name.Pos, "the column %q is defined twice", column.Name.Name)
		}
		positions[strings.ToLower(column.Name.Name)] = i
		field, err := st.field(column)
		if err != nil {
			return nil, err
		}
		definition.Fields, entry.Defaults = append(definition.Fields, field), append(entry.Defaults, column.Default)
	}
	if definition.PrimaryKey, err = positions.ofKey(node.PrimaryKey); err != nil {
		return nil, err
	}
	for _, names := range node.Unique {
		key, err := positions.ofKey(names)
		if err != nil {
			return nil, err
		}
		definition.Unique = append(definition.Unique, key)
	}
	entry.PrimaryKey, entry.Data = definition.PrimaryKey, table.New(definition, st.db.budget)
	return entry, nil
}

func (st *statement) field(column sql.ColumnDefinition) (source.Field, error) {
	t, err := bind.Type(column.Type, st.bindOptions())
	if err == nil && column.Default != nil {
		var value *expr.Expr
		if value, err = bind.Constant(column.Default, st.bindOptions()); err == nil {
			_, err = expr.Cast(value, t)
		}
	}
	return source.Field{Name: column.Name.Name, Type: t, NotNull: column.NotNull}, err
}

// columnPositions are by name in lower case.
type columnPositions map[string]int

func (c columnPositions) ofKey(names []sql.Ident) (key []int, err error) {
	for _, name := range names {
		position, ok := c[strings.ToLower(name.Name)]
		if !ok {
			return nil, sql.Unknown("column", name, slices.Sorted(maps.Keys(c)))
		}
		if slices.Contains(key, position) {
			return nil, sql.Errorf(name.Pos, "the column %q stands twice in the key", name.Name)
		}
		key = append(key, position)
	}
	return key, nil
}
