package stats

import (
	"slices"

	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// extrapolateDistinct estimates how many distinct combinations of some sampled columns there are in a population of rows.
// The sample draws from the share of those that coverage gives.
//
// Neighbouring rows are not independent draws, so it counts runs of equal rows instead: how
// often a row differs from its neighbour gives the number of runs in the population, and
// the runs in the sample are a fair draw of those.
func extrapolateDistinct(columns [][]vector.Vector, population, coverage float64) float64 {
	hashes, complete := hashInTableOrder(columns)
	runsByHash := swiss.NewMap[uint64, int32](uint32(len(hashes)))
	var rows, runs, neighbours, changes float64
	previous := -1
	for row, hash := range hashes {
		if !complete[row] {
			continue
		}
		isNew := previous < 0 || hash != hashes[previous]
		if previous >= 0 && previous/clusterRows == row/clusterRows {
			if neighbours++; isNew {
				changes++
			}
		}
		if isNew {
			count, _ := runsByHash.Get(hash)
			runsByHash.Put(hash, count+1)
			runs++
		}
		previous, rows = row, rows+1
	}
	sampled := float64(len(hashes))
	seen := float64(runsByHash.Count())
	if seen == 0 || sampled >= population {
		return seen
	}
	allRuns := max(runs/coverage, population*rows/sampled*changes/max(neighbours, 1))
	var singles float64
	runsByHash.Iter(func(_ uint64, count int32) (stop bool) {
		if count == 1 {
			singles++
		}
		return false
	})
	// The first-order jackknife: the more values were seen only once, the more were not seen at all.
	return runs * seen / (runs - singles + singles*runs/allRuns)
}

// hashInTableOrder hashes each sampled row, and tells whether it is without NULLs.
func hashInTableOrder(columns [][]vector.Vector) (hashes []uint64, complete []bool) {
	n, batches := 0, len(columns[0])
	for i := range batches {
		n += columns[0][i].Len
	}
	hashes, complete = make([]uint64, n), make([]bool, n)
	var hasher compute.Hasher
	var places []int32
	batch := make([]*vector.Vector, len(columns))
	for i := range batches {
		for j, column := range columns {
			batch[j] = &column[i]
		}
		places = dealtRows(places, i, batches, n)
		for row, hash := range hasher.Hash(0, batch...) {
			hashes[places[row]] = hash
			complete[places[row]] = !slices.ContainsFunc(batch, func(v *vector.Vector) bool { return v.IsNull(row) })
		}
	}
	return hashes, complete
}
