// Package hashtable finds batches of keys: the tables behind joins and GROUP BY.
//
// A key of any types and any number of columns is first encoded as a few 64-bit
// words, as few as its values' ranges allow. A table then takes one of two forms.
//
// Direct, when the key is one word of a dense range. A bitmap says which keys
// exist, and a key's rank in it is its id. Nothing is hashed or compared.
//
//	key - min ─▶ bitmap ─rank─▶ rows [ payload ]
//
// Swiss, otherwise. A group is one cache line, so a probe costs two cache
// misses, the group and the row, and both are prefetched.
//
//	hash ─▶ group [ 12 tags | 12 ids ] ─id─▶ rows [ key words | payload ]
//
// Each step of a probe is a loop over the whole batch with no branch on the data:
// hash, match tags, compare keys. The one or two rows in a hundred whose first
// candidate was wrong then take a scalar path. Nothing is ever deleted, so there
// are no tombstones. Rows with equal keys lie next to each other, not in chains.
package hashtable

// A Parallel runs tasks, and tells each which worker it is on.
type Parallel func(tasks int, run func(worker, task int) error) error

// Serial is the Parallel that runs every task on the calling goroutine.
func Serial(tasks int, run func(worker, task int) error) error {
	for task := range tasks {
		if err := run(0, task); err != nil {
			return err
		}
	}
	return nil
}
