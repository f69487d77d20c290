package hashtable

import (
	"bytes"
	"encoding/binary"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A Prober looks keys up in a join table, from one goroutine. Its results last until its next call.
// Keys must have the SQL types of the table's, in any form and width.
type Prober struct {
	table   *JoinTable
	encoder *keyEncoder
	memo    compute.Memo
	rows    compute.Rows
	flat    vector.Vector
	mask    vector.Bitmap

	ids, homes, mismatches []int32
}

// NewProber returns a prober.
func (t *JoinTable) NewProber() *Prober { return &Prober{table: t, encoder: newKeyEncoder(t.layout)} }

// Lookup returns the id of each key, which is negative if the key is not in the table.
func (p *Prober) Lookup(keys ...*vector.Vector) []int32 {
	p.ids = vector.Resize(p.ids, keys[0].Len)
	if len(keys) == 1 && keys[0].Dict != nil && !p.table.layout.fields[0].keepsNull {
		byEntry := func(ids []int32, values *vector.Vector) { p.lookup(ids, []*vector.Vector{values}) }
		if p.memo.Lookup(p.ids, keys[0], byEntry) {
			return p.ids
		}
	}
	p.lookup(p.ids, keys)
	return p.ids
}

// Contains returns a bit for each key: whether it is in the table.
func (p *Prober) Contains(keys ...*vector.Vector) vector.Bitmap {
	set := p.table.set
	if set == nil {
		return p.maskOf(p.Lookup(keys...))
	}
	p.mask = vector.Resize(p.mask, vector.BitmapWords(keys[0].Len))
	if p.table.layout.fields[0].form == rawKey {
		key := compute.Flatten(&p.flat, keys[0])
		compute.Members(p.mask, key, set.Bits, set.Range)
		p.mask.And(key.Valid)
		return p.mask
	}
	p.ids = vector.Resize(p.ids, keys[0].Len)
	p.offsets(p.ids, keys, set.Range)
	kernels.TestBits(p.mask, set.Bits, p.ids)
	return p.mask
}

func (p *Prober) maskOf(ids []int32) vector.Bitmap {
	p.mask = vector.Resize(p.mask, vector.BitmapWords(len(ids)))
	kernels.NonNegative(p.mask, ids)
	return p.mask
}

func (p *Prober) lookup(ids []int32, keys []*vector.Vector) {
	switch {
	case p.table.Len() == 0:
		for i := range ids {
			ids[i] = absent
		}
	case p.table.set != nil:
		p.lookupDirect(ids, keys)
	default:
		p.lookupSwiss(ids, keys)
	}
}

// offsets sets each key's distance from the least in bounds, or absent.
func (p *Prober) offsets(offsets []int32, keys []*vector.Vector, bounds vector.Range) {
	if p.table.layout.fields[0].form == rawKey {
		compute.Offsets(offsets, compute.Flatten(&p.flat, keys[0]), bounds)
		return
	}
	p.encoder.encode(keys)
	kernels.OffsetsInt64(offsets, signed(p.encoder.encoded[0]), bounds.Min, bounds.Max)
	p.dropUnmatchable(offsets)
}

func (p *Prober) dropUnmatchable(ids []int32) {
	for row := range p.encoder.valid.Unset(len(ids)) {
		ids[row] = absent
	}
}

func (p *Prober) lookupDirect(ids []int32, keys []*vector.Vector) {
	t := p.table
	p.offsets(ids, keys, t.set.Range)
	if t.ranks != nil {
		kernels.RankBits(ids, t.set.Bits, t.ranks)
	}
}

func (p *Prober) lookupSwiss(ids []int32, keys []*vector.Vector) {
	t, encoder := p.table, p.encoder
	encoder.encode(keys)
	hashes := encoder.hashKeys()
	p.homes = vector.Resize(p.homes, len(ids))
	t.locate(p.homes, hashes)
	kernels.MatchTags(ids, t.groups, p.homes, hashes)
	p.dropUnmatchable(ids)

	candidates := p.rows.NonNegative(ids)
	p.mismatches = vector.Resize(p.mismatches, len(candidates))
	for i, words := range encoder.encoded {
		for _, row := range kernels.Mismatches(p.mismatches, candidates, ids, words, t.store.Data[8*i:], t.store.Stride, i == 0) {
			ids[row] = p.search(row, hashes[row])
		}
	}
	if len(t.hashedStrings) > 0 {
		p.verifyStrings(ids, hashes)
	}
}

// verifyStrings compares the bytes of the keys whose words are equal.
func (p *Prober) verifyStrings(ids []int32, hashes []uint64) {
	rows := p.rows.NonNegative(ids)
	if len(rows) == 0 {
		return
	}
	found := p.mismatches[:len(rows)]
	compute.GatherRows(found, ids, rows)
	for column := range p.table.hashedStrings {
		p.table.store.Loader(column).Load(&p.flat, found) // only to fetch the strings into the cache, all at once
	}
	for i, row := range rows {
		if !p.sameStrings(row, found[i]) {
			ids[row] = p.search(row, hashes[row])
		}
	}
}

// locate finds the home group of each hash.
func (t *JoinTable) locate(homes []int32, hashes []uint64) {
	partitions := t.partitions
	if len(partitions) == 1 {
		kernels.Locate(homes, hashes, partitions[0].length)
		return
	}
	homes = homes[:len(hashes)]
	for i, hash := range hashes {
		partition := partitions[compute.Partition(hash, len(partitions))]
		homes[i] = partition.start + kernels.Home(hash, partition.length)
	}
}

// search is the slow path: it tries every candidate for one key.
func (p *Prober) search(row int32, hash uint64) int32 {
	t := p.table
	return t.partition(compute.Partition(hash, len(t.partitions))).find(hash, func(id int32) bool {
		for i, words := range p.encoder.encoded {
			if words[row] != t.word(id, i) {
				return false
			}
		}
		return p.sameStrings(row, id)
	})
}

func (p *Prober) sameStrings(row, id int32) bool {
	for column, key := range p.table.hashedStrings {
		v := p.encoder.columns[key]
		// Equal words already say that both are NULL or neither is.
		if !v.IsNull(int(row)) && !bytes.Equal(vector.Values[vector.View](v)[row].Bytes(v.Buffers), p.table.store.String(column, int(id))) {
			return false
		}
	}
	return true
}

// word returns one word of a row's key.
func (t *JoinTable) word(row int32, word int) uint64 {
	return binary.LittleEndian.Uint64(t.store.Data[int(row)*t.store.Stride+8*word:])
}
