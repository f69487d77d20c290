package groupby

import (
	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/vector"
)

// absent stands for an index of nothing.
const absent = -1

// A part is some of a grouping's groups: their keys, and their states for each of its programs.
type part struct {
	account *memory.Account
	table   *hashtable.GroupTable
	states  []*aggregate.States

	keys   []*vector.Vector
	loaded []vector.Vector
	groups []int32
}

func (g *grouping) newPart() *part {
	account := g.env.Memory.NewPart()
	p := &part{account: account, table: hashtable.NewGroupTable(account, g.kinds), states: make([]*aggregate.States, len(g.programs))}
	for i, program := range g.programs {
		p.states[i] = program.NewStates(account)
	}
	return p
}

func (p *part) reset() {
	p.table.Reset()
	for _, states := range p.states {
		states.Reset()
	}
}

// add aggregates n rows for one program.
func (p *part) add(program, n int, keys, inputs []*vector.Vector) error {
	// Other programs' rows may have brought groups that this one has not seen.
	if err := p.states[program].Grow(p.table.Len()); err != nil {
		return err
	}
	groups, err := p.table.Find(n, keys)
	if err != nil {
		return err
	}
	return p.states[program].Add(groups, p.table.Len(), inputs)
}

// absorb merges some groups of a sealed part, by the given columns of their keys. It takes the states of the first programs.
func (p *part) absorb(from *part, groups []int32, columns []int, programs int) error {
	for _, states := range p.states[:programs] {
		if err := states.Grow(p.table.Len()); err != nil {
			return err
		}
	}
	into, err := p.table.Find(len(groups), p.loadKeys(from, groups, columns))
	for i := 0; i < programs && err == nil; i++ {
		err = p.states[i].Merge(into, p.table.Len(), from.states[i], groups)
	}
	return err
}

// absorbSpan merges a span of the same grouping.
func (p *part) absorbSpan(g *grouping, from span, check func() error) error {
	for start := from.start; start < from.end; start += vector.DefaultBatchSize {
		p.groups = compute.Sequence(p.groups, start, min(vector.DefaultBatchSize, from.end-start))
		if err := check(); err != nil {
			return err
		}
		if err := p.absorb(from.part, p.groups, g.allColumns, len(p.states)); err != nil {
			return err
		}
	}
	return nil
}

// loadKeys returns some columns of another part's keys, in p's scratch.
func (p *part) loadKeys(from *part, groups []int32, columns []int) []*vector.Vector {
	p.keys, p.loaded = vector.Resize(p.keys, len(columns)), vector.Resize(p.loaded, len(columns))
	for i, column := range columns {
		p.keys[i] = &p.loaded[i]
		from.table.Keys(p.keys[i], column, groups)
	}
	return p.keys
}

// seal makes the part ready to be read, by any number of goroutines.
func (p *part) seal() error {
	p.table.Seal()
	for _, states := range p.states {
		if err := states.Grow(p.table.Len()); err != nil {
			return err
		}
		if err := states.Seal(); err != nil {
			return err
		}
	}
	return nil
}

// A span is some consecutive groups of a part.
type span struct {
	*part
	start, end int
}

func (p *part) whole() span { return span{part: p, end: p.table.Len()} }
