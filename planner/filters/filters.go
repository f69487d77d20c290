// Package filters places runtime filters: from each key of a join to the scans that feed its probe side.
//
//	JOIN a.k = c.k ◀── c            RF000 <- c.k
//	  └─ JOIN a.k = b.k ◀── b       RF000 -> b.k
//	       └─ a                     RF000 -> a.k
//
// The join drops every probe row whose key the build side lacks. So it does not
// matter what becomes of such rows below it, and a filter may go wherever dropping
// a row changes nothing but rows with the same key. A scan is free to ignore a filter.
package filters

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// IDsPerKey is how many ids each key takes: an even one for its bloom filter or
// bitmap, and the next for its min-max. The plan holds only the first.
const IDsPerKey = 2

// Place adds the runtime filters of every join. The nodes must have their estimates.
func Place(q *logical.Query) {
	next := 0
	place := func(node plan.Node) {
		join, ok := node.(*plan.Join)
		if !ok || !Produces(join.Kind) {
			return
		}
		for i, key := range join.Keys {
			d := descent{keepsNull: key.NullSafe}
			d.enter(join.Left, key.Left)
			source := plan.FilterSource{ID: next, Key: i}
			for _, t := range d.targets {
				t.scan.Filters = append(t.scan.Filters, plan.FilterTarget{ID: source.ID, Expr: t.expr})
				source.TargetRows += t.scan.Rows
			}
			if next += IDsPerKey; d.targets != nil {
				join.Filters = append(join.Filters, source)
			}
		}
	}
	plan.Walk(q.Root, place)
	for _, shared := range q.Shared {
		plan.Walk(shared, place)
	}
}

// Produces reports whether a kind of join makes runtime filters.
func Produces(kind plan.JoinKind) bool { return !kind.KeepsUnmatchedLeft() }

// Reach returns the scans that a filter on an expression of a node's columns would get to, and the nodes on its way there.
func Reach(node plan.Node, e *expr.Expr) []plan.Node {
	var d descent
	d.enter(node, e)
	return d.passed
}

// A descent carries one filter down a plan.
type descent struct {
	keepsNull bool // the filter may let NULL pass
	targets   []target
	passed    []plan.Node
}

type target struct {
	scan *plan.Scan
	expr *expr.Expr
}

// enter goes on with an expression that is new, if a scan could test it.
func (d *descent) enter(node plan.Node, e *expr.Expr) (equals []*expr.Expr) {
	const mostParts = 32
	parts, readsColumn := 0, false
	e.Walk(func(part *expr.Expr) bool {
		parts, readsColumn = parts+1, readsColumn || part.Op == expr.OpColumn
		return parts <= mostParts
	})
	if readsColumn && parts <= mostParts && !expr.CanFail(e) && !expr.Volatile(e) {
		return d.visit(node, e)
	}
	return nil
}

// visit returns the expressions of the node's columns that the joins in it have made equal to e.
func (d *descent) visit(node plan.Node, e *expr.Expr) (equals []*expr.Expr) {
	before := len(d.targets)
	switch node := node.(type) {
	case *plan.Scan:
		d.targets = append(d.targets, target{scan: node, expr: e})
	case *plan.Filter:
		equals = d.visit(node.Input, e)
	case *plan.Exchange:
		equals = d.visit(node.Input, e)
	case *plan.Sort:
		if node.Top <= 0 {
			d.visit(node.Input, e)
		}
	case *plan.Project:
		d.enter(node.Input, logical.SubstitutionOf(node.Bindings).Apply(e))
	case *plan.Aggregate:
		if _, columns := logical.Sides(logical.CommonGroups(node)); followsFrom(e, columns) {
			d.enter(node.Input, logical.SubstitutionOf(node.Groups).Apply(e))
		}
	case *plan.Window:
		if followsFrom(e, node.PartitionBy) {
			d.visit(node.Input, e)
		}
	case *plan.Union:
		for i, branch := range node.Branches {
			sources := logical.Substitution{}
			for j, column := range node.Output {
				sources[column.ID] = node.Sources[i][j]
			}
			d.enter(branch, sources.Apply(e))
		}
	case *plan.Join:
		equals = d.visitJoin(node, e)
	}
	if len(d.targets) > before {
		d.passed = append(d.passed, node)
	}
	return equals
}

// followsFrom reports whether rows that are equal in keys are sure to be equal in e.
func followsFrom(e *expr.Expr, keys []*expr.Expr) bool { return translate(e, keys, keys) != nil }

// translate returns e with each part that is one of from replaced by its twin, or nil if e reads anything else.
func translate(e *expr.Expr, from, to []*expr.Expr) *expr.Expr {
	if i := slices.IndexFunc(from, func(key *expr.Expr) bool { return expr.Equal(key, e) }); i >= 0 {
		return to[i]
	}
	if e.Op == expr.OpColumn {
		return nil
	}
	translated := *e
	translated.Args = make([]*expr.Expr, len(e.Args))
	for i, arg := range e.Args {
		// A function can tell floats apart that are equal as keys, such as 0 and -0.
		if translated.Args[i] = translate(arg, from, to); translated.Args[i] == nil || arg.Type.IsFloat() {
			return nil
		}
	}
	return &translated
}

// visitJoin goes into the input that has e's columns, and into the other one too if the keys give e there.
func (d *descent) visitJoin(join *plan.Join, e *expr.Expr) (equals []*expr.Expr) {
	ownKeys, otherKeys := make([]*expr.Expr, len(join.Keys)), make([]*expr.Expr, len(join.Keys))
	for i, key := range join.Keys {
		ownKeys[i], otherKeys[i] = key.Left, key.Right
	}
	columns, own, other := e.Columns(), join.Left, join.Right
	padded, picksAmongRows := join.Kind.KeepsUnmatchedRight(), false
	if right := logical.Yields(join.Right); columns.SubsetOf(right) {
		own, other, ownKeys, otherKeys = other, own, otherKeys, ownKeys
		padded, picksAmongRows = join.Kind.KeepsUnmatchedLeft(), join.AsOf != nil || join.Kind == plan.Single
	} else if columns.Intersects(right) || join.Kind == plan.Mark && columns.Has(join.Mark.ID) {
		return nil
	}
	// Dropping a row from a padded side leaves NULLs in its place, which the filter's join must drop too.
	if padded && join.Kind.YieldsLeft() && join.Kind.YieldsRight() && (d.keepsNull || !expr.PropagatesNulls(e, columns)) {
		return nil
	}
	twin := translate(e, ownKeys, otherKeys)
	if twin == nil && picksAmongRows {
		return nil
	}
	equals = d.visit(own, e)
	for i := 0; twin == nil && i < len(equals); i++ {
		twin = translate(equals[i], ownKeys, otherKeys)
	}
	if twin == nil {
		return equals
	}
	if twins := d.enter(other, twin); join.Kind == plan.Inner {
		equals = append(append(equals, twin), twins...)
	}
	return equals
}
