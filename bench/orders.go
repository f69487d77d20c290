package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/oribi-db/oribi"
	"github.com/oribi-db/oribi/bench/suite"
)

// slowOrderFactor is how many times the chosen order's time a random one gets before it is given up.
const slowOrderFactor = 3

// ordersCommand measures the planner: the order that it picks for each TPC-H query
// beside the fastest of some random ones, and beside the one that it picks without statistics.
type ordersCommand struct {
	benchmark
	Orders int `default:"20" help:"Random connected orders to try for each query."`
}

// orderTimes are the medians of one query.
type orderTimes struct {
	chosen, random, withoutStats time.Duration
	seed                         int // of the fastest random order, or 0 if all were given up
}

func (c *ordersCommand) Run(ctx context.Context) (err error) {
	group, err := suite.TPCH(ctx, c.Data, c.Scale)
	if err != nil {
		return err
	}
	groups, err := c.prepare(ctx, []suite.Group{group})
	if err != nil {
		return err
	}
	c.Engine, c.Runs = "oribi", max(c.Runs, 1)
	plain := c.benchmark
	plain.NoStats = true
	with, without := &contest{benchmark: &c.benchmark}, &contest{benchmark: &plain}
	for _, contest := range []*contest{with, without} {
		defer func() { err = errors.Join(err, contest.close()) }()
		if err := contest.open(ctx); err != nil {
			return err
		}
		if _, err := contest.load(ctx, groups[0].Tables); err != nil {
			return err
		}
	}
	return c.compare(ctx, with, without, groups[0].Queries)
}

func (c *ordersCommand) compare(ctx context.Context, with, without *contest, queries []suite.Query) error {
	fmt.Println("| Query | Chosen, ms | Fastest random, ms | Its seed | Chosen / random | No statistics, ms | No statistics / chosen |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	var worst, logSum float64
	for _, query := range queries {
		t, err := c.measure(ctx, with, without, query.SQL)
		if err != nil {
			return fmt.Errorf("query %s: %w", query.Name, err)
		}
		behind, loss := t.chosen.Seconds()/t.random.Seconds(), t.withoutStats.Seconds()/t.chosen.Seconds()
		worst, logSum = max(worst, behind), logSum+math.Log(loss)
		fmt.Printf("| %s | %.1f | %.1f | %d | %.2f | %.1f | %.2f |\n", query.Name,
			1e3*t.chosen.Seconds(), 1e3*t.random.Seconds(), t.seed, behind, 1e3*t.withoutStats.Seconds(), loss)
	}
	fmt.Printf("\nThe chosen order takes at most %.2f times as long as the fastest random one.\n", worst)
	fmt.Printf("Without statistics, queries take %.2f times as long by geometric mean.\n", math.Exp(logSum/float64(len(queries))))
	return nil
}

// measure times the finalists again, in turns: the least of many noisy times is lower than its order deserves.
func (c *ordersCommand) measure(ctx context.Context, with, without *contest, query string) (t orderTimes, err error) {
	if t.seed, err = c.fastestSeed(ctx, with, query); err != nil {
		return t, err
	}
	finalists := []struct {
		contest *contest
		seed    int
		median  *time.Duration
	}{{with, 0, &t.chosen}, {with, t.seed, &t.random}, {without, 0, &t.withoutStats}}
	runs := make([][]time.Duration, len(finalists))
	for range c.Runs {
		for i, finalist := range finalists {
			// The first of two runs brings the finalist's own tables back into the cache.
			var took time.Duration
			for range 2 {
				if took, err = finalist.contest.timeOrder(ctx, query, finalist.seed, c.Timeout); err != nil {
					return t, err
				}
			}
			runs[i] = append(runs[i], took)
		}
	}
	for i, finalist := range finalists {
		*finalist.median = median(runs[i])
	}
	return t, nil
}

func (c *ordersCommand) fastestSeed(ctx context.Context, with *contest, query string) (fastest int, err error) {
	start := time.Now()
	if _, err := with.timeOrder(ctx, query, 0, c.Timeout); err != nil {
		return 0, err
	}
	limit, least := slowOrderFactor*time.Since(start), time.Duration(math.MaxInt64)
	for seed := 1; seed <= c.Orders; seed++ {
		var tooLarge *oribi.MemoryError
		switch took, err := with.timeOrder(ctx, query, seed, limit); {
		case errors.Is(err, context.DeadlineExceeded), errors.As(err, &tooLarge):
		case err != nil:
			return 0, err
		case took < least:
			fastest, least = seed, took
		}
	}
	return fastest, nil
}

// timeOrder runs a query once, in the random order of a seed, or in the planner's own for 0.
func (c *contest) timeOrder(ctx context.Context, query string, seed int, limit time.Duration) (time.Duration, error) {
	if err := c.oribi.Exec(ctx, fmt.Sprint("SET join_order_seed = ", seed)); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	start := c.now()
	err := c.oribi.Exec(ctx, query)
	return c.now() - start, err
}
