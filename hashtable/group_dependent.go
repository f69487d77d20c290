package hashtable

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// nullView stands for NULL. No string has it, as the padding of a view is zero.
var nullView = vector.View{15: 1}

// dependentStrings holds a column of strings that the other keys have so far
// determined, as a customer's number does the name and address. They are left
// out of the packed key: each row's is only compared with its group's.
type dependentStrings struct {
	views    []vector.View // by group
	heap     compute.StringHeap
	nullable bool

	flat        vector.Vector
	rows, found []vector.View
}

func (d *dependentStrings) reset() {
	d.views = d.views[:0]
	d.heap.Free()
}

// agree keeps the strings of the groups that are new, and reports whether every row has its group's.
func (d *dependentStrings) agree(v *vector.Vector, groups []int32, count int) (_ bool, err error) {
	v = compute.Flatten(&d.flat, v)
	rows := vector.Values[vector.View](v)
	if v.Valid != nil {
		d.rows, d.nullable = append(d.rows[:0], rows...), true
		rows = d.rows
		for row := range v.Valid.Unset(v.Len) {
			rows[row] = nullView
		}
	}
	next := int32(len(d.views))
	if d.views, err = memory.Grow(d.heap.Account, d.views, count); err != nil {
		return false, err
	}
	kernels.PrefetchStrings(rows, v.Buffers)
	for row := 0; int(next) < count; row++ {
		if groups[row] != next {
			continue
		}
		if d.views[next], err = d.heap.Add(&rows[row], v.Buffers); err != nil {
			return false, err
		}
		next++
	}
	d.found = vector.Resize(d.found, len(rows))
	kernels.Gather(memory.Cast[byte](d.found), memory.Cast[byte](d.views), viewBytes, groups)
	kernels.PrefetchStrings(d.found, d.heap.Buffers)
	for i := range rows {
		switch ours, theirs := &d.found[i], &rows[i]; {
		case ours.Head() != theirs.Head():
			return false, nil
		case ours.Len() <= vector.MaxInline:
			if ours.Tail() != theirs.Tail() {
				return false, nil
			}
		case !sameLongString(theirs.Bytes(v.Buffers), ours.Bytes(d.heap.Buffers)):
			return false, nil
		}
	}
	return true, nil
}

func (d *dependentStrings) load(out *vector.Vector, groups []int32) {
	out.Reset(vector.KindView, len(groups))
	kernels.Gather(out.Data, memory.Cast[byte](d.views), viewBytes, groups)
	out.Buffers = d.heap.Buffers
	for i, views := 0, vector.Values[vector.View](out); d.nullable && i < len(views); i++ {
		if views[i] == nullView {
			views[i] = vector.View{}
			out.SetNull(i)
		}
	}
}

// checkDependents reports whether a batch agrees with every dependent column.
// If not, it takes back the batch's new groups and makes such a column part of the key.
func (t *GroupTable) checkDependents(keys []*vector.Vector, groupsBefore int) (bool, error) {
	for i := range t.columns {
		c := &t.columns[i]
		if c.dependent == nil {
			continue
		}
		agrees, err := c.dependent.agree(keys[i], t.ids, t.Len())
		if err != nil {
			return false, err
		}
		if agrees {
			continue
		}
		t.table.len, t.stale = groupsBefore, true
		for k := range t.columns {
			if d := t.columns[k].dependent; d != nil {
				d.views = d.views[:groupsBefore]
			}
		}
		return false, t.makeIndependent(c)
	}
	return true, nil
}

// makeIndependent numbers a dependent column's strings, and adds the numbers to the stored keys.
func (t *GroupTable) makeIndependent(c *groupColumn) (err error) {
	d, table := c.dependent, &t.table
	c.dependent, c.strings = nil, newStringTable(table.account, table.hasher.weaken)
	defer func() {
		memory.Free(table.account, d.views)
		d.heap.Free()
	}()
	if t.Len() == 0 {
		return nil
	}
	numbers, err := memory.Alloc[int32](table.account, t.Len())
	defer memory.Free(table.account, numbers)
	table.eachPiece(0, func(ids []int32) {
		if d.load(&d.flat, ids); err == nil {
			err = c.strings.find(numbers[ids[0]:][:len(ids)], &d.flat)
		}
	})
	if err != nil {
		return err
	}
	t.oldFields = append(t.oldFields[:0], t.fields...)
	value, null := &c.fields[valueField], &c.fields[nullField]
	if value.holdCodes(vector.Between(0, int64(c.strings.table.len-1))); d.nullable {
		null.bits = 1
	}
	if err := t.relayOut(); err != nil {
		return err
	}
	for group, number := range numbers {
		if key := table.keys[group*table.width:]; d.views[group] == nullView {
			key[null.word] |= 1 << null.shift
		} else {
			key[value.word] |= uint64(number) << value.shift
		}
	}
	return nil
}
