// Command oribi runs SQL on an in-memory database that can read the user's files.
//
//	oribi script.sql
//	oribi -c "SELECT count(*) FROM 'orders.parquet'"
//	oribi < script.sql
//	oribi
//
// The last form starts a shell. The others stop at the first error, with a message
// on standard error and exit status 1.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	_ "time/tzdata" // Time zones work on hosts that have no database of them.

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/oribi-db/oribi"
	"github.com/oribi-db/oribi/internal/engine"
)

type flags struct {
	Scripts     []string         `arg:"" optional:"" help:"SQL files to run in turn; - is standard input."`
	Commands    []string         `name:"command" short:"c" sep:"none" placeholder:"SQL" help:"SQL to run, after any files."`
	Format      string           `short:"f" enum:"table,csv,json,markdown" default:"table" help:"Form of results: ${enum}."`
	Threads     int              `placeholder:"N" help:"Threads to use (default: one for each core)."`
	MemoryLimit string           `placeholder:"SIZE" help:"Memory to use, such as 2GB (default: three quarters of all)."`
	Version     kong.VersionFlag `help:"Print the version."`
}

func main() {
	var f flags
	kong.Parse(&f, kong.Description("Runs SQL. With no script or command, it reads standard input or starts a shell."),
		kong.Vars{"version": "oribi " + version()})
	if err := f.run(context.Background(), os.Stdin, os.Stdout); err != nil {
		printError(os.Stderr, err)
		os.Exit(1)
	}
}

func (f flags) run(ctx context.Context, stdin io.Reader, stdout io.Writer) (err error) {
	options := oribi.Options{Threads: f.Threads, AllFiles: true}
	if f.MemoryLimit != "" {
		if options.MemoryLimit, err = engine.ParseBytes(f.MemoryLimit); err != nil {
			return fmt.Errorf("--memory-limit: %w", err)
		}
	}
	db, err := oribi.Open(options)
	if err != nil {
		return err
	}
	defer db.Close()
	c := &client{conn: db.Connect(), out: newOutput(stdout, isTerminal(stdout)), format: formats[f.Format]}

	if len(f.Scripts)+len(f.Commands) == 0 {
		if isTerminal(stdin) {
			return c.shell(ctx)
		}
		f.Scripts = []string{"-"}
	}
	for _, path := range f.Scripts {
		if err := c.runFile(ctx, path, stdin); err != nil {
			return err
		}
	}
	for _, script := range f.Commands {
		if err := c.runScript(ctx, script); err != nil {
			return err
		}
	}
	return nil
}

// A client runs statements and prints their results.
type client struct {
	conn   *oribi.Conn
	out    *output
	format format
}

func (c *client) runFile(ctx context.Context, path string, stdin io.Reader) (err error) {
	var text []byte
	if path == "-" {
		path = "standard input"
		text, err = io.ReadAll(stdin)
	} else {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		return err
	}
	const byteOrderMark = "\ufeff"
	if err := c.runScript(ctx, strings.TrimPrefix(string(text), byteOrderMark)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (c *client) runScript(ctx context.Context, script string) error {
	for stmt, err := range c.conn.Statements(script) {
		if err == nil {
			err = c.runStatement(ctx, stmt)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *client) runStatement(ctx context.Context, stmt *oribi.Stmt) error {
	result, err := stmt.Query(ctx)
	if err != nil {
		return err
	}
	defer result.Release()
	switch {
	case result.Schema().NumFields() == 0:
		return nil
	case stmt.IsExplain():
		return c.out.print(result, newPlanWriter)
	}
	return c.out.print(result, c.format)
}

func printError(stderr io.Writer, err error) {
	fmt.Fprintf(stderr, "Error: %s\n", escapeControls(err.Error(), "\n\t"))
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return "(unknown version)"
}
