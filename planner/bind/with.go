package bind

import (
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A commonTable is a WITH query, and a link in the list of those in sight.
type commonTable struct {
	syntax *sql.CommonTable
	// env is what its query can name; env.with is the rest of the list.
	env environment
	// round is set only within the query of a recursive one.
	round *round

	// shared is its place in Plan.Shared, if result has a node.
	shared int
	result relation
}

func (b *binder) declareCommonTables(query *sql.Query, env environment) environment {
	for i, syntax := range query.With {
		for _, earlier := range query.With[:i] {
			if sameName(earlier.Name.Name, syntax.Name.Name) {
				fail(syntax.Name, "two WITH queries are named %q", syntax.Name.Name)
			}
		}
		env.with = &commonTable{syntax: syntax, env: env}
	}
	return env
}

func (c *commonTable) find(name sql.Ident) *commonTable {
	for c != nil && !sameName(c.syntax.Name.Name, name.Name) {
		c = c.env.with
	}
	return c
}

func (c *commonTable) names() []string {
	var names []string
	for ; c != nil; c = c.env.with {
		names = append(names, c.syntax.Name.Name)
	}
	return names
}

// readCommonTable binds one use of a WITH query. A costly one becomes a shared
// subplan, which the rewriter puts back in place if this stays its only use.
func (b *binder) readCommonTable(c *commonTable, at sql.Node) relation {
	name := c.syntax.Name.Name
	if c.round != nil {
		return b.readRound(c, at)
	}
	if c.result.node == nil {
		result := b.bindCommonTable(c).as(c.syntax.Alias)
		if !c.isWorthSharing(result.node) {
			b.query.Repeats = b.query.Repeats || c.syntax.Materialization == sql.NotMaterialized
			return result
		}
		c.shared, c.result = len(b.query.Shared), result
		b.query.Shared = append(b.query.Shared, result.node)
		if c.syntax.Materialization == sql.Materialized {
			b.query.Materialized = append(b.query.Materialized, c.shared)
		}
	}
	scan := b.query.ScanShared(c.shared, name, c.result.columns())
	return c.result.withColumns(scan, scan.Output)
}

func (b *binder) bindCommonTable(c *commonTable) relation {
	if c.syntax.NamesItself {
		return b.bindRecursion(c)
	}
	return b.bindQuery(c.syntax.Query, c.env)
}

// isWorthSharing reports whether keeping a query's rows costs less than making
// them again. Scans, and one join of them, are better repeated: keeping a row costs
// as much as probing for it, and each use then gets its own predicates and runtime filters.
func (c *commonTable) isWorthSharing(root plan.Node) bool {
	const mostRepeatedNodes = 32
	if c.syntax.Materialization == sql.NotMaterialized || c.env.outer != nil && !logical.OuterColumns(root).IsEmpty() {
		return false
	}
	worth, nodes, joins := c.syntax.Materialization == sql.Materialized, 0, 0
	plan.Walk(root, func(node plan.Node) {
		switch node.(type) {
		case *plan.Join:
			joins++
		case *plan.Aggregate, *plan.Window, *plan.Sort, *plan.Limit, *plan.Recursion:
			worth = true
		}
		for _, e := range node.Expressions() {
			worth = worth || expr.Volatile(*e)
		}
		nodes++
	})
	return worth || joins > 1 || nodes > mostRepeatedNodes
}
