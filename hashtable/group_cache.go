package hashtable

import (
	"math/bits"

	"github.com/oribi-db/oribi/vector"
)

// A shortCache remembers the ids of short strings, one to a slot, which answers a column of few values in a single pass.
type shortCache struct {
	entries  []cacheEntry
	shift    uint
	rowsSeen int
}

type cacheEntry struct {
	head, tail uint64
	idPlusOne  int32
}

// suits reports whether the cache is worth using for n more rows, and if so makes it ready.
func (c *shortCache) suits(t *wordTable, n int) bool {
	const slotsPerString, fewestSlots, mostStrings = 16, 1024, 512
	if c.rowsSeen += n; t.len > mostStrings || c.rowsSeen < 4*fewestSlots {
		return false
	}
	if size := max(fewestSlots, slotsPerString*t.len); size > len(c.entries) {
		width := bits.Len(uint(size - 1))
		c.entries, c.shift = make([]cacheEntry, 1<<width), uint(64-width)
	}
	return true
}

func cacheHash(head, tail uint64) uint64 {
	return (head ^ head>>29 + tail*0xbf58476d1ce4e5b9) * 0x9e3779b97f4a7c15
}

func (c *shortCache) lookup(ids []int32, views []vector.View) {
	entries, shift := c.entries, c.shift&63
	ids = ids[:len(views)]
	for i := range views {
		head, tail := views[i].Head(), views[i].Tail()
		entry := &entries[cacheHash(head, tail)>>shift]
		id := entry.idPlusOne
		if entry.head^head|(entry.tail^tail) != 0 {
			id = 0
		}
		ids[i] = id - 1
	}
}

func (c *shortCache) remember(view *vector.View, id int32) {
	if view.Len() <= vector.MaxInline {
		c.entries[cacheHash(view.Head(), view.Tail())>>c.shift] = cacheEntry{head: view.Head(), tail: view.Tail(), idPlusOne: id + 1}
	}
}
