package engine

import (
	"context"
	"iter"
	"sync"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/explain"
)

// A Script is statements to run in turn. Running it does not change it.
type Script []sql.Parsed

// Statements parses text one statement at a time. An error ends the sequence.
func Statements(text string) iter.Seq2[sql.Parsed, error] {
	return func(yield func(sql.Parsed, error) bool) {
		for script := sql.NewScript(text); script.More(); {
			var parsed sql.Parsed
			err := pipeline.Guard(func() (err error) {
				parsed, err = script.Next()
				return err
			})
			if !yield(parsed, err) || err != nil {
				return
			}
		}
	}
}

// Parse parses all of text.
func Parse(text string) (script Script, err error) {
	for parsed, err := range Statements(text) {
		if err != nil {
			return nil, err
		}
		script = append(script, parsed)
	}
	return script, nil
}

// IsExplain reports whether the last statement is an EXPLAIN.
func (s Script) IsExplain() bool {
	if len(s) == 0 {
		return false
	}
	_, ok := s[len(s)-1].Statement.(*sql.Explain)
	return ok
}

// A Session runs statements under its settings. It is safe for concurrent use.
type Session struct {
	db *Database

	mu       sync.Mutex
	settings settings
}

// NewSession returns a session with default settings.
func (db *Database) NewSession() *Session { return &Session{db: db, settings: db.defaults} }

// Reset undoes every SET.
func (s *Session) Reset() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.settings = s.db.defaults
}

// Exec runs a script, drops any rows, and returns how many rows it inserted, updated or deleted.
func (s *Session) Exec(ctx context.Context, script Script, args []any) (changed int64, err error) {
	parameters, err := script.parameters(args)
	if err != nil {
		return 0, err
	}
	last, err := s.runAll(ctx, script, parameters)
	return last.changed, err
}

// Query runs a script and returns the rows of its last statement.
func (s *Session) Query(ctx context.Context, script Script, args []any) (*Rows, error) {
	parameters, err := script.parameters(args)
	if err != nil {
		return nil, err
	}
	if last := len(script) - 1; last >= 0 {
		if query, ok := script[last].Statement.(*sql.Query); ok {
			if _, err := s.runAll(ctx, script[:last], parameters); err != nil {
				return nil, err
			}
			return s.stream(ctx, query, parameters[last])
		}
	}
	last, err := s.runAll(ctx, script, parameters)
	if err != nil {
		return nil, err
	}
	return reportRows(last.report)
}

// An outcome is what statements that have ended leave to their caller.
type outcome struct {
	changed int64          // by all of them
	report  explain.Report // of the last one
}

func (s *Session) runAll(ctx context.Context, script Script, parameters [][]*expr.Expr) (all outcome, err error) {
	for i := 0; i < len(script) && err == nil; i++ {
		err = s.within(ctx, parameters[i], func(st *statement) error {
			err := st.execute(script[i].Statement)
			all = outcome{changed: all.changed + st.changed, report: st.report}
			return err
		})
	}
	return all, err
}

// within runs body as one statement.
func (s *Session) within(ctx context.Context, parameters []*expr.Expr, body func(*statement) error) error {
	st, err := s.begin(ctx, parameters)
	if err != nil {
		return err
	}
	defer st.end()
	return pipeline.Guard(func() error { return body(st) })
}

func (s *Session) set(set *sql.Set) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings.apply(s.db, set)
}
