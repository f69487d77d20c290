package expr

import (
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A guard stands before an operand that is needed for some rows only. A cheap
// operand is computed for all rows anyway; a costly one, for just those if they are few.
type guard struct {
	whole  *node
	narrow *narrowing
}

func guards(nodes []*node) []guard {
	all := make([]guard, len(nodes))
	for i, n := range nodes {
		all[i].whole = n
	}
	return all
}

// nodeFor returns a node whose result is the operand's in the wanted rows, of which there are some.
func (g *guard) nodeFor(wanted vector.Bitmap) *node {
	whole := g.whole
	rows, epoch := whole.scope.batch.Len, whole.scope.epoch
	if !whole.costly || whole.valueEpoch == epoch || whole.truthEpoch == epoch || 2*wanted.Count(rows) > rows || whole.hasTable() {
		return whole
	}
	if g.narrow == nil {
		g.narrow = &narrowing{inner: apart(whole.step)}
		g.narrow.inner.scope.tabulating = whole.scope.tabulating
		g.narrow.node = node{step: &step{source: whole.source, column: manyColumns}, scope: whole.scope, compute: g.narrow.widen}
	}
	g.narrow.wanted = wanted
	return &g.narrow.node
}

// A narrowing computes an operand for some rows, and moves each result to its row's place.
type narrowing struct {
	node
	inner    *node
	wanted   vector.Bitmap
	rows     compute.Rows
	selector compute.Selector
	places   []int32
}

func (n *narrowing) widen() *vector.Vector {
	batch := n.scope.batch
	rows := n.rows.Set(n.wanted, batch.Len)
	n.inner.scope.enter(n.selector.Select(batch, rows))
	n.places = vector.Resize(n.places, batch.Len)
	clear(n.places)
	for place, row := range rows {
		n.places[row] = int32(place)
	}
	compute.Gather(&n.out, n.inner.values(), n.places)
	if failed := n.inner.failed.rows(); failed != nil {
		n.failed.mask = vector.Resize(n.failed.mask, len(n.wanted))
		clear(n.failed.mask)
		for place := range failed.Rows(len(rows)) {
			n.failed.mask.Set(int(rows[place]))
		}
	}
	return &n.out
}
