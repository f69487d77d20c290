package planner_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/planner"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
)

// wideRange is a table whose columns c0, c1... all count its rows.
type wideRange struct {
	*table.Range
	fields []source.Field
}

func (w wideRange) Fields() []source.Field { return w.fields }

type rangeCatalog map[string]logical.Table

var errOnlyTables = errors.New("the catalog has only tables")

func (c rangeCatalog) Relation(name string) (bind.Relation, bool) {
	found, ok := c[name]
	return bind.Relation{Table: found}, ok
}

func (rangeCatalog) Names() []string         { return nil }
func (rangeCatalog) FunctionNames() []string { return nil }

func (rangeCatalog) File(string) (logical.Table, error) { return logical.Table{}, errOnlyTables }

func (rangeCatalog) Function(bind.FunctionCall) (logical.Table, error) {
	return logical.Table{}, errOnlyTables
}

// BenchmarkPlanning times parsing, binding and optimizing a join in which every other table has a predicate.
func BenchmarkPlanning(b *testing.B) {
	chain := func(i int) string { return fmt.Sprintf("t%d.c1 = t%d.c0", i-1, i) }
	b.Run("tiny/2", func(b *testing.B) { benchmarkPlanning(b, 2, 4, chain) })
	for _, shape := range []struct {
		name      string
		condition func(table int) string
	}{
		{"chain", chain},
		{"star", func(i int) string { return fmt.Sprintf("t0.c%d = t%d.c0", i, i) }},
		{"clique", func(i int) string { return fmt.Sprintf("t0.c0 = t%d.c0", i) }},
	} {
		for _, tables := range []int{8, 64} {
			b.Run(fmt.Sprint(shape.name, "/", tables), func(b *testing.B) { benchmarkPlanning(b, tables, 10_000_000, shape.condition) })
		}
	}
}

func benchmarkPlanning(b *testing.B, tables int, largest int64, condition func(int) string) {
	catalog := rangeCatalog{}
	var names, conditions []string
	for i := range tables {
		rows, err := table.NewRange("c", 0, largest/int64(1+i%7), 1)
		if err != nil {
			b.Fatal(err)
		}
		data, name := wideRange{Range: rows}, fmt.Sprint("t", i)
		for j := range max(tables-i*tables, 3) {
			data.fields = append(data.fields, source.Field{Name: fmt.Sprint("c", j), Type: rows.Fields()[0].Type})
		}
		catalog[name], names = logical.Table{Name: name, Data: data, Stats: &stats.Handle{}, Stored: true}, append(names, name)
		if i > 0 {
			conditions = append(conditions, condition(i))
		}
		if i%2 == 1 {
			conditions = append(conditions, fmt.Sprintf("%s.c2 < %d", name, rows.Rows()/2))
		}
	}
	text := "SELECT count(*) FROM " + strings.Join(names, ", ") + " WHERE " + strings.Join(conditions, " AND ")
	planOnce := func() {
		parsed, err := sql.Parse(text)
		if err != nil {
			b.Fatal(err)
		}
		query, err := bind.Query(parsed.Statement.(*sql.Query), bind.Options{Catalog: catalog})
		if err == nil {
			err = planner.Optimize(query, planner.Options{RuntimeFilters: true})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
	planOnce() // takes the samples
	b.ReportAllocs()
	for b.Loop() {
		planOnce()
	}
}
