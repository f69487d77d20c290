package aggregate

import (
	"errors"
	"math"
	"slices"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A collector keeps every row, in order of arrival, with its group. Sealing it lists the rows of each group.
type collector struct {
	account *memory.Account
	order   []orderKey
	columns []cells
	stored  []*vector.Vector // of columns
	groups  []int32          // of each row
	size    int

	sealed  bool
	byGroup []int32 // rows
	ends    []int32 // of each group in byGroup

	slots  []int32
	pieces pieceScratch
}

func newCollector(spec *stateSpec, account *memory.Account) *collector {
	c := &collector{account: account, order: spec.order}
	c.columns, c.stored = newColumns(spec, account)
	return c
}

func (c *collector) resize(n int) error {
	if c.size, c.sealed = n, false; n > 0 {
		return nil
	}
	c.groups = c.groups[:0]
	for i := range c.columns {
		if err := c.columns[i].resize(0); err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) update(in *rows) error {
	groups := in.groups()
	return c.add(groups, compute.Identity(len(groups)), func(i int) *vector.Vector { return in.as(i, c.stored[i].Kind) })
}

// add appends the given rows of some columns.
func (c *collector) add(groups, rows []int32, column func(int) *vector.Vector) (err error) {
	start := len(c.groups)
	if start+len(groups) > math.MaxInt32 {
		return errors.New("an aggregate that keeps every row, such as median, takes fewer than 2^31 of them")
	}
	if c.groups, err = memory.Grow(c.account, c.groups, start+len(groups)); err != nil {
		return err
	}
	copy(c.groups[start:], groups)
	c.sealed, c.slots = false, compute.Sequence(c.slots, start, len(groups))
	for i := 0; i < len(c.columns) && err == nil; i++ {
		if err = c.columns[i].resize(len(c.groups)); err == nil {
			err = c.columns[i].copyRows(c.slots, column(i), rows)
		}
	}
	return err
}

func (c *collector) combine(into []int32, from accumulator, groups []int32) error {
	other := from.(*collector)
	return other.eachPiece(&c.pieces, groups, into, func(rows, rowGroups []int32) error {
		return c.add(rowGroups, rows, func(i int) *vector.Vector { return other.stored[i] })
	})
}

// pieceScratch is the memory for eachPiece.
type pieceScratch struct{ rows, labels []int32 }

// eachPiece calls visit with the rows of some groups, a batch at a time, and for each row its group's label.
func (c *collector) eachPiece(s *pieceScratch, groups, labels []int32, visit func(rows, labels []int32) error) error {
	s.rows, s.labels = s.rows[:0], s.labels[:0]
	for i, group := range groups {
		for _, row := range c.rowsOf(group) {
			if s.rows, s.labels = append(s.rows, row), append(s.labels, labels[i]); len(s.rows) < vector.DefaultBatchSize {
				continue
			}
			if err := visit(s.rows, s.labels); err != nil {
				return err
			}
			s.rows, s.labels = s.rows[:0], s.labels[:0]
		}
	}
	if len(s.rows) == 0 {
		return nil
	}
	return visit(s.rows, s.labels)
}

func (c *collector) seal() (err error) {
	if c.sealed {
		return nil
	}
	if c.ends, err = memory.Grow(c.account, c.ends[:0], c.size); err != nil {
		return err
	}
	if c.byGroup, err = memory.Grow(c.account, c.byGroup[:0], len(c.groups)); err != nil {
		return err
	}
	for _, group := range c.groups {
		c.ends[group]++
	}
	compute.StartsFromCounts(c.ends)
	for row, group := range c.groups {
		c.byGroup[c.ends[group]] = int32(row)
		c.ends[group]++
	}
	c.sealed = true
	return nil
}

func (c *collector) rowsOf(group int32) []int32 {
	if group == 0 {
		return c.byGroup[:c.ends[0]]
	}
	return c.byGroup[c.ends[group-1]:c.ends[group]]
}

// eachGroup calls visit for those of the reader's groups that have rows, with
// the group's place among them, its rows, and a scratch value for each row.
func eachGroup[T any](r *Reader, visit func(i int, rows []int32, scratch []T) error) error {
	c, most := r.accumulator().(*collector), 0
	for _, group := range r.groups {
		most = max(most, len(c.rowsOf(group)))
	}
	scratch, err := memory.Alloc[T](c.account, most)
	defer memory.Free(c.account, scratch)
	for i := 0; i < len(r.groups) && err == nil; i++ {
		if rows := c.rowsOf(r.groups[i]); len(rows) > 0 {
			err = visit(i, rows, scratch[:len(rows)])
		}
	}
	return err
}

// A sortedRow is a collector's row and its prefix.
type sortedRow struct {
	prefix prefix
	row    int32
}

// sortRows fills sorted with some of a collector's rows, in an order.
func (r *Reader) sortRows(sorted []sortedRow, rows []int32, order []orderKey) []sortedRow {
	c := r.accumulator().(*collector)
	for start := 0; start < len(rows); start += vector.DefaultBatchSize {
		piece := rows[start:min(start+vector.DefaultBatchSize, len(rows))]
		compute.Gather(&r.sortKeys, c.stored[order[0].column], piece)
		r.prefixes = vector.Resize(r.prefixes, len(piece))
		order[0].prefixes(r.prefixes, &r.sortKeys)
		for i, row := range piece {
			sorted[start+i] = sortedRow{prefix: r.prefixes[i], row: row}
		}
	}
	slices.SortFunc(sorted, func(a, b sortedRow) int {
		switch {
		case a.prefix == b.prefix:
			return compareRows(order, c.stored, a.row, c.stored, b.row)
		case a.prefix.below(b.prefix):
			return 1
		}
		return -1
	})
	return sorted
}

// readChosen gives each group the value of a row, which choose sets. It leaves a group without rows at zero.
func readChosen(r *Reader, out *vector.Vector, choose func(c *collector, chosen []int32) error) error {
	c := r.accumulator().(*collector)
	if len(c.groups) == 0 {
		return readNulls(r, out)
	}
	r.slots = vector.Resize(r.slots, len(r.groups))
	clear(r.slots)
	if err := choose(c, r.slots); err != nil {
		return err
	}
	return r.gather(out, c.stored[0], r.slots)
}

func readNulls(r *Reader, out *vector.Vector) error {
	out.SetConst(r.call.result, vector.NullValue, len(r.groups))
	r.counts = r.counts[:0]
	return nil
}

func readJoined(r *Reader, out *vector.Vector) error {
	if r.call.parameter.Null {
		return readNulls(r, out)
	}
	c, separator := r.accumulator().(*collector), r.call.parameter.Bytes
	texts, buffers := vector.Values[vector.View](c.stored[0]), c.stored[0].Buffers
	out.Reset(vector.KindView, len(r.groups))
	results, reserved := vector.Values[vector.View](out), int64(0)
	clear(results)
	// The results lie in out, on the Go heap, but must at least fit the budget.
	defer func() { c.account.Release(reserved) }()
	return eachGroup(r, func(i int, rows []int32, scratch []sortedRow) error {
		size := len(separator) * len(rows)
		for _, row := range rows {
			size += texts[row].Len()
		}
		if size > math.MaxInt32 {
			return errors.New("the result of string_agg is longer than 2 GiB")
		}
		if err := c.account.Reserve(int64(size)); err != nil {
			return err
		}
		reserved, r.bytes = reserved+int64(size), slices.Grow(r.bytes[:0], size)
		for _, next := range r.sortRows(scratch, rows, c.order) {
			r.bytes = append(append(r.bytes, separator...), texts[next.row].Bytes(buffers)...)
		}
		results[i] = out.AddString(r.bytes[len(separator):])
		return nil
	})
}
