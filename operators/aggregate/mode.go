package aggregate

import (
	"math"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A tally counts the rows of one value in one group.
type tally struct {
	place int32 // of the group, among those being read
	count int32
	first int32 // the row that comes first
}

func readMode(r *Reader, out *vector.Vector) error {
	return readChosen(r, out, func(c *collector, chosen []int32) error {
		account := c.account.NewPart()
		defer account.Close()
		tallies, err := c.tallyValues(account, r.groups, vector.NarrowestKind(r.call.argument))
		best := tally{place: absent}
		for _, t := range tallies {
			if t.place != best.place || t.count > best.count || t.count == best.count && c.precedes(t.first, best.first) {
				best, chosen[t.place] = t, t.first
			}
		}
		return err
	})
}

func readEntropy(r *Reader, out *vector.Vector) error {
	c := r.accumulator().(*collector)
	account := c.account.NewPart()
	defer account.Close()
	tallies, err := c.tallyValues(account, r.groups, vector.NarrowestKind(r.call.argument))
	results := r.newFloats(out)
	clear(results)
	for start, end := 0, 0; start < len(tallies); start = end {
		place, rows := tallies[start].place, 0.0
		for ; end < len(tallies) && tallies[end].place == place; end++ {
			rows += float64(tallies[end].count)
		}
		for _, t := range tallies[start:end] {
			results[place] += float64(t.count) / rows * math.Log2(rows/float64(t.count))
		}
	}
	return err
}

// tallyValues returns the tallies of one group after another.
func (c *collector) tallyValues(account *memory.Account, groups []int32, kind vector.Kind) (tallies []tally, err error) {
	var places, values vector.Vector
	table, keys := hashtable.NewGroupTable(account, []vector.Kind{vector.KindInt8, kind}), []*vector.Vector{&places, &values}
	err = c.eachPiece(&pieceScratch{}, groups, compute.Identity(len(groups)), func(rows, labels []int32) error {
		places = vector.Vector{Kind: vector.KindInt32, Len: len(rows), Data: memory.Cast[byte](labels)}
		compute.Gather(&values, c.stored[0], rows)
		ids, err := table.Find(len(rows), keys)
		if err == nil {
			tallies, err = memory.Grow(account, tallies, table.Len())
		}
		for i := 0; i < len(rows) && err == nil; i++ {
			t := &tallies[ids[i]]
			if t.count++; t.count == 1 || c.precedes(rows[i], t.first) {
				t.place, t.first = labels[i], rows[i]
			}
		}
		return err
	})
	return tallies, err
}

func (c *collector) precedes(a, b int32) bool {
	return compareRows(c.order, c.stored, a, c.stored, b) < 0
}
