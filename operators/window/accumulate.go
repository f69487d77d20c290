package window

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/vector"
)

// pieces are ranges of members, each of which is to be added to a group.
type pieces struct{ groups, starts, ends []int32 }

func (p *pieces) reset() { p.groups, p.starts, p.ends = p.groups[:0], p.starts[:0], p.ends[:0] }

func (p *pieces) add(group, start, end int32) {
	p.groups, p.starts, p.ends = append(p.groups, group), append(p.starts, start), append(p.ends, end)
}

// setFrames makes a group of each so many consecutive ranges.
func (p *pieces) setFrames(starts, ends []int32, parts int) {
	p.reset()
	for group := range len(starts) / parts {
		for i := group * parts; i < (group+1)*parts; i++ {
			p.add(int32(group), starts[i], ends[i])
		}
	}
}

// pairs say which states are to be combined into which.
type pairs struct{ into, from []int32 }

func (p *pairs) reset() { p.into, p.from = p.into[:0], p.from[:0] }

func (p *pairs) add(into, from int32) { p.into, p.from = append(p.into, into), append(p.from, from) }

// An accumulator feeds members of an aggregation to numbered groups, for one worker.
type accumulator struct {
	*aggregation
	states *aggregate.States
	reader aggregate.Reader

	vectors                           []*vector.Vector
	groups, expanded, positions, rows []int32
}

func (a *aggregation) newAccumulator() *accumulator {
	return &accumulator{aggregation: a, states: a.program.NewStates(a.table.env.Memory), vectors: newVectors(len(a.inputs))}
}

// restart leaves the given number of groups, all empty.
func (c *accumulator) restart(groups int) error {
	c.states.Reset()
	return c.states.Grow(groups)
}

// add adds each member to its group.
func (c *accumulator) add(groups, members []int32) error {
	if len(members) == 0 {
		return nil
	}
	positions := c.members.toPositions(&c.positions, members)
	rows := gather(&c.rows, c.table.Rows, positions)
	for i, column := range c.inputs {
		c.table.Store.Loader(column).Load(c.vectors[i], rows)
	}
	return c.states.Update(groups, c.vectors, positions)
}

// expand passes visit the members of pieces with their groups, a batch at a time. It may change the pieces' starts.
func (c *accumulator) expand(p pieces, visit func(groups, members []int32) error) error {
	room := min(vector.DefaultBatchSize, 2*len(c.table.Rows)) + kernels.ExpandSlack
	c.groups, c.expanded = vector.Resize(c.groups, room), vector.Resize(c.expanded, room)
	for next := 0; next < len(p.groups); {
		done, count := kernels.ExpandRuns(c.groups, c.expanded, p.groups[next:], p.starts[next:], p.ends[next:])
		if err := visit(c.groups[:count], c.expanded[:count]); err != nil {
			return err
		}
		if err := c.table.env.Check(); err != nil {
			return err
		}
		next += done
	}
	return nil
}

// read fills out with the results of the first groups.
func (c *accumulator) read(out *vector.Vector, groups int) error {
	if err := c.states.Seal(); err != nil {
		return err
	}
	return c.reader.Read(out, c.states, 0, compute.Identity(groups))
}
