package joinorder

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
)

// A graph holds the relations of a region and the conditions between them.
type graph struct {
	estimator    *estimate.Estimator
	relations    []relation
	dependents   set
	classes      []class
	conditions   []condition
	correlations []correlation // by group, the strongest first

	terms []term
	// equalities are the pairs of terms that the query itself equates, and equal is what follows from them.
	equalities [][2]int
	equal      logical.Classes[int]
	// filtering groups the relations that the steps so far have joined by a condition.
	filtering logical.Classes[int]
}

type relation struct {
	*estimate.Relation
	node        plan.Node
	size, width float64 // the bytes of a row, and those of them that a join would have to store
	neighbours  set
	// logFactor is the logarithm of its rows, or for a dependent one of its attachment's rows for each left row.
	logFactor float64

	// A dependent relation is the right input of attachment, whose left input must have the relations in needs.
	attachment *plan.Join
	needs      set
	keys       []pairing
	mirrored   bool // as written, it was the left input
}

// A term is one side of a join key.
type term struct {
	expr   *expr.Expr
	needs  set // the relations that must be there to compute it
	values estimate.Values
	// channel numbers the terms that are equated with one another, and so take the same runtime filters.
	channel int
}

// A pairing is a join key that holds only between its two terms.
type pairing struct {
	left, right int
	selectivity float64
}

// A condition is a predicate that is tested at the first join that has all it needs.
type condition struct {
	expr           *expr.Expr
	needs          set
	logSelectivity float64
	key            *pairing // if it is an equality, and so a key wherever a join separates its terms
}

func newGraph(r *region, estimator *estimate.Estimator, needed expr.ColumnSet) *graph {
	g := &graph{estimator: estimator, relations: make([]relation, len(r.inputs))}
	for i, node := range r.inputs {
		g.relations[i] = relation{Relation: estimator.Of(node), node: node}
		g.relations[i].logFactor = logOf(max(g.relations[i].Rows, 1))
	}
	for _, s := range r.steps {
		switch node := s.node.(type) {
		case *plan.Filter:
			g.addConditions(node.Predicates, s)
		case *plan.Join:
			if node.Kind == plan.Inner {
				g.addInner(node, s)
			} else {
				g.addDependent(node, s)
			}
		}
	}
	g.formClasses()
	g.numberChannels()
	g.findCorrelations()
	read, stored := needed.Union(r.reads), slices.Clone(needed)
	for i := range g.conditions {
		stored.AddReadBy(g.conditions[i].expr)
	}
	for i := range g.dependents.all() {
		stored = stored.Union(plan.Reads(g.relations[i].attachment))
	}
	for i := range g.relations {
		r := &g.relations[i]
		r.size, r.width = estimator.RowSize(r.Relation, read), estimator.StoredSize(r.Relation, stored)
	}
	return g
}

// readBy returns the relations, among some, whose columns e reads.
func (g *graph) readBy(e *expr.Expr, among set) (read set) {
	columns := e.Columns()
	for i := range among.all() {
		r := &g.relations[i]
		if columns.Intersects(r.Columns) || r.attachment != nil && r.attachment.Kind == plan.Mark && columns.Has(r.attachment.Mark.ID) {
			read |= only(i)
		}
	}
	return read
}

// needsOf returns the relations that must be joined before e is computed. If e can
// fail, they include all that had removed rows from those it reads, as written.
func (g *graph) needsOf(e *expr.Expr, among set) set {
	if expr.CanFail(e) {
		return g.withFiltering(g.readBy(e, among))
	}
	return g.readBy(e, among)
}

func (g *graph) withFiltering(relations set) set {
	for i := range relations.all() {
		for j := range g.relations {
			if g.filtering.Same(i, j) {
				relations |= only(j)
			}
		}
	}
	return relations
}

func (g *graph) noteFiltering(relations set) {
	for i := range relations.all() {
		g.filtering.Union(relations.first(), i)
	}
}

// connect makes each of some relations a neighbour of each of others.
func (g *graph) connect(some, others set) {
	for i := range some.all() {
		g.relations[i].neighbours |= others &^ only(i)
	}
	for i := range others.all() {
		g.relations[i].neighbours |= some &^ only(i)
	}
}

func (g *graph) estimates(relations set) []*estimate.Relation {
	inputs := make([]*estimate.Relation, 0, relations.size())
	for i := range relations.all() {
		inputs = append(inputs, g.relations[i].Relation)
	}
	return inputs
}

