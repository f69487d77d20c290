package hashtable

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// largeTable is the number of groups from which laying keys out anew is worth avoiding.
const largeTable = 4096

// encode turns a batch of keys into t.words, first widening the layout if they do not fit it.
func (t *GroupTable) encode(n int, keys []*vector.Vector) error {
	t.packed = t.packed[:0]
	for i, v := range keys {
		c := &t.columns[i]
		if err := t.chooseStrings(c, v); err != nil {
			return err
		}
		if c.dependent != nil {
			continue
		}
		if err := c.split(v); err != nil {
			return err
		}
		t.packed = append(t.packed, c)
	}
	t.oldFields = append(t.oldFields[:0], t.fields...)
	changed := false
	for _, c := range t.packed {
		changed = c.admit(t.Len() >= largeTable) || changed
	}
	if changed {
		if err := t.relayOut(); err != nil {
			return err
		}
	}
	t.words = vector.Resize(t.words, t.table.width)
	for i := range t.words {
		t.words[i] = vector.Resize(t.words[i], n)
		clear(t.words[i])
	}
	for _, c := range t.packed {
		c.pack(t.words)
	}
	return nil
}

// chooseStrings makes sure that a column of strings is held in a way that can take a batch.
func (t *GroupTable) chooseStrings(c *groupColumn, v *vector.Vector) error {
	switch {
	case c.kind != vector.KindView, c.strings != nil, c.dependent != nil, c.keepsCodes(v), v.Const && v.IsNull(0):
	case len(t.columns) > 1 && t.Len() == 0 && c.dict == nil && v.Dict == nil && c.fields[nullField].bits == 0:
		c.dependent = &dependentStrings{heap: compute.StringHeap{Account: t.table.account}}
	default:
		return t.leaveDictionary(c)
	}
	return nil
}

// relayOut places the fields, which have changed from oldFields, and repacks the stored keys.
func (t *GroupTable) relayOut() error {
	t.usedBits = placeFields(t.usedBits, t.fields)
	old, width := &t.table, len(t.usedBits)
	same := width == old.width
	for i := range t.fields {
		same = same && t.fields[i].sameBits(&t.oldFields[i])
	}
	if t.stale = t.stale || !same || t.form == directForm; same {
		return nil
	}
	keys, err := memory.AllocZeroed[uint64](old.account, old.len*width)
	if err != nil {
		return err
	}
	var buffer [pieceRows]uint64
	old.eachPiece(0, func(ids []int32) {
		values, packed := buffer[:len(ids)], keys[int(ids[0])*width:]
		for i := range t.fields {
			if f := &t.fields[i]; f.bits > 0 {
				t.oldFields[i].load(values, old, ids)
				for k, value := range values {
					packed[k*width+f.word] |= (value - uint64(f.low)) << f.shift
				}
			}
		}
	})
	memory.Free(old.account, old.keys)
	old.keys, old.width = keys, width
	return nil
}

// leaveDictionary gives a column a table of strings, and replaces the codes in the stored keys by its numbers.
// There are no more numbers than codes, so they fit the field.
func (t *GroupTable) leaveDictionary(c *groupColumn) (err error) {
	c.strings = newStringTable(t.table.account, t.table.hasher.weaken)
	if c.dict == nil || t.Len() == 0 {
		c.dict = nil
		return nil
	}
	var buffer [pieceRows]uint64
	var numbers [pieceRows]int32
	var codes vector.Vector
	translate := func(words []uint64) {
		codes.Reset(vector.KindInt32, len(words))
		kernels.ConvertInt64ToInt32(vector.Values[int32](&codes), signed(words))
		if codes.Dict = c.dict; err == nil {
			err = c.strings.find(numbers[:len(words)], &codes)
		}
	}
	translate(buffer[:1]) // so that the filler stays zero
	f, table := &c.fields[valueField], &t.table
	table.eachPiece(0, func(ids []int32) {
		f.load(buffer[:len(ids)], table, ids)
		translate(buffer[:len(ids)])
		for i, id := range ids {
			table.keys[int(id)*table.width+f.word] ^= (buffer[i] ^ uint64(numbers[i])) << f.shift
		}
	})
	c.dict, t.stale = nil, true
	return err
}
