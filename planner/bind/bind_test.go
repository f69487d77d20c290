package bind

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
)

// What queries mean is tested by the cases in the module's testdata folder.

// viewCatalog holds the text of each view.
type viewCatalog map[string]string

var errNoFiles = errors.New("no files")

func (c viewCatalog) Relation(name string) (Relation, bool) {
	parsed, err := sql.Parse("create view " + name + " as " + c[name])
	view, _ := parsed.Statement.(*sql.CreateView)
	return Relation{View: view}, err == nil
}

func (viewCatalog) Names() []string                              { return nil }
func (viewCatalog) FunctionNames() []string                      { return nil }
func (viewCatalog) File(string) (logical.Table, error)           { return logical.Table{}, errNoFiles }
func (viewCatalog) Function(FunctionCall) (logical.Table, error) { return logical.Table{}, errNoFiles }

func parseQuery(t *testing.T, text string) *sql.Query {
	t.Helper()
	parsed, err := sql.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return parsed.Statement.(*sql.Query)
}

// chain repeats a format, in which %[1]d counts from 1 and %[2]d is one less.
func chain(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i+1, i)
	}
	return text.String()
}

func TestGrowthIsLimited(t *testing.T) {
	views := viewCatalog{"loop": "from loop", "deep0": "select 1", "wide0": "select 1"}
	for i := range 200 {
		views[fmt.Sprint("deep", i+1)] = fmt.Sprintf("from deep%d", i)
		views[fmt.Sprint("wide", i+1)] = fmt.Sprintf("from wide%d union all from wide%[1]d", i)
	}
	for _, test := range []struct{ query, want string }{
		{"from loop", "defined in terms of itself"},
		{"from deep200", "views are nested more than"},
		{"from wide50", "reads more than"},
		{"with c0 as (select 1)" + chain(", c%d as (from c%d)", 3000) + " from c3000", "nested more than"},
		{"select b c0" + chain(", c%d: c%[2]d = c%[2]d", 60) + " from (select true b)", "grow to more than"},
		{"select " + strings.Repeat("(", 60) + "(select 1) > 0" + strings.Repeat(" between false and true)", 60), "grow to more than"},
		{"select 1 from (select 1 a) group by cube(" + strings.Repeat("a,", 40) + ")", "grouping sets"},
		{"select " + strings.Repeat("(select 1),", 2000), "subqueries"},
	} {
		_, err := Query(parseQuery(t, test.query), Options{Catalog: views})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%.50s: got %v, want %q", test.query, err, test.want)
		}
	}
}

func TestErrorKeepsItsCause(t *testing.T) {
	_, err := Query(parseQuery(t, "select *\n  from 'x.parquet'"), Options{Catalog: viewCatalog{}})
	var failure *sql.Error
	if !errors.Is(err, errNoFiles) || !errors.As(err, &failure) || failure.Pos != (sql.Pos{Line: 2, Column: 8}) {
		t.Errorf("got %v", err)
	}
}

func TestColumnNames(t *testing.T) {
	query := parseQuery(t, `select ABC, abc, abc as abc_1, abc is null, ? "Given" from (select 1 as Abc)`)
	options := Options{Parameters: []*expr.Expr{expr.BigInt(1)}}
	names := func(q *logical.Query, err error) (list string) {
		if err != nil {
			t.Fatal(err)
		}
		for _, column := range q.Output {
			list += column.Name + ";"
		}
		return list
	}
	if got := names(Query(query, options)); got != "Abc;Abc;abc_1;abc is null;Given;" {
		t.Errorf("a query's names: %s", got)
	}
	if got := names(Definition(query, nil, options)); got != "Abc;Abc_1;abc_1_1;abc is null;Given;" {
		t.Errorf("a table's names: %s", got)
	}
}
