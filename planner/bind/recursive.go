package bind

import (
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// A round is what the name of a recursive WITH query stands for within that query.
type round struct {
	level   int
	fields  []field // nil in the first query, which cannot read it
	readers []*plan.RoundScan
}

func (b *binder) readRound(c *commonTable, at sql.Node) relation {
	name := c.syntax.Name.Name
	if c.round.fields == nil {
		fail(at, "%q can read itself only in the last query of its UNION", name)
	}
	scan := &plan.RoundScan{Name: name, Level: c.round.level, Output: b.newColumns(c.round.fields)}
	c.round.readers = append(c.round.readers, scan)
	return relation{fields: c.round.fields}.withColumns(scan, scan.Output)
}

func (b *binder) newColumns(fields []field) expr.Layout {
	columns := make(expr.Layout, len(fields))
	for i, f := range fields {
		columns[i] = b.query.NewColumn(f.name, f.column.Type)
	}
	return columns
}

// bindRecursion binds a WITH query that names itself. Its first query gives the columns their types.
func (b *binder) bindRecursion(c *commonTable) relation {
	query, name := c.syntax.Query, c.syntax.Name.Name
	union, ok := query.Body.(*sql.SetOperation)
	if !ok || union.Operator != sql.Union || union.ByName || query.OrderBy != nil || query.Limit != nil || query.Offset != nil {
		fail(c.syntax.Name, "%q reads itself, so it must be a UNION [ALL], with no BY NAME, ORDER BY or LIMIT", name)
	}
	start, last := *union, union.Inputs[len(union.Inputs)-1]
	start.Inputs = union.Inputs[:len(union.Inputs)-1]
	latest := &round{level: b.steps}
	first := b.bindApart(c, latest, func(env environment) relation {
		rows := b.bindSetOperation(&start, env).as(c.syntax.Alias)
		for _, f := range rows.fields {
			if f.column.Type == types.Null {
				f.column.Type = types.Integer
			}
			latest.fields = append(latest.fields, f)
		}
		return b.castTo(latest.fields, rows, union)
	})
	step := b.bindApart(c, latest, func(env environment) relation {
		b.steps++
		rows := b.bindBody(last, env)
		if b.steps--; latest.readers == nil {
			return rows
		}
		return b.castTo(latest.fields, rows, last)
	})
	if latest.readers == nil { // An inner WITH hides the name.
		return b.bindQuery(query, c.env)
	}
	node := &plan.Recursion{Name: name, Output: b.newColumns(latest.fields), First: &first.Plan, Step: &step.Plan, Distinct: !union.All}
	b.query.Recursions = append(b.query.Recursions, logical.Recursion{Node: node, First: first, Step: step, Readers: latest.readers})
	return relation{fields: latest.fields}.withColumns(node, node.Output)
}

// bindApart binds a part of a recursive WITH query as a query of its own, which
// can name other WITH queries but no outer column.
func (b *binder) bindApart(c *commonTable, latest *round, bind func(environment) relation) *logical.Query {
	outer, with := b.query, c.unbound()
	with.round = latest
	b.query = &logical.Query{Plan: plan.Plan{Sources: outer.Sources}, Tables: outer.Tables}
	part := b.finish(bind(b.declareCommonTables(c.syntax.Query, environment{with: with})))
	b.query, outer.Sources, outer.Tables = outer, part.Sources, part.Tables
	return part
}

// unbound copies a list of WITH queries without their plans, which belong to another query.
func (c *commonTable) unbound() *commonTable {
	if c == nil {
		return nil
	}
	return &commonTable{syntax: c.syntax, env: environment{with: c.env.with.unbound()}, round: c.round}
}

func (b *binder) castTo(fields []field, rows relation, at sql.Node) relation {
	if len(rows.fields) != len(fields) {
		fail(at, "the first query of UNION has %d columns, but this one has %d", len(fields), len(rows.fields))
	}
	values, names := rows.references(), make([]string, len(fields))
	for i, f := range fields {
		values[i], names[i] = must(expr.Coerce(values[i], f.column.Type)).at(at), f.name
	}
	return b.compute(rows.node, names, values)
}
