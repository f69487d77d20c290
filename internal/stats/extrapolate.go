package stats

import (
	"slices"

	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// extrapolateDistinct estimates how many distinct combinations of some sampled columns there are in a population of rows.
//
// Neighbouring rows are not independent draws, so it counts runs of equal rows instead: how
// often a row differs from its neighbour gives the number of runs in the population, and
// the runs in the sample are a fair draw of those.
func extrapolateDistinct(columns [][]vector.Vector, population float64) float64 {
	var hasher compute.Hasher
	var sampled, rows, runs, neighbours, changes float64
	runsByHash := swiss.NewMap[uint64, int32](uint32(len(columns[0]) * columns[0][0].Len))
	batch := make([]*vector.Vector, len(columns))
	for i := range columns[0] {
		for j, column := range columns {
			batch[j] = &column[i]
		}
		hashes := hasher.Hash(0, batch...)
		sampled += float64(len(hashes))
		for row, hash := range hashes {
			if slices.ContainsFunc(batch, func(v *vector.Vector) bool { return v.IsNull(row) }) {
				continue
			}
			rows++
			if row%clusterRows > 0 {
				if neighbours++; hash == hashes[row-1] {
					continue
				}
				changes++
			}
			count, _ := runsByHash.Get(hash)
			runsByHash.Put(hash, count+1)
			runs++
		}
	}
	seen := float64(runsByHash.Count())
	if seen == 0 || sampled >= population {
		return seen
	}
	allRuns := max(runs, population*rows/sampled*changes/max(neighbours, 1))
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
