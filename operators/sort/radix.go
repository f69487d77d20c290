package sort

import (
	"math/bits"

	"github.com/oribi-db/oribi/vector"
)

const (
	maxRadixBits = 11
	// Up to this many entries are sorted by insertion.
	maxInsertion = 20
)

// A radix is the bits of an entry that pick its bucket.
type radix struct{ shift, bits int }

// A histogram holds a count, or a position, for each bucket.
type histogram [1 << maxRadixBits]uint32

func (r radix) count(counts *histogram, entries []uint64) {
	shift, mask := r.shift&63, uint64(1<<r.bits-1)&uint64(len(counts)-1)
	for _, entry := range entries {
		counts[entry>>shift&mask]++
	}
}

// scatter puts each entry at the next position of its bucket.
func (r radix) scatter(out, entries []uint64, positions *histogram) {
	shift, mask := r.shift&63, uint64(1<<r.bits-1)&uint64(len(positions)-1)
	for _, entry := range entries {
		position := &positions[entry>>shift&mask]
		out[*position] = entry
		*position++
	}
}

// move copies entries to out in the order of their buckets, and within each as they were.
func (r radix) move(out, entries []uint64, counts *histogram) {
	buckets := counts[:1<<r.bits]
	clear(buckets)
	r.count(counts, entries)
	var position uint32
	for bucket, count := range buckets {
		buckets[bucket], position = position, position+count
	}
	r.scatter(out, entries, counts)
}

// differingBits returns the bits in which some entry differs from the first.
func differingBits(entries []uint64) (differing uint64) {
	first := entries[0]
	for _, entry := range entries {
		differing |= entry ^ first
	}
	return differing
}

// sortEntries sorts entries whose row numbers ascend wherever their digits are equal. It
// radix sorts by just enough high bits to tell most of them apart, and then mends the rest.
func (w *workspace) sortEntries(entries []uint64, rowMask uint64) {
	if len(entries) <= maxInsertion {
		insertionSort(entries)
		return
	}
	if firstDescent(entries, 1) == len(entries) {
		return
	}
	differing := differingBits(entries) &^ rowMask
	high, lowest := bits.Len64(differing), bits.TrailingZeros64(differing)
	low := max(lowest, high-radixBitsFor(len(entries)))
	w.radixSort(entries, low, high)
	if low == lowest {
		return
	}
	for i := firstDescent(entries, 1); i < len(entries); i = firstDescent(entries, i) {
		start, bucket := i-1, entries[i]>>low
		for start > 0 && entries[start-1]>>low == bucket {
			start--
		}
		for i < len(entries) && entries[i]>>low == bucket {
			i++
		}
		w.sortEntries(entries[start:i], rowMask)
	}
}

// radixBitsFor trades the cost of buckets against that of entries that share one.
func radixBitsFor(entries int) int {
	const onePassEntries = 400
	if entries <= onePassEntries {
		return bits.Len(uint(entries)) + 2
	}
	return min(bits.Len(uint(entries))+5, 2*maxRadixBits)
}

// radixSort sorts by the bits from low to high, in one pass or two.
func (w *workspace) radixSort(entries []uint64, low, high int) {
	if w.counts == nil {
		w.counts = &histogram{}
	}
	w.spare = vector.Resize(w.spare, len(entries))
	if high-low <= min(maxRadixBits, bits.Len(uint(len(entries)))+2) {
		radix{shift: low, bits: high - low}.move(w.spare, entries, w.counts)
		copy(entries, w.spare)
		return
	}
	middle := (low + high) / 2
	radix{shift: low, bits: middle - low}.move(w.spare, entries, w.counts)
	radix{shift: middle, bits: high - middle}.move(entries, w.spare, w.counts)
}

// firstDescent returns the first position, from start on, whose entry is less than the one before.
func firstDescent(entries []uint64, start int) int {
	for i := start; i < len(entries); i++ {
		if entries[i] < entries[i-1] {
			return i
		}
	}
	return len(entries)
}

// insertionSort does not stop early, and so has no branch that depends on the entries.
func insertionSort(entries []uint64) {
	for i := 1; i < len(entries); i++ {
		entry := entries[i]
		for j, other := range entries[:i] {
			entries[j], entry = min(entry, other), max(entry, other)
		}
		entries[i] = entry
	}
}
