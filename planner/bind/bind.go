// Package bind turns syntax trees into plans: it resolves names, checks types
// and puts a SELECT's clauses in the order in which they apply.
//
//	FROM > WHERE > aggregate > HAVING > windows > QUALIFY > select list > DISTINCT > ORDER BY > LIMIT
//
// The plan is as literal as can be, and package rewrite improves it. A join has
// all of its condition in Residual. A subquery is a Mark or Single join just
// below the clause that uses it, and a correlated one simply reads columns of
// the join's left input. Parameters become constants.
//
// Every error is a *sql.Error. Inside the package it travels as a panic, which
// each exported function recovers.
package bind

import (
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// Options hold what a statement's meaning depends on besides its text.
type Options struct {
	Catalog Catalog
	// Parameters has a constant for each of the statement's parameters.
	Parameters []*expr.Expr
	Session    expr.Session
	NullOrder  NullOrder
}

// A NullOrder says where NULLs go when ORDER BY does not say.
type NullOrder uint8

// The orders of NULLs.
const (
	NullsHigh NullOrder = iota // last ascending, first descending
	NullsLow
	NullsFirst
	NullsLast
)

func (o NullOrder) first(descending bool) bool {
	return o == NullsFirst || o == NullsHigh && descending || o == NullsLow && !descending
}

// Views, WITH queries and aliases can make a plan far larger than its text.
const (
	maxDepth     = 2 * sql.MaxDepth // of queries and joins within one another
	maxViewDepth = 100
	maxExpansion = 1 << 20 // nodes that are in the plan more often than in the text
	maxTables    = 1 << 16
)

// A binder binds one statement.
type binder struct {
	Options
	query *logical.Query

	views                    []string // those being expanded, outermost first
	depth, expansion, tables int
	steps                    int // of recursive WITH queries, around what is being bound
}

// Query binds a query.
func Query(query *sql.Query, options Options) (*logical.Query, error) {
	return run(options, func(b *binder) *logical.Query { return b.finish(b.bindQuery(query, environment{})) })
}

// Definition binds the query of a new table or view. Its first columns take the
// given names, and a name that is repeated gets a number.
func Definition(query *sql.Query, names []sql.Ident, options Options) (*logical.Query, error) {
	return run(options, func(b *binder) *logical.Query {
		return b.finish(b.bindQuery(query, environment{}).as(sql.Alias{Columns: names}))
	})
}

// Constant computes an expression that reads no table.
func Constant(e sql.Expr, options Options) (*expr.Expr, error) {
	return run(options, func(b *binder) *expr.Expr { return b.constant(e, "this value") })
}

// Type resolves the name of a type.
func Type(name sql.TypeName, options Options) (types.Type, error) {
	return run(options, func(b *binder) types.Type { return b.bindType(name) })
}

func run[T any](options Options, bind func(*binder) T) (result T, err error) {
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *sql.Error:
			err = failure
		default:
			panic(failure)
		}
	}()
	return bind(&binder{Options: options, query: &logical.Query{}}), nil
}

func (b *binder) finish(result relation) *logical.Query {
	b.query.Root, b.query.Output = result.node, result.columns()
	for i := range result.fields {
		b.query.Output[i].Name = result.fields[i].name
	}
	return b.query
}

func fail(at sql.Node, format string, args ...any) { panic(sql.Errorf(at.Position(), format, args...)) }

// An outcome is the result of a call outside this package, whose error has no position yet.
type outcome[T any] struct {
	value T
	err   error
}

func must[T any](value T, err error) outcome[T] { return outcome[T]{value, err} }

// at returns the value, or fails at node.
func (o outcome[T]) at(node sql.Node) T {
	check(node, o.err)
	return o.value
}

func check(at sql.Node, err error) {
	if err != nil {
		panic(&sql.Error{Pos: at.Position(), Message: err.Error(), Cause: err})
	}
}

func (b *binder) enter(at sql.Node) {
	if b.depth++; b.depth > maxDepth {
		fail(at, "with its views and WITH queries, the statement is nested more than %d levels deep", maxDepth)
	}
}

func (b *binder) leave() { b.depth-- }

// repeat accounts for one more use of an expression that was written once.
func (b *binder) repeat(e *expr.Expr, at sql.Node) *expr.Expr {
	b.countNodes(e, 0, at)
	return e
}

func (b *binder) countNodes(e *expr.Expr, depth int, at sql.Node) {
	if depth > maxDepth {
		fail(at, "with its aliases, the expression is nested more than %d levels deep", maxDepth)
	}
	for _, arg := range e.Args {
		if b.expansion++; b.expansion > maxExpansion {
			fail(at, "the statement's expressions grow to more than %d parts when repeated ones are written out", maxExpansion)
		}
		b.countNodes(arg, depth+1, at)
	}
}
