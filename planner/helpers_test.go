package planner_test

import (
	"database/sql"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	_ "github.com/oribi-db/oribi/driver"
)

// A session is a connection to a database of its own.
type session struct {
	testing.TB
	conn *sql.Conn
}

func open(t testing.TB, script string) session {
	t.Helper()
	db, err := sql.Open("oribi", "threads=2")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := db.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = conn.Close(), db.Close() })
	s := session{TB: t, conn: conn}
	s.exec(script)
	return s
}

func (s session) exec(script string) {
	s.Helper()
	if _, err := s.conn.ExecContext(s.Context(), script); err != nil {
		s.Fatalf("%s: %v", script, err)
	}
}

// lines returns the rows of a query that has one column.
func (s session) lines(query string) (lines []string) {
	s.Helper()
	rows, err := s.conn.QueryContext(s.Context(), query)
	if err != nil {
		s.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		var line string
		if err := rows.Scan(&line); err != nil {
			s.Fatal(err)
		}
		lines = append(lines, line)
	}
	if err := rows.Err(); err != nil {
		s.Fatalf("%s: %v", query, err)
	}
	return lines
}

func (s session) text(query string) string {
	s.Helper()
	return strings.Join(s.lines(query), "\n")
}

// An operator is a node of a plan as EXPLAIN gives it in JSON.
type operator struct {
	Operator, Label string
	Estimated       float64 `json:"estimated_rows"`
	Actual          struct{ Rows float64 }
	Inputs          []operator
}

func (s session) analyze(query string) operator {
	s.Helper()
	var document struct{ Plan operator }
	if err := json.Unmarshal([]byte(s.text("EXPLAIN (ANALYZE, FORMAT JSON) "+query)), &document); err != nil {
		s.Fatal(err)
	}
	return document.Plan
}

func (o operator) all() []operator {
	found := []operator{o}
	for _, input := range o.Inputs {
		found = slices.Concat(found, input.all())
	}
	return found
}

// shop has a calendar that is much longer than its sales, keys of one and of two columns, NULLs and a hot key.
const shop = `
	CREATE TABLE days AS SELECT range AS day, range // 365 AS year, range % 365 // 31 AS month FROM range(36500);
	CREATE TABLE items AS SELECT range AS item, range % 50 AS brand, range % 50 // 10 AS maker,
		'item ' || (range * 7919 % 1000)::STRING AS name FROM range(5000);
	CREATE TABLE offers AS SELECT range // 4 AS item, (range // 4 + range % 4 * 100) % 400 AS seller FROM range(20000);
	CREATE TABLE sales AS SELECT id, 18250 + id // 100 AS day, item, (item + id // 7 % 4 * 100) % 400 AS seller,
		CASE WHEN id % 4 > 0 THEN id % 999 END AS coupon, CASE WHEN id % 3 = 0 THEN 0 ELSE id % 10007 END AS buyer
		FROM (SELECT range AS id, (range * range * 31 + range * 17 + range // 13) % 5000 AS item FROM range(146000));
	CREATE TABLE visits AS SELECT CASE WHEN range % 10 = 0 THEN 0 ELSE range % 1009 END AS buyer FROM range(2000)`

const computeShopStats = `COMPUTE STATS days; COMPUTE STATS items; COMPUTE STATS offers; COMPUTE STATS sales; COMPUTE STATS visits`
