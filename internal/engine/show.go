package engine

import (
	"slices"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/explain"
)

func (st *statement) show(node *sql.Show) error {
	switch node.Kind {
	case sql.ShowTables:
		st.startReport("name")
		for _, name := range st.db.catalog.Names() {
			st.addReportRow(name)
		}
	case sql.ShowSettings:
		st.startReport("name", "value")
		for _, setting := range st.settings.list(st.db) {
			st.addReportRow(setting.name, setting.get())
		}
	case sql.ShowTableStats, sql.ShowColumnStats:
		entry, err := st.table(node.Table)
		if err != nil {
			return err
		}
		if node.Kind == sql.ShowTableStats {
			st.report = explain.TableStats(plannerTable(entry))
		} else {
			st.report = explain.ColumnStats(plannerTable(entry))
		}
	}
	return nil
}

func (st *statement) describe(node *sql.Describe) error {
	fields, primaryKey, err := st.described(node)
	st.startReport("column_name", "column_type", "null", "key")
	for i, field := range fields {
		nullable, key := "YES", ""
		if field.NotNull {
			nullable = "NO"
		}
		if slices.Contains(primaryKey, i) {
			key = "PRI"
		}
		st.addReportRow(field.Name, field.Type.String(), nullable, key)
	}
	return err
}

func (st *statement) described(node *sql.Describe) (fields []source.Field, primaryKey []int, err error) {
	view := &sql.CreateView{Query: node.Query}
	if node.Query == nil {
		entry := st.lookup(node.Table.Name)
		if entry == nil {
			return nil, nil, st.checkKind(node.Table, entry, false)
		}
		if view = entry.View; view == nil {
			return entry.Data.Fields(), entry.PrimaryKey, nil
		}
	}
	query, err := bind.Definition(view.Query, view.Columns, st.bindOptions())
	if err != nil {
		return nil, nil, err
	}
	return outputFields(query), nil, nil
}
