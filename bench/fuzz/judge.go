package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/oribi-db/oribi/bench/answer"
	"github.com/oribi-db/oribi/bench/engine"
)

const (
	// A query that takes DuckDB longer is skipped.
	oracleTimeout = 3 * time.Second
	// A query that takes Oribi longer is taken to hang.
	hangTimeout = 40 * time.Second
)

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

func (t trial) compare(got, want []answer.Row) error {
	if t.query.ordered {
		return answer.CompareInOrder(got, want)
	}
	return answer.CompareAnyOrder(got, want)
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
type judge struct {
	oribi, duckdb *engine.Engine
	optimize      bool              // Whether DuckDB's optimizer is on for the first opinion.
	folder        string            // For Parquet files.
	objects       map[string]string // Whether each name in Oribi is a TABLE or a VIEW.
}

// newJudge leaves DuckDB's optimizer off for small tables, where it takes longer than running.
func newJudge(ctx context.Context, optimize bool) (j *judge, err error) {
	j = &judge{optimize: optimize, objects: map[string]string{}}
	if j.folder, err = os.MkdirTemp("", "oribi-fuzz"); err != nil {
		return nil, err
	}
	if j.oribi, err = engine.OpenOribi(ctx, 5, j.folder); err != nil {
		return nil, err
	}
	if j.duckdb, err = engine.OpenDuckDB(ctx, 1); err != nil {
		return nil, err
	}
	// DuckDB's semi join on two inequalities and a residual turns NULLs into other values. Its nested loop is right.
	if !optimize {
		err = j.duckdb.Exec(ctx, "SET nested_loop_join_threshold = 1000000000")
	}
	return j, errors.Join(err, j.setOptimizer(ctx, optimize))
}

func (j *judge) close() {
	j.oribi.Close()
	j.duckdb.Close()
	_ = os.RemoveAll(j.folder)
}

func (j *judge) setOptimizer(ctx context.Context, on bool) error {
	if on {
		return j.duckdb.Exec(ctx, "PRAGMA enable_optimizer")
	}
	return j.duckdb.Exec(ctx, "PRAGMA disable_optimizer")
}

func (j *judge) load(ctx context.Context, tables []table) error {
	err := j.apply(ctx, plainSettings)
	for _, t := range tables {
		err = errors.Join(err, j.duckdb.Exec(ctx, t.statements(false)...), j.loadOribi(ctx, t))
	}
	return err
}

func (j *judge) loadOribi(ctx context.Context, t table) error {
	if err := j.oribi.Exec(ctx, "DROP "+cmp.Or(j.objects[t.name], "TABLE")+" IF EXISTS "+t.name); err != nil {
		return err
	}
	j.objects[t.name] = "TABLE"
	if t.storage == "" {
		return j.oribi.Exec(ctx, t.statements(t.hasStats)...)
	}
	file := t.name + ".parquet"
	path := filepath.Join(j.folder, file)
	if err := j.duckdb.Exec(ctx, fmt.Sprintf("COPY %s TO '%s' (ROW_GROUP_SIZE 50000)", t.name, strings.ReplaceAll(path, "'", "''"))); err != nil {
		return err
	}
	if t.storage == "parquet" {
		j.objects[t.name] = "VIEW"
		return j.oribi.Exec(ctx, fmt.Sprintf("CREATE VIEW %s AS FROM '%s'", t.name, file))
	}
	records, err := engine.ReadRecords(ctx, path)
	if err != nil {
		return err
	}
	return j.oribi.Register(t.name, records)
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
	want, err := fetch(ctx, j.duckdb, query, oracleTimeout)
	if err != nil {
		return result{verdict: skipped, err: err}
	}
	if err := j.apply(ctx, t.settings); err != nil {
		return result{failed, err}
	}
	got, err := fetch(ctx, j.oribi, query, hangTimeout)
	if err == nil && t.compare(got, want) == nil {
		return result{verdict: agreed}
	}
	switch second, secondErr := j.secondOpinion(ctx, query); {
	case err != nil && secondErr != nil && !errors.Is(secondErr, context.DeadlineExceeded):
		return result{skipped, secondErr}
	case err != nil:
		return result{failed, err}
	case secondErr == nil && t.compare(got, second) == nil:
		return result{skipped, errors.New("DuckDB's answer depends on its optimizer")}
	}
	return result{wrongRows, t.compare(got, want)}
}

// secondOpinion switches DuckDB's optimizer, as DuckDB has faults too.
func (j *judge) secondOpinion(ctx context.Context, query string) ([]answer.Row, error) {
	if err := j.setOptimizer(ctx, !j.optimize); err != nil {
		return nil, err
	}
	rows, err := fetch(ctx, j.duckdb, query, oracleTimeout)
	return rows, errors.Join(err, j.setOptimizer(ctx, j.optimize))
}

func fetch(ctx context.Context, e *engine.Engine, query string, timeout time.Duration) ([]answer.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return e.Query(ctx, query)
}
