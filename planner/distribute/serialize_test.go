package distribute_test

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/operators"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
)

// numbers is a catalog in which every name stands for the same table.
type numbers struct {
	bind.Catalog
	data source.Table
}

func (c numbers) Relation(name string) (bind.Relation, bool) {
	return bind.Relation{Table: logical.Table{Name: name, Data: c.data}}, true
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func planOf(t *testing.T, query string, data source.Table, nodes int) *plan.Plan {
	parsed, err := sql.Parse(query)
	must(t, err)
	q, err := bind.Query(parsed.Statement.(*sql.Query), bind.Options{Catalog: numbers{data: data}})
	must(t, err)
	must(t, planner.Optimize(q, planner.Options{Nodes: nodes, RuntimeFilters: true}))
	return &q.Plan
}

func rowsOf(t *testing.T, p *plan.Plan, data source.Table) (rows []string) {
	var mu sync.Mutex
	options := operators.Options{Pool: pipeline.NewPool(1), Budget: memory.NewBudget(1 << 30), Threads: 2, BatchSize: 100}
	must(t, operators.Run(t.Context(), p, slices.Repeat([]source.Table{data}, len(p.Sources)), options, func(*pipeline.Worker) (pipeline.Consumer, error) {
		return pipeline.PushFunc(func(batch *vector.Batch) error {
			mu.Lock()
			defer mu.Unlock()
			for row := range batch.Len {
				text := ""
				for column := range batch.Width() {
					text += fmt.Sprint(batch.Column(column).Value(row))
				}
				rows = append(rows, text)
			}
			return nil
		}), nil
	}))
	slices.Sort(rows)
	return rows
}

func TestPlanSurvivesSerialization(t *testing.T) {
	data, err := table.NewRange("n", 0, 3000, 1)
	must(t, err)
	for _, query := range []string{
		"SELECT a.n % 7, avg(b.n), max('x' || b.n) FROM t a JOIN t b ON a.n = b.n * 2 GROUP BY ROLLUP (a.n % 7) HAVING count(*) > 1",
		"SELECT n, sum(n) OVER (PARTITION BY n % 5 ORDER BY n ROWS 2 PRECEDING) FROM t WHERE n NOT IN (SELECT n * 3 FROM t) ORDER BY n DESC LIMIT 9",
		"WITH s AS MATERIALIZED (SELECT n // 10 AS k, count(*) AS c FROM t GROUP BY 1) SELECT a.k, b.c FROM s a FULL JOIN s b ON a.k = b.k + 1 UNION ALL SELECT 1, NULL",
	} {
		var encoded bytes.Buffer
		must(t, planOf(t, query, data, 3).Encode(&encoded))
		decoded, err := plan.Decode(&encoded)
		must(t, err)
		if got, want := rowsOf(t, decoded, data), rowsOf(t, planOf(t, query, data, 1), data); len(got) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s\ngot  %v\nwant %v", query, got, want)
		}
	}
}
