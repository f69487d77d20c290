package fuzz

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/oribi-db/oribi/bench/answer"
	"github.com/oribi-db/oribi/bench/engine"
)

const queryTimeout = 10 * time.Second

// settings are Oribi's, by name.
type settings map[string]string

var plainSettings = settings{
	"threads": "1", "batch_size": "2048", "num_nodes": "1", "join_order": "cost", "runtime_filters": "on",
	"join_order_seed": "0", "join_strategy": "cost",
}

// A trial is all that is needed to repeat a comparison.
type trial struct {
	tables   []table
	query    *node
	settings settings
}

type verdict int

const (
	agreed  verdict = iota
	skipped         // There is no answer to compare with.
	wrongRows
	failed
	verdictCount
)

type result struct {
	verdict verdict
	err     error
}

func (r result) summary() string {
	line, _, _ := strings.Cut(r.err.Error(), "\n")
	return line
}

var particulars = regexp.MustCompile(`\d+|"[^"]*"|'[^']*'`)

// signature is equal for results that probably show the same fault.
func (r result) signature() string {
	if r.verdict != failed {
		return fmt.Sprint(r.verdict)
	}
	return particulars.ReplaceAllString(r.summary(), "")
}

// A judge runs trials on both engines.
type judge struct{ oribi, duckdb *engine.Engine }

func newJudge(ctx context.Context) (*judge, error) {
	oribi, err := engine.OpenOribi(ctx, 5, "")
	if err != nil {
		return nil, err
	}
	duckdb, err := engine.OpenDuckDB(ctx, 1)
	return &judge{oribi, duckdb}, err
}

func (j *judge) close() {
	j.oribi.Close()
	j.duckdb.Close()
}

func (j *judge) load(ctx context.Context, tables []table) error {
	err := j.apply(ctx, plainSettings)
	for _, t := range tables {
		err = errors.Join(err, j.duckdb.Exec(ctx, t.statements(false)...), j.oribi.Exec(ctx, t.statements(t.hasStats)...))
	}
	return err
}

func (j *judge) apply(ctx context.Context, values settings) (err error) {
	for name, value := range values {
		err = errors.Join(err, j.oribi.Exec(ctx, setStatement(name, value)))
	}
	return err
}

func setStatement(name, value string) string { return fmt.Sprintf("SET %s = '%s'", name, value) }

// try compares the engines on a trial whose tables are loaded.
func (j *judge) try(ctx context.Context, t trial) result {
	query := t.query.String()
	want, err := fetch(ctx, j.duckdb, query)
	if err != nil {
		return result{verdict: skipped, err: err}
	}
	if err := j.apply(ctx, t.settings); err != nil {
		return result{failed, err}
	}
	got, err := fetch(ctx, j.oribi, query)
	if err != nil {
		return result{failed, err}
	}
	compare := answer.CompareAnyOrder
	if t.query.ordered {
		compare = answer.CompareInOrder
	}
	difference := compare(got, want)
	if difference == nil {
		return result{verdict: agreed}
	}
	if plain, err := j.unoptimized(ctx, query); err == nil && compare(got, plain) == nil {
		return result{verdict: skipped, err: errors.New("DuckDB agrees once its optimizer is off")}
	}
	return result{wrongRows, difference}
}

// unoptimized gets a second opinion, as DuckDB's optimizer has faults too.
func (j *judge) unoptimized(ctx context.Context, query string) ([]answer.Row, error) {
	if err := j.duckdb.Exec(ctx, "PRAGMA disable_optimizer"); err != nil {
		return nil, err
	}
	rows, err := fetch(ctx, j.duckdb, query)
	return rows, errors.Join(err, j.duckdb.Exec(ctx, "PRAGMA enable_optimizer"))
}

func fetch(ctx context.Context, e *engine.Engine, query string) ([]answer.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return e.Query(ctx, query)
}
