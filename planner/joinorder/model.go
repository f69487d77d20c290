package joinorder

import (
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/filters"
	"github.com/oribi-db/oribi/planner/logical"
)

// A model makes and costs the trees of a graph.
type model struct {
	*graph
	ledger    *ledger
	settling  bool // costs go into the ledger
	leaves    []*tree
	scanning  []scanning // for each relation
	rowsBySet map[set]float64

	// The runtime filters that are in force at the tree being costed.
	active set
	filter [setSize]runtimeFilter // by channel
}

// scanning is the part of a relation's cost that runtime filters change.
type scanning struct {
	reached []plan.Node
	tested  float64 // rows that its scans would test
	work    float64 // that is saved in step with the rows that are removed
}

type runtimeFilter struct{ passes, testCost float64 }

func newModel(g *graph, l *ledger, runtimeFilters bool) *model {
	m := &model{graph: g, ledger: l, rowsBySet: map[set]float64{}, leaves: make([]*tree, len(g.relations)), scanning: make([]scanning, len(g.relations))}
	leaves := make([]tree, len(g.relations))
	for i := range g.relations {
		r := &g.relations[i]
		leaves[i] = tree{relations: only(i), neighbours: r.neighbours, rows: r.Rows, width: r.width}
		m.leaves[i] = &leaves[i]
	}
	for _, c := range g.classes {
		for i := range c.relations.all() {
			leaves[i].equated |= c.relations
		}
	}
	for i := 0; runtimeFilters && i < len(g.terms); i++ {
		m.reach(&g.terms[i])
	}
	return m
}

// reach notes where the filters of a term's channel would go within its relation.
func (m *model) reach(t *term) {
	read := m.readBy(t.expr, t.needs)
	if !read.isSingle() {
		return
	}
	leaf, s := m.leaves[read.first()], &m.scanning[read.first()]
	if m.addReached(s, m.relations[read.first()].node, t.expr) {
		leaf.reached |= only(t.channel)
	}
	leaf.thinned, leaf.cost = leaf.reached, s.work
}

// addReached adds the nodes that a filter would spare rows, and reports whether there are any.
func (m *model) addReached(s *scanning, root plan.Node, e *expr.Expr) bool {
	passed := filters.Reach(root, e)
	for _, node := range passed {
		if slices.Contains(s.reached, node) {
			continue
		}
		s.reached, s.work = append(s.reached, node), s.work+m.ledger.spent[node]
		switch node := node.(type) {
		case *plan.Scan:
			s.tested += m.estimator.Of(node).Rows
		case *plan.Join:
			// A thinner build side makes a tighter filter of its own.
			if len(node.Keys) > 0 && filters.Produces(node.Kind) && slices.Contains(passed, node.Right) {
				m.addReached(s, node.Left, node.Keys[0].Left)
			}
		}
	}
	return passed != nil
}

func (r *relation) growth() float64 { return math.Exp(r.logFactor) }

// join returns the tree in which one tree probes another, as canJoin must allow.
func (m *model) join(probe, build *tree, rows float64) *tree {
	t := &tree{}
	m.describe(t, probe, build, rows)
	t.cost, _ = m.costJoin(t)
	return t
}

// describe fills in all of a join but its cost.
func (m *model) describe(t, probe, build *tree, rows float64) {
	*t = tree{
		relations: probe.relations | build.relations, probe: probe, build: build, rows: rows, width: probe.width + build.width,
		neighbours: probe.neighbours | build.neighbours, equated: probe.equated | build.equated,
		reached: probe.reached | build.reached, thinned: probe.thinned | build.thinned,
	}
	if r := m.dependent(build); r != nil {
		m.describeAttachment(t, r, probe)
		return
	}
	if r := m.dependent(probe); r != nil {
		m.describeAttachment(t, r, build)
		return
	}
	for i := range m.classes {
		if c := &m.classes[i]; c.relations&probe.relations != 0 && c.relations&build.relations != 0 {
			m.addClassKey(t, c)
		}
	}
	for i := range m.conditions {
		c := &m.conditions[i]
		if !isDue(c, probe, build) {
			continue
		}
		if key, ok := m.asKey(c, probe.relations, build.relations); ok {
			m.addKey(t, key.right, key.selectivity)
		} else {
			t.addResidual(c.expr)
		}
	}
}

func (m *model) describeAttachment(t *tree, r *relation, other *tree) {
	mirrored := other == t.build
	t.kind, t.thinned, t.swapped = r.attachment.Kind, other.thinned, mirrored != r.mirrored
	if !t.kind.YieldsRight() {
		t.width = other.width
	}
	if mirrored {
		t.kind = logical.Mirrored(t.kind)
	}
	for _, key := range r.keys {
		if mirrored {
			key.right = key.left
		}
		m.addKey(t, key.right, key.selectivity)
	}
	for _, residual := range r.attachment.Residual {
		t.addResidual(residual)
	}
}

func (m *model) addClassKey(t *tree, c *class) {
	built, distinct := c.memberIn(t.build.relations), math.Inf(1)
	for _, member := range c.members[built:] {
		if member.relation&t.build.relations != 0 {
			distinct = min(distinct, m.terms[member.term].values.Distinct)
		}
	}
	m.addKey(t, c.members[built].term, m.selectivity(c, c.memberIn(t.probe.relations), built).share)
	if t.keyCount <= maxCostedKeys {
		t.keys[t.keyCount-1].distinct = distinct
	}
}

func (m *model) addKey(t *tree, built int, selectivity float64) {
	if term := &m.terms[built]; t.keyCount < maxCostedKeys {
		t.keys[t.keyCount] = costedKey{channel: term.channel, distinct: term.values.Distinct, span: term.values.Span(), selectivity: selectivity}
	}
	t.keyCount++
}

func (t *tree) addResidual(condition *expr.Expr) {
	t.hasResidual = true
	switch condition.Op {
	case expr.OpLess, expr.OpLessOrEqual, expr.OpGreater, expr.OpGreaterOrEqual:
		t.hasOrdered = true
	}
}
