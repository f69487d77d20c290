// Package engine drives Oribi and DuckDB alike, each through one database/sql
// connection with default settings but for the number of threads.
package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	_ "github.com/duckdb/duckdb-go/v2" // Registers the "duckdb" driver.

	"github.com/oribi-db/oribi"
	"github.com/oribi-db/oribi/bench/answer"
	"github.com/oribi-db/oribi/driver"
)

// An Engine is an open database with one connection.
type Engine struct {
	// Name is "Oribi" or "DuckDB".
	Name string

	pool     *sql.DB
	conn     *sql.Conn
	register func(name string, records ...arrow.Record) error
	release  func() error
}

// OpenOribi opens an empty Oribi database that reads files below folder.
func OpenOribi(ctx context.Context, threads int, folder string) (*Engine, error) {
	db, err := oribi.Open(oribi.Options{Threads: threads, Files: folder})
	if err != nil {
		return nil, err
	}
	e := &Engine{Name: "Oribi", pool: sql.OpenDB(driver.NewConnector(db)), register: db.Register, release: db.Close}
	e.conn, err = e.pool.Conn(ctx)
	return e, err
}

// OpenDuckDB opens an empty DuckDB database that orders NULLs and reads times
// as Oribi does.
func OpenDuckDB(ctx context.Context, threads int) (*Engine, error) {
	pool, err := sql.Open("duckdb", fmt.Sprintf("?threads=%d", threads))
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	views := &arrowViews{conn: conn}
	e := &Engine{Name: "DuckDB", pool: pool, conn: conn, register: views.register, release: views.release}
	return e, e.Exec(ctx, "SET default_null_order = 'nulls_last_on_asc_first_on_desc'", "SET TimeZone = 'UTC'")
}

// Exec runs statements in turn. A query's whole result is produced in the
// engine's own columnar form and dropped, so this is what gets timed.
func (e *Engine) Exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := e.conn.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return nil
}

// Query returns the rows of a query.
func (e *Engine) Query(ctx context.Context, query string) ([]answer.Row, error) {
	rows, err := e.conn.QueryContext(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, err)
	}
	result, err := answer.Read(rows)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", e.Name, err)
	}
	return result, nil
}

// QueryText returns DuckDB's rows as its casts to text spell them.
func (e *Engine) QueryText(ctx context.Context, query string) ([][]string, error) {
	rows, err := e.Query(ctx, "SELECT COLUMNS(*)::VARCHAR FROM ("+query+"\n)")
	texts := make([][]string, len(rows))
	for i, row := range rows {
		for _, value := range row {
			texts[i] = append(texts[i], value.Text)
		}
	}
	return texts, err
}

// Register makes records a table that the engine scans where they lie.
func (e *Engine) Register(name string, records []arrow.Record) error {
	return e.register(name, records...)
}

// Close frees the database.
func (e *Engine) Close() error {
	return errors.Join(e.conn.Close(), e.pool.Close(), e.release())
}
