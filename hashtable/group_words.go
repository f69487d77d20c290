package hashtable

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	// fullKeysPerGroup is the load at which an index that takes insertions grows.
	fullKeysPerGroup = keysPerGroup + 1
	// pieceRows is how many stored keys are worked on at a time, in scratch that fits on the stack.
	pieceRows = 256
)

var errTooManyGroups = errors.New("one table cannot hold 2^31 groups")

// A wordTable numbers keys of a fixed number of words, in order of first appearance.
type wordTable struct {
	account *memory.Account
	width   int
	len     int
	keys    []uint64 // width words for each id

	index   swiss // of the keys from indexed on; empty if there is none
	indexed int
	hasher  keyLayout

	added                        []int32 // the rows of the last batch that brought new keys
	piece                        [][]uint64
	hashes, pendingHashes        []uint64
	homes, pendingHomes, scratch []int32
	pending                      compute.Rows
	mask                         vector.Bitmap
}

func newWordTable(account *memory.Account, width int, weaken func([]uint64)) wordTable {
	return wordTable{account: account, width: width, hasher: keyLayout{seed: rand.Uint64(), weaken: weaken}}
}

// reset forgets the keys. The index keeps its size, for as many again.
func (t *wordTable) reset() {
	t.len, t.indexed = 0, 0
	clear(t.index)
}

// bytes returns the keys from one word of the first on, for strided kernels.
func (t *wordTable) bytes(word int) []byte {
	return memory.Cast[byte](t.keys[min(word, len(t.keys)):])
}

// load sets out to one word of each of some keys.
func (t *wordTable) load(out []uint64, word int, ids []int32) {
	kernels.GatherStrided(memory.Cast[byte](out), t.bytes(word), 8, 8*t.width, ids)
}

// eachPiece calls visit with the ids from first on, a few at a time.
func (t *wordTable) eachPiece(first int, visit func(ids []int32)) {
	for start := first; start < t.len; start += pieceRows {
		t.scratch = compute.Sequence(t.scratch, start, min(pieceRows, t.len-start))
		visit(t.scratch)
	}
}

// reserve makes room in keys for n more.
func (t *wordTable) reserve(n int) (err error) {
	if t.len+n >= math.MaxInt32 {
		return errTooManyGroups
	}
	if size := (t.len + n) * t.width; size > len(t.keys) {
		t.keys, err = memory.Grow(t.account, t.keys, size)
	}
	return err
}

// add stores the keys of some rows, for which there is room, under the next ids.
func (t *wordTable) add(words [][]uint64, rows []int32) {
	keys := t.keys[t.len*t.width:]
	if t.len += len(rows); t.width == 1 {
		kernels.Gather(memory.Cast[byte](keys), memory.Cast[byte](words[0]), 8, rows)
		return
	}
	for word, values := range words {
		for i, row := range rows {
			keys[i*t.width+word] = values[row]
		}
	}
}

func (t *wordTable) isFull(more int) bool {
	return t.len-t.indexed+more > len(t.index)*fullKeysPerGroup
}

func (t *wordTable) dropIndex() {
	memory.Free(t.account, t.index)
	t.index = nil
}

// reindex indexes the keys from first on, with room for more. The index does not shrink.
func (t *wordTable) reindex(first, more int) (err error) {
	if t.indexed = first; t.isFull(more) {
		groups := max(groupsFor(t.len-first+more), 2*len(t.index))
		t.dropIndex()
		if t.index, err = memory.Alloc[kernels.Group](t.account, groups); err != nil {
			return err
		}
	}
	clear(t.index)
	t.piece = vector.Resize(t.piece, t.width)
	t.eachPiece(first, func(ids []int32) {
		n := len(ids)
		for word := range t.piece {
			t.piece[word] = vector.Resize(t.piece[word], n)
			t.load(t.piece[word], word, ids)
		}
		t.added = vector.Resize(t.added, n)
		t.probe(t.added, t.piece) // for its hashes, and to fetch the groups
		hashes, homes := t.hashes, t.homes
		for i := 0; i < n; i++ {
			if i += kernels.InsertFresh(t.index, homes[i:n], hashes[i:], ids[i:]); i < n {
				t.index.insert(hashes[i], ids[i])
			}
		}
	})
	return nil
}

// probe hashes keys, and sets each id to the key's first candidate.
func (t *wordTable) probe(ids []int32, words [][]uint64) {
	t.hashes, t.homes = vector.Resize(t.hashes, len(ids)), vector.Resize(t.homes, len(ids))
	t.hasher.hash(t.hashes, words)
	kernels.Locate(t.homes, t.hashes, int32(len(t.index)))
	kernels.MatchTags(ids, t.index, t.homes, t.hashes)
}

// find sets the id of each key, and adds those that are new.
func (t *wordTable) find(ids []int32, words [][]uint64) error {
	n := len(ids)
	if t.isFull(n) {
		if err := t.reindex(t.indexed, n); err != nil {
			return err
		}
	}
	t.added = t.added[:0]
	t.probe(ids, words)
	for word := 0; word < t.width && t.len > 0; word++ {
		kernels.Confirm(ids, words[word], t.keys[word:], t.width)
	}
	if rows := t.absentRows(ids); len(rows) > 0 {
		return t.insert(ids, words, rows)
	}
	return nil
}

// absentRows returns the rows whose id is negative.
func (t *wordTable) absentRows(ids []int32) []int32 {
	t.mask = vector.Resize(t.mask, vector.BitmapWords(len(ids)))
	kernels.NonNegative(t.mask, ids)
	for i := range t.mask {
		t.mask[i] = ^t.mask[i]
	}
	return t.pending.Set(t.mask, len(ids))
}

// insert settles the rows that a probe did not. Most are plainly new, and go in by the stretch.
func (t *wordTable) insert(ids []int32, words [][]uint64, rows []int32) error {
	if err := t.reserve(len(rows)); err != nil {
		return err
	}
	t.pendingHashes, t.pendingHomes = vector.Resize(t.pendingHashes, len(rows)), vector.Resize(t.pendingHomes, len(rows))
	hashes, homes := t.pendingHashes, t.pendingHomes
	kernels.Gather(memory.Cast[byte](hashes), memory.Cast[byte](t.hashes), 8, rows)
	compute.GatherRows(homes, t.homes, rows)
	first := t.len
	t.scratch = compute.Sequence(t.scratch, first, len(rows))
	for i := 0; i < len(rows); i++ {
		newIDs := t.scratch[t.len-first:]
		if fresh := rows[i:][:kernels.InsertFresh(t.index, homes[i:], hashes[i:], newIDs)]; len(fresh) > 0 {
			for k, row := range fresh {
				ids[row] = newIDs[k]
			}
			t.add(words, fresh)
			if t.added, i = append(t.added, fresh...), i+len(fresh); i == len(rows) {
				break
			}
		}
		row := rows[i]
		if ids[row] = t.index.find(hashes[i], func(id int32) bool { return t.matches(id, words, row) }); ids[row] == absent {
			ids[row], t.added = int32(t.len), append(t.added, row)
			t.index.insert(hashes[i], ids[row])
			t.add(words, rows[i:i+1])
		}
	}
	return nil
}

func (t *wordTable) matches(id int32, words [][]uint64, row int32) bool {
	for word, values := range words {
		if t.keys[int(id)*t.width+word] != values[row] {
			return false
		}
	}
	return true
}
