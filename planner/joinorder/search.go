package joinorder

import "slices"

const (
	// A plan that costs less than this, in nanoseconds, is over before a better one could be found.
	negligibleCost = 10_000
	// The search looks at one pair of trees for so many nanoseconds of the best plan so far, within limits.
	costPerPair        = 4000
	minPairs, maxPairs = 128, 12_000
	// Greedy's plan is kept unless another saves this share of its cost.
	worthwhileGain = 0.01
)

// cheapest returns the best tree that can be found in a time that is small beside the query's own.
func (m *model) cheapest() *tree {
	greedy := m.greedy()
	if greedy.cost < negligibleCost {
		return greedy
	}
	best := m.merged(slices.Clone(m.leaves))
	if len(m.leaves) > 2 {
		if searched := m.search(pairLimit(len(m.leaves), min(best.cost, greedy.cost))); searched != nil && searched.cost < best.cost {
			best = searched
		}
	}
	if best.cost < greedy.cost*(1-worthwhileGain) {
		return best
	}
	return greedy
}

// pairLimit is also cubic in the relations, which admits any star of up to 10 but no large clique, where merging does as well.
func pairLimit(relations int, cost float64) int {
	return max(minPairs, int(min(cost/costPerPair, float64(3*relations*relations*relations), maxPairs)))
}

// search finds the cheapest tree of each connected set of relations from those of its
// parts, smaller sets first. It returns nil if there are more than limit pairs of parts.
func (m *model) search(limit int) *tree {
	e := enumeration{graph: m.graph, room: limit, bySize: make([][][2]set, len(m.leaves)+1)}
	if !e.run() {
		return nil
	}
	best := make(map[set]*tree, 4*len(m.leaves))
	for _, leaf := range m.leaves {
		best[leaf.relations] = leaf
	}
	for _, pairs := range e.bySize {
		for _, pair := range pairs {
			if a, b := best[pair[0]], best[pair[1]]; a != nil && b != nil {
				whole := best[pair[0]|pair[1]]
				if improved := m.improve(m.improve(whole, a, b), b, a); improved != whole {
					best[improved.relations] = improved
				}
			}
		}
	}
	// What no condition connects, or no join may, is left to be merged.
	var parts []*tree
	for rest := below(len(m.leaves)); rest != 0; {
		component := m.component(rest.first())
		if rest &^= component; best[component] != nil {
			parts = append(parts, best[component])
			continue
		}
		for i := range component.all() {
			parts = append(parts, m.leaves[i])
		}
	}
	return m.merged(parts)
}

// improve returns the cheaper of the best tree so far, which it may overwrite, and the join of two others.
func (m *model) improve(best, probe, build *tree) *tree {
	switch {
	case !m.canJoin(probe, build):
		return best
	case best == nil:
		return m.join(probe, build, m.rows(probe.relations|build.relations))
	case build.cost+build.rows*keySetBuildCost+best.rows*outputCost >= best.cost:
		return best
	}
	var t tree
	m.describe(&t, probe, build, best.rows)
	if t.cost, _ = m.costJoin(&t); t.cost < best.cost {
		*best = t
	}
	return best
}

func (g *graph) neighboursOf(relations set) (neighbours set) {
	for i := range relations.all() {
		neighbours |= g.relations[i].neighbours
	}
	return neighbours &^ relations
}

func (g *graph) component(relation int) set {
	component := only(relation)
	for added := component; added != 0; component |= added {
		added = g.neighboursOf(component)
	}
	return component
}

// An enumeration lists, once each, the pairs of connected sets that are neighbours
// and share no relation, as in Moerkotte and Neumann's DPccp.
type enumeration struct {
	*graph
	room   int
	bySize [][][2]set // by the size of the two sets together
}

// run reports whether there was room for all pairs.
func (e *enumeration) run() bool {
	for i := range e.relations {
		if !e.grow(only(i), below(i+1), e.pairUp) {
			return false
		}
	}
	return true
}

// grow visits a connected set and every larger one that adds none of the excluded relations, until visit returns false.
func (e *enumeration) grow(connected, excluded set, visit func(set) bool) bool {
	if !visit(connected) {
		return false
	}
	neighbours := e.neighboursOf(connected) &^ excluded
	for added := range neighbours.subsets() {
		if !e.grow(connected|added, excluded|neighbours, visit) {
			return false
		}
	}
	return true
}

// pairUp lists the partners of a set that hold only relations after its first.
func (e *enumeration) pairUp(first set) bool {
	add := func(second set) bool {
		size := (first | second).size()
		e.bySize[size] = append(e.bySize[size], [2]set{first, second})
		e.room--
		return e.room >= 0
	}
	excluded := first | below(first.first())
	neighbours := e.neighboursOf(first) &^ excluded
	for i := range neighbours.all() {
		if !e.grow(only(i), excluded|neighbours&below(i+1), add) {
			return false
		}
	}
	return true
}
