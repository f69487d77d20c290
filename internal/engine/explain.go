package engine

import (
	"errors"
	"time"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators"
	"github.com/oribi-db/oribi/planner/explain"
	"github.com/oribi-db/oribi/planner/logical"
)

// errOnlyPlanned stops a statement just before its query would run. As with any
// error, the statement then changes nothing.
var errOnlyPlanned = errors.New("the statement was only planned")

// An explanation collects what EXPLAIN shows while its statement takes the usual path.
type explanation struct {
	analyze bool
	query   *logical.Query
	profile operators.Profile
	start   time.Time
}

// observe is called when a query is about to run.
func (e *explanation) observe(query *logical.Query, options *operators.Options) error {
	if e.query = query; !e.analyze {
		return errOnlyPlanned
	}
	e.profile, e.start = operators.NewProfile(&query.Plan), time.Now()
	options.Profile = e.profile
	return nil
}

func (st *statement) explain(node *sql.Explain) error {
	e := &explanation{analyze: node.Analyze}
	st.explanation, st.settings.Explain = e, true
	if hasQuery(node.Statement) {
		if err := st.execute(node.Statement); err != nil && !errors.Is(err, errOnlyPlanned) {
			return err
		}
	}
	if e.query == nil {
		return sql.Errorf(node.Statement.Position(), "the statement runs no query, so it has no plan to explain")
	}
	options := explain.Options{Format: node.Format, Verbose: node.Verbose, Threads: st.settings.threads}
	if node.Analyze {
		options.Profile, options.Elapsed = e.profile, time.Since(e.start)
	}
	lines, err := explain.Lines(e.query, options)
	st.startReport("plan")
	for _, line := range lines {
		st.addReportRow(line)
	}
	return err
}

func hasQuery(node sql.Statement) bool {
	switch node := node.(type) {
	case *sql.Query, *sql.Insert, *sql.Update, *sql.Delete, *sql.Copy:
		return true
	case *sql.CreateTable:
		return node.Query != nil
	}
	return false
}
