// Package engine runs statements. It is where the parser, catalog, planner and operators meet.
//
//	Database   threads, memory, catalog, files
//	└─ Session      settings
//	   └─ statement    a snapshot, and a copy of the settings
//
//	text ─parse─▶ Script ─bind─▶ ─optimize─▶ plan ─operators.Run─▶ Rows, or a table
//
// A statement is planned anew each time that it runs. A query whose rows are streamed
// gets a goroutine, unless it is tiny; all else runs on the caller's. Whatever a
// statement holds is given back by its end method, which Database.Close waits for.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/catalog"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/internal/table"
	"github.com/oribi-db/oribi/operators/pipeline"
)

// ErrClosed is the error of a statement that is running at, or started after, Close.
var ErrClosed = errors.New("the database is closed")

// Options are those of package oribi, which describes them.
type Options struct {
	Threads     int
	MemoryLimit int64
	Files       string
	AllFiles    bool
}

// A Database is safe for concurrent use.
type Database struct {
	pool     *pipeline.Pool
	budget   *memory.Budget
	catalog  *catalog.Catalog
	files    *files
	defaults settings

	mu      sync.Mutex
	running map[*statement]struct{} // nil once closed
	ended   sync.WaitGroup
}

// Open returns an empty database.
func Open(options Options) (*Database, error) {
	if options.Threads < 0 || options.Threads > maxThreads {
		return nil, fmt.Errorf("the number of threads must be from 0 to %d, not %d", maxThreads, options.Threads)
	}
	if options.MemoryLimit < 0 {
		return nil, fmt.Errorf("the memory limit must not be negative, but is %d", options.MemoryLimit)
	}
	files, err := openFiles(options)
	if err != nil {
		return nil, err
	}
	threads, limit := cmp.Or(options.Threads, runtime.GOMAXPROCS(0)), cmp.Or(options.MemoryLimit, defaultMemoryLimit())
	return &Database{
		pool: pipeline.NewPool(threads), budget: memory.NewBudget(limit), catalog: catalog.New(), files: files,
		defaults: defaultSettings(threads, limit), running: map[*statement]struct{}{},
	}, nil
}

// Close stops every statement, waits for them and frees the tables. It may be called again.
func (db *Database) Close() error {
	db.mu.Lock()
	for st := range db.running {
		st.cancel(ErrClosed)
	}
	db.running = nil
	db.mu.Unlock()
	db.ended.Wait()
	db.catalog.Close()
	db.budget.Trim()
	return db.files.close()
}

// MemoryUsed returns the bytes that tables and running statements hold.
func (db *Database) MemoryUsed() int64 { return db.budget.Used() }

// Register makes records a table, in place of whatever has that name.
func (db *Database) Register(name string, records []arrow.Record) error {
	err := db.NewSession().within(context.Background(), nil, func(st *statement) error {
		if name == "" {
			return errors.New("the name is empty")
		}
		if len(records) == 0 || records[0] == nil {
			return errors.New("there is no record to give the schema; for an empty table pass an empty record")
		}
		return st.update(name, func(update *catalog.Update) error {
			data, err := table.Register(records[0].Schema(), records)
			if err == nil {
				update.Put(&catalog.Entry{Name: name, Data: data, Stats: &stats.Handle{}})
			}
			return err
		})
	})
	if err != nil {
		return fmt.Errorf("registering %q: %w", name, err)
	}
	return nil
}

func (db *Database) admit(st *statement) error {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.running == nil {
		return ErrClosed
	}
	db.running[st] = struct{}{}
	db.ended.Add(1)
	return nil
}

func (db *Database) dismiss(st *statement) {
	db.mu.Lock()
	defer db.mu.Unlock()
	delete(db.running, st)
	db.ended.Done()
}
