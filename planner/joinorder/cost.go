package joinorder

import (
	"math"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/filters"
	"github.com/oribi-db/oribi/vector"
)

// Costs, in nanoseconds for a row.
const (
	sortRowCost = 30.0

	bitmapTestCost = 0.5
	bloomTestCost  = 2.0

	denseProbeCost    = 1.0
	cachedProbeCost   = 4.0
	uncachedProbeCost = 12.0

	keySetBuildCost   = 2.0 // a dense key, where nothing else is stored
	denseBuildCost    = 5.0
	hashedBuildCost   = 15.0
	uncachedBuildCost = 25.0
	storedByteCost    = 0.4
	duplicatesFactor  = 2.0

	outputCost         = 0.5
	duplicateCost      = 1.5 // for a row that comes from a key with several
	cachedGatherCost   = 1.0
	uncachedGatherCost = 5.0
	residualCost       = 2.0
	loopPairCost       = 0.5
	// unfilteredCost is for a row that a join would yield without the filters from above. Of orders that
	// those make equal, it picks the one that relies on them least.
	unfilteredCost = 0.1
	rightPassCost  = 2.0 // for a build row, where the join has to remember which ones matched
)

const (
	// swapCost keeps an outer, semi or anti join as it was written unless swapping its sides gains something.
	swapCost = 2000
	// A table of cachedRows fits the cache, and one of uncachedRows misses it on every probe.
	cachedRows, uncachedRows = 1 << 16, 1 << 20
	// A filter that lets more than this pass switches itself off.
	maxUsefulPass = 0.9
	// A build side with this many rows to a key has duplicates for sure.
	duplicateRatio = 1.2
)

// costOf returns a tree's cost and rows under the runtime filters that are in force.
func (m *model) costOf(t *tree) (cost, rows float64) {
	switch {
	case m.active&t.reached == 0 && !m.settling:
		return t.cost, t.rows
	case !t.isLeaf():
		return m.costJoin(t)
	}
	s, passes := &m.scanning[t.relations.first()], m.passes(t)
	tests := s.tested * m.testCost(m.active&t.reached)
	if m.settling {
		m.settleLeaf(t, tests, passes)
	}
	return tests + s.work*passes, t.rows * passes
}

// testCost is that of a row's way through some filters. A scan finds out which to test first, and tests the others on the rows that are left.
func (m *model) testCost(channels set) float64 {
	var all float64
	for channel := range channels.all() {
		all += m.filter[channel].testCost
	}
	least := all
	for channel := range channels.all() {
		first := m.filter[channel]
		least = min(least, first.testCost+first.passes*(all-first.testCost))
	}
	return least
}

// passes returns the share of a tree's rows that the filters in force leave.
func (m *model) passes(t *tree) float64 {
	share := 1.0
	for channel := range (m.active & t.thinned).all() {
		share *= m.filter[channel].passes
	}
	return share
}

// costJoin follows the order in which a join runs: its build side, then its probe side under the filters that this gave.
func (m *model) costJoin(t *tree) (cost, rows float64) {
	buildCost, built := m.costOf(t.build)
	keys := t.keys[:min(t.keyCount, maxCostedKeys)]
	active, combinations := m.active, 1.0
	var saved [maxCostedKeys]runtimeFilter
	for i := range keys {
		key := &keys[i]
		before, distinct := 1.0, key.distinct
		if m.active.has(key.channel) {
			if before = m.filter[key.channel].passes; t.build.thinned.has(key.channel) {
				distinct *= before
			} else {
				distinct = min(distinct, built) * before
			}
		}
		distinct = min(distinct, built)
		combinations *= distinct
		saved[i] = m.filter[key.channel%setSize]
		if passes := distinct * key.selectivity; passes < maxUsefulPass*before && t.probe.reached.has(key.channel) && filters.Produces(t.kind) {
			m.active |= only(key.channel)
			m.filter[key.channel] = runtimeFilter{passes: passes, testCost: key.testCost(built)}
		}
	}
	probeCost, probed := m.costOf(t.probe)
	for i := len(keys) - 1; i >= 0; i-- {
		m.filter[keys[i].channel%setSize] = saved[i]
	}
	m.active = active
	rows = t.rows * m.passes(t)
	own := t.ownCost(probed, built, rows, built > duplicateRatio*combinations)
	if m.settling {
		m.ledger.add(t.node, own)
	}
	return buildCost + probeCost + own, rows
}

func (k *costedKey) isDense(rows float64) bool {
	return rows <= 1 && !math.IsInf(k.span, 0) ||
		k.span < math.MaxInt32 && hashtable.IsDense(vector.Between(1, int64(k.span)), int(min(rows+1, math.MaxInt32)))
}

func (k *costedKey) testCost(built float64) float64 {
	if k.isDense(built) {
		return bitmapTestCost
	}
	return bloomTestCost
}

// ownCost is that of the join at the top of a tree.
func (t *tree) ownCost(probed, built, rows float64, duplicates bool) float64 {
	misses := min(1, max(0, built-cachedRows)/(uncachedRows-cachedRows))
	between := func(cached, uncached float64) float64 { return cached + misses*(uncached-cached) }
	keysOnly := !t.kind.YieldsRight() && !t.hasResidual
	var fixed, perBuilt, perProbed float64
	perRow := outputCost
	switch dense := t.keyCount == 1 && t.keys[0].isDense(built); {
	case t.keyCount == 0:
		perBuilt, perProbed, duplicates = denseBuildCost, built*loopPairCost, false
		if t.hasOrdered && perProbed > sortRowCost {
			perBuilt, perProbed = sortRowCost, sortRowCost
		}
	case dense && keysOnly:
		perBuilt, perProbed = keySetBuildCost, denseProbeCost
	case dense:
		perBuilt, perProbed = denseBuildCost, denseProbeCost
	default:
		perBuilt, perProbed = between(hashedBuildCost, uncachedBuildCost), between(cachedProbeCost, uncachedProbeCost)
	}
	if duplicates && !keysOnly {
		perBuilt, perRow = perBuilt*duplicatesFactor, perRow+duplicateCost
	}
	if t.build.width > 0 && !keysOnly {
		perBuilt, perRow = perBuilt+t.build.width*storedByteCost, perRow+between(cachedGatherCost, uncachedGatherCost)
	}
	if t.hasResidual {
		perProbed += residualCost
	}
	if t.kind.KeepsUnmatchedRight() || t.kind == plan.RightSemi {
		perBuilt += rightPassCost
	}
	if t.swapped {
		fixed = swapCost
	}
	return fixed + built*perBuilt + probed*perProbed + rows*perRow + t.rows*unfilteredCost
}
