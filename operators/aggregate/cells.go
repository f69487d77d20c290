package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// cells is a growing vector in accounted memory, of a kind that holds any value of its type.
type cells struct {
	vector.Vector
	heap compute.StringHeap
	// compactAt is the size of the heap at which overwritten strings are next dropped from it.
	compactAt int
}

// newColumns returns empty cells for each input of a state, and their vectors.
func newColumns(spec *stateSpec, account *memory.Account) ([]cells, []*vector.Vector) {
	columns, vectors := make([]cells, len(spec.types)), make([]*vector.Vector, len(spec.types))
	for i, t := range spec.types {
		columns[i].Kind, columns[i].heap.Account = widestKind(t), account
		vectors[i] = &columns[i].Vector
	}
	return columns, vectors
}

// resize adds cells that hold zeros.
func (c *cells) resize(n int) (err error) {
	if n == 0 {
		c.heap.Free()
		c.Buffers, c.compactAt = nil, 0
	}
	c.Len = n
	if c.Data, err = memory.Grow(c.heap.Account, c.Data, n*c.Kind.Width()); err != nil || c.Valid == nil {
		return err
	}
	return c.growValid()
}

func (c *cells) growValid() (err error) {
	before := len(c.Valid)
	if c.Valid, err = memory.Grow(c.heap.Account, c.Valid, vector.BitmapWords(c.Len)); len(c.Valid) > before {
		c.Valid[before:].Fill()
	}
	return err
}

// copyRows sets cells to rows of a flat vector of the same kind.
func (c *cells) copyRows(slots []int32, from *vector.Vector, rows []int32) (err error) {
	if from.Valid != nil && c.Valid == nil {
		if err := c.growValid(); err != nil {
			return err
		}
	}
	for i := 0; c.Valid != nil && i < len(slots); i++ {
		if c.Valid.Set(int(slots[i])); from.IsNull(int(rows[i])) {
			c.Valid.Clear(int(slots[i]))
		}
	}
	switch c.Kind {
	case vector.KindFloat32:
		copyValues[float32](&c.Vector, slots, from, rows)
	case vector.KindInt128:
		copyValues[vector.Int128](&c.Vector, slots, from, rows)
	case vector.KindView:
		ours, theirs := vector.Values[vector.View](&c.Vector), vector.Values[vector.View](from)
		for i := 0; i < len(slots) && err == nil; i++ {
			ours[slots[i]], err = c.heap.Add(&theirs[rows[i]], from.Buffers)
		}
		c.Buffers = c.heap.Buffers
	default:
		copyValues[int64](&c.Vector, slots, from, rows)
	}
	return err
}

func copyValues[T vector.Element](to *vector.Vector, slots []int32, from *vector.Vector, rows []int32) {
	ours, theirs := vector.Values[T](to), vector.Values[T](from)
	for i, slot := range slots {
		ours[slot] = theirs[rows[i]]
	}
}

// compact drops overwritten strings, once enough have been added to pay for looking.
func (c *cells) compact() (err error) {
	const slack = 64 << 10
	if c.heap.Size < c.compactAt+len(c.Data)+slack {
		return nil
	}
	old, views := c.heap, vector.Values[vector.View](&c.Vector)
	c.heap = compute.StringHeap{Account: old.Account}
	for i := 0; i < len(views) && err == nil; i++ {
		views[i], err = c.heap.Add(&views[i], old.Buffers)
	}
	old.Free()
	c.Buffers, c.compactAt = c.heap.Buffers, 2*c.heap.Size
	return err
}
