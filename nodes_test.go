package oribi

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// forEachCluster runs a test on several nodes, with few threads and with both join strategies.
func forEachCluster(t *testing.T, test func(*testing.T, *DB)) {
	for _, settings := range []struct {
		nodes, threads int
		strategy       string
	}{{8, 1, "partitioned"}, {3, 3, "broadcast"}, {2, 2, "partitioned"}} {
		t.Run(fmt.Sprint(settings), func(t *testing.T) {
			db := open(t, Options{Threads: settings.threads})
			must(t, db.Exec(t.Context(), fmt.Sprintf(`SET num_nodes = %d; SET join_strategy = %s; SET join_order = written;
				CREATE VIEW big AS SELECT range AS k, range * 1e0 AS x FROM range(200000)`, settings.nodes, settings.strategy)))
			test(t, db)
		})
	}
}

// Each of these fills the exchanges' buffers many times over while some node skips or delays reading them.
func TestNodesNeverWaitForEachOtherInVain(t *testing.T) {
	const pairs = "SELECT a.k, b.x FROM big a JOIN big b USING (k)"
	forEachCluster(t, func(t *testing.T, db *DB) {
		for query, want := range map[string]string{
			"SELECT count(*) FROM (" + pairs + ") p JOIN range(0) r ON p.x = r.range":                       "0",
			"SELECT count(*) FROM (" + pairs + ") p JOIN range(1) r ON p.x % 1000 = r.range":                "200",
			"SELECT count(x) FROM (" + pairs + " LIMIT 70000)":                                              "70000",
			"SELECT count(x) FROM ((" + pairs + " LIMIT 1) UNION ALL " + pairs + " UNION ALL SELECT 1, 1)":  "200002",
			"SELECT count(*) FROM (" + endless + " LIMIT 5) JOIN big ON k = range % 10":                     "5",
			"SELECT x::BIGINT FROM (" + pairs + ") ORDER BY x DESC OFFSET 199999":                           "0",
			"WITH p AS MATERIALIZED (" + pairs + ") SELECT count(b.x) FROM p a JOIN p b ON a.x = b.k + 1":   "199999",
			"WITH p AS MATERIALIZED (" + pairs + ") SELECT count(*) FROM p, (FROM p WHERE x < 0) q":         "0",
			"SELECT count(x) FROM big WHERE k % 2 IN (SELECT k FROM big ORDER BY x LIMIT 1) AND x % 4 = 0 ": "50000",
		} {
			expect(t, db, query, want)
		}
	})
}

func TestNodesKeepOrder(t *testing.T) {
	// The rows are in order if each is at the place that it names.
	const misplaced = "SELECT count(*) FILTER (place <> seen), count(*) FROM (SELECT place, row_number() OVER () - 1 AS seen FROM %s)"
	forEachCluster(t, func(t *testing.T, db *DB) {
		must(t, db.Exec(t.Context(), "CREATE TABLE copied AS SELECT k // 2 AS place, x FROM big WHERE k % 2 = 0"))
		expect(t, db, "SELECT place FROM copied LIMIT 1 OFFSET 77777", "77777")
		expect(t, db, strings.Replace(misplaced, "%s", "copied", 1), "0\t100000")
		must(t, db.Exec(t.Context(), "CREATE TABLE merged AS SELECT k % 100 * 2000 + k // 100 AS place FROM big ORDER BY 'a long key, ' || lpad((k % 100)::STRING, 2, '0')"))
		expect(t, db, strings.Replace(misplaced, "%s", "merged", 1), "0\t200000")
	})
}

func TestOneNodeStopsAll(t *testing.T) {
	forEachCluster(t, func(t *testing.T, db *DB) {
		expectError(t, db.Exec(t.Context(), "SELECT count(*) FROM range(1000000000000) a JOIN big ON (a.range + 2147000000)::INTEGER = k"), "INTEGER")
		ctx, cancel := context.WithCancel(t.Context())
		result, err := db.Query(ctx, endless)
		must(t, err)
		result.Next()
		cancel()
		if _, err := readText(result); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v after cancelling", err)
		}
		if used := db.database.MemoryUsed(); used != 0 {
			t.Errorf("%d bytes are still reserved", used)
		}
	})
}
