package hashtable

import (
	"math"
	"slices"
	"sort"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A groupForm says how a GroupTable finds a key.
type groupForm uint8

const (
	directForm groupForm = iota // the packed key indexes an array of groups
	runsForm                    // the only key ascends, so each change starts a group
	swissForm
)

// A GroupTable numbers distinct keys from zero, in order of first appearance.
// NULL equals NULL, -0 equals 0, and NaN equals NaN.
//
// Each column becomes an integer: a string is its dictionary's code, or its
// number in a table of the column's strings. The integers are packed into as few
// bits as the values so far need, and repacked when a batch needs more. Strings
// that the other columns have determined so far are only stored and compared.
//
//	       ┌─ few bits ───────▶ array[key] ──┐
//	key ───┼─ ascending ──────▶ runs ────────┼─▶ group ─▶ keys[group]
//	       └─ otherwise ─hash─▶ swiss index ─┘
//
// While any column ascends, groups with a lower value in it are closed and leave
// the index, which so stays in the cache.
//
// A table is for one goroutine, but after Seal any number may call Keys and Ascending.
type GroupTable struct {
	columns           []groupColumn
	packed            []*groupColumn // those that are not dependent
	fields, oldFields []bitField
	usedBits          []uint // of each word
	table             wordTable

	form  groupForm
	stale bool    // the form must be chosen, and its index built, anew
	slots []int32 // for directForm

	// untilRunCheck counts the batches until the next look for runs of equal keys.
	untilRunCheck int
	repeats       repeatFilter

	words, headWords      [][]uint64
	ids, headIDs, offsets []int32
	changes               vector.Bitmap
	heads                 compute.Rows
}

// NewGroupTable returns an empty table for keys of any number of columns, each
// given by its type's vector.NarrowestKind. Its memory is freed with the account.
func NewGroupTable(account *memory.Account, kinds []vector.Kind) *GroupTable {
	t := &GroupTable{
		columns: make([]groupColumn, len(kinds)), fields: make([]bitField, fieldsPerColumn*len(kinds)),
		usedBits: []uint{0}, table: newWordTable(account, 1, nil),
	}
	for i, kind := range kinds {
		c := &t.columns[i]
		c.kind, c.fields, c.hasFiller = kind, t.fields[i*fieldsPerColumn:][:fieldsPerColumn], kind == vector.KindView
		c.fields[excessField].seen = vector.Between(0, 0)
	}
	t.Reset()
	return t
}

// Reset empties the table, which keeps its memory and what it has learnt of the keys' ranges.
func (t *GroupTable) Reset() {
	t.table.len, t.stale = 0, true
	for i := range t.columns {
		c := &t.columns[i]
		if c.ascending = c.kind.IsInteger(); c.strings != nil {
			c.strings.reset()
		} else if c.dependent != nil {
			c.dependent.reset()
		}
	}
}

// Len returns the number of groups.
func (t *GroupTable) Len() int { return t.table.len }

// Form names the way in which the table finds keys at present.
func (t *GroupTable) Form() string {
	if t.form == swissForm && t.table.indexed > 0 {
		return "swiss table within runs"
	}
	return [...]string{"direct array", "runs", "swiss table"}[t.form]
}

// domain returns how many keys the present layout can tell apart, or math.MaxInt if that is a great many.
func (t *GroupTable) domain() int {
	if len(t.usedBits) > 1 || t.usedBits[0] > 30 {
		return math.MaxInt
	}
	return 1 << t.usedBits[0]
}

// Dense reports whether the keys fit a direct array of so many slots, without a large table of strings in front.
func (t *GroupTable) Dense(slots int) bool {
	const slotsPerString = 64
	return t.domain() <= slots && !slices.ContainsFunc(t.columns, func(c groupColumn) bool {
		return c.strings != nil && c.strings.table.len*slotsPerString > slots
	})
}

// Clustered reports whether most groups are closed, so that the table's size does not slow it.
func (t *GroupTable) Clustered() bool { return t.firstOpen() > t.Len()/2 }

// Ascending returns a function that gives a column's value in each group, if
// those are integers that never fall from one group to the next. Otherwise it returns nil.
func (t *GroupTable) Ascending(column int) func(group int) int64 {
	c := &t.columns[column]
	if !c.ascending {
		return nil
	}
	return func(group int) int64 { return c.fields[valueField].at(&t.table, group) }
}

// Seal prepares for Keys. It is needed again after any change.
func (t *GroupTable) Seal() {
	for i := range t.columns {
		if c := &t.columns[i]; c.strings != nil {
			if c.dict = nil; c.strings.table.len > 0 {
				c.dict = c.strings.dictionary()
			}
		}
	}
}

// Keys fills out with one column of some groups' keys. Strings, and a
// dictionary that is not stable, last only until the table changes.
func (t *GroupTable) Keys(out *vector.Vector, column int, groups []int32) {
	t.columns[column].load(out, &t.table, groups)
}

// Find returns the group of each of n keys, and adds those that are new. The result is valid until the next call.
func (t *GroupTable) Find(n int, keys []*vector.Vector) ([]int32, error) {
	if len(t.columns) == 0 {
		if t.table.len = 1; n > len(t.ids) {
			t.ids = make([]int32, n)
		}
		return t.ids[:n], nil
	}
	heads := t.repeats.filter(n, keys)
	if heads == nil {
		return t.findAll(n, keys)
	}
	ids, err := t.findAll(heads[0].Len, heads)
	if err != nil {
		return nil, err
	}
	return t.repeats.spread(n, ids), nil
}

func (t *GroupTable) findAll(n int, keys []*vector.Vector) ([]int32, error) {
	t.ids = vector.Resize(t.ids, n)
	for before := t.Len(); ; {
		if err := t.encode(n, keys); err != nil {
			return nil, err
		}
		if err := t.findEncoded(); err != nil {
			return nil, err
		}
		if agree, err := t.checkDependents(keys, before); agree || err != nil {
			return t.ids, err
		}
	}
}

func (t *GroupTable) findEncoded() error {
	n, words := len(t.ids), t.words
	collapsed := (t.stale || t.form != directForm) && t.collapseRuns()
	if collapsed {
		words = t.headWords
	}
	t.checkAscent(words)
	if err := t.prepare(n); err != nil {
		return err
	}
	switch {
	case t.form == directForm:
		return t.findDirect()
	case t.form == runsForm:
		return t.appendRuns()
	case !collapsed:
		return t.table.find(t.ids, words)
	}
	t.headIDs, t.offsets = vector.Resize(t.headIDs, len(words[0])), vector.Resize(t.offsets, n)
	if err := t.table.find(t.headIDs, words); err != nil {
		return err
	}
	kernels.NumberRuns(t.offsets, t.changes, -1)
	compute.GatherRows(t.ids, t.headIDs, t.offsets)
	return nil
}

func (t *GroupTable) onlyKeyAscends() bool { return len(t.packed) == 1 && t.packed[0].ascending }

// collapseRuns sets headWords to the first key of each run of equal ones, unless it reports that too few repeat.
func (t *GroupTable) collapseRuns() bool {
	if t.untilRunCheck--; t.untilRunCheck > 0 && !t.onlyKeyAscends() {
		return false
	}
	n := len(t.ids)
	t.changes = startChanges(t.changes, n)
	for _, words := range t.words {
		kernels.MarkChanges(t.changes, words)
	}
	if t.changes.Count(n) > n-n/8 && !t.onlyKeyAscends() {
		t.untilRunCheck = batchesBetweenChecks
		return false
	}
	heads := t.heads.Set(t.changes, n)
	t.headWords = vector.Resize(t.headWords, len(t.words))
	for i, words := range t.words {
		t.headWords[i] = vector.Resize(t.headWords[i], len(heads))
		kernels.Gather(memory.Cast[byte](t.headWords[i]), memory.Cast[byte](words), 8, heads)
	}
	return true
}

// checkAscent notes the columns that fall in this batch, which may reopen any group.
func (t *GroupTable) checkAscent(words [][]uint64) {
	for i := range t.columns {
		c := &t.columns[i]
		f, last := &c.fields[valueField], uint64(0)
		if !c.ascending || f.bits == 0 {
			continue
		}
		mask := f.mask() << f.shift
		if t.Len() > 0 {
			last = t.table.keys[(t.Len()-1)*t.table.width+f.word] & mask
		}
		for _, word := range words[f.word] {
			if word&mask < last {
				c.ascending = false
				break
			}
			last = word & mask
		}
	}
}

// firstOpen returns the first group that later keys can still belong to, if the columns that ascend go on doing so.
func (t *GroupTable) firstOpen() (first int) {
	for i := range t.columns {
		if value := t.Ascending(i); value != nil && t.Len() > 0 {
			last := value(t.Len() - 1)
			first = max(first, sort.Search(t.Len(), func(group int) bool { return value(group) == last }))
		}
	}
	return first
}

// prepare chooses the form for a batch of n keys, and brings its index up to date.
func (t *GroupTable) prepare(n int) error {
	if t.form == directForm && !t.stale {
		return nil
	}
	table, open := &t.table, t.firstOpen()
	switch {
	case t.onlyKeyAscends():
		t.form, t.stale = runsForm, false
		return nil
	case t.form != swissForm || t.stale || open < table.indexed:
	case !table.isFull(n):
		return nil
	}
	t.stale = false
	if t.suitsDirect(t.Len()-open, n) {
		return t.buildDirect()
	}
	memory.Free(table.account, t.slots)
	t.form, t.slots = swissForm, nil
	if open > 0 {
		// Leave room for some more batches, so that reindexing the open groups is seldom needed.
		n = 2*n + t.Len() - open
	}
	return table.reindex(open, n)
}

// suitsDirect reports whether an array for the whole domain is either small or well used.
func (t *GroupTable) suitsDirect(groups, n int) bool {
	const cachedSlots, slotsPerRow, slotsPerGroup = 1 << 18, 128, 12
	return t.domain() <= max(min(slotsPerRow*(groups+n), cachedSlots), slotsPerGroup*groups)
}

func (t *GroupTable) buildDirect() (err error) {
	t.form = directForm
	t.table.dropIndex()
	if t.domain() > cap(t.slots) {
		memory.Free(t.table.account, t.slots)
		if t.slots, err = memory.Alloc[int32](t.table.account, t.domain()); err != nil {
			return err
		}
	}
	t.slots = t.slots[:t.domain()]
	fillAbsent(t.slots)
	for group, key := range t.table.keys[:t.Len()] {
		t.slots[key] = int32(group)
	}
	return nil
}

func (t *GroupTable) findDirect() error {
	ids, slots, table := t.ids, t.slots, &t.table
	t.offsets = vector.Resize(t.offsets, len(ids))
	kernels.ConvertInt64ToInt32(t.offsets, signed(t.words[0]))
	compute.GatherRows(ids, slots, t.offsets)
	missing := table.absentRows(ids)
	if err := table.reserve(len(missing)); err != nil {
		return err
	}
	keys, next := table.keys, int32(table.len)
	for _, row := range missing {
		key := t.offsets[row]
		id := slots[key]
		isNew := id >> 31 // all ones or zero, as a branch would be hard to predict
		id += isNew & (next + 1)
		ids[row], slots[key], keys[next] = id, id, uint64(key)
		next -= isNew
	}
	table.len = int(next)
	return nil
}

func (t *GroupTable) appendRuns() error {
	table, heads := &t.table, t.headWords[0]
	if table.len > 0 && table.keys[table.len-1] == heads[0] {
		table.len--
	}
	if err := table.reserve(len(heads)); err != nil {
		return err
	}
	kernels.NumberRuns(t.ids, t.changes, int32(table.len-1))
	table.len += copy(table.keys[table.len:], heads)
	return nil
}
