package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/oribi-db/oribi"
)

type conn struct {
	db      *oribi.DB
	session *oribi.Conn
	ownsDB  bool
}

var (
	_ driver.NamedValueChecker = (*conn)(nil)
	_ driver.SessionResetter   = (*conn)(nil)
	_ driver.StmtExecContext   = stmt{}
	_ driver.StmtQueryContext  = stmt{}
)

func (c *conn) Prepare(script string) (driver.Stmt, error) {
	prepared, err := c.session.Prepare(script)
	return stmt{prepared}, err
}

func (*conn) Begin() (driver.Tx, error) {
	return nil, errors.New("transactions are not supported; each statement is atomic by itself")
}

// CheckNamedValue passes every argument on as it is: the engine knows more types than package sql.
func (*conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *conn) ResetSession(context.Context) error {
	c.session.Reset()
	return nil
}

func (c *conn) Close() error {
	if c.ownsDB {
		return c.db.Close()
	}
	return nil
}

type stmt struct{ prepared *oribi.Stmt }

func (s stmt) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	changed, err := s.prepared.Exec(ctx, arguments(args)...)
	return driver.RowsAffected(changed), err
}

func (s stmt) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	result, err := s.prepared.Query(ctx, arguments(args)...)
	if err != nil {
		return nil, err
	}
	return &rows{result: result}, nil
}

func (s stmt) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), unnamed(args))
}

func (s stmt) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), unnamed(args))
}

// NumInput leaves it to the engine to count the arguments.
func (stmt) NumInput() int { return -1 }

func (stmt) Close() error { return nil }

func arguments(values []driver.NamedValue) []any {
	args := make([]any, len(values))
	for i, value := range values {
		if args[i] = value.Value; value.Name != "" {
			args[i] = sql.Named(value.Name, value.Value)
		}
	}
	return args
}

func unnamed(args []driver.Value) []driver.NamedValue {
	values := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		values[i].Value = arg
	}
	return values
}
