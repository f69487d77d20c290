package bind

import (
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// A Recursion is a recursive WITH query. Its rows are computed in rounds, each a query
// of its own, while the statement is bound. The statement then scans them as a table.
type Recursion struct {
	Name   string
	Fields []source.Field
	First  *logical.Query
	// Next binds a round, given the rows of the latest one and of all so far. It returns nil if there is none.
	Next func(latest, all logical.Table) (*logical.Query, error)
}

// A recursion is what the name of a recursive WITH query stands for.
type recursion struct {
	started bool
	rows    logical.Table // of the latest round, and in the end of all
	wasRead bool
}

// AllRows binds the query of a whole table.
func AllRows(table logical.Table) (*logical.Query, error) {
	return run(Options{}, func(b *binder) *logical.Query { return b.finish(b.scan(table, named(sql.Alias{}, table.Name))) })
}

func (b *binder) readRecursive(c *commonTable, at sql.Node) relation {
	state, name := c.recursion, c.syntax.Name.Name
	if !state.started {
		state.started = true
		rows, err := b.Recurse(b.bindRecursion(c))
		if positioned, ok := err.(*sql.Error); ok { //nolint:errorlint // A wrapped one belongs to other text.
			panic(positioned)
		}
		state.rows = must(rows, err).at(c.syntax.Name)
	}
	if state.rows.Data == nil {
		fail(at, "%q can read itself only in the last query of its UNION", name)
	}
	state.wasRead = true
	return b.scan(state.rows, named(sql.Alias{}, name))
}

func (b *binder) bindRecursion(c *commonTable) Recursion {
	query := c.syntax.Query
	union, ok := query.Body.(*sql.SetOperation)
	if !ok || union.Operator != sql.Union || union.ByName || query.OrderBy != nil || query.Limit != nil || query.Offset != nil {
		fail(c.syntax.Name, "%q reads itself, so it must be a UNION [ALL], with no BY NAME, ORDER BY or LIMIT", c.syntax.Name.Name)
	}
	start := *union
	start.Inputs = union.Inputs[:len(union.Inputs)-1]
	round, env := b.newRound(c)
	first := round.bindSetOperation(&start, env).as(c.syntax.Alias)
	result := Recursion{Name: c.syntax.Name.Name}
	for _, f := range first.fields {
		if f.column.Type == types.Null {
			f.column.Type = types.Integer
		}
		result.Fields = append(result.Fields, source.Field{Name: f.name, Type: f.column.Type})
	}
	result.First = round.finish(round.castTo(result.Fields, first, union))
	result.Next = func(latest, all logical.Table) (*logical.Query, error) {
		// A name that an inner WITH hides makes the query look recursive when it is not.
		if state := c.recursion; state.rows.Data != nil && !state.wasRead {
			return nil, nil
		}
		c.recursion.rows = latest
		return run(b.Options, func(*binder) *logical.Query { return b.bindRound(c, union, all) })
	}
	return result
}

func (b *binder) bindRound(c *commonTable, union *sql.SetOperation, all logical.Table) *logical.Query {
	round, env := b.newRound(c)
	step := union.Inputs[len(union.Inputs)-1]
	rows := round.castTo(all.Data.Fields(), round.bindBody(step, env), step)
	if !union.All {
		except := &sql.SetOperation{Pos: union.Pos, Operator: sql.Except}
		rows = round.distinct(round.matchRows(except, rows, round.scan(all, named(sql.Alias{}, all.Name))), union)
	}
	return round.finish(rows)
}

// newRound returns a binder of a new query, and what that can name: WITH queries, but no outer column.
func (b *binder) newRound(c *commonTable) (*binder, environment) {
	round := &binder{Options: b.Options, query: &logical.Query{}, views: b.views, depth: b.depth + 1}
	return round, round.declareCommonTables(c.syntax.Query, environment{with: c.unbound()})
}

// unbound copies a list of WITH queries without their plans, which belong to another query.
func (c *commonTable) unbound() *commonTable {
	if c == nil {
		return nil
	}
	return &commonTable{syntax: c.syntax, env: environment{with: c.env.with.unbound()}, recursion: c.recursion}
}

func (b *binder) castTo(fields []source.Field, rows relation, at sql.Node) relation {
	if len(rows.fields) != len(fields) {
		fail(at, "the first query of UNION has %d columns, but this one has %d", len(fields), len(rows.fields))
	}
	values, names := rows.references(), make([]string, len(fields))
	for i, f := range fields {
		values[i], names[i] = must(expr.Coerce(values[i], f.Type)).at(at), f.Name
	}
	return b.compute(rows.node, names, values)
}
