package estimate

import (
	"math"
	"slices"
)

const (
	// A column with this many distinct values to a row is taken to be a key.
	uniqueShare = 0.9
	// Ranges that overlap by this much are taken to be the same.
	sameRangeShare = 0.8
)

// KeySelectivity estimates the chance that a row of a and a row of b, neither NULL, are equal.
//
// The smaller domain is taken to lie within the larger, as a foreign key does within
// its key, but only where their ranges overlap: when a calendar of two centuries is
// joined with five years of sales, all that matters is what a filter leaves of those years.
func KeySelectivity(a, b Values) float64 {
	shareA, shareB, domainA, domainB := 1.0, 1.0, a.Domain, b.Domain
	if a.integers && b.integers && a.hasRange && b.hasRange {
		low, high := max(a.low, b.low), min(a.high, b.high)
		if high < low {
			return 1 / MaxRows
		}
		shareA, domainA = a.within(low, high)
		shareB, domainB = b.within(low, high)
	}
	return min(1, shareA*shareB/max(domainA, domainB, 1)+skew(a, b))
}

// within estimates the share of v's rows that lie in a part of its range, and the size of its domain there.
func (v Values) within(low, high float64) (share, domain float64) {
	share = (high - low + 1) / v.Span()
	if share >= sameRangeShare {
		return 1, v.Domain
	}
	if v.origin == nil {
		return share, v.Domain * share
	}
	if isSparse := v.Domain < sameRangeShare*v.Span(); isSparse && !v.reshaped {
		// A few outliers can stretch a range, so ask the sample.
		if within, all := v.origin.countWithin(v.field, low, high, false); disagrees(within, all, share) {
			share = max(within, 1) / all
		}
	}
	domain = v.Domain * share
	if v.origin.hits == nil {
		return share, domain
	}
	within, all := v.origin.countWithin(v.field, low, high, true)
	switch {
	case disagrees(within, all, share):
		share = max(within, 1) / all
	case all < tooFewHits:
		// People filter for what the other table has.
		share = max(share, min(1, domain/v.Distinct))
	}
	return share, domain
}

// disagrees reports whether some of all sampled rows are further from an expected share than chance would put them.
func disagrees(some, all, share float64) bool {
	// Three standard deviations, each doubled as neighbouring rows are sampled together.
	const deviations = 6
	return math.Abs(some-all*share) > deviations*math.Sqrt(all*share*(1-share))
}

// skew returns the chance of a match that comes from values which are unusually frequent on both sides.
func skew(a, b Values) float64 {
	const unusual = 2
	if a.isKey() || b.isKey() {
		return 0
	}
	var chance float64
	for _, x := range a.Frequent() {
		if x.Share*a.Domain < unusual {
			break
		}
		for _, y := range b.Frequent() {
			if x.Value == y.Value && y.Share*b.Domain >= unusual {
				chance += x.Share * y.Share
			}
		}
	}
	return chance
}

// KeyCorrelation returns by what factor more rows match on several keys than if the keys were
// independent. It is large when together they are one table's key and the other's foreign key.
func KeyCorrelation(left, right []Values) float64 {
	if len(left) < 2 {
		return 1
	}
	independent := 1.0
	for i := range left {
		independent = min(MaxRows, independent*max(left[i].Domain, right[i].Domain))
	}
	return max(1, independent/max(jointDomain(left), jointDomain(right)))
}

// jointDomain estimates how many combinations some columns are drawn from.
func jointDomain(columns []Values) float64 {
	product, widest, rows := 1.0, 1.0, 1.0
	for _, v := range columns {
		product, widest, rows = min(MaxRows, product*v.Domain), max(widest, v.Domain), max(rows, v.sourceRows)
	}
	origin := columns[0].origin
	if origin == nil || widest >= uniqueShare*rows || slices.ContainsFunc(columns, func(v Values) bool { return v.origin != origin }) {
		return max(widest, min(product, rows))
	}
	fields, narrowed := make([]int, len(columns)), 1.0
	for i, v := range columns {
		fields[i], narrowed = v.field, narrowed*v.Domain/origin.distinct(v.field)
	}
	return max(widest, min(product, origin.distinct(fields...)*narrowed))
}
