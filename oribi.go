// Package oribi is a vectorized SQL engine in pure Go that takes and returns Apache Arrow.
//
//	db, err := oribi.Open(oribi.Options{Files: "./data"})
//	defer db.Close()
//	err = db.Register("orders", records...)
//	err = db.Exec(ctx, "CREATE TABLE users AS SELECT * FROM 'users.parquet'")
//	result, err := db.Query(ctx, "SELECT * FROM orders JOIN users USING (id) WHERE total > ?", 100)
//	defer result.Release()
//	for result.Next() {
//		use(result.Record())
//	}
//	err = result.Err()
//
// A table is registered (the caller's Arrow memory, not copied), loaded (made by
// CREATE TABLE and kept in memory) or a file. Each statement sees the tables as they
// were when it began, and one that fails changes nothing.
//
// The engine is a guest in its process: it changes no global state, prints nothing,
// lets no panic reach the caller and leaves no goroutine behind after [DB.Close].
// For database/sql, see package driver.
package oribi

import (
	"context"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/engine"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/sql"
)

// Options say what a database may use. The zero value works.
type Options struct {
	// Threads is how many threads all queries share. Zero means GOMAXPROCS.
	Threads int
	// MemoryLimit caps the bytes that loaded tables and running queries hold together.
	// Zero means three quarters of the memory that the process may use.
	MemoryLimit int64
	// Files is the directory below which SQL may read and write files. If it is empty, SQL reaches none.
	Files string
	// AllFiles lets SQL read and write whatever the process can, by paths relative to the working
	// directory. It takes the place of Files, and is only for SQL that is trusted.
	AllFiles bool
}

type (
	// An SQLError is a fault in a statement's text. It has the line and column.
	SQLError = sql.Error
	// A MemoryError reports a statement that needed more than its memory limit.
	MemoryError = memory.LimitError
)

// ErrClosed is the error of every statement that is running at, or started after, [DB.Close].
var ErrClosed = engine.ErrClosed

// A DB is an in-memory database. It is safe for concurrent use.
//
// Its Exec, Query and Prepare use a connection of its own, so a SET that is run through
// them applies to their later calls. [DB.Connect] gives separate settings.
type DB struct {
	database *engine.Database
	conn     *Conn
}

// Open returns an empty database.
func Open(options Options) (*DB, error) {
	database, err := engine.Open(engine.Options(options))
	if err != nil {
		return nil, err
	}
	db := &DB{database: database}
	db.conn = db.Connect()
	return db, nil
}

// Close stops running statements, waits for them and frees all tables. Records that
// were read from results stay valid.
func (db *DB) Close() error { return db.database.Close() }

// Register makes records, which must be at least one and share a schema, a table that
// is read where it lies. It replaces any table or view of that name.
//
// The records are retained until the table is dropped, so the caller may release
// them, but must not change their memory.
func (db *DB) Register(name string, records ...arrow.Record) error {
	return db.database.Register(name, records)
}

// Connect returns a connection with default settings. It needs no closing.
func (db *DB) Connect() *Conn { return &Conn{session: db.database.NewSession()} }

// Exec is [Conn.Exec] on the database's own connection.
func (db *DB) Exec(ctx context.Context, script string, args ...any) error {
	return db.conn.Exec(ctx, script, args...)
}

// Query is [Conn.Query] on the database's own connection.
func (db *DB) Query(ctx context.Context, script string, args ...any) (*Result, error) {
	return db.conn.Query(ctx, script, args...)
}

// Prepare is [Conn.Prepare] on the database's own connection.
func (db *DB) Prepare(script string) (*Stmt, error) { return db.conn.Prepare(script) }
