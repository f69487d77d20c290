// Package aggregate computes GROUP BY, and declares the aggregate functions.
//
// A Program compiles calls into accumulators, which keep a column of states that
// is indexed by group number. Window functions use them too. The operator gets
// the numbers from a hashtable.GroupTable.
//
//	                 ┌ while it reduces ─▶ worker's table ─────────┐
//	rows ─▶ worker ──┤                                             ├─▶ merge ─▶ results
//	                 └ once it does not ─▶ rows, sorted by hash ───┘
//
// Workers share nothing until the input ends. Their tables are then merged in the
// cheapest way that applies: along their keys if each met them in ascending
// order, into the largest table if that is little work, or else by partition, in
// parallel, each in a table that fits the cache and is emitted at once.
//
// A DISTINCT call has a grouping of its own in front, by the keys and its
// arguments. A grouping set is merged from the states of a finer one.
package aggregate
