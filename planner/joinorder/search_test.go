package joinorder

import (
	"math/rand/v2"
	"testing"
)

func isConnected(g *graph, relations set) bool {
	reached := only(relations.first())
	for added := reached; added != 0; reached |= added {
		added = g.neighboursOf(reached) & relations
	}
	return reached == relations
}

func TestEnumerationListsEachPairOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		n := 1 + random.IntN(7)
		g := &graph{relations: make([]relation, n)}
		for range random.IntN(n * n) {
			g.connect(only(random.IntN(n)), only(random.IntN(n)))
		}
		missing := map[[2]set]bool{}
		for a := range below(n).subsets() {
			for b := range (below(n) &^ a).subsets() {
				if a.first() < b.first() && isConnected(g, a) && isConnected(g, b) && g.neighboursOf(a)&b != 0 {
					missing[[2]set{a, b}] = true
				}
			}
		}
		e := enumeration{graph: g, room: len(missing), bySize: make([][][2]set, n+1)}
		if !e.run() {
			t.Fatalf("more than the %d pairs of %+v were listed", len(missing), g.relations)
		}
		for _, pairs := range e.bySize {
			for _, pair := range pairs {
				delete(missing, pair)
			}
		}
		if len(missing) > 0 {
			t.Fatalf("the pairs %v of %+v were left out", missing, g.relations)
		}
	}
}

func TestEnumerationGivesUpOnAHugeGraph(t *testing.T) {
	g := &graph{relations: make([]relation, setSize)}
	g.connect(below(setSize), below(setSize))
	if e := (enumeration{graph: g, room: maxPairs, bySize: make([][][2]set, setSize+1)}); e.run() {
		t.Error("all pairs of a clique of 64 fit")
	}
}
