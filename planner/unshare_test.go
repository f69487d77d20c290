package planner_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestWithIsRepeatedOnlyWhereThatIsCheaperAndSafe(t *testing.T) {
	const (
		query = `WITH totals AS %s (SELECT item, label, %s AS total FROM events JOIN labels USING (item) GROUP BY item, label)
			SELECT concat(count(*), ' ', sum(a.total + b.total)::BIGINT) FROM totals a, totals b, wanted w WHERE %s`
		filtered   = "a.item = w.first AND b.item = w.second"
		unfiltered = "a.item = b.item AND w.first = 1"
	)
	s := open(t, `
		CREATE TABLE events AS SELECT range % 100000 AS item, range % 7 AS amount FROM range(500000);
		CREATE TABLE labels AS SELECT range AS item, 'label ' || range::STRING AS label FROM range(100000);
		CREATE TABLE wanted AS SELECT range AS first, range + 10 AS second FROM range(3)`)
	for _, c := range []struct {
		materialization, total, condition string
		shared                            bool
	}{
		{"", "sum(amount)", filtered, false},
		{"", "sum(amount)", unfiltered, true},
		{"MATERIALIZED", "sum(amount)", filtered, true},
		{"NOT MATERIALIZED", "sum(amount)", unfiltered, false},
		{"", "sum(amount::DOUBLE)", filtered, true},
		{"", "count(random())", filtered, true},
	} {
		text := fmt.Sprintf(query, c.materialization, c.total, c.condition)
		if plan := s.text("EXPLAIN " + text); strings.Contains(plan, "SHARED") != c.shared {
			t.Errorf("%+v has the plan\n%s", c, plan)
		}
	}
	repeated, shared := s.text(fmt.Sprintf(query, "", "sum(amount)", filtered)), s.text(fmt.Sprintf(query, "MATERIALIZED", "sum(amount)", filtered))
	if repeated != shared {
		t.Errorf("got %s when repeated and %s when shared", repeated, shared)
	}
}
