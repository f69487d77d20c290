package join

import (
	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A hashIndex finds the rows whose keys equal the probe row's.
type hashIndex struct{ *hashtable.JoinTable }

func buildHashIndex(t *table) (*hashIndex, error) {
	options := hashtable.JoinOptions{
		Resources: hashtable.Resources{Account: t.env.Memory, Workers: t.env.Threads, Parallel: t.env.Parallel},
		Keys:      len(t.keys),
		KeysOnly:  !t.countsMatches && t.pairFilter == nil,
	}
	for _, key := range t.keys {
		options.NullEqual = append(options.NullEqual, key.NullSafe)
	}
	rows := t.buffer
	if t.asOf != nil {
		rows = rows.FirstColumns(len(t.keys)) // the sorted index holds the payload
	}
	built, err := hashtable.BuildJoinTable(rows, options)
	return &hashIndex{built}, err
}

func (h hashIndex) payload(column int) vector.Loader { return h.Payload(column) }

func (h hashIndex) form() string { return h.Form() }

func (h hashIndex) newFinder() finder { return &hashFinder{Prober: h.NewProber(), table: h.JoinTable} }

type hashFinder struct {
	*hashtable.Prober
	table             *hashtable.JoinTable
	rows              compute.Rows
	found             runs
	ids, starts, ends []int32
}

func (f *hashFinder) find(n int, keys []*vector.Vector, visit func(*runs) error) error {
	ids := f.Lookup(keys...)
	rows := f.rows.NonNegative(ids)
	if len(rows) == 0 {
		return nil
	}
	if len(rows) < n {
		f.ids = vector.Resize(f.ids, len(rows))
		compute.GatherRows(f.ids, ids, rows)
		ids = f.ids
	}
	if f.found = (runs{rows: rows, starts: ids}); !f.table.Unique() {
		f.starts, f.ends = vector.Resize(f.starts, len(rows)), vector.Resize(f.ends, len(rows))
		f.table.Runs(f.starts, f.ends, ids)
		f.found.starts, f.found.ends = f.starts, f.ends
	}
	return visit(&f.found)
}
