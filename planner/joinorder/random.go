package joinorder

import (
	"math/rand/v2"
	"slices"
)

// random returns a tree in a random order, with as few cross products as any. It tells how
// good the chosen order is, and lets tests reach every legal one.
func (m *model) random(source *rand.Rand) *tree {
	// Most joins build on the better side, or hardly any tree would be a fair rival.
	const oneBlindChoiceIn = 4
	trees := slices.Clone(m.leaves)
	for len(trees) > 1 {
		source.Shuffle(len(trees), func(i, j int) { trees[i], trees[j] = trees[j], trees[i] })
		var pick merge
		for i, first := range trees {
			for _, second := range trees[i+1:] {
				if link := m.linkOf(first, second); link > pick.link {
					pick = merge{first: first, second: second, link: link}
				}
			}
		}
		pick.rows = m.rows(pick.first.relations | pick.second.relations)
		joined := m.cheaperWay(pick)
		if source.IntN(oneBlindChoiceIn) == 0 && m.canJoin(pick.first, pick.second) {
			joined = m.join(pick.first, pick.second, pick.rows)
		}
		trees = pick.replaceIn(trees, joined)
	}
	return trees[0]
}
