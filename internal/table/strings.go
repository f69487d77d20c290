package table

import (
	"github.com/axiomhq/hyperloglog"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// Whether a column's strings repeat is known only once they have all been seen. So a
// write encodes them as they come only while that is cheap, stores the rest as they
// are, and ends by converting whichever segments turn out to have the wrong form.
const (
	// maxEntries is the size of the largest dictionary.
	maxEntries = 1 << 19
	// smallEntries is the size of a dictionary that is kept even if no string repeats.
	smallEntries = 1 << 15
	// eagerEntries is how many entries a write adds before it stops encoding plain strings as they come.
	eagerEntries = 1 << 14
)

// encodesAtOnce reports whether a segment that starts with v should hold codes of a column.
func (w *write) encodesAtOnce(column int, v *vector.Vector) bool {
	d := w.dictionaries[column]
	if d == nil || d.closed {
		return false
	}
	size := d.values().Len
	return size-len(w.marks[column].views) < eagerEntries || v.Dict != nil && size < maxEntries
}

// entryLimit returns the most distinct strings for which a column keeps its dictionary.
func (w *write) entryLimit(added []*segment) int {
	if w.base.rows > 0 {
		return maxEntries
	}
	rows := 0
	for _, s := range added {
		rows += s.rows
	}
	return min(max(rows/2, smallEntries), maxEntries)
}

// settleStrings gives each string column one form in all the added segments.
func (w *write) settleStrings(added []*segment) error {
	limit := w.entryLimit(added)
	var unsettled []int
	for column, d := range w.dictionaries {
		if d != nil && !d.closed && (len(d.views) > limit || !allCoded(added, column)) {
			unsettled = append(unsettled, column)
		}
	}
	repeats := make([]bool, len(unsettled))
	err := w.instance.Parallel(len(unsettled), func(_, i int) error {
		repeats[i] = w.hasFewStrings(added, unsettled[i], limit)
		return nil
	})
	for i := 0; i < len(unsettled) && err == nil; i++ {
		err = w.settle(added, unsettled[i], repeats[i])
	}
	return err
}

func allCoded(segments []*segment, column int) bool {
	for _, s := range segments {
		if !s.chunks[column].coded {
			return false
		}
	}
	return true
}

// hasFewStrings estimates whether a column has at most limit distinct strings.
func (w *write) hasFewStrings(added []*segment, column, limit int) bool {
	known := w.dictionaries[column].values()
	if known.Len > limit {
		return false
	}
	var hasher compute.Hasher
	var part vector.Vector
	sketch := hyperloglog.NewNoSparse()
	count := func(v *vector.Vector) {
		for start := 0; start < v.Len; start += vector.DefaultBatchSize {
			compute.Slice(&part, v, start, min(vector.DefaultBatchSize, v.Len-start))
			for _, hash := range hasher.Hash(0, &part) {
				sketch.InsertHash(hash)
			}
		}
	}
	count(&known)
	for _, s := range added {
		if chunk := &s.chunks[column]; !chunk.coded {
			if count(&chunk.values); sketch.Estimate() > uint64(limit) {
				return false
			}
		}
	}
	return true
}

func (w *write) settle(added []*segment, column int, coded bool) error {
	err := w.instance.Parallel(len(added), func(worker, i int) error {
		if added[i].chunks[column].coded == coded {
			return nil
		}
		return w.loader(worker).recode(added[i], column)
	})
	for _, l := range w.loaders {
		if coded {
			l.columns[column].plainArena.Free()
		} else {
			l.columns[column].codeArena.Free()
		}
	}
	if !coded {
		w.closing = append(w.closing, column)
	}
	return err
}
