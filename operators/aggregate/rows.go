package aggregate

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// rows is a batch as an accumulator sees it: each row's group, the values, and
// the rows that its condition drops. Usually it drops none, and nothing is copied.
type rows struct {
	all     []int32 // the group of every row
	dropped []int32

	inputs []*vector.Vector
	spec   *stateSpec

	mask, test       vector.Bitmap
	keptRows         compute.Rows
	droppedRows      compute.Rows
	kept, keptGroups []int32 // kept is nil until asked for
	scratch          []struct{ gathered, flat vector.Vector }
	filter           vector.Vector
}

// choose starts on a batch.
func (r *rows) choose(c *condition, groups []int32, inputs []*vector.Vector) {
	r.all, r.inputs, r.dropped, r.kept = groups, inputs, nil, nil
	masked := false
	restrict := func(v *vector.Vector, passing vector.Bitmap) {
		if passing == nil || v.Const && passing.Get(0) {
			return
		}
		if !masked {
			r.mask, masked = vector.Resize(r.mask, vector.BitmapWords(len(groups))), true
			r.mask.Fill()
		}
		if r.mask.And(passing); v.Const {
			clear(r.mask)
		}
	}
	for _, input := range c.notNull {
		restrict(inputs[input], inputs[input].Valid)
	}
	if c.filter != absent {
		filter := compute.Convert(&r.filter, inputs[c.filter], vector.KindInt8)
		r.test = vector.Resize(r.test, vector.BitmapWords(len(groups)))
		kernels.BetweenInt8(r.test, vector.Values[int8](filter), 1, 1)
		r.test.And(filter.Valid)
		restrict(filter, r.test)
	}
	if masked {
		r.test = vector.Resize(r.test, len(r.mask))
		for i, word := range r.mask {
			r.test[i] = ^word
		}
		r.dropped = r.droppedRows.Set(r.test, len(groups))
	}
}

// groups returns the group of each row that is kept.
func (r *rows) groups() []int32 {
	if len(r.dropped) == 0 {
		return r.all
	}
	if r.kept == nil {
		r.kept = r.keptRows.Set(r.mask, len(r.all))
		r.keptGroups = vector.Resize(r.keptGroups, len(r.kept))
		compute.GatherRows(r.keptGroups, r.all, r.kept)
	}
	return r.keptGroups
}

// whole returns one of the accumulator's inputs, for every row and in any form.
func (r *rows) whole(i int) *vector.Vector {
	if input := r.spec.inputs[i]; input != positionInput {
		return r.inputs[input]
	}
	return r.inputs[len(r.inputs)-1]
}

// column returns one of the accumulator's inputs, for the rows that are kept and in any form.
func (r *rows) column(i int) *vector.Vector {
	if len(r.dropped) == 0 {
		return r.whole(i)
	}
	r.groups()
	compute.Gather(&r.scratch[i].gathered, r.whole(i), r.kept)
	return &r.scratch[i].gathered
}

// flat is like column, but the result is flat.
func (r *rows) flat(i int) *vector.Vector { return compute.Flatten(&r.scratch[i].flat, r.column(i)) }

// as is like flat, and converts integers to a kind.
func (r *rows) as(i int, kind vector.Kind) *vector.Vector {
	return compute.Convert(&r.scratch[i].flat, r.column(i), kind)
}

func (r *rows) floats(i int) []float64 { return vector.Values[float64](r.flat(i)) }

// serve makes the inputs those of an accumulator.
func (r *rows) serve(spec *stateSpec) {
	r.spec, r.scratch = spec, vector.Resize(r.scratch, len(spec.inputs))
}

// FillPositions makes out the positions of n rows that start at a row of a morsel.
func FillPositions(out *vector.Vector, place, first int64, n int) {
	out.Reset(vector.KindInt128, n)
	positions := vector.Values[vector.Int128](out)
	for i := range positions {
		positions[i] = vector.Int128{Hi: place, Lo: uint64(first) + uint64(i)}
	}
}
