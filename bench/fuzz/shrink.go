package fuzz

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/oribi-db/oribi/internal/slt"
)

// shrinkTime bounds the search, as a failing query may be one that hangs.
const shrinkTime = time.Minute

// A shrinker holds the smallest trial known to fail as the first one did.
type shrinker struct {
	trial
	judge    *judge
	failure  result
	deadline time.Time
	progress bool
}

// shrink leaves the judge with other tables than it had.
func shrink(ctx context.Context, j *judge, t trial, failure result) (trial, result) {
	t.tables = slices.Clone(t.tables)
	s := &shrinker{trial: t, judge: j, failure: failure, deadline: time.Now().Add(shrinkTime), progress: true}
	for s.progress {
		s.progress = false
		s.shrinkSettings(ctx)
		s.query.simplify(func() bool { return s.stillFails(ctx) })
		s.tables = slices.DeleteFunc(s.tables, func(t table) bool { return !mentions(s.query, t.name) })
		for i := range s.tables {
			s.shrinkRows(ctx, &s.tables[i])
		}
	}
	for i := range s.tables {
		s.shrinkColumns(ctx, &s.tables[i])
	}
	return s.trial, s.failure
}

func mentions(query *node, name string) bool {
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(query.String())
}

func (s *shrinker) stillFails(ctx context.Context) bool {
	if time.Now().After(s.deadline) {
		return false
	}
	result := s.judge.try(ctx, s.trial)
	if result.signature() != s.failure.signature() {
		return false
	}
	s.failure, s.progress = result, true
	return true
}

func (s *shrinker) shrinkSettings(ctx context.Context) {
	for _, name := range slices.Sorted(maps.Keys(s.settings)) {
		if value := s.settings[name]; value != plainSettings[name] {
			if s.settings[name] = plainSettings[name]; !s.stillFails(ctx) {
				s.settings[name] = value
			}
		}
	}
}

func (s *shrinker) shrinkRows(ctx context.Context, t *table) {
	if loaded := *t; t.storage != "" {
		loaded.storage = ""
		s.replaceTable(ctx, t, loaded)
	}
	for smaller := *t; smaller.count > 0; {
		if smaller.count /= 2; !s.replaceTable(ctx, t, smaller) {
			break
		}
	}
	for size := len(t.rows); size > 0; size /= 2 {
		for start := 0; start+size <= len(t.rows) && time.Now().Before(s.deadline); {
			smaller := *t
			smaller.rows = slices.Concat(t.rows[:start], t.rows[start+size:])
			if !s.replaceTable(ctx, t, smaller) {
				start += size
			}
		}
	}
}

func (s *shrinker) shrinkColumns(ctx context.Context, t *table) {
	for i := len(t.columns) - 1; i >= 0 && len(t.columns) > 1; i-- {
		if name, _, _ := strings.Cut(t.columns[i], " "); mentions(s.query, name) && t.count > 0 {
			continue // Large tables are slow to make, so only the likely cases are tried.
		}
		smaller := *t
		smaller.columns, smaller.formulas, smaller.rows = without(t.columns, i), without(t.formulas, i), nil
		for _, row := range t.rows {
			smaller.rows = append(smaller.rows, without(row, i))
		}
		s.replaceTable(ctx, t, smaller)
	}
}

func (s *shrinker) replaceTable(ctx context.Context, t *table, smaller table) bool {
	if time.Now().After(s.deadline) {
		return false
	}
	if s.judge.load(ctx, []table{smaller}) == nil && s.stillFails(ctx) {
		*t = smaller
		return true
	}
	_ = s.judge.load(ctx, []table{*t}) // It has loaded before.
	return false
}

// printCase prints a failure in the format of testdata/, with DuckDB's rows.
func (f *fuzzer) printCase(ctx context.Context, seed uint64, t trial, failure result) error {
	rows, err := f.judge.duckdb.QueryText(ctx, t.query.String())
	if err != nil {
		return err
	}
	var statements []string
	for _, table := range t.tables {
		if table.storage != "" {
			fmt.Fprintf(f.out, "# The fault needs %s to be %s, not loaded.\n", table.name, table.storage)
		}
		statements = append(statements, table.statements(table.hasStats)...)
	}
	for _, name := range slices.Sorted(maps.Keys(t.settings)) {
		if t.settings[name] != plainSettings[name] {
			statements = append(statements, setStatement(name, t.settings[name]))
		}
	}
	header, lines := "query", slt.Lines(rows)
	if !t.query.ordered {
		header = "query rowsort"
		slices.Sort(lines)
	}
	_, err = fmt.Fprintf(f.out, "# seed %d: %s\nreset\n\nstatement ok\n%s\n\n%s\n%s\n%s\n\n", seed, failure.summary(),
		strings.Join(statements, ";\n"), header, t.query, strings.Join(append([]string{"----"}, lines...), "\n"))
	return err
}
