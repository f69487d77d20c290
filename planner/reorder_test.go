package planner_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// A joinWriter makes random trees of joins. Every input has the columns a and b.
type joinWriter struct {
	*rand.Rand
	aliases int
}

func (w *joinWriter) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *joinWriter) column(aliases []string) string {
	return w.pick(aliases...) + w.pick(".a", ".a", ".b")
}

func (w *joinWriter) input() (text string, aliases []string) {
	w.aliases++
	table, alias := w.pick("t0", "t1", "t2", "t3"), fmt.Sprint("x", w.aliases)
	text = w.pick("@", "@", "@", "@",
		"(FROM @ WHERE b < 3)",
		"(SELECT a, count(*) AS b FROM @ GROUP BY a)",
		"(SELECT a, b FROM @ GROUP BY ROLLUP (a, b))",
		"(SELECT coalesce(t.a, 1) AS a, t0.b FROM t0 LEFT JOIN @ t ON t0.b = t.a)",
		"(FROM @ ORDER BY a, b LIMIT 4)",
		"(SELECT a, rank() OVER (PARTITION BY a ORDER BY b) AS b FROM @)",
		"(SELECT a, count(*) OVER (PARTITION BY b) AS b FROM @)",
		"(SELECT l.a, r.b FROM t2 l ASOF JOIN @ r ON l.a = r.a AND l.b >= r.b)",
		"(FROM @ UNION ALL SELECT b, a FROM t1)")
	return strings.ReplaceAll(text, "@", table) + " " + alias, []string{alias}
}

func (w *joinWriter) condition(left, right []string) string {
	return fmt.Sprintf(w.pick("%s = %s", "%s = %s", "%s = %s", "%s = %s", "%s <=> %s", "%s < %s", "%s + 1 = %s", "coalesce(%s, 2) = %s"),
		w.column(left), w.column(right))
}

func (w *joinWriter) tree(inputs int) (text string, aliases []string) {
	if inputs == 1 {
		return w.input()
	}
	onRight := 1 + w.IntN(inputs-1)*w.IntN(2)
	leftText, left := w.tree(inputs - onRight)
	rightText, right := w.tree(onRight)
	on := w.condition(left, right)
	if w.IntN(4) == 0 {
		on += " AND " + w.condition(left, right)
	}
	kind := w.pick("INNER", "INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI", "RIGHT SEMI", "RIGHT ANTI")
	switch aliases = slices.Concat(left, right); {
	case strings.HasPrefix(kind, "LEFT "):
		aliases = left
	case strings.HasPrefix(kind, "RIGHT "):
		aliases = right
	}
	return fmt.Sprintf("(%s %s JOIN %s ON %s)", leftText, kind, rightText, on), aliases
}

func (w *joinWriter) query() string {
	from, aliases := w.tree(2 + w.IntN(5))
	var cells []string
	for _, alias := range aliases {
		cells = append(cells, alias+".a, ','", alias+".b, ' '")
	}
	where := w.pick("true", "true", w.condition(aliases, aliases),
		w.column(aliases)+" NOT IN (SELECT b FROM t0 WHERE b > 2)",
		w.column(aliases)+" IN (SELECT b FROM t1) OR "+w.column(aliases)+" IS NULL",
		w.column(aliases)+" >= (SELECT min(b) FROM t2 WHERE t2.a = "+w.column(aliases)+")")
	return fmt.Sprintf("SELECT concat(%s) FROM %s WHERE %s ORDER BY 1", strings.Join(cells, ", "), from, where)
}

func TestEveryOrderGivesTheSameRows(t *testing.T) {
	w := &joinWriter{Rand: rand.New(rand.NewPCG(1, 2))}
	var script string
	for i, rows := range []int{3, 6, 9, 14} {
		script += fmt.Sprintf("CREATE TABLE t%d (a INTEGER, b BIGINT);", i)
		for range rows {
			script += fmt.Sprintf("INSERT INTO t%d VALUES (nullif(%d, 0), nullif(%d, 0));", i, w.IntN(4+i), w.IntN(5))
		}
	}
	s := open(t, script)
	for range 250 {
		query := w.query()
		s.exec("SET join_order = written; SET runtime_filters = off")
		want := s.text(query)
		for _, settings := range []string{
			"SET runtime_filters = on", "SET join_order = greedy", "SET join_order = cost",
			"SET join_order_seed = 1", "SET join_order_seed = 2", "SET join_order_seed = 3",
		} {
			if s.exec(settings); s.text(query) != want {
				t.Fatalf("after %s the rows differ for\n%s\n%s", settings, query, s.text("EXPLAIN "+query))
			}
		}
		s.exec("RESET join_order_seed")
	}
}

func TestReorderingRaisesNoNewError(t *testing.T) {
	s := open(t, `
		CREATE TABLE notes AS SELECT range AS id, CASE WHEN range % 2 = 0 THEN range::STRING ELSE 'words' END AS body FROM range(20000);
		CREATE TABLE numeric_notes AS SELECT 2 * range AS id FROM range(10000);
		CREATE TABLE wanted AS SELECT 4 * range AS number FROM range(3)`)
	for seed := range 10 {
		s.exec(fmt.Sprint("SET join_order_seed = ", seed))
		for last, want := range map[string]string{
			"JOIN wanted ON body::BIGINT = number": "3", "SEMI JOIN wanted ON body::BIGINT = number": "3", "JOIN wanted ON body::BIGINT < number": "6",
		} {
			if got := s.text("SELECT count(*) FROM notes JOIN numeric_notes USING (id) " + last); got != want {
				t.Errorf("seed %d, %s: got %s rows", seed, last, got)
			}
		}
	}
}

func TestMoreTablesThanARegionHolds(t *testing.T) {
	s := open(t, "CREATE TABLE t AS SELECT range AS a, (range + 1) % 5 AS b FROM range(5)")
	query := "SELECT sum(t0.a * t150.a) FROM t t0"
	for i := 1; i <= 150; i++ {
		query += fmt.Sprintf(" JOIN t t%d ON t%d.b = t%d.a", i, i-1, i)
	}
	if got := s.text(query); got != "30" {
		t.Errorf("got %s, want 30", got)
	}
}
