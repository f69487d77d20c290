package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A Reader turns states into results. It only holds scratch space, for one goroutine. The zero value is ready to use.
type Reader struct {
	states *States
	call   *compiledCall
	groups []int32
	// counts has the rows of each of groups. It is empty if they all have some and the call needs no number.
	counts []int64

	// populations, unless nil, has the rows that each of groups stands for: see ReadQuantiles.
	populations []int32

	integers, sortKeys vector.Vector
	prefixes           []prefix
	slots              []int32
	bytes              []byte
}

// A readFunc fills out with the results of the reader's groups. What it gives a group without rows does not matter.
type readFunc func(r *Reader, out *vector.Vector) error

// Read fills out with a call's results for one or more groups of sealed states.
// Its strings may point into the states, and are valid until those change.
func (r *Reader) Read(out *vector.Vector, s *States, call int, groups []int32) error {
	r.states, r.call, r.groups = s, &s.program.calls[call], groups
	r.countRows()
	if err := r.call.read(r, out); err != nil || r.call.zeroIfEmpty {
		return err
	}
	for i, count := range r.counts {
		if count == 0 {
			out.SetNull(i)
		}
	}
	return nil
}

func (r *Reader) accumulator() accumulator { return r.states.accumulators[r.call.state] }

func (r *Reader) countRows() {
	s, counts := r.states, r.states.total
	if r.call.weighted {
		r.counts = vector.Resize(r.counts, len(r.groups))
		for i, group := range r.groups {
			r.counts[i] = int64(s.accumulators[r.call.weights].(*integerSums).sum(group).low.Lo)
		}
		return
	}
	if r.counts = r.counts[:0]; !s.counting {
		return
	}
	r.counts = vector.Resize(r.counts, len(r.groups))
	gatherInto(r.counts, counts, r.groups)
	if dropped := s.dropped[r.call.condition]; len(dropped) > 0 {
		for i, group := range r.groups {
			r.counts[i] -= dropped[group]
		}
	}
}

func gatherInto[T int64 | uint64 | float64](out, values []T, rows []int32) {
	kernels.Gather(memory.Cast[byte](out), memory.Cast[byte](values), 8, rows)
}

// newIntegers returns room for an integer result for each group, which narrow then delivers.
func (r *Reader) newIntegers() []int64 {
	r.integers.Reset(vector.KindInt64, len(r.groups))
	return vector.Values[int64](&r.integers)
}

func (r *Reader) newWideIntegers() []vector.Int128 {
	r.integers.Reset(vector.KindInt128, len(r.groups))
	return vector.Values[vector.Int128](&r.integers)
}

func (r *Reader) newFloats(out *vector.Vector) []float64 {
	out.Reset(vector.KindFloat64, len(r.groups))
	return vector.Values[float64](out)
}

// narrow copies the reader's integers to out, in the narrowest kind that holds them.
func (r *Reader) narrow(out *vector.Vector) error {
	from := &r.integers
	width := from.Kind.Width()
	for i, count := range r.counts {
		if count == 0 {
			clear(from.Data[i*width:][:width])
		}
	}
	bounds := compute.MeasureRange(from)
	out.Reset(bounds.Kind(), from.Len)
	kernels.Convert(out.Data, out.Kind, from.Data, from.Kind)
	if out.Range = bounds; from.Valid != nil {
		copy(out.ResetValid(), from.Valid)
	}
	return nil
}

// gather fills out with some rows of stored values.
func (r *Reader) gather(out, values *vector.Vector, rows []int32) error {
	if !values.Kind.IsInteger() {
		compute.Gather(out, values, rows)
		return nil
	}
	compute.Gather(&r.integers, values, rows)
	return r.narrow(out)
}

func readCount(r *Reader, out *vector.Vector) error {
	copy(r.newIntegers(), r.counts)
	return r.narrow(out)
}

// A valueKeeper is an accumulator whose state is the result.
type valueKeeper interface {
	read(r *Reader, out *vector.Vector) error
}

func readValue(r *Reader, out *vector.Vector) error {
	return r.accumulator().(valueKeeper).read(r, out)
}

func readSerialized(r *Reader, out *vector.Vector) error {
	out.Reset(vector.KindView, len(r.groups))
	views, states := vector.Values[vector.View](out), r.accumulator().(serializer)
	for i, group := range r.groups {
		r.bytes = states.serialize(r.bytes[:0], group)
		views[i] = out.AddString(r.bytes)
	}
	return nil
}
