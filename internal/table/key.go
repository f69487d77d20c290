package table

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const maxKeyedRows = math.MaxUint32 - 1

// A keyIndex finds repeated keys. It is a table with linear probing whose slots are 0 or
//
//	| 32 bits of the key's hash | its row + 1 |
//
// Keys are compared where the table holds them. So a slot that a deletion or a failed write
// left behind is harmless: its row is gone, or is past the one being added, or holds a real key.
type keyIndex struct {
	constraint string
	columns    []int
	account    *memory.Account
	seed       uint64

	slots []uint64
	used  int
	end   int64 // it covers the row numbers below this, or is about to
}

func newKeyIndex(constraint string, columns []int, account *memory.Account) *keyIndex {
	return &keyIndex{constraint: constraint, columns: columns, account: account, seed: rand.Uint64()}
}

func (w *write) checkKeys(next *Loaded) error {
	return w.instance.Parallel(len(w.keys), func(_, i int) error {
		if w.base.version != w.version {
			w.keys[i].drop()
		}
		return w.keys[i].extend(w.instance.Context(), next)
	})
}

// renumber follows a deletion, which has given the rows of some segments new numbers.
func (k *keyIndex) renumber(w *write, next *Loaded, fresh []*segment) error {
	if w.base.version != w.version || k.end != w.base.end {
		k.drop()
		return nil
	}
	for _, s := range fresh {
		if err := k.makeRoom(s.rows); err != nil {
			return err
		}
		if err := k.addSegment(next, s, 0); err != nil {
			return err
		}
	}
	k.end = next.end
	return nil
}

func (k *keyIndex) drop() {
	memory.Free(k.account, k.slots)
	k.slots, k.used, k.end = nil, 0, 0
}

// undo goes back to the rows that are numbered below end. If they are the fewer,
// it frees the index, as building it again costs no more than the failed write did.
func (k *keyIndex) undo(end int64) {
	if k.end > 2*end {
		k.drop()
	}
	k.end = min(k.end, end)
}

// extend adds the rows of t that the index lacks, and reports the first repeated key.
func (k *keyIndex) extend(ctx context.Context, t *Loaded) error {
	if t.end > maxKeyedRows {
		return fmt.Errorf("table %q has a %s constraint, so it cannot hold more than %d rows", t.store.Name, k.constraint, int64(maxKeyedRows))
	}
	first := k.end
	err := k.makeRoom(int(t.end - first))
	if err == nil {
		k.end = t.end
	}
	for i := max(t.segmentOf(first), 0); i < t.Morsels() && err == nil; i++ {
		s := t.segment(i)
		err = cmp.Or(k.addSegment(t, s, int(max(first-s.start, 0))), context.Cause(ctx))
	}
	return err
}

// addSegment adds a segment's rows from start on.
func (k *keyIndex) addSegment(t *Loaded, s *segment, start int) error {
	var hasher compute.Hasher
	keys := make([]*vector.Vector, len(k.columns))
	windows := make([]vector.Vector, 2*len(k.columns))
	for ; start < s.rows; start += vector.DefaultBatchSize {
		for i, column := range k.columns {
			keys[i] = &windows[2*i]
			t.slice(keys[i], s, column, start, min(s.rows-start, vector.DefaultBatchSize))
			if t.store.Fields[column].Type == types.Interval {
				keys[i] = intervalLengths(&windows[2*i+1], keys[i])
			}
		}
		if err := k.addAll(t, s.start+int64(start), hasher.Hash(k.seed, keys...), keys); err != nil {
			return err
		}
	}
	return nil
}

// intervalLengths returns what intervals are compared by.
func intervalLengths(out, v *vector.Vector) *vector.Vector {
	out.Reset(vector.KindInt64, v.Len)
	out.Valid = v.Valid
	for row := range v.Len {
		vector.Values[int64](out)[row] = v.Value(row).Int.Hi
	}
	return out
}

func (k *keyIndex) addAll(t *Loaded, first int64, hashes []uint64, keys []*vector.Vector) error {
	nullable := slices.ContainsFunc(keys, func(v *vector.Vector) bool { return v.Valid != nil })
	for i, hash := range hashes {
		if nullable && slices.ContainsFunc(keys, func(v *vector.Vector) bool { return v.IsNull(i) }) {
			continue
		}
		if row := first + int64(i); !k.add(t, hash>>32<<32|uint64(row+1)) {
			return k.duplicateError(t, row)
		}
	}
	return nil
}

func rowOf(entry uint64) int64 { return int64(uint32(entry)) - 1 }

func (k *keyIndex) home(entry uint64) int { return compute.Partition(entry, len(k.slots)) }

func (k *keyIndex) after(slot int) int {
	if slot++; slot < len(k.slots) {
		return slot
	}
	return 0
}

// add adds an entry, unless an earlier row has its key.
func (k *keyIndex) add(t *Loaded, entry uint64) bool {
	slot, present := k.home(entry), false
	for ; k.slots[slot] != 0; slot = k.after(slot) {
		if other := k.slots[slot]; other>>32 == entry>>32 {
			if other < entry && k.sameKey(t, rowOf(other), rowOf(entry)) {
				return false
			}
			present = present || other == entry
		}
	}
	if !present {
		k.slots[slot] = entry
		k.used++
	}
	return true
}

func (k *keyIndex) makeRoom(added int) error {
	if 4*(k.used+added) <= 3*len(k.slots) {
		return nil
	}
	old := k.slots
	slots, err := memory.AllocZeroed[uint64](k.account, min(2*(k.used+added), math.MaxUint32)+8)
	if err != nil {
		return err
	}
	k.slots, k.used = slots, 0
	for _, entry := range old {
		if entry != 0 && rowOf(entry) < k.end {
			slot := k.home(entry)
			for slots[slot] != 0 {
				slot = k.after(slot)
			}
			slots[slot] = entry
			k.used++
		}
	}
	memory.Free(k.account, old)
	return nil
}

func (k *keyIndex) sameKey(t *Loaded, row, otherRow int64) bool {
	for _, column := range k.columns {
		a, b := t.value(row, column), t.value(otherRow, column)
		if t.store.Fields[column].Type == types.Interval {
			a.Int.Lo, b.Int.Lo = 0, 0
		}
		if a.Null || b.Null || a.Compare(b) != 0 {
			return false
		}
	}
	return true
}

// value returns a column of the row with the given number, or NULL if there is no such row.
func (t *Loaded) value(row int64, column int) vector.Value {
	position := t.segmentOf(row)
	if position < 0 || !t.segment(position).holds(row) {
		return vector.NullValue
	}
	var whole vector.Vector
	s := t.segment(position)
	t.slice(&whole, s, column, 0, s.rows)
	return whole.Value(int(row - s.start))
}

func (k *keyIndex) duplicateError(t *Loaded, row int64) error {
	var names, values []string
	for _, column := range k.columns {
		field := t.store.Fields[column]
		names, values = append(names, field.Name), append(values, expr.FormatValue(field.Type, t.value(row, column)))
	}
	return fmt.Errorf("%s constraint failed: duplicate key (%s) = (%s) in table %q",
		k.constraint, strings.Join(names, ", "), strings.Join(values, ", "), t.store.Name)
}
