package planner_test

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

func expectParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !regexp.MustCompile(part).MatchString(text) {
			t.Errorf("nothing matches %q in\n%s", part, text)
		}
	}
}

func TestWarningFollowsTheStatistics(t *testing.T) {
	const warning, query = "WARNING: The following tables are missing relevant table and/or column statistics.\n", "EXPLAIN FROM b, A, range(3)"
	s := open(t, "CREATE TABLE A (x INTEGER); CREATE TABLE b (y INTEGER)")
	expectParts(t, s.text(query), warning+"a, b\n\nPLAN-ROOT SINK")
	s.exec("COMPUTE STATS a; COMPUTE STATS b")
	if text := s.text(query); strings.Contains(text, "WARNING") {
		t.Errorf("a warning is left in\n%s", text)
	}
	s.exec("DROP STATS b")
	expectParts(t, s.text(query), warning+"b\n")
}

func TestAnalyzeShowsWhatRan(t *testing.T) {
	s := open(t, shop)
	expectParts(t, s.text("EXPLAIN ANALYZE SELECT name FROM offers JOIN items USING (item) WHERE brand = 7"),
		`Elapsed=[\d.]+m?s`, `RF000 <- items.item, RF001\[min_max\] <- items.item`,
		`actual: rows=400 \(estimated \d+\) time=[\d.]+m?s peak-memory=[\d.]+KB`, `table: \w+`, `rejected by RF000 \(\w+\): 19600`)
}

func TestNamesStayText(t *testing.T) {
	const name = `"x""] --> y[""<img src=1> #quot; %%` + "`\n\x1b[2J\u202e\""
	s := open(t, "CREATE TABLE "+name+" ("+name+" STRING)")
	query := "SELECT * FROM " + name + " WHERE " + name + " = '\"]\r\nend'"
	for _, line := range s.lines("EXPLAIN VERBOSE " + query) {
		if strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) {
			t.Errorf("the text has a control character in %q", line)
		}
	}
	statement := regexp.MustCompile(`^flowchart BT$|^  \w+ --> \w+$|^  \w+\["([\w .,=+/()-]|#\d+;|<br/>)*"\]$`)
	for _, line := range s.lines("EXPLAIN (FORMAT MERMAID) " + query) {
		if !statement.MatchString(line) {
			t.Errorf("the diagram has the line %q", line)
		}
	}
	var document struct {
		Missing []string `json:"tables_missing_statistics"`
	}
	err := json.Unmarshal([]byte(s.text("EXPLAIN (FORMAT JSON) "+query)), &document)
	if want := strings.ToLower(strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)); err != nil || len(document.Missing) != 1 || document.Missing[0] != want {
		t.Errorf("got %q and %v, want %q", document.Missing, err, want)
	}
}
