package oribi

import (
	"context"
	"iter"

	"github.com/oribi-db/oribi/internal/engine"
)

// A Conn is a set of settings, which SET changes, over the tables of its database.
// It is safe for concurrent use, and may have any number of results open.
//
// Its methods take a script: one statement, or several with semicolons between them,
// which run in turn until one fails. Arguments are the values of the parameters ?, $1
// or $name. They may be nil, booleans, numbers, strings, byte slices, time.Time,
// time.Duration, pointers to these, or a database/sql Valuer or NamedArg.
type Conn struct{ session *engine.Session }

// Exec runs a script and drops any rows.
func (c *Conn) Exec(ctx context.Context, script string, args ...any) error {
	stmt, err := c.Prepare(script)
	if err != nil {
		return err
	}
	_, err = stmt.Exec(ctx, args...)
	return err
}

// Query runs a script and streams the rows of its last statement. Cancelling ctx
// stops the work. The caller must release the result.
func (c *Conn) Query(ctx context.Context, script string, args ...any) (*Result, error) {
	stmt, err := c.Prepare(script)
	if err != nil {
		return nil, err
	}
	return stmt.Query(ctx, args...)
}

// Prepare parses a script once, to run it many times.
func (c *Conn) Prepare(script string) (*Stmt, error) {
	statements, err := engine.Parse(script)
	if err != nil {
		return nil, err
	}
	return &Stmt{session: c.session, script: statements}, nil
}

// Statements prepares the statements of a script one at a time, so that each one's rows
// can be read, and those before a syntax error can run. An error ends the sequence.
func (c *Conn) Statements(script string) iter.Seq2[*Stmt, error] {
	return func(yield func(*Stmt, error) bool) {
		for statement, err := range engine.Statements(script) {
			if err != nil {
				yield(nil, err)
				return
			}
			if !yield(&Stmt{session: c.session, script: engine.Script{statement}}, nil) {
				return
			}
		}
	}
}

// Reset undoes every SET.
func (c *Conn) Reset() { c.session.Reset() }

// A Stmt is a parsed script. It is planned anew for each run, from the tables, settings
// and arguments of that moment. It is safe for concurrent use and needs no closing.
type Stmt struct {
	session *engine.Session
	script  engine.Script
}

// Exec runs the script, drops any rows, and returns how many rows it inserted, updated or deleted.
func (s *Stmt) Exec(ctx context.Context, args ...any) (int64, error) {
	return s.session.Exec(ctx, s.script, args)
}

// Query runs the script as [Conn.Query] does.
func (s *Stmt) Query(ctx context.Context, args ...any) (*Result, error) {
	rows, err := s.session.Query(ctx, s.script, args)
	if err != nil {
		return nil, err
	}
	return newResult(rows), nil
}

// IsExplain reports whether the result is a plan: one column that holds lines of text.
func (s *Stmt) IsExplain() bool { return s.script.IsExplain() }
