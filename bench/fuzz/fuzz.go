// Package fuzz compares Oribi with DuckDB on random queries.
//
//	seed -> tables -> queries, each under random settings -> compare -> shrink
//
// Each seed gives one set of tables and always the same queries over it. Every
// query has exactly one right answer: a LIMIT follows a total order, and
// inexact numbers appear only in the final output. A failure is shrunk and
// printed as a case for testdata/.
package fuzz

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"
)

const queriesPerSeed = 100

// Options say how much to fuzz. The tags make them flags of the command.
type Options struct {
	Seed     uint64        `default:"1" help:"First seed; each seed gives 100 queries."`
	Queries  int           `short:"n" default:"1000" help:"Number of queries."`
	Duration time.Duration `help:"Stop after this time."`
	Failures int           `default:"5" help:"Stop after so many different failures."`
	Rows     int           `help:"Use computed tables of up to so many rows, such as 150000, in place of small ones."`
	Nodes    []int         `default:"1,1,3,8" help:"Values of num_nodes to draw from."`
	Verbose  bool          `short:"v" help:"Print each query before it runs, and why it was skipped."`
}

type fuzzer struct {
	Options
	out     io.Writer
	judge   *judge
	start   time.Time
	counts  [verdictCount]int
	queries int
	printed int
	seen    map[string]bool // Oribi's errors that have been printed, by signature.
}

// Run fuzzes, prints failures and a summary to out, and fails if any query did.
func Run(ctx context.Context, options Options, out io.Writer) error {
	judge, err := newJudge(ctx, options.Rows > 0)
	if err != nil {
		return err
	}
	defer judge.close()
	f := &fuzzer{Options: options, out: out, judge: judge, start: time.Now(), seen: map[string]bool{}}
	seed := options.Seed
	for ; !f.done(ctx); seed++ {
		if err := f.runSeed(ctx, seed); err != nil {
			return fmt.Errorf("seed %d: %w", seed, err)
		}
	}
	fmt.Fprintf(out, "# seeds %d to %d, %d queries: %d agree, %d skipped, %d with wrong rows, %d with an error\n",
		options.Seed, seed-1, f.queries, f.counts[agreed], f.counts[skipped], f.counts[wrongRows], f.counts[failed])
	if failures := f.counts[wrongRows] + f.counts[failed]; failures > 0 {
		return fmt.Errorf("%d of %d queries failed", failures, f.queries)
	}
	return ctx.Err()
}

func (f *fuzzer) done(ctx context.Context) bool {
	return ctx.Err() != nil || f.queries >= f.Queries || f.printed >= f.Failures ||
		f.Duration > 0 && time.Since(f.start) > f.Duration
}

func (f *fuzzer) runSeed(ctx context.Context, seed uint64) error {
	random := dice{rand.New(rand.NewPCG(seed, 0))}
	tables := smallTables(random)
	if f.Rows > 0 {
		tables = largeTables(random, f.Rows)
	}
	for i := range tables {
		tables[i].storage = pick(random, "", "", "", "parquet", "registered")
	}
	if err := f.judge.load(ctx, tables); err != nil {
		return err
	}
	for i := 0; i < queriesPerSeed && !f.done(ctx); i++ {
		t := trial{tables: tables, query: randomQuery(random, tables), settings: f.randomSettings(random)}
		if f.Verbose {
			fmt.Fprintf(f.out, "# seed %d %v\n%s\n", seed, t.settings, t.query)
		}
		result := f.judge.try(ctx, t)
		f.queries++
		f.counts[result.verdict]++
		if result.verdict == skipped && f.Verbose {
			fmt.Fprintf(f.out, "# skipped: %s\n", result.summary())
		}
		if ctx.Err() != nil || result.verdict < wrongRows || f.seen[result.signature()] {
			continue
		}
		if result.verdict == failed {
			f.seen[result.signature()] = true
		}
		t, result = shrink(ctx, f.judge, t, result)
		f.printed++
		if err := errors.Join(f.printCase(ctx, seed, t, result), f.judge.load(ctx, tables)); err != nil {
			return err
		}
	}
	return nil
}

func (f *fuzzer) randomSettings(random dice) settings {
	batchSizes := []string{"1", "3", "16", "67", "2048", "2048"}
	if f.Rows > 0 {
		batchSizes = []string{"257", "2048", "2048", "8192"}
	}
	return settings{
		"threads":         pick(random, "1", "2", "5"),
		"batch_size":      pick(random, batchSizes...),
		"num_nodes":       fmt.Sprint(pick(random, f.Nodes...)),
		"join_order":      pick(random, "cost", "cost", "greedy", "written"),
		"join_order_seed": fmt.Sprint(pick(random, 0, 0, 1+random.IntN(1000))),
		"join_strategy":   pick(random, "cost", "broadcast", "partitioned"),
		"runtime_filters": pick(random, "on", "on", "off"),
	}
}

type dice struct{ *rand.Rand }

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

func pick[T any](random dice, choices ...T) T { return choices[random.IntN(len(choices))] }
