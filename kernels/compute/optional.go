package compute

import (
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// An OptionalLoader loads NULL for a negative row. Its Values must have a row 0.
type OptionalLoader struct {
	Values  vector.Loader
	clamped []int32
	found   vector.Bitmap
	flat    vector.Vector
}

// Load implements vector.Loader.
func (l *OptionalLoader) Load(out *vector.Vector, rows []int32) {
	l.found = vector.Resize(l.found, vector.BitmapWords(len(rows)))
	kernels.NonNegative(l.found, rows)
	if l.found.Count(len(rows)) == len(rows) {
		l.Values.Load(out, rows)
		return
	}
	l.clamped = vector.Resize(l.clamped, len(rows))
	for i, row := range rows {
		l.clamped[i] = max(row, 0)
	}
	if l.Values.Load(out, l.clamped); out.Const {
		l.Values.Load(&l.flat, l.clamped)
		Flatten(out, &l.flat)
	}
	l.found.And(out.Valid)
	copy(out.ResetValid(), l.found)
}
