package joinorder

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// maxCostedKeys is how many keys of a join the cost model looks at.
const maxCostedKeys = 3

// A tree is one way to join some relations. It never changes once another tree has it as an input.
type tree struct {
	relations    set
	probe, build *tree // nil in a leaf
	// neighbours are the relations that a condition connects it with, and equated those that it shares a class with.
	neighbours, equated set
	// rows and cost are what they would be without runtime filters from joins above.
	rows, cost, width float64
	// reached holds the channels whose filters get to a scan in the tree, and thinned those of them that remove rows from its result.
	reached, thinned set

	kind                    plan.JoinKind
	keys                    [maxCostedKeys]costedKey
	keyCount                int // may be more than keys holds
	hasResidual, hasOrdered bool
	swapped                 bool // the join is not inner, and builds on the other side than was written

	node plan.Node // once it has been emitted
}

// A costedKey is what the cost model knows of a join key.
type costedKey struct {
	channel     int
	distinct    float64 // on the build side
	span        float64
	selectivity float64
}

func (t *tree) isLeaf() bool { return t.probe == nil }

// tests reports whether a condition is tested somewhere in the tree.
func (t *tree) tests(c *condition) bool { return !t.isLeaf() && t.relations.covers(c.needs) }

// isDue reports whether a condition is tested at the join of two trees.
func isDue(c *condition, a, b *tree) bool {
	return (a.relations | b.relations).covers(c.needs) && !a.tests(c) && !b.tests(c)
}

// dependent returns the relation of a tree that is nothing but a dependent one, or nil.
func (g *graph) dependent(t *tree) *relation {
	if t.isLeaf() && g.dependents.covers(t.relations) {
		return &g.relations[t.relations.first()]
	}
	return nil
}

// canJoin reports whether one tree may probe the other.
func (g *graph) canJoin(probe, build *tree) bool {
	first, second := g.dependent(probe), g.dependent(build)
	switch {
	case first != nil:
		return second == nil && build.relations.covers(first.needs) && logical.CanMirror(first.attachment)
	case second != nil:
		return probe.relations.covers(second.needs)
	}
	return true
}

// asKey returns the terms of a condition as a key of the join of two trees, if it is one there.
func (g *graph) asKey(c *condition, probe, build set) (key pairing, ok bool) {
	if c.key == nil {
		return key, false
	}
	if key = *c.key; !probe.covers(g.terms[key.left].needs) {
		key.left, key.right = key.right, key.left
	}
	return key, probe.covers(g.terms[key.left].needs) && build.covers(g.terms[key.right].needs)
}

// emit gives a tree and all below it their nodes.
func (g *graph) emit(t *tree, straight bool) {
	if t.isLeaf() {
		t.node = g.relations[t.relations.first()].node
		return
	}
	g.emit(t.probe, straight)
	g.emit(t.build, straight)
	if t.kind == plan.Inner {
		t.node = g.emitInner(t, straight)
	} else {
		t.node = g.emitAttachment(t)
	}
}

func (g *graph) emitInner(t *tree, straight bool) plan.Node {
	join := &plan.Join{Left: t.probe.node, Right: t.build.node, Straight: straight}
	for i := range g.classes {
		if c := &g.classes[i]; c.relations&t.probe.relations != 0 && c.relations&t.build.relations != 0 {
			join.Keys = append(join.Keys, g.classKey(c, t.probe.relations, t.build.relations))
		}
	}
	for i := range g.conditions {
		c := &g.conditions[i]
		if !isDue(c, t.probe, t.build) {
			continue
		}
		if key, ok := g.asKey(c, t.probe.relations, t.build.relations); ok {
			join.Keys = append(join.Keys, plan.JoinKey{
				Left: g.terms[key.left].expr, Right: g.terms[key.right].expr, NullSafe: c.expr.Op == expr.OpNotDistinct,
			})
		} else {
			join.Residual = append(join.Residual, c.expr)
		}
	}
	g.estimator.SetRows(join, t.rows)
	return join
}

// classKey returns a key that joins two trees on a class: one that the query has, if there is any.
func (g *graph) classKey(c *class, probe, build set) plan.JoinKey {
	left, right := c.members[c.memberIn(probe)].term, c.members[c.memberIn(build)].term
	for _, equality := range g.equalities {
		a, b := equality[0], equality[1]
		if !probe.covers(g.terms[a].needs) {
			a, b = b, a
		}
		if g.equal.Same(a, left) && probe.covers(g.terms[a].needs) && build.covers(g.terms[b].needs) {
			left, right = a, b
			break
		}
	}
	return plan.JoinKey{Left: g.terms[left].expr, Right: g.terms[right].expr}
}

func (g *graph) emitAttachment(t *tree) plan.Node {
	r, other := g.dependent(t.build), t.probe
	if r == nil {
		r, other = g.dependent(t.probe), t.build
	}
	join := *r.attachment
	if join.Left, join.Right = other.node, r.node; join.Kind != t.kind {
		logical.Mirror(&join)
	}
	var above []*expr.Expr
	for i := range g.conditions {
		if c := &g.conditions[i]; isDue(c, t.probe, t.build) {
			above = append(above, c.expr)
		}
	}
	if above != nil {
		g.estimator.SetRows(&join, max(t.rows, other.rows*r.growth()))
	}
	node := logical.Filtered(&join, above...)
	g.estimator.SetRows(node, t.rows)
	return node
}
