package hashtable

import (
	"math/bits"

	"github.com/oribi-db/oribi/kernels"
)

// keysPerGroup is the load that a table is sized for. At half full, one group in a hundred overflows.
const keysPerGroup = kernels.GroupSlots / 2

// absent is the id of a key that is not in a table.
const absent = -1

// A swiss maps hashes to ids. It holds no keys: callers compare those. A key
// whose home group is full goes to the next that is not, wrapping around, so
// the groups must never all be full.
type swiss []kernels.Group

// groupsFor returns how many groups a number of keys needs.
func groupsFor(keys int) int { return keys/keysPerGroup + 1 }

func (s swiss) home(hash uint64) int { return int(kernels.Home(hash, int32(len(s)))) }

// find returns the id whose key equal accepts, or absent.
func (s swiss) find(hash uint64, equal func(id int32) bool) int32 {
	for at := s.home(hash); ; {
		group := &s[at]
		for match := group.Match(hash); match != 0; match &= match - 1 {
			if id := group.Entries[bits.TrailingZeros32(match)] - 1; id >= 0 && equal(id) {
				return id
			}
		}
		if group.Entries[kernels.GroupSlots] <= 0 {
			return absent
		}
		if at++; at == len(s) {
			at = 0
		}
	}
}

// insert adds a key that is not in the table.
func (s swiss) insert(hash uint64, id int32) {
	for at := s.home(hash); ; {
		group := &s[at]
		if used := uint32(-group.Entries[kernels.GroupSlots]); used < kernels.GroupSlots {
			group.Tags[used], group.Entries[used] = uint8(hash), id+1
			group.Entries[kernels.GroupSlots]--
			return
		}
		group.Entries[kernels.GroupSlots] = group.Entries[0]
		if at++; at == len(s) {
			at = 0
		}
	}
}

// renumber replaces each id by its entry in ids, which starts at id first.
func (s swiss) renumber(first int32, ids []int32) {
	for i := range s {
		for slot, entry := range &s[i].Entries {
			if entry > 0 {
				s[i].Entries[slot] = ids[entry-1-first] + 1
			}
		}
	}
}
