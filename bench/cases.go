package main

import (
	"context"
	"errors"
	"strings"

	"github.com/oribi-db/oribi/bench/engine"
	"github.com/oribi-db/oribi/internal/slt"
	"github.com/oribi-db/oribi/internal/sql"
)

type casesCommand struct {
	Rewrite bool     `help:"Store DuckDB's rows as the expected ones."`
	Files   []string `arg:"" type:"existingfile" help:"Files of testdata/."`
}

func (c *casesCommand) Run(ctx context.Context) (err error) {
	for _, path := range c.Files {
		oracle := &oracle{ctx: ctx}
		if err := oracle.reset(); err != nil {
			return err
		}
		checked := slt.Check(path, slt.Engine{Conditions: []string{"duckdb"}, Run: oracle.run, Reset: oracle.reset}, c.Rewrite)
		err = errors.Join(err, checked, oracle.duckdb.Close())
	}
	return err
}

// An oracle runs the cases of one file on DuckDB.
type oracle struct {
	ctx    context.Context
	duckdb *engine.Engine
}

func (o *oracle) reset() (err error) {
	if o.duckdb != nil {
		o.duckdb.Close()
	}
	o.duckdb, err = engine.OpenDuckDB(o.ctx, 1)
	return err
}

// run leaves out the statements that only steer Oribi's planner.
func (o *oracle) run(text string) (rows [][]string, err error) {
	for script := sql.NewScript(text); script.More() && err == nil; {
		var parsed sql.Parsed
		if parsed, err = script.Next(); err != nil {
			break
		}
		switch statement := parsed.Statement.(type) {
		case *sql.ComputeStats, *sql.DropStats:
		case *sql.Set:
			if strings.EqualFold(statement.Name.Name, "timezone") {
				err = o.duckdb.Exec(o.ctx, parsed.Text)
			}
		case *sql.Query:
			rows, err = o.duckdb.QueryText(o.ctx, parsed.Text)
		default:
			err = o.duckdb.Exec(o.ctx, parsed.Text)
		}
	}
	return rows, err
}
