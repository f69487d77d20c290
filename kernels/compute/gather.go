// Package compute applies kernels to whole vectors, of any form and kind.
//
// A function that takes a scratch vector returns either its input or the
// scratch, whichever is less work. One that takes out always fills it. In both
// cases the result may share the input's strings and dictionary.
package compute

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// Gather makes out the given rows of v. A constant stays constant, and codes stay codes.
func Gather(out, v *vector.Vector, rows []int32) {
	if v.Const {
		out.Refer(v)
		out.Len = len(rows)
		return
	}
	out.Reset(v.Kind, len(rows))
	kernels.Gather(out.Data, v.Data, v.Kind.Width(), rows)
	out.Buffers, out.Dict, out.Range = v.Buffers, v.Dict, v.Range
	if v.Valid != nil {
		kernels.GatherBits(out.ResetValid(), v.Valid, rows)
	}
}

// Loader returns a loader of v's rows.
func Loader(v *vector.Vector) vector.Loader { return (*gatherer)(v) }

type gatherer vector.Vector

func (g *gatherer) Load(out *vector.Vector, rows []int32) {
	if rows == nil {
		out.Refer((*vector.Vector)(g))
		return
	}
	Gather(out, (*vector.Vector)(g), rows)
}

// Slice makes out n rows of v from start. It copies only validity bits, and only if start is not a multiple of 64.
func Slice(out, v *vector.Vector, start, n int) {
	out.Refer(v)
	out.Len = n
	if v.Const {
		return
	}
	width := v.Kind.Width()
	out.Data = v.Data[start*width : (start+n)*width]
	switch {
	case v.Valid == nil:
	case start%64 == 0:
		out.Valid = v.Valid[start/64:][:vector.BitmapWords(n)]
	default:
		out.Stable = false
		out.ResetValid().Copy(0, v.Valid, start, n)
	}
}

var identity = Sequence(nil, 0, 1<<13)

// Identity returns the rows 0 to n-1, which must not be changed.
func Identity(n int) []int32 {
	if n <= len(identity) {
		return identity[:n:n]
	}
	return Sequence(nil, 0, n)
}

// Sequence returns n rows that count up from start, in scratch if it has room.
func Sequence(scratch []int32, start, n int) []int32 {
	rows := vector.Resize(scratch, n)
	for i := range rows {
		rows[i] = int32(start + i)
	}
	return rows
}
