package bind

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A fromClause binds the FROM of one SELECT block.
type fromClause struct {
	*binder
	straight bool
}

func (f fromClause) bind(table sql.Table, env environment) relation {
	if table == nil {
		return relation{node: oneRow()}
	}
	if f.tables++; f.tables > maxTables {
		fail(table, "with its views and WITH queries, the statement reads more than %d tables", maxTables)
	}
	switch table := table.(type) {
	case *sql.Join:
		return f.join(table, env)
	case *sql.NamedTable:
		return f.namedTable(table, env)
	case *sql.DerivedTable:
		return f.separated(f.bindQuery(table.Query, env)).as(named(table.Alias, "unnamed_subquery"))
	case *sql.FileTable:
		name, _, _ := strings.Cut(path.Base(table.Path), ".")
		return f.scan(must(f.Catalog.File(table.Path)).at(table), named(table.Alias, name))
	case *sql.FunctionTable:
		result := f.tableFunction(table.Call, named(table.Alias, table.Call.Name), env)
		if len(result.fields) == 1 {
			result.fields[0].sole = true
		}
		return result
	}
	panic(fmt.Sprintf("bind: unknown table %T", table))
}

// named gives an alias a name, if it has none.
func named(alias sql.Alias, name string) sql.Alias {
	alias.Name.Name = cmp.Or(alias.Name.Name, name)
	return alias
}

func (b *binder) namedTable(table *sql.NamedTable, env environment) relation {
	alias := named(table.Alias, table.Name.Name)
	if common := env.with.find(table.Name); common != nil && !table.Qualified {
		return b.separated(b.readCommonTable(common, table)).as(alias)
	}
	found, ok := b.Catalog.Relation(table.Name.Name)
	switch {
	case !ok:
		panic(sql.Unknown("table", table.Name, append(env.with.names(), b.Catalog.Names()...)))
	case found.View != nil:
		return b.separated(b.expandView(found.View, table)).as(alias)
	}
	return b.scan(found.Table, alias)
}

func (b *binder) expandView(view *sql.CreateView, at sql.Node) relation {
	name := view.Name.Name
	if slices.Contains(b.views, name) {
		fail(at, "the view %q is defined in terms of itself", name)
	}
	if len(b.views) == maxViewDepth {
		fail(at, "views are nested more than %d deep", maxViewDepth)
	}
	b.views = append(b.views, name)
	defer func() {
		b.views = b.views[:len(b.views)-1]
		if len(b.views) > 0 {
			return
		}
		// A position within a view's text would mean nothing to the reader.
		if failure := recover(); failure != nil {
			if err, ok := failure.(*sql.Error); ok {
				err.Pos, err.Message = at.Position(), fmt.Sprintf("in the view %q: %s", name, err.Message)
			}
			panic(failure)
		}
	}()
	return b.bindQuery(view.Query, environment{}).as(sql.Alias{Columns: view.Columns})
}

func (b *binder) scan(table logical.Table, alias sql.Alias) relation {
	source := table.Data.Fields()
	scan := &plan.Scan{
		Source: b.query.AddTable(table),
		Alias:  strings.ToLower(alias.Name.Name),
		Output: make(expr.Layout, len(source)),
		Fields: make([]int, len(source)),
	}
	result := relation{scan, make([]field, len(source))}
	for i := range source {
		result.fields[i].name = source[i].Name
	}
	result.rename(alias)
	for i := range source {
		column := b.query.NewColumn(scan.Alias+"."+strings.ToLower(result.fields[i].name), source[i].Type)
		scan.Output[i], scan.Fields[i], result.fields[i].column = column, i, column
	}
	return result
}