// term returns the index of the term for an expression.
func (g *graph) term(e *expr.Expr, among set) int {
	needs := g.needsOf(e, among)
	if i := slices.IndexFunc(g.terms, func(t term) bool { return t.needs == needs && expr.Equal(t.expr, e) }); i >= 0 {
		return i
	}
	g.terms = append(g.terms, term{expr: e, needs: needs, values: estimate.ValuesOf(e, g.estimates(needs)...)})
	return len(g.terms) - 1
}

func (g *graph) pair(left, right int) pairing {
	return pairing{left: left, right: right, selectivity: estimate.KeySelectivity(g.terms[left].values, g.terms[right].values)}
}

func (g *graph) addInner(join *plan.Join, s step) {
	// The keys are computed on each input by itself, so none of them counts on another having removed rows.
	keys := make([][2]int, len(join.Keys))
	for i, key := range join.Keys {
		keys[i] = [2]int{g.term(key.Left, s.left), g.term(key.Right, s.right)}
	}
	for i, key := range join.Keys {
		g.addEquality(logical.KeyCondition(key), keys[i][0], keys[i][1])
	}
	g.addConditions(join.Residual, s)
}

func (g *graph) addEquality(equality *expr.Expr, left, right int) {
	a, b := &g.terms[left], &g.terms[right]
	g.noteFiltering(a.needs | b.needs)
	if equality.Op == expr.OpEqual && g.canMerge(left, right) {
		g.equalities = append(g.equalities, [2]int{left, right})
		g.equal.Union(left, right)
		return
	}
	key := g.pair(left, right)
	g.connect(g.readBy(a.expr, a.needs), g.readBy(b.expr, b.needs))
	g.conditions = append(g.conditions, condition{expr: equality, needs: a.needs | b.needs, logSelectivity: logOf(key.selectivity), key: &key})
}

// canMerge reports whether two terms can be members of one class. It must hold no two of one relation, as no join would equate those.
func (g *graph) canMerge(left, right int) bool {
	if a, b := g.terms[left].needs, g.terms[right].needs; !a.isSingle() || !b.isSingle() || (a|b)&g.dependents != 0 {
		return false
	}
	var lefts, rights set
	for i := range g.terms {
		if g.equal.Same(i, left) {
			lefts |= g.terms[i].needs
		} else if g.equal.Same(i, right) {
			rights |= g.terms[i].needs
		}
	}
	return lefts&rights == 0
}

func (g *graph) addConditions(predicates []*expr.Expr, s step) {
	among := s.left | s.right
	for _, predicate := range predicates {
		if predicate.Op == expr.OpEqual && !expr.CanFail(predicate) {
			if a, b := g.readBy(predicate.Args[0], among), g.readBy(predicate.Args[1], among); a != 0 && b != 0 && a&b == 0 {
				g.addEquality(predicate, g.term(predicate.Args[0], among), g.term(predicate.Args[1], among))
				continue
			}
		}
		read := g.readBy(predicate, among)
		g.connect(read, read)
		g.noteFiltering(read)
		c := condition{expr: predicate, needs: g.needsOf(predicate, among)}
		if c.needs == 0 {
			c.needs = among
		}
		c.logSelectivity = logOf(estimate.Selectivity([]*expr.Expr{predicate}, g.estimates(read)...))
		g.conditions = append(g.conditions, c)
	}
}

func (g *graph) addDependent(join *plan.Join, s step) {
	r := &g.relations[s.right.first()]
	var read set
	for _, e := range join.Expressions() {
		read, r.needs = read|g.readBy(*e, s.left), r.needs|g.needsOf(*e, s.left)
	}
	if join.Kind == plan.Single {
		r.needs = g.withFiltering(r.needs)
	}
	for _, key := range join.Keys {
		r.keys = append(r.keys, g.pair(g.term(key.Left, s.left), g.term(key.Right, s.right)))
	}
	left := estimate.Product(g.estimates(read)...)
	r.attachment, r.logFactor = join, logOf(max(estimate.JoinRows(join, left, r.Relation), 1)/max(left.Rows, 1))
	r.mirrored = s.mirrored
	g.dependents |= s.right
	g.connect(s.right, read)
	if !join.Kind.YieldsRight() && join.Kind != plan.Mark {
		g.noteFiltering(s.right | read)
	}
}
