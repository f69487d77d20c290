package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// What a picker knows of a group. During an update, a positive number is one more than the batch's best row.
const (
	pickedNone   = 0
	pickedStored = -1
)

// A picker keeps the row of each group that comes first in an order. Its first column is the result.
type picker struct {
	perGroup[int32]
	order   []orderKey
	columns []cells
	stored  []*vector.Vector // of columns

	keys           []*vector.Vector // of the batch, for the columns that order names
	changed, rows  []int32
	gathered, flat vector.Vector
}

func newPicker(spec *stateSpec, account *memory.Account) *picker {
	p := &picker{perGroup: perGroup[int32]{account: account}, order: spec.order, keys: make([]*vector.Vector, len(spec.inputs))}
	p.columns, p.stored = newColumns(spec, account)
	return p
}

func (p *picker) resize(n int) error {
	for i := range p.columns {
		if err := p.columns[i].resize(n); err != nil {
			return err
		}
	}
	return p.perGroup.resize(n)
}

// update finds each group's best row first, so that it copies at most one row for each group and batch.
func (p *picker) update(in *rows) error {
	for _, key := range p.order {
		p.keys[key.column] = in.as(key.column, p.stored[key.column].Kind)
	}
	p.changed = p.changed[:0]
	if in.spec.kind == stateFirst && len(p.order) == 1 {
		p.chooseEarliest(in.groups())
	} else {
		p.choose(in.groups())
	}
	if len(p.changed) == 0 {
		return nil
	}
	p.rows = vector.Resize(p.rows, len(p.changed))
	for i, group := range p.changed {
		p.rows[i], p.states[group] = p.states[group]-1, pickedStored
	}
	for i := range p.columns {
		compute.Gather(&p.gathered, in.column(i), p.rows)
		values := compute.Convert(&p.flat, &p.gathered, p.stored[i].Kind)
		if err := p.columns[i].copyRows(p.changed, values, compute.Identity(len(p.rows))); err != nil {
			return err
		}
	}
	return p.compact()
}

func (p *picker) choose(groups []int32) {
	for i, group := range groups {
		switch row, best := int32(i), p.states[group]; {
		case best > 0:
			if compareRows(p.order, p.keys, row, p.keys, best-1) < 0 {
				p.states[group] = row + 1
			}
		case best == pickedNone || compareRows(p.order, p.keys, row, p.stored, group) < 0:
			p.states[group], p.changed = row+1, append(p.changed, group)
		}
	}
}

// chooseEarliest is choose for an order by position alone.
func (p *picker) chooseEarliest(groups []int32) {
	column := p.order[0].column
	positions, stored := vector.Values[vector.Int128](p.keys[column]), vector.Values[vector.Int128](p.stored[column])
	for i, group := range groups {
		switch best := p.states[group]; {
		case best > 0:
			if positions[i].Compare(positions[best-1]) < 0 {
				p.states[group] = int32(i) + 1
			}
		case best == pickedNone || positions[i].Compare(stored[group]) < 0:
			p.states[group], p.changed = int32(i)+1, append(p.changed, group)
		}
	}
}

func (p *picker) combine(into []int32, from accumulator, groups []int32) error {
	other := from.(*picker)
	for i, group := range into {
		if other.states[groups[i]] == pickedNone ||
			p.states[group] == pickedStored && compareRows(p.order, other.stored, groups[i], p.stored, group) >= 0 {
			continue
		}
		p.states[group] = pickedStored
		for k := range p.columns {
			if err := p.columns[k].copyRows(into[i:i+1], other.stored[k], groups[i:i+1]); err != nil {
				return err
			}
		}
	}
	return p.compact()
}

func (p *picker) compact() error {
	for i := range p.columns {
		if err := p.columns[i].compact(); err != nil {
			return err
		}
	}
	return nil
}

func (p *picker) read(r *Reader, out *vector.Vector) error {
	return r.gather(out, p.stored[0], r.groups)
}
