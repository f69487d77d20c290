package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

// A grouping gathers what a block aggregates.
type grouping struct {
	keys []*expr.Expr
	// sets holds positions in keys. It is nil without GROUP BY.
	sets  [][]int
	calls []plan.Call
	masks []groupingMask

	keyIndex, callIndex index
}

func (g *grouping) isPresent() bool { return g.sets != nil || g.calls != nil || g.masks != nil }

func (g *grouping) countEmptySets() (count int) {
	for _, set := range g.sets {
		if len(set) == 0 {
			count++
		}
	}
	return count
}

// find returns the position of a key, or -1.
func (g *grouping) find(e *expr.Expr) int {
	hashAt := func(i int) uint64 { return expr.Hash(g.keys[i]) }
	for i := range g.keyIndex.candidates(len(g.keys), func() uint64 { return expr.Hash(e) }, hashAt) {
		if expr.Equal(g.keys[i], e) {
			return i
		}
	}
	return -1
}

// findCall returns the block's call that is the same as another, or nil.
func (g *grouping) findCall(call *plan.Call) *plan.Call {
	for i := range g.callIndex.named(len(g.calls), call.Column.Name, func(i int) string { return g.calls[i].Column.Name }) {
		if logical.SameCall(&g.calls[i], call) {
			return &g.calls[i]
		}
	}
	return nil
}

// addGroup makes an aggregate group by a value, and returns the column that yields it.
func (b *binder) addGroup(aggregate *plan.Aggregate, value *expr.Expr) expr.Column {
	group := b.query.Bind(expr.Key(value))
	aggregate.Groups = append(aggregate.Groups, group)
	if group.Expr == value || aggregate.Sets != nil {
		return group.Column
	}
	// The key is a normal form, but the user expects to see one of the values.
	original := plan.Call{Column: b.query.Bind(value).Column, Func: "any_value", Args: []*expr.Expr{value}}
	aggregate.Calls = append(aggregate.Calls, original)
	return original.Column
}

// aggregate groups input, and makes the given expressions read the groups.
func (s *scope) aggregate(input plan.Node, above []**expr.Expr) plan.Node {
	g := &s.grouping
	node := &plan.Aggregate{Calls: g.calls}
	if len(g.sets) > 1 {
		node.Sets, node.SetIndex = g.sets, s.query.NewColumn("grouping set", types.Integer)
	}
	lifter := groupLifter{scope: s, node: node}
	for _, key := range g.keys {
		lifter.groups = append(lifter.groups, s.addGroup(node, key).Ref())
	}
	node.Input = s.computeSubqueries(input, plan.Reads(node))
	if s.outer != nil && g.countEmptySets() > 1 && !logical.OuterColumns(node).IsEmpty() {
		fail(s.outputs[0], "in a correlated subquery, more than one empty grouping set is not supported")
	}
	lifter.ungrouped = logical.Yields(node.Input)
	for _, sub := range s.subqueries {
		if sub.join.Membership != nil {
			above = append(above, &sub.join.Membership)
		}
		plan.Walk(sub.join.Right, func(inner plan.Node) { above = append(above, inner.Expressions()...) })
	}
	for _, slot := range above {
		*slot = lifter.lift(*slot)
	}
	return node
}

// A groupLifter turns expressions over an aggregate's input into ones over its output.
type groupLifter struct {
	*scope
	node      *plan.Aggregate
	groups    []*expr.Expr // what stands for each key
	ungrouped expr.ColumnSet
}

func (l *groupLifter) lift(e *expr.Expr) *expr.Expr {
	// A constant is a key only where the key itself was meant, by position or alias.
	if position := l.grouping.find(e); position >= 0 && (l.grouping.keys[position] == e || !e.Columns().IsEmpty()) {
		return l.groups[position]
	}
	if e.Op == expr.OpColumn {
		return l.liftColumn(e)
	}
	lifted := e
	for i, arg := range e.Args {
		if changed := l.lift(arg); changed != arg {
			if lifted == e {
				lifted = &expr.Expr{Op: e.Op, Type: e.Type, Name: e.Name, Args: slices.Clone(e.Args)}
			}
			lifted.Args[i] = changed
		}
	}
	return lifted
}

func (l *groupLifter) liftColumn(column *expr.Expr) *expr.Expr {
	if l.ungrouped.Has(column.Column) {
		fail(l.positionOf(column.Column), "the column %s must be in GROUP BY or inside an aggregate function", column.Name)
	}
	for _, mask := range l.grouping.masks {
		if mask.placeholder == column.Column {
			return l.maskValue(mask)
		}
	}
	return column
}

// positionOf returns where a column was used outside an aggregate.
func (s *scope) positionOf(id expr.ColumnID) sql.Node {
	for _, use := range s.uses {
		if use.id == id {
			return use.name
		}
	}
	for _, column := range s.outputs {
		if column.value.Columns().Has(id) {
			return column
		}
	}
	return s.outputs[0]
}
