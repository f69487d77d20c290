package groupby

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// separate divides the groups of parts into spans whose keys no other part has, and
// spans that may share some. It needs a key column that ascends in every part, as
// when the input is sorted by it, and reports false if there is none that leaves little shared.
func separate(parts []*part, columns int) (own, shared []span, ok bool) {
	for column := range columns {
		cursors, total := make([]cursor, 0, len(parts)), 0
		for _, p := range parts {
			if key := p.table.Ascending(column); key != nil {
				cursors, total = append(cursors, cursor{span: p.whole(), key: key}), total+p.table.Len()
			}
		}
		if len(cursors) < len(parts) {
			continue
		}
		if own, shared, ok = separateAlong(cursors, total); ok {
			break
		}
	}
	return own, shared, ok
}

// A cursor is the groups of a part that are left.
type cursor struct {
	span
	key func(group int) int64
}

func (c *cursor) head() int64 { return c.key(c.start) }

// takeThrough removes and returns the groups whose key is at most last.
func (c *cursor) takeThrough(last int64) span {
	taken := c.span
	c.start += sort.Search(c.end-c.start, func(i int) bool { return c.key(c.start+i) > last })
	taken.end = c.start
	return taken
}

func separateAlong(cursors []cursor, total int) (own, shared []span, ok bool) {
	// A span costs about as much as merging this many groups.
	const spanCost = 32
	for budget := total / 4; len(cursors) > 0; budget -= spanCost {
		if budget < 0 {
			return nil, nil, false
		}
		slices.SortFunc(cursors, func(a, b cursor) int { return cmp.Compare(a.head(), b.head()) })
		switch least := cursors[0].head(); {
		case len(cursors) == 1:
			own = append(own, cursors[0].takeThrough(math.MaxInt64))
		case least < cursors[1].head():
			own = append(own, cursors[0].takeThrough(cursors[1].head()-1))
		default:
			for i := 0; i < len(cursors) && cursors[i].head() == least; i++ {
				taken := cursors[i].takeThrough(least)
				shared, budget = append(shared, taken), budget-(taken.end-taken.start)
			}
			if budget < 0 {
				return nil, nil, false
			}
		}
		cursors = slices.DeleteFunc(cursors, func(c cursor) bool { return c.start == c.end })
	}
	return own, shared, true
}
