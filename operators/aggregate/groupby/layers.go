package groupby

import (
	"slices"

	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/plan"
)

// A groupingSet is one list of keys to aggregate by.
type groupingSet struct {
	number int   // among the node's
	keys   []int // indexes into the node's Groups
	// parent is an earlier set that has all of the keys, and whose groups are merged into this one's. If it is absent, the rows are.
	parent int
}

// arrangeSets puts the node's sets in an order in which each can be computed from the smallest possible earlier one.
func arrangeSets(node *plan.Aggregate) []groupingSet {
	lists := node.Sets
	if lists == nil {
		lists = [][]int{make([]int, len(node.Groups))}
		for i := range lists[0] {
			lists[0][i] = i
		}
	}
	sets := make([]groupingSet, len(lists))
	for i, keys := range lists {
		sets[i] = groupingSet{number: i, keys: slices.Compact(slices.Sorted(slices.Values(keys))), parent: absent}
	}
	slices.SortStableFunc(sets, func(a, b groupingSet) int { return len(b.keys) - len(a.keys) })
	for i := range sets {
		for earlier := i - 1; earlier >= 0 && sets[i].parent == absent; earlier-- {
			if !slices.ContainsFunc(sets[i].keys, func(key int) bool { return !slices.Contains(sets[earlier].keys, key) }) {
				sets[i].parent = earlier
			}
		}
	}
	return sets
}

// A layer is the calls that see the same rows. The first layer's see all. Every
// other's are DISTINCT, and see one row for each group and value of their program's inputs.
type layer struct {
	calls   []plan.Call
	program *aggregate.Program
	inputs  []int // where the program's inputs are among the columns of the operator's input
}

// A callPlace says where a call is computed.
type callPlace struct{ layer, call int }

// arrangeCalls divides calls among layers.
func arrangeCalls(calls []plan.Call) (layers []layer, places []callPlace, err error) {
	layers = []layer{{}}
	for _, call := range calls {
		index := 0
		if aggregate.IsDistinct(&call) {
			if call, err = aggregate.NormalizeDistinct(call); err != nil {
				return nil, nil, err
			}
			index = 1 + slices.IndexFunc(layers[1:], func(l layer) bool { return aggregate.SeeSameRows(&l.calls[0], &call) })
			if index == 0 {
				index, layers = len(layers), append(layers, layer{})
			}
		}
		places = append(places, callPlace{layer: index, call: len(layers[index].calls)})
		layers[index].calls = append(layers[index].calls, call)
	}
	for i := 0; i < len(layers) && err == nil; i++ {
		layers[i].program, err = aggregate.Compile(layers[i].calls)
	}
	return layers, places, err
}
