package hashtable

import (
	"fmt"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// Resources are what a build may use.
type Resources struct {
	Account  *memory.Account
	Workers  int // above every worker number that Parallel gives
	Parallel Parallel
}

// JoinOptions describe a join table.
type JoinOptions struct {
	Resources
	// Keys is how many of the first columns are the key. They must be flat. The rest are the payload.
	Keys      int
	NullEqual []bool // for each key column, whether NULL matches NULL; nil if none does
	// KeysOnly says that only Prober.Contains will be called, so duplicates need not be found.
	KeysOnly bool

	weaken func(hashes []uint64)
}

// A JoinTable maps keys to rows of payload. It never changes, and any number of
// goroutines may probe it, each with a Prober of its own.
//
// Probing gives each key an id. If the table is Unique, the id is the row;
// otherwise Runs turns ids into rows. Rows whose key matches nothing, being NULL, come last.
type JoinTable struct {
	layout *keyLayout
	store  *rowstore.Store
	// hashedStrings lists the keys whose bytes are in the store, as its first columns.
	hashedStrings []int
	// The rows of id are from starts[id] up to ends[id]. Nil starts means from id itself, and nil ends just that row.
	starts, ends []int32

	// The direct form.
	set   *KeySet
	ranks []int32 // the keys before each word of set; nil if set has its whole range

	// The swiss form. Each partition of the hashes has its own stretch of groups.
	groups     []kernels.Group
	partitions []stretch
}

type stretch struct{ start, length int32 }

// NewJoinTable builds a table on the calling goroutine, from columns of equal length. There must be a key.
func NewJoinTable(keys, payload []*vector.Vector) (*JoinTable, error) {
	columns := slices.Concat(keys, payload)
	for i, key := range keys {
		columns[i] = compute.Flatten(new(vector.Vector), key)
	}
	rows := rowstore.NewBuffer(nil, len(columns))
	if n := keys[0].Len; n > 0 {
		if err := rows.NewWriter().Append(n, columns); err != nil {
			return nil, err
		}
	}
	if err := rows.Seal(); err != nil {
		return nil, err
	}
	return BuildJoinTable(rows, JoinOptions{Resources: Resources{Workers: 1, Parallel: Serial}, Keys: len(keys)})
}

// BuildJoinTable builds a table of a sealed buffer, whose chunks it no longer needs afterwards.
func BuildJoinTable(rows *rowstore.Buffer, options JoinOptions) (*JoinTable, error) {
	t := &JoinTable{layout: newKeyLayout(rows.Shapes[:options.Keys], options.NullEqual)}
	t.layout.weaken = options.weaken
	b := &joinBuild{JoinOptions: options, table: t, rows: rows, workers: make([]buildWorker, options.Workers)}
	switch bounds := t.layout.integerRange(); {
	case rows.Len == 0:
		return t, b.allocateRows(0)
	case IsDense(bounds, rows.Len):
		return t, b.buildDirect(bounds)
	}
	return t, b.buildSwiss()
}

// Len returns the number of rows.
func (t *JoinTable) Len() int { return t.store.Len }

// Unique reports whether no two rows have the same key.
func (t *JoinTable) Unique() bool { return t.ends == nil }

// Runs sets where the rows of each id start and end. The table must not be Unique.
func (t *JoinTable) Runs(starts, ends, ids []int32) {
	if t.starts == nil {
		copy(starts, ids)
	} else {
		compute.GatherRows(starts, t.starts, ids)
	}
	compute.GatherRows(ends, t.ends, ids)
}

// Payload returns the loader of a payload column.
func (t *JoinTable) Payload(column int) vector.Loader {
	return t.store.Loader(len(t.hashedStrings) + column)
}

// KeySet returns the table's keys, if it has one key column and holds its values as a bitmap; otherwise nil.
func (t *JoinTable) KeySet() *KeySet {
	if t.layout.fields[0].form != rawKey {
		return nil
	}
	return t.set
}

// Form describes how the table is laid out.
func (t *JoinTable) Form() string {
	var form string
	switch {
	case t.Len() == 0:
		return "empty"
	case t.set != nil && t.ranks == nil:
		form = "direct array"
	case t.set != nil:
		form = "bitmap with ranks"
	case len(t.hashedStrings) > 0:
		form = "swiss table, general keys"
	default:
		form = fmt.Sprintf("swiss table, keys packed in %d bits", 64*t.layout.words)
	}
	if !t.Unique() {
		form += ", duplicates"
	}
	return form
}
