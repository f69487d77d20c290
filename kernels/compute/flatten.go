package compute

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// Flatten returns v as a flat vector: one value for each row.
func Flatten(scratch, v *vector.Vector) *vector.Vector { return Convert(scratch, v, v.ValueKind()) }

// Convert returns v as a flat vector of the given kind, which is either its
// values' own or, for integers, one that they fit in.
func Convert(scratch, v *vector.Vector, kind vector.Kind) *vector.Vector {
	if v.Kind == kind && !v.Const && v.Dict == nil {
		return v
	}
	scratch.Reset(kind, v.Len)
	Write(scratch.Data, kind, v)
	values := v
	if v.Dict != nil {
		values = &v.Dict.Values
	}
	scratch.Buffers, scratch.Valid = values.Buffers, v.Valid
	if kind != vector.KindInt128 {
		scratch.Range = values.Range
	}
	if v.Const {
		if scratch.Valid = nil; v.IsNull(0) {
			clear(scratch.ResetValid())
		}
	}
	return scratch
}

// Write stores v's values in out, one of the given kind for each row. Long strings still point into v's buffers.
func Write(out []byte, kind vector.Kind, v *vector.Vector) {
	out = out[:v.Len*kind.Width()]
	switch {
	case v.Len == 0:
	case v.Const:
		kernels.Convert(out, kind, v.Data, v.Kind)
		for done := kind.Width(); done < len(out); done *= 2 {
			copy(out[done:], out[:done])
		}
	case v.Dict != nil:
		decode(out, kind, v)
	default:
		kernels.Convert(out, kind, v.Data, v.Kind)
	}
}

// decode looks codes up a piece at a time, so that what it widens on the way fits on the stack.
func decode(out []byte, kind vector.Kind, v *vector.Vector) {
	const piece = 256
	var rows [piece]int32
	values := &v.Dict.Values
	codeWidth, valueWidth := v.Kind.Width(), values.Kind.Width()
	for start := 0; start < v.Len; start += piece {
		n := min(piece, v.Len-start)
		kernels.Convert(memory.Cast[byte](rows[:n]), vector.KindInt32, v.Data[start*codeWidth:][:n*codeWidth], v.Kind)
		if to := out[start*kind.Width():]; kind == values.Kind {
			kernels.Gather(to, values.Data, valueWidth, rows[:n])
		} else {
			var gathered [piece]vector.Int128
			from := memory.Cast[byte](gathered[:])[:n*valueWidth]
			kernels.Gather(from, values.Data, valueWidth, rows[:n])
			kernels.Convert(to, kind, from, values.Kind)
		}
	}
}

// Codes returns the codes of a dictionary vector as rows of its dictionary.
func Codes(scratch, v *vector.Vector) []int32 {
	if v.Kind == vector.KindInt32 {
		return vector.Values[int32](v)
	}
	scratch.Reset(vector.KindInt32, v.Len)
	kernels.Convert(scratch.Data, vector.KindInt32, v.Data, v.Kind)
	return vector.Values[int32](scratch)
}

// Doubles returns the slots of a flat vector of floats as float64.
func Doubles(scratch, v *vector.Vector) *vector.Vector {
	if v.Kind == vector.KindFloat64 {
		return v
	}
	scratch.Reset(vector.KindFloat64, v.Len)
	scratch.Valid = v.Valid
	doubles := vector.Values[float64](scratch)
	for i, value := range vector.Values[float32](v) {
		doubles[i] = float64(value)
	}
	return scratch
}
