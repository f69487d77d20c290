// Package window computes window functions.
//
//	input ─▶ sort by partition and order ─▶ positions ─▶ batches ─▶ each function
//
//	position     0 1 2 3 4 5 6 7
//	partitions  |       |       |
//	peers       |   | | | |     |     rows that tie on the order
//
// A row's position is its place in that order. Once the rows are sorted and each
// function has prepared what it needs, any batch of positions can be computed on
// its own, so all workers share even a single partition.
//
// Aggregates use the accumulators of package aggregate, in one of these ways:
//
//	frames that slide, grow or stay   prefixes and suffixes of the batch's frames, and a
//	                                  tree of blocks for long stretches: O(1) a row
//	frames that jump about            the same tree: O(log n) a row
//	quantiles                         the rank is looked up in a wavelet matrix: O(log n) a row
//	DISTINCT from a partition's start only each value's first row takes part
//	DISTINCT otherwise                a wavelet matrix finds the rows whose value is new to
//	                                  the frame: O(log n) a row for count, else O(log² n)
//	string_agg, mode and quantiles    once for each partition, or else by going through each
//	of DISTINCT values that slide     different frame
//	frames with EXCLUDE               the tree, for each part that is left; DISTINCT, quantiles,
//	                                  string_agg and mode go through each frame
package window
