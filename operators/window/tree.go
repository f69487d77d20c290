package window

import (
	"sync"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/pipeline"
)

// leafRows trades the size of a tree against the rows at each end of a range that it does not cover.
const leafRows = 32

// mostRowsWithoutTree is the widest frame that is cheaper to go through than to look up in a tree.
const mostRowsWithoutTree = 4 * leafRows

// A tree holds the states of blocks of a sequence of members. Node 1 is the root,
// node i has the children 2i and 2i+1, and the leaves are the second half.
type tree struct {
	sequence []int32 // nil for all members in order
	leaves   int32
	states   *aggregate.States
}

func (a *aggregation) newTree(sequence []int32, length int) (*tree, error) {
	env := a.table.env
	t := &tree{sequence: sequence, leaves: int32(length / leafRows), states: a.program.NewStates(env.Memory)}
	if err := t.states.Grow(2 * int(t.leaves)); err != nil {
		return nil, err
	}
	var lock sync.Mutex
	workers := make(pipeline.PerWorker[rangeAdder], env.Threads)
	err := env.ParallelRange(int(t.leaves), taskRows/leafRows, func(worker, start, end int) error {
		if workers[worker] == nil {
			workers[worker] = a.newRangeAdder(&tree{sequence: sequence})
		}
		c := workers[worker]
		c.pieces.reset()
		for leaf := start; leaf < end; leaf++ {
			c.pieces.add(int32(leaf-start), int32(leaf*leafRows), int32((leaf+1)*leafRows))
		}
		if err := c.addPieces(end - start); err != nil {
			return err
		}
		lock.Lock()
		defer lock.Unlock()
		return t.states.Combine(compute.Sequence(nil, int(t.leaves)+start, end-start), c.states, compute.Identity(end-start))
	})
	if err != nil {
		return nil, err
	}
	return t, t.fillParents()
}

func (t *tree) fillParents() error {
	var children pairs
	for node := 2*t.leaves - 1; node > 1; node-- {
		if children.add(node/2, node); len(children.into) == taskRows || node == 2 {
			if err := t.states.Combine(children.into, t.states, children.from); err != nil {
				return err
			}
			children.reset()
		}
	}
	return t.states.Seal()
}

// A rangeAdder aggregates pieces of a tree's sequence. The tree may have no leaves.
type rangeAdder struct {
	*accumulator
	tree    *tree
	pieces  pieces
	nodes   pairs
	members []int32
}

func (a *aggregation) newRangeAdder(t *tree) *rangeAdder {
	return &rangeAdder{accumulator: a.newAccumulator(), tree: t}
}

// addPieces makes the given number of groups of the pieces, which it uses up.
func (c *rangeAdder) addPieces(groups int) error {
	if err := c.restart(groups); err != nil {
		return err
	}
	if c.tree.leaves > 0 {
		c.nodes.reset()
		for i, start := range c.pieces.starts {
			if c.pieces.ends[i]-start >= 2*leafRows {
				c.cover(i)
			}
		}
		if len(c.nodes.into) > 0 {
			if err := c.states.Combine(c.nodes.into, c.tree.states, c.nodes.from); err != nil {
				return err
			}
		}
	}
	return c.expand(c.pieces, func(groups, places []int32) error {
		if c.tree.sequence != nil {
			places = gather(&c.members, c.tree.sequence, places)
		}
		return c.add(groups, places)
	})
}

// cover replaces a piece by the nodes that lie within it and by what is left at its ends.
func (c *rangeAdder) cover(piece int) {
	p, leaves := &c.pieces, c.tree.leaves
	group, end := p.groups[piece], p.ends[piece]
	low, high := (p.starts[piece]+leafRows-1)/leafRows, end/leafRows
	p.ends[piece] = low * leafRows
	p.add(group, high*leafRows, end)
	for low, high = low+leaves, high+leaves; low < high; low, high = (low+1)/2, high/2 {
		if low%2 == 1 {
			c.nodes.add(group, low)
		}
		if high%2 == 1 {
			c.nodes.add(group, high-1)
		}
	}
}
