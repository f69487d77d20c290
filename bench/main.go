// Command bench times Oribi beside DuckDB and checks that their answers agree.
//
//	go run . joins
//	go run . aggregates
//	go run . sorts
//	go run . tpch --scale 1 --tables parquet
//	go run . tpcds --queries 4,64 --explain
//	go run . orders
//	go run . exchanges
//	go run . fuzz --queries 10000
//	go run . cases ../testdata/*.slt
//
// It prints a Markdown table, and exits with status 1 if a query fails or an
// answer differs.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime"
	"strconv"

	"github.com/alecthomas/kong"

	"github.com/oribi-db/oribi/bench/fuzz"
	"github.com/oribi-db/oribi/bench/suite"
)

type commands struct {
	Joins      joinsCommand      `cmd:"" help:"Run the join suite."`
	Aggregates aggregatesCommand `cmd:"" help:"Run the GROUP BY suite."`
	Sorts      sortsCommand      `cmd:"" help:"Run ORDER BY, windows, and range and ASOF joins."`
	TPCH       tpchCommand       `cmd:"" name:"tpch" help:"Run the 22 TPC-H queries."`
	TPCDS      tpcdsCommand      `cmd:"" name:"tpcds" help:"Run the 99 TPC-DS queries."`
	Orders     ordersCommand     `cmd:"" help:"Compare the planner's join orders for TPC-H with random ones."`
	Exchanges  exchangesCommand  `cmd:"" help:"Compare the bytes that joins move between nodes with the planner's costs."`
	Fuzz       fuzzCommand       `cmd:"" help:"Compare the engines on random queries."`
	Cases      casesCommand      `cmd:"" help:"Check the expected rows of SQL cases against DuckDB."`
	Chart      chartCommand      `cmd:"" help:"Draw saved reports as an SVG chart."`
}

type (
	joinsCommand      struct{ benchmark }
	aggregatesCommand struct{ benchmark }
	sortsCommand      struct{ benchmark }
	tpcdsCommand      struct{ benchmark }
	fuzzCommand       struct{ fuzz.Options }
)

func (c *joinsCommand) Run(ctx context.Context) error {
	return c.run(ctx, suite.Joins(c.Data, c.Scale)...)
}

func (c *aggregatesCommand) Run(ctx context.Context) error {
	return c.run(ctx, suite.Aggregates(c.Data, c.Scale))
}

func (c *sortsCommand) Run(ctx context.Context) error {
	return c.run(ctx, suite.Sorts(c.Data, c.Scale)...)
}

type tpchCommand struct {
	benchmark
	Varied bool `help:"Use other parameters, and shuffle the rows."`
}

func (c *tpchCommand) Run(ctx context.Context) error {
	group, err := suite.TPCH(ctx, c.Data, c.Scale)
	if err != nil {
		return err
	}
	if c.Varied {
		group = suite.Varied(group)
	}
	return c.run(ctx, group)
}

func (c *tpcdsCommand) Run(ctx context.Context) error {
	group, err := suite.TPCDS(ctx, c.Data, c.Scale)
	if err != nil {
		return err
	}
	return c.run(ctx, group)
}

func (c *fuzzCommand) Run(ctx context.Context) error {
	return fuzz.Run(ctx, c.Options, os.Stdout)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	command := kong.Parse(&commands{},
		kong.Description("Times Oribi beside DuckDB and checks that their answers agree."),
		kong.Vars{"cores": strconv.Itoa(runtime.GOMAXPROCS(0))},
		kong.BindTo(ctx, (*context.Context)(nil)))
	command.FatalIfErrorf(command.Run())
}
