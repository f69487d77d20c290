package oribi

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oribi-db/oribi/internal/slt"
	"github.com/oribi-db/oribi/kernels"
)

var (
	rewrite   = flag.Bool("rewrite", false, "store the rows that the cases give under default settings as the expected ones")
	everyPlan = flag.Bool("every-plan", false, "run the cases under every combination of node count, strategy and join order")
)

// A configuration is settings that must not change any result.
type configuration struct {
	threads, batchSize, nodes int
	strategy, order, filters  string
	portable                  bool
}

// configurations pairs each node count with each strategy and each join order, and spreads
// the other settings over those. The first has the defaults; -short runs the first three.
var configurations = []configuration{
	{2, 2048, 1, "cost", "cost", "on", false},
	{4, 7, 3, "partitioned", "greedy", "on", false},
	{1, 67, 8, "broadcast", "written", "on", true},
	{3, 1, 1, "cost", "written", "on", false},
	{1, 64, 1, "cost", "greedy", "off", true},
	{2, 2048, 3, "broadcast", "cost", "off", false},
	{1, 3, 3, "cost", "written", "off", false},
	{1, 2048, 8, "partitioned", "cost", "on", false},
	{4, 8192, 8, "cost", "greedy", "on", true},
}

func everyPlanConfiguration() (all []configuration) {
	c := configurations[0]
	for _, c.nodes = range []int{1, 3, 8} {
		for _, c.strategy = range []string{"cost", "broadcast", "partitioned"} {
			for _, c.order = range []string{"cost", "greedy", "written"} {
				all = append(all, c)
			}
		}
	}
	return all
}

func (c configuration) String() string {
	if c == configurations[0] {
		return "defaults"
	}
	return fmt.Sprintf("threads=%d,batch=%d,nodes=%d,%s,%s,filters=%s,portable=%v",
		c.threads, c.batchSize, c.nodes, c.strategy, c.order, c.filters, c.portable)
}

func (c configuration) script() string {
	return fmt.Sprintf("SET threads = %d; SET batch_size = %d; SET num_nodes = %d; SET join_strategy = %s; SET join_order = %s; SET runtime_filters = '%s'",
		c.threads, c.batchSize, c.nodes, c.strategy, c.order, c.filters)
}

// forEachConfiguration runs test once for each; its parallel subtests end before the next begins.
func forEachConfiguration(t *testing.T, test func(*testing.T, configuration)) {
	chosen := configurations
	switch {
	case *everyPlan:
		chosen = everyPlanConfiguration()
	case testing.Short():
		chosen = chosen[:3]
	}
	for _, c := range chosen {
		t.Run(c.String(), func(t *testing.T) {
			if c.portable {
				t.Cleanup(kernels.Use(kernels.Portable))
			}
			test(t, c)
		})
	}
}

func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.slt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no cases: %v", err)
	}
	forEachConfiguration(t, func(t *testing.T, c configuration) {
		for _, path := range paths {
			t.Run(strings.TrimSuffix(filepath.Base(path), ".slt"), func(t *testing.T) {
				t.Parallel()
				checkFile(t, path, c, *rewrite && c == configurations[0])
			})
		}
	})
}

// TestSelect5 runs SQLite's 732 joins of 4 to 64 tables.
func TestSelect5(t *testing.T) {
	shared := os.Getenv("ORIBI_SHARED")
	if shared == "" || testing.Short() {
		t.Skip("it needs ORIBI_SHARED, and is not short")
	}
	checkFile(t, filepath.Join(shared, "data", "sqllogictest", "select5.test"), configurations[0], false)
}

func checkFile(t *testing.T, path string, c configuration, rewrite bool) {
	var db *DB
	engine := slt.Engine{
		Conditions: []string{"oribi", c.String()},
		Run:        func(script string) ([][]string, error) { return queryText(t, db.conn, script) },
		Reset: func() error {
			db = open(t, Options{Threads: c.threads, Files: "testdata"})
			return db.Exec(t.Context(), c.script())
		},
	}
	if err := engine.Reset(); err != nil {
		t.Fatal(err)
	}
	if err := slt.Check(path, engine, rewrite); err != nil {
		t.Error(err)
	}
}

// expect checks a query's rows, each given as its cells with tabs between them.
func expect(t *testing.T, db *DB, query string, want ...string) {
	t.Helper()
	rows, err := queryText(t, db.conn, query)
	if got := slt.Lines(rows); err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %q, %v, want %q", query, got, err, want)
	}
}
