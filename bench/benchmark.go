package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/oribi-db/oribi/bench/suite"
)

// benchmark holds the flags that all suites share.
type benchmark struct {
	Data        string        `type:"path" default:"data" env:"ORIBI_BENCH_DATA" help:"Folder that keeps the generated Parquet files."`
	Scale       float64       `default:"1" help:"Scale factor of the data."`
	Tables      string        `enum:"loaded,parquet,registered" default:"loaded" help:"Kind of table: ${enum}."`
	Queries     []string      `short:"q" help:"Queries to run, by name or pattern: 1,9 or 'string/*' or star."`
	Threads     int           `default:"${cores}" help:"Threads of each engine."`
	MemoryLimit string        `help:"Memory limit of each engine, such as 512MB."`
	Set         []string      `placeholder:"NAME=VALUE" help:"Oribi settings, such as num_nodes=4,join_order=greedy."`
	NoStats     bool          `help:"Skip COMPUTE STATS."`
	Engine      string        `enum:"both,oribi,duckdb" default:"both" help:"Engines to run: ${enum}."`
	Runs        int           `default:"3" help:"Timed runs of each query, after one that checks the answer."`
	Timeout     time.Duration `default:"2m" help:"Time after which a run fails."`
	Check       bool          `help:"Only check the answers."`
	CPUTime     bool          `name:"cpu-time" help:"Report the process's CPU time, which other load disturbs less than wall time."`
	CPUProfile  string        `name:"cpuprofile" type:"path" help:"Write a CPU profile; samples of timed runs carry the tag \"query\"."`
	Explain     bool          `help:"Print Oribi's EXPLAIN ANALYZE of each query."`
	Memory      bool          `help:"Report peak memory, with each engine in a process of its own (Linux)."`
}

func (b *benchmark) run(ctx context.Context, groups ...suite.Group) error {
	groups, err := b.prepare(ctx, groups)
	if err != nil {
		return err
	}
	if b.Memory && b.Engine == "both" {
		return runEnginesApart(ctx)
	}
	if b.Check {
		b.Runs = 0
	}
	stopProfile, err := startProfile(b.CPUProfile)
	if err != nil {
		return err
	}
	defer stopProfile()

	report := newReport(os.Stdout, b)
	for _, group := range groups {
		if err := b.runGroup(ctx, group, report); err != nil {
			return err
		}
		debug.FreeOSMemory()
	}
	if err := report.finish(); err != nil || !b.Memory {
		return err
	}
	return printPeakMemory(b.Engine)
}

// prepare narrows the groups to the queries asked for and makes their data.
func (b *benchmark) prepare(ctx context.Context, groups []suite.Group) ([]suite.Group, error) {
	var picked []suite.Group
	for _, group := range groups {
		if group = group.Pick(b.wants); len(group.Queries) == 0 {
			continue
		}
		if err := group.MakeData(ctx); err != nil {
			return nil, err
		}
		picked = append(picked, group)
	}
	if len(picked) == 0 {
		return nil, fmt.Errorf("no query matches %s", strings.Join(b.Queries, ","))
	}
	return picked, nil
}

func (b *benchmark) wants(query string) bool {
	return len(b.Queries) == 0 || slices.ContainsFunc(b.Queries, func(pattern string) bool {
		whole, _ := path.Match(pattern, query) // A malformed pattern matches nothing.
		last, _ := path.Match(pattern, path.Base(query))
		return whole || last
	})
}

func (b *benchmark) runGroup(ctx context.Context, group suite.Group, report *report) (err error) {
	contest := &contest{benchmark: b}
	defer func() { err = errors.Join(err, contest.close()) }()
	if err := contest.open(ctx); err != nil {
		return err
	}
	loading, err := contest.load(ctx, group.Tables)
	if err != nil {
		return err
	}
	report.addLoading(loading)
	for _, query := range group.Queries {
		report.add(group.Name, contest.measure(ctx, query))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
