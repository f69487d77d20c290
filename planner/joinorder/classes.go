package joinorder

import (
	"cmp"
	"math"
	"slices"

	"github.com/oribi-db/oribi/planner/estimate"
	"github.com/oribi-db/oribi/planner/logical"
)

// A class holds terms, each of a different relation, that are all equal in the
// region's result. Any two trees that hold a member each can be joined on it.
type class struct {
	members   []member // the smallest domain first
	relations set
	// pairs holds the selectivity of each two members, once it has been needed.
	pairs []pairSelectivity
}

type member struct {
	term     int
	relation set
	logValid float64 // of the share that is not NULL
}

type pairSelectivity struct{ share, log float64 }

// A correlation corrects the estimate of two relations that are joined on several keys, or of three of which one narrows the keys between the others.
type correlation struct {
	relations set
	// Of the correlations in one group only the strongest that applies counts: the others follow from it.
	group     int
	logFactor float64
}

func (g *graph) formClasses() {
	places := make([]int, len(g.terms)) // one more than the index of the class that a term stands for
	merged := make([]bool, len(g.terms))
	for _, equality := range g.equalities {
		merged[equality[0]], merged[equality[1]] = true, true
	}
	for i := range g.terms {
		if !merged[i] {
			continue
		}
		t, place := &g.terms[i], &places[g.equal.Find(i)]
		if *place == 0 {
			g.classes = append(g.classes, class{})
			*place = len(g.classes)
		}
		c := &g.classes[*place-1]
		c.members = append(c.members, member{term: i, relation: t.needs, logValid: logOf(1 - t.values.NullShare)})
		c.relations |= t.needs
	}
	for i := range g.classes {
		c := &g.classes[i]
		slices.SortStableFunc(c.members, func(a, b member) int {
			return cmp.Compare(g.terms[a.term].values.Domain, g.terms[b.term].values.Domain)
		})
		c.pairs = make([]pairSelectivity, len(c.members)*len(c.members))
		g.connect(c.relations, c.relations)
	}
}

func logOf(x float64) float64 { return math.Log(max(x, 1/estimate.MaxRows)) }

// selectivity returns that of two members of a class, by their position.
func (g *graph) selectivity(c *class, a, b int) pairSelectivity {
	pair := &c.pairs[min(a, b)*len(c.members)+max(a, b)]
	if pair.share == 0 {
		pair.share = g.pair(c.members[a].term, c.members[b].term).selectivity
		pair.log = logOf(pair.share)
	}
	return *pair
}

// memberIn returns the position of the first member that is among some relations.
func (c *class) memberIn(relations set) int {
	for i := range c.members {
		if c.members[i].relation&relations != 0 {
			return i
		}
	}
	return -1
}

func (g *graph) numberChannels() {
	var equated logical.Classes[int]
	for _, equality := range g.equalities {
		equated.Union(equality[0], equality[1])
	}
	for i := range g.conditions {
		if key := g.conditions[i].key; key != nil {
			equated.Union(key.left, key.right)
		}
	}
	for i := range g.dependents.all() {
		for _, key := range g.relations[i].keys {
			equated.Union(key.left, key.right)
		}
	}
	channels := 0
	for i := range g.terms {
		if first := equated.Find(i); first < i {
			g.terms[i].channel = g.terms[first].channel
		} else {
			g.terms[i].channel, channels = channels, channels+1
		}
	}
}

func (g *graph) findCorrelations() {
	if len(g.classes) < 2 {
		return
	}
	for later := range g.relations {
		var once, twice set
		for i := range g.classes {
			if relations := g.classes[i].relations; relations.has(later) {
				once, twice = once|relations, twice|once&relations
			}
		}
		for earlier := range (twice & below(later)).all() {
			g.correlations = append(g.correlations, g.correlate(earlier, later))
		}
	}
	for i := range g.relations {
		if narrowing, part := g.narrowest(i); narrowing != nil {
			g.correlateWithin(narrowing, only(i), part)
		}
	}
	const negligibleLog = 0.1
	g.correlations = slices.DeleteFunc(g.correlations, func(c correlation) bool { return c.logFactor < negligibleLog })
	slices.SortStableFunc(g.correlations, func(a, b correlation) int {
		return cmp.Or(cmp.Compare(a.group, b.group), cmp.Compare(b.logFactor, a.logFactor))
	})
}

// narrowest returns the class whose range leaves the least of a relation, if any leaves little, and that part.
func (g *graph) narrowest(relation int) (narrowing *class, part *estimate.Relation) {
	whole := g.relations[relation].Relation
	part = whole
	for i := range g.classes {
		c := &g.classes[i]
		if own := c.memberIn(only(relation)); own > 0 {
			if within := whole.Within(g.terms[c.members[own].term].expr, g.terms[c.members[0].term].values); within.Rows < part.Rows {
				narrowing, part = c, within
			}
		}
	}
	return narrowing, part
}

// correlateWithin corrects the other joins of a relation, of which only a part can match the first member of a class.
func (g *graph) correlateWithin(narrowing *class, relation set, part *estimate.Relation) {
	for i := range g.classes {
		c := &g.classes[i]
		if c == narrowing || c.relations&relation == 0 {
			continue
		}
		own, other := c.memberIn(relation), c.memberIn(^relation)
		narrowed := estimate.KeySelectivity(part.Values(g.terms[c.members[own].term].expr), g.terms[c.members[other].term].values)
		g.correlations = append(g.correlations, correlation{
			relations: narrowing.members[0].relation | relation | c.members[other].relation, group: setSize + relation.first(),
			logFactor: logOf(narrowed) - g.selectivity(c, own, other).log,
		})
	}
}

func (g *graph) correlate(earlier, later int) correlation {
	both := only(earlier) | only(later)
	var lefts, rights []estimate.Values
	for i := range g.classes {
		if c := &g.classes[i]; c.relations.covers(both) {
			lefts = append(lefts, g.terms[c.members[c.memberIn(only(earlier))].term].values)
			rights = append(rights, g.terms[c.members[c.memberIn(only(later))].term].values)
		}
	}
	return correlation{relations: both, group: later, logFactor: logOf(estimate.KeyCorrelation(lefts, rights))}
}

// rows estimates the result of joining two or more relations, which is the same in
// every order. It adds up logarithms, as the product of the sizes alone may not fit a float.
func (g *graph) rows(relations set) float64 {
	var sum float64
	for i := range relations.all() {
		sum += g.relations[i].logFactor
	}
	for i := range g.classes {
		if c := &g.classes[i]; (c.relations & relations).size() > 1 {
			sum += g.logSelectivity(c, relations)
		}
	}
	for i := range g.conditions {
		if c := &g.conditions[i]; relations.covers(c.needs) {
			sum += c.logSelectivity
		}
	}
	corrected := -1
	for _, c := range g.correlations {
		if c.group != corrected && relations.covers(c.relations) {
			sum, corrected = sum+c.logFactor, c.group
		}
	}
	return min(max(math.Exp(sum), 1), estimate.MaxRows)
}

// logSelectivity matches each member among some relations with the one of the smallest domain.
func (g *graph) logSelectivity(c *class, relations set) float64 {
	anchor := c.memberIn(relations)
	sum := c.members[anchor].logValid
	for i := anchor + 1; i < len(c.members); i++ {
		if c.members[i].relation&relations != 0 {
			sum += c.members[i].logValid + g.selectivity(c, anchor, i).log
		}
	}
	return sum
}
