package expr

import (
	"cmp"
	"slices"
	"time"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// Costs are in nanoseconds a row. A conjunct starts with a guess, which timing corrects.
const (
	cheapCost, costlyCost = 0.1, 10.0
	// Narrowing a batch costs a little for each of its rows, and a gather for each that is left.
	selectCost, gatherCost = 0.03, 2.0
	// timedEvery is how many batches pass between those that are timed.
	timedEvery = 32
)

// A Predicate is a conjunction. It is safe for concurrent use.
type Predicate struct{ program Program }

// CompilePredicate prepares conjuncts for batches of the given layout.
func CompilePredicate(conjuncts []*Expr, layout Layout) (*Predicate, error) {
	c := compiler{layout: layout}
	roots := c.conjuncts(Conjuncts(And(conjuncts...)))
	return &Predicate{Program{roots: roots, steps: len(c.steps)}}, c.err
}

// A Filter runs a Predicate, for one goroutine. It learns to put first the conjuncts that
// drop most rows for their time. The order decides nothing else: a conjunct that
// fails for a row raises its error only if no other conjunct drops that row.
type Filter struct {
	scope     scope
	conjuncts []conjunct
	batches   int

	// live marks the rows of the scope's batch that no conjunct has dropped. Once that
	// batch has been narrowed, kept holds the rows of the original that it is made of.
	live     vector.Bitmap
	kept     []int32
	selector compute.Selector
	rows     compute.Rows
	spare    []int32
}

type conjunct struct {
	*node
	cost, passRate float64
}

func (c *conjunct) rank() float64 { return c.cost / (1.001 - c.passRate) }

// NewFilter returns a filter.
func (p *Predicate) NewFilter() *Filter {
	f := &Filter{scope: newScope(p.program.steps), conjuncts: make([]conjunct, len(p.program.roots))}
	for i, root := range p.program.roots {
		f.conjuncts[i] = conjunct{node: f.scope.instantiate(root), cost: cheapCost, passRate: 0.5}
		if root.costly {
			f.conjuncts[i].cost = costlyCost
		}
	}
	f.reorder()
	return f
}

func (f *Filter) reorder() {
	slices.SortStableFunc(f.conjuncts, func(a, b conjunct) int { return cmp.Compare(a.rank(), b.rank()) })
}

// Select returns the rows, ascending, for which every conjunct is TRUE. They are valid until the next call.
func (f *Filter) Select(batch *vector.Batch) ([]int32, error) {
	f.live = allRows(f.live, batch.Len)
	if _, err := f.run(batch, batch.Len); err != nil {
		return nil, err
	}
	return f.liveRows(), nil
}

// Refine clears the bits of mask whose rows do not pass, and returns how many are left.
// Rows whose bit is clear already raise no error.
func (f *Filter) Refine(batch *vector.Batch, mask vector.Bitmap) (int, error) {
	f.live = allRows(f.live, batch.Len)
	f.live.And(mask)
	count, err := f.run(batch, f.live.Count(batch.Len))
	if f.kept == nil {
		copy(mask, f.live)
		return count, err
	}
	clear(mask[:vector.BitmapWords(batch.Len)])
	for place := range f.live.Rows(len(f.kept)) {
		mask.Set(int(f.kept[place]))
	}
	return count, err
}

// liveRows returns the rows of the original batch that are live.
func (f *Filter) liveRows() []int32 {
	rows := f.rows.Set(f.live, f.scope.batch.Len)
	if f.kept == nil {
		return rows
	}
	for i, place := range rows {
		f.kept[i] = f.kept[place]
	}
	return f.kept[:len(rows)]
}

// run applies the conjuncts to the count rows that are live, and returns how many stay so.
func (f *Filter) run(batch *vector.Batch, count int) (int, error) {
	f.scope.enter(batch)
	f.kept = nil
	f.batches++
	timed, anyFailed := f.batches%timedEvery == 2, false // the first batch pays for setting up
	for i := 0; i < len(f.conjuncts) && count > 0; i++ {
		c := &f.conjuncts[i]
		if !anyFailed && count < f.scope.batch.Len && f.narrowingPays(c, count) {
			f.narrow(batch)
		}
		if timed {
			count = f.measure(c, count)
		} else {
			count = f.apply(c)
		}
		anyFailed = anyFailed || c.failed.rows() != nil
	}
	if timed {
		f.reorder()
	}
	if anyFailed && count > 0 {
		return count, f.firstError()
	}
	return count, nil
}

// narrowingPays reports whether sparing a conjunct the dropped rows saves more than picking the live ones costs.
func (f *Filter) narrowingPays(c *conjunct, live int) bool {
	cost := c.cost
	if !c.costly {
		// A cheap conjunct's time goes to fetching its columns, which a gather must do too.
		if cost = cheapCost; f.needsGather(c.step) {
			cost = gatherCost
		}
	}
	rows := f.scope.batch.Len
	return float64(rows-live)*cost > float64(rows)*selectCost+float64(live)*gatherCost
}

// needsGather reports whether a step reads a column whose rows are yet to be gathered.
func (f *Filter) needsGather(s *step) bool {
	if s.column < 0 {
		return slices.ContainsFunc(s.args, f.needsGather)
	}
	_, rows := f.scope.batch.Deferred(s.column)
	return rows != nil
}

func (f *Filter) narrow(batch *vector.Batch) {
	f.spare = append(f.spare[:0], f.liveRows()...)
	f.kept = f.spare
	f.scope.enter(f.selector.Select(batch, f.kept))
	f.live = allRows(f.live, len(f.kept))
}

// apply drops the rows for which a conjunct is FALSE or NULL, and returns how many are live.
func (f *Filter) apply(c *conjunct) int {
	holds := c.masks().holds
	if failed := c.failed.rows(); failed != nil {
		for word := range f.live {
			f.live[word] &= holds[word] | failed[word]
		}
	} else {
		f.live.And(holds)
	}
	return f.live.Count(f.scope.batch.Len)
}

// measure is apply, and revises the conjunct's figures.
func (f *Filter) measure(c *conjunct, before int) int {
	const maxRise = 4 // so that being descheduled once does little harm
	start := time.Now()
	after := f.apply(c)
	cost := float64(time.Since(start)) / float64(f.scope.batch.Len)
	if f.kept == nil || c.costly { // in a narrowed batch, a cheap conjunct's time is that of the gather
		c.cost = min(max(cost, cheapCost/2), maxRise*c.cost)
	}
	c.passRate = (c.passRate + float64(after)/float64(before)) / 2
	return after
}

// firstError returns that of the first live row that some conjunct failed for.
func (f *Filter) firstError() error {
	for row := range f.live.Rows(f.scope.batch.Len) {
		for _, c := range f.conjuncts {
			if failed := c.failed.rows(); failed != nil && failed.Get(row) {
				return c.errorAt(row)
			}
		}
	}
	return nil
}
