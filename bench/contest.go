package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/oribi-db/oribi/bench/answer"
	"github.com/oribi-db/oribi/bench/engine"
	"github.com/oribi-db/oribi/bench/suite"
)

// A contest is the engines, Oribi first, holding the tables of one group.
type contest struct {
	*benchmark
	engines []*engine.Engine
	oribi   *engine.Engine // Nil if DuckDB runs alone.
}

// An outcome is what became of one query.
type outcome struct {
	name    string
	times   []time.Duration // Each engine's median; empty if not timed.
	verdict string
	plan    []answer.Row
	err     error
}

func (c *contest) open(ctx context.Context) (err error) {
	if c.Engine != "duckdb" {
		if c.oribi, err = engine.OpenOribi(ctx, c.Threads, c.Data); err != nil {
			return err
		}
		c.engines = append(c.engines, c.oribi)
		for _, setting := range c.Set {
			name, value, _ := strings.Cut(setting, "=")
			if err := c.oribi.Exec(ctx, fmt.Sprintf("SET %s = '%s'", name, value)); err != nil {
				return err
			}
		}
	}
	if c.Engine != "oribi" {
		duckdb, err := engine.OpenDuckDB(ctx, c.Threads)
		if err != nil {
			return err
		}
		c.engines = append(c.engines, duckdb)
	}
	if c.MemoryLimit != "" {
		for _, e := range c.engines {
			err = errors.Join(err, e.Exec(ctx, "SET memory_limit = '"+c.MemoryLimit+"'"))
		}
	}
	return err
}

func (c *contest) close() (err error) {
	for _, e := range c.engines {
		err = errors.Join(err, e.Close())
	}
	return err
}

// load gives each engine the tables and returns the time that it took.
func (c *contest) load(ctx context.Context, tables []suite.Table) ([]time.Duration, error) {
	times := make([]time.Duration, len(c.engines))
	for _, table := range tables {
		create, err := c.creator(ctx, table)
		if err != nil {
			return nil, err
		}
		for i, e := range c.engines {
			start := c.now()
			err := create(e)
			// A view of a file has no statistics but those in the file.
			if err == nil && e == c.oribi && !c.NoStats && c.Tables != "parquet" {
				err = e.Exec(ctx, "COMPUTE STATS "+table.Name)
			}
			if err != nil {
				return nil, fmt.Errorf("loading %s: %w", table.Name, err)
			}
			times[i] += c.now() - start
		}
	}
	return times, nil
}

func (c *contest) creator(ctx context.Context, table suite.Table) (func(*engine.Engine) error, error) {
	if c.Tables == "registered" {
		records, err := engine.ReadRecords(ctx, table.Path)
		return func(e *engine.Engine) error { return e.Register(table.Name, records) }, err
	}
	object := "TABLE"
	if c.Tables == "parquet" {
		object = "VIEW"
	}
	return func(e *engine.Engine) error {
		return e.Exec(ctx, "CREATE "+object+" "+table.Name+" AS "+table.Scan())
	}, nil
}

func (c *contest) measure(ctx context.Context, query suite.Query) outcome {
	result := outcome{name: query.Name}
	result.verdict, result.err = c.check(ctx, query)
	if result.err == nil && c.Runs > 0 {
		pprof.Do(ctx, pprof.Labels("query", query.Name), func(ctx context.Context) {
			result.times, result.err = c.medians(ctx, query.SQL)
		})
	}
	if c.Explain && c.oribi != nil {
		plan, err := c.fetch(ctx, c.oribi, "EXPLAIN ANALYZE "+query.SQL)
		result.plan, result.err = plan, errors.Join(result.err, err)
	}
	return result
}

// check runs the query once on each engine, which also warms them up.
func (c *contest) check(ctx context.Context, query suite.Query) (verdict string, err error) {
	answers := make([][]answer.Row, len(c.engines))
	for i, e := range c.engines {
		if answers[i], err = c.fetch(ctx, e, query.SQL); err != nil {
			return "", err
		}
	}
	compare := answer.CompareAnyOrder
	if query.Ordered {
		compare = answer.CompareInOrder
	}
	verdict = "unchecked"
	if len(answers) > 1 {
		if err := compare(answers[0], answers[1]); err != nil {
			return "", fmt.Errorf("differs from DuckDB: %w", err)
		}
		verdict = "same"
		if answer.CompareInOrder(answers[0], answers[1]) != nil {
			verdict = "same, reordered"
		}
	}
	if query.Published != "" {
		if err := compare(answers[0], answer.Parse(query.Published, answers[0])); err != nil {
			return "", fmt.Errorf("differs from the official answer: %w", err)
		}
		verdict = "official"
	}
	return verdict, nil
}

func (c *contest) fetch(ctx context.Context, e *engine.Engine, query string) ([]answer.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout)
	defer cancel()
	return e.Query(ctx, query)
}

// medians lets the engines take turns, so that a change in the machine's load
// falls on both.
func (c *contest) medians(ctx context.Context, query string) ([]time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, c.Timeout*time.Duration(c.Runs))
	defer cancel()
	runs := make([][]time.Duration, len(c.engines))
	for range c.Runs {
		for i, e := range c.engines {
			start := c.now()
			if err := e.Exec(ctx, query); err != nil {
				return nil, err
			}
			runs[i] = append(runs[i], c.now()-start)
		}
	}
	medians := make([]time.Duration, len(runs))
	for i, times := range runs {
		medians[i] = median(times)
	}
	return medians, nil
}

func median(times []time.Duration) time.Duration {
	slices.Sort(times)
	return (times[len(times)/2] + times[(len(times)-1)/2]) / 2
}

func (c *contest) now() time.Duration {
	if c.CPUTime {
		return cpuTime()
	}
	return time.Since(processStart)
}
