package table

import (
	"slices"
	"sync"

	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// indexBytesPerEntry is about what an entry takes in the map, which is on the Go heap.
const indexBytesPerEntry = 48

// A dictionary numbers the distinct strings of a column. Its entries never move
// or change, and are freed only with the table, or by undoing the write that added them.
type dictionary struct {
	account *memory.Account

	mu    sync.RWMutex
	codes *swiss.Map[string, int32] // the keys point into the entries
	entries
	// closed says that the column's strings repeat too little, so later rows are stored as they are.
	closed bool
}

// entries only grow, so a copy marks a state that can be returned to.
type entries struct {
	views      []vector.View
	viewBlocks [][]vector.View // snapshots still read the blocks that views has outgrown
	text       compute.StringHeap
}

func newDictionary(account *memory.Account) *dictionary {
	return &dictionary{account: account, entries: entries{text: compute.StringHeap{Account: account}}}
}

// values returns the entries so far.
func (d *dictionary) values() vector.Vector {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return vector.Vector{
		Kind: vector.KindView, Stable: true, Len: len(d.views),
		Data: memory.Cast[byte](d.views), Buffers: slices.Clip(d.text.Buffers),
	}
}

// lookUp sets codes[row] for each of rows of a flat vector, and adds the strings that are new. It overwrites rows.
func (d *dictionary) lookUp(codes []int32, v *vector.Vector, rows []int32) error {
	if rows = d.findKnown(codes, v, rows); len(rows) == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.codes == nil {
		d.codes = swiss.NewMap[string, int32](0)
	}
	views := vector.Values[vector.View](v)
	for _, row := range rows {
		code, known := d.codes.Get(memory.AsString(views[row].Bytes(v.Buffers)))
		if !known {
			code = int32(len(d.views))
			if err := d.add(&views[row], v.Buffers); err != nil {
				return err
			}
		}
		codes[row] = code
	}
	return nil
}

// findKnown is the part of lookUp that workers do side by side. It returns the rows that are left.
func (d *dictionary) findKnown(codes []int32, v *vector.Vector, rows []int32) []int32 {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.codes == nil {
		return rows
	}
	views, missing := vector.Values[vector.View](v), rows[:0]
	for _, row := range rows {
		code, known := d.codes.Get(memory.AsString(views[row].Bytes(v.Buffers)))
		if codes[row] = code; !known {
			missing = append(missing, row)
		}
	}
	return missing
}

func (d *dictionary) add(text *vector.View, buffers [][]byte) error {
	if len(d.views) == cap(d.views) {
		block, err := memory.Alloc[vector.View](d.account, max(2*len(d.views), 8))
		if err != nil {
			return err
		}
		d.views, d.viewBlocks = append(block[:0], d.views...), append(d.viewBlocks, block)
	}
	view, err := d.text.Add(text, buffers)
	if err != nil {
		return err
	}
	if err := d.account.Reserve(indexBytesPerEntry); err != nil {
		return err
	}
	d.views = append(d.views, view)
	code := len(d.views) - 1
	d.codes.Put(d.key(code), int32(code))
	return nil
}

func (d *dictionary) key(code int) string {
	return memory.AsString(d.views[code].Bytes(d.text.Buffers))
}

// undo drops the entries that were added after mark. No worker may be running.
func (d *dictionary) undo(mark entries) {
	d.account.Release(int64(len(d.views)-len(mark.views)) * indexBytesPerEntry)
	if len(mark.views) == 0 {
		d.codes = nil
	}
	for code := len(mark.views); d.codes != nil && code < len(d.views); code++ {
		d.codes.Delete(d.key(code))
	}
	for _, block := range d.viewBlocks[len(mark.viewBlocks):] {
		memory.Free(d.account, block)
	}
	for _, block := range d.text.Buffers[len(mark.text.Buffers):] {
		memory.Free(d.account, block)
	}
	d.entries = mark
}

// close stops the dictionary from taking entries, and frees its map.
func (d *dictionary) close() {
	d.account.Release(int64(len(d.views)) * indexBytesPerEntry)
	d.codes, d.closed = nil, true
}
