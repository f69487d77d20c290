package compute

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// A Selector picks rows of batches without touching their values. The zero value is ready to use.
type Selector struct {
	batch vector.Batch
	// Columns that were deferred together share their rows, which are then composed only once.
	composed []composition
	used     int
}

type composition struct {
	inner *int32 // identifies the deferred rows
	rows  []int32
}

// Select returns a batch of the given rows of in, which may repeat and be in any order.
// It is valid as long as in and rows are, and until the selector's next use.
func (s *Selector) Select(in *vector.Batch, rows []int32) *vector.Batch {
	s.batch.Reset(in.Width(), len(rows))
	s.used = 0
	for i := range in.Width() {
		s.pick(&s.batch, i, in, i, rows)
	}
	return &s.batch
}

// SelectInto is like Select, but sets the first columns of out to the given
// columns of in. Nil rows stand for all of in's, in order.
func (s *Selector) SelectInto(out, in *vector.Batch, columns []int, rows []int32) {
	s.used = 0
	for i, column := range columns {
		if rows == nil {
			out.Share(i, in, column)
		} else {
			s.pick(out, i, in, column, rows)
		}
	}
}

func (s *Selector) pick(out *vector.Batch, i int, in *vector.Batch, column int, rows []int32) {
	switch loader, inner := in.Deferred(column); {
	case loader == nil:
		out.Defer(i, Loader(in.Column(column)), rows)
	case inner == nil:
		out.Defer(i, loader, rows)
	default:
		out.Defer(i, loader, s.compose(inner, rows))
	}
}

func (s *Selector) compose(inner, rows []int32) []int32 {
	for _, known := range s.composed[:s.used] {
		if known.inner == &inner[0] {
			return known.rows
		}
	}
	if s.used == len(s.composed) {
		s.composed = append(s.composed, composition{})
	}
	next := &s.composed[s.used]
	s.used++
	next.inner, next.rows = &inner[0], vector.Resize(next.rows, len(rows))
	GatherRows(next.rows, inner, rows)
	return next.rows
}

// GatherRows sets out[i] to values[rows[i]].
func GatherRows(out, values, rows []int32) {
	kernels.Gather(memory.Cast[byte](out), memory.Cast[byte](values), 4, rows)
}

// Rows turns masks into rows. The zero value is ready to use.
type Rows struct {
	rows []int32
	mask vector.Bitmap
}

// Set returns the rows, of the first n, whose bit is set. They must not be changed, and are valid until the next call.
func (r *Rows) Set(mask vector.Bitmap, n int) []int32 {
	if mask == nil || mask.Count(n) == n {
		return Identity(n)
	}
	r.rows = vector.Resize(r.rows, n)
	return kernels.SelectSet(r.rows, mask, n)
}

// NonNegative is like Set, for the rows whose value is at least 0.
func (r *Rows) NonNegative(values []int32) []int32 {
	r.mask = vector.Resize(r.mask, vector.BitmapWords(len(values)))
	kernels.NonNegative(r.mask, values)
	return r.Set(r.mask, len(values))
}
