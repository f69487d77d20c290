// Package sort orders rows: it holds the sort and top-N operators, and the
// ordering and searching that windows and range joins are built on.
//
// What gets sorted is one word for each row, never the row itself:
//
//	entry   | digit: the next bits of the row's key | row number |
//
//	keys    flag DESC, day, name, price
//	levels  | flag 2 | day 12 |   | name, a few bytes at a time |   | price 24 |
//
// Each key is coded in as few bits as its values need, so that codes compare as
// the values do. Dictionary strings are coded by rank. The codes are strung
// together and cut into digits, one for each level; other strings are a level of
// their own. Entries are radix sorted by the first digit, and only rows that tie
// go on to read the next. The row number breaks the last ties, so the sort is
// stable, and its result does not depend on the number of threads.
//
// Runs of entries that are too large for one worker's cache are partitioned by all
// workers together. Each of the rest is then finished by one worker, and nothing
// is merged, so the total work does not grow with threads.
package sort
