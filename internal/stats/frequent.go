package stats

import (
	"cmp"
	"slices"

	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/vector"
)

const (
	maxFrequent      = 8
	minFrequentShare = 0.01
	// talliedRows is how many rows it takes to tell a share of minFrequentShare from noise.
	talliedRows = 2048
)

// Frequent is a value that many rows have.
type Frequent struct {
	Value vector.Value
	Share float64 // of all rows
}

// A tally counts the values of some rows, to find the frequent ones.
type tally struct {
	counts *swiss.Map[vector.Value, int]
	rows   int
}

func (t *tally) addRow(v *vector.Vector, row int) {
	t.rows++
	if value := v.Value(row); !value.Null && len(value.Bytes) < maxSampledBytes {
		t.add(value, 1)
	}
}

func (t *tally) add(value vector.Value, count int) {
	if t.counts == nil {
		t.counts = swiss.NewMap[vector.Value, int](maxFrequent)
	}
	before, _ := t.counts.Get(value)
	t.counts.Put(value, before+count)
}

func (t *tally) merge(other *tally) {
	t.rows += other.rows
	other.each(t.add)
}

func (t *tally) each(visit func(value vector.Value, count int)) {
	if t.counts != nil {
		t.counts.Iter(func(value vector.Value, count int) (stop bool) {
			visit(value, count)
			return false
		})
	}
}

func (t *tally) frequent() []Frequent {
	var found []Frequent
	t.each(func(value vector.Value, count int) {
		if share := float64(count) / float64(t.rows); count > 1 && share >= minFrequentShare {
			found = append(found, Frequent{Value: value, Share: share})
		}
	})
	slices.SortFunc(found, func(a, b Frequent) int {
		return cmp.Or(cmp.Compare(b.Share, a.Share), a.Value.Compare(b.Value))
	})
	return slices.Clone(found[:min(len(found), maxFrequent)])
}
