package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A pick is what a picker knows of a group's best row.
type pick struct {
	prefix prefix
	row    int32 // pickedNone, pickedStored or, during an update, one more than a row of the batch
}

const (
	pickedNone   = 0
	pickedStored = -1
)

// A picker keeps the row of each group that comes first in an order. Its first column is the result.
type picker struct {
	perGroup[pick]
	order   []orderKey
	columns []cells
	stored  []*vector.Vector // of columns

	// seen marks the entries of a dictionary that the only group has had.
	dict *vector.Dictionary
	seen vector.Bitmap

	keys           []*vector.Vector // of the batch, for the columns that order names
	prefixes       []prefix
	changed, rows  []int32
	gathered, flat vector.Vector
	fresh          vector.Vector
}

func newPicker(spec *stateSpec, account *memory.Account) *picker {
	p := &picker{perGroup: perGroup[pick]{account: account}, order: spec.order, keys: make([]*vector.Vector, len(spec.inputs))}
	p.columns, p.stored = newColumns(spec, account)
	return p
}

func (p *picker) resize(n int) error {
	p.dict = nil
	for i := range p.columns {
		if err := p.columns[i].resize(n); err != nil {
			return err
		}
	}
	return p.perGroup.resize(n)
}

// update finds each group's best row first, so that it copies at most one row for each group and batch.
func (p *picker) update(in *rows) error {
	groups := in.groups()
	if len(p.columns) == 1 && len(p.states) == 1 && in.whole(0).Dict != nil && in.whole(0).Dict.Values.Stable {
		if err := p.keepUnseen(in.column(0)); err != nil || p.fresh.Len == 0 {
			return err
		}
		p.keys[0], groups = compute.Convert(&in.scratch[0].flat, &p.fresh, p.stored[0].Kind), groups[:p.fresh.Len]
	} else {
		for _, key := range p.order {
			p.keys[key.column] = in.as(key.column, p.stored[key.column].Kind)
		}
	}
	if p.choose(groups); len(p.changed) == 0 {
		return nil
	}
	p.rows = vector.Resize(p.rows, len(p.changed))
	for i, group := range p.changed {
		p.rows[i], p.states[group].row = p.states[group].row-1, pickedStored
	}
	for i, values := range p.keys {
		if values == nil {
			values = in.column(i)
		}
		compute.Gather(&p.gathered, values, p.rows)
		if err := p.columns[i].copyRows(p.changed, compute.Convert(&p.flat, &p.gathered, p.stored[i].Kind), compute.Identity(len(p.rows))); err != nil {
			return err
		}
	}
	return p.compact()
}

// keepUnseen sets fresh to the values of a dictionary vector whose codes are new.
func (p *picker) keepUnseen(v *vector.Vector) (err error) {
	if v.Dict != p.dict {
		if p.seen, err = memory.Grow(p.account, p.seen[:0], vector.BitmapWords(v.Dict.Values.Len)); err != nil {
			return err
		}
		p.dict = v.Dict
	}
	p.rows = p.rows[:0]
	for _, code := range compute.Codes(&p.flat, v) {
		if !p.seen.Get(int(code)) {
			p.seen.Set(int(code))
			p.rows = append(p.rows, code)
		}
	}
	compute.Gather(&p.fresh, &v.Dict.Values, p.rows)
	return nil
}

// choose notes each group's best row of the batch, if that beats the stored one, and lists those groups in changed.
func (p *picker) choose(groups []int32) {
	p.changed, p.prefixes = p.changed[:0], vector.Resize(p.prefixes, len(groups))
	p.order[0].prefixes(p.prefixes, p.keys[p.order[0].column])
	states := p.states
	for i, next := range p.prefixes {
		best := &states[groups[i]]
		if next.below(best.prefix) || next == best.prefix && !p.winsTie(i, groups[i]) {
			continue
		}
		if best.row <= 0 {
			p.changed = append(p.changed, groups[i])
		}
		*best = pick{prefix: next, row: int32(i) + 1}
	}
}

// winsTie reports whether a row beats a group's best, which has the same prefix.
func (p *picker) winsTie(row int, group int32) bool {
	switch best := p.states[group].row; {
	case best == pickedNone:
		return true
	case len(p.order) == 1 && holdsAllOf(p.keys[p.order[0].column], row):
		return false
	case best == pickedStored:
		return compareRows(p.order, p.keys, int32(row), p.stored, group) < 0
	default:
		return compareRows(p.order, p.keys, int32(row), p.keys, best-1) < 0
	}
}

func (p *picker) combine(into []int32, from accumulator, groups []int32) error {
	other := from.(*picker)
	for i, group := range into {
		ours, theirs := &p.states[group], other.states[groups[i]]
		if theirs.row == pickedNone || theirs.prefix.below(ours.prefix) ||
			theirs == *ours && compareRows(p.order, other.stored, groups[i], p.stored, group) >= 0 {
			continue
		}
		*ours = theirs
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
