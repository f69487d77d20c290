package joinorder

import "slices"

// sameRows is how close two estimates are when only rounding tells them apart.
const sameRows = 1e-9

// written returns the tree of a fixed region.
func (m *model) written(r *region) *tree {
	var whole *tree
	trees := slices.Clone(m.leaves) // by their first relation
	for _, s := range r.steps {
		whole = m.join(trees[s.left.first()], trees[s.right.first()], m.rows(s.left|s.right))
		trees[s.left.first()] = whole
	}
	return whole
}

// greedy returns Impala's left-deep tree: the relation of the most bytes first, and
// then always the one that gives the fewest rows. Ties keep the written order.
func (m *model) greedy() *tree {
	var whole *tree
	largest := -1.0
	for i, leaf := range m.leaves {
		if bytes := leaf.rows * max(m.relations[i].size, 1); m.dependent(leaf) == nil && bytes > largest {
			whole, largest = leaf, bytes
		}
	}
	for all := below(len(m.leaves)); whole.relations != all; {
		var best merge
		for i := range (all &^ whole.relations).all() {
			best.consider(m, whole, m.leaves[i])
		}
		if m.dependent(best.second) != nil {
			whole = m.cheaperWay(best)
		} else {
			whole = m.join(whole, best.second, best.rows)
		}
	}
	return whole
}

// merged joins trees two at a time, always the two that give the fewest rows. Unlike greedy, it may make a bushy tree.
func (m *model) merged(trees []*tree) *tree {
	for len(trees) > 1 {
		var best merge
		for i, first := range trees {
			for _, second := range trees[i+1:] {
				best.consider(m, first, second)
			}
		}
		trees = best.replaceIn(trees, m.cheaperWay(best))
	}
	return trees[0]
}

// A merge is the best choice so far of two trees to join.
type merge struct {
	first, second *tree
	link          link
	rows          float64
}

// replaceIn puts the join of the two trees in their place.
func (best *merge) replaceIn(trees []*tree, joined *tree) []*tree {
	trees[slices.Index(trees, best.first)] = joined
	return slices.DeleteFunc(trees, func(t *tree) bool { return t == best.second })
}

// A link says how two trees would be joined. A stronger one always wins.
type link uint8

const (
	noLink link = iota
	crossLink
	loopLink
	hashLink
)

func (best *merge) consider(m *model, first, second *tree) {
	if best.link > crossLink && first.neighbours&second.relations == 0 {
		return
	}
	link := m.linkOf(first, second)
	if link == noLink || link < best.link {
		return
	}
	if rows := m.knownRows(first.relations | second.relations); link > best.link || rows < best.rows*(1-sameRows) {
		*best = merge{first: first, second: second, link: link, rows: rows}
	}
}

func (m *model) linkOf(first, second *tree) link {
	switch {
	case !m.canJoin(first, second) && !m.canJoin(second, first):
		return noLink
	case first.neighbours&second.relations == 0:
		return crossLink
	case m.dependent(first) != nil || m.dependent(second) != nil || first.equated&second.relations != 0:
		return hashLink
	}
	link := crossLink
	for i := range m.conditions {
		if c := &m.conditions[i]; isDue(c, first, second) {
			if _, isKey := m.asKey(c, first.relations, second.relations); isKey {
				return hashLink
			}
			link = loopLink
		}
	}
	return link
}

// cheaperWay joins two trees with whichever of them as the build side costs less.
func (m *model) cheaperWay(pair merge) *tree {
	var best *tree
	for _, sides := range [...][2]*tree{{pair.first, pair.second}, {pair.second, pair.first}} {
		if m.canJoin(sides[0], sides[1]) {
			if t := m.join(sides[0], sides[1], pair.rows); best == nil || t.cost < best.cost {
				best = t
			}
		}
	}
	return best
}

// knownRows is rows, worked out once for each set.
func (m *model) knownRows(relations set) float64 {
	rows, known := m.rowsBySet[relations]
	if !known {
		rows = m.rows(relations)
		m.rowsBySet[relations] = rows
	}
	return rows
}
