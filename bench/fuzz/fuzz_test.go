package fuzz

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestJudgeNoticesAMissingRow(t *testing.T) {
	j, err := newJudge(t.Context(), false)
	if err != nil {
		t.Fatal(err)
	}
	defer j.close()
	random := dice{rand.New(rand.NewPCG(1, 0))}
	tables := []table{randomTable(random, "t0", 10)}
	if err := j.load(t.Context(), tables); err != nil {
		t.Fatal(err)
	}
	if err := j.oribi.Exec(t.Context(), "CREATE OR REPLACE TABLE t0 AS FROM t0 LIMIT 9"); err != nil {
		t.Fatal(err)
	}
	var counts [verdictCount]int
	for range 100 {
		counts[j.try(t.Context(), trial{tables, randomQuery(random, tables), plainSettings}).verdict]++
	}
	if counts[wrongRows] < 25 {
		t.Errorf("only %d of 100 queries showed the difference: %v", counts[wrongRows], counts)
	}
}

func TestSimplifyKeepsOnlyWhatIsNeeded(t *testing.T) {
	query := sql("SELECT {} FROM t{}",
		list(", ", sql("a"), sql("abs({})", sql("fault")).or(sql("fault")), sql("c")), optional(" WHERE {}", sql("d")))
	query.simplify(func() bool { return strings.Contains(query.String(), "fault") })
	if got := query.String(); got != "SELECT fault FROM t" {
		t.Errorf("got %s", got)
	}
}
