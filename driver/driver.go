// Package driver registers Oribi with database/sql under the name "oribi".
//
//	db, err := sql.Open("oribi", "files=/data&threads=4&memory_limit=2GB")
//
// The three keys are those of [oribi.Options], and all are optional. Each sql.DB is
// one database, whose connections share its tables. SET belongs to the connection, so
// run it on a sql.Conn; it is undone when the connection goes back to the pool.
//
// Rows are streamed. Integers scan as int64 (UBIGINT as uint64), floats as float64,
// dates and timestamps as time.Time, BINARY as []byte, and DECIMAL, TIME, INTERVAL and
// nested values as their exact text. There are no transactions: each statement is atomic.
package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"fmt"
	"net/url"
	"strconv"

	"github.com/oribi-db/oribi"
	"github.com/oribi-db/oribi/internal/engine"
)

func init() { sql.Register("oribi", oribiDriver{}) }

// NewConnector returns what sql.OpenDB needs to use an open database, such as one with
// registered records. Closing the sql.DB leaves the database open.
func NewConnector(db *oribi.DB) driver.Connector { return connector{db} }

type oribiDriver struct{}

func (oribiDriver) OpenConnector(name string) (driver.Connector, error) {
	db, err := open(name)
	if err != nil {
		return nil, err
	}
	return owningConnector{connector{db}}, nil
}

// Open gives the connection a database of its own. Package sql uses OpenConnector instead.
func (oribiDriver) Open(name string) (driver.Conn, error) {
	db, err := open(name)
	if err != nil {
		return nil, err
	}
	return &conn{db: db, session: db.Connect(), ownsDB: true}, nil
}

func open(name string) (*oribi.DB, error) {
	values, err := url.ParseQuery(name)
	if err != nil {
		return nil, fmt.Errorf("data source name %q: %w", name, err)
	}
	var options oribi.Options
	for key := range values {
		switch value := values.Get(key); key {
		case "files":
			options.Files = value
		case "threads":
			options.Threads, err = strconv.Atoi(value)
		case "memory_limit":
			options.MemoryLimit, err = engine.ParseBytes(value)
		default:
			return nil, fmt.Errorf("unknown key %q in the data source name; the keys are files, threads and memory_limit", key)
		}
		if err != nil {
			return nil, fmt.Errorf("%s in the data source name: %w", key, err)
		}
	}
	return oribi.Open(options)
}

type connector struct{ db *oribi.DB }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{db: c.db, session: c.db.Connect()}, nil
}

func (connector) Driver() driver.Driver { return oribiDriver{} }

// An owningConnector is closed together with its sql.DB.
type owningConnector struct{ connector }

func (c owningConnector) Close() error { return c.db.Close() }
