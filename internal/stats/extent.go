package stats

import (
	"math"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
)

// An extent is what a source's bounds say of a field, without a row being read.
type extent struct {
	extremes
	noNulls bool
	// clustered is set if a morsel holds only a small part of the field's range, as when the rows are sorted by it.
	clustered bool
}

// measureExtent looks at the bounds of at most limit morsels, the first and the last among them.
func measureExtent(data source.Table, field, limit int) extent {
	e, bounded := extent{noNulls: true}, isOrdered(data.Fields()[field].Type)
	morsels, spans := spread(data.Morsels(), limit), 0.0
	for _, morsel := range morsels {
		bounds := data.Bounds(morsel, field)
		e.noNulls = e.noNulls && bounds.NoNulls
		if bounds.HasMinMax {
			e.Include(bounds.Min, bounds.Max)
			spans += Number(bounds.Max) - Number(bounds.Min)
		} else if !bounds.AllNulls {
			bounded = false
		}
	}
	e.HasMinMax = e.HasMinMax && bounded
	e.clustered = e.HasMinMax && spans < float64(len(morsels))*(Number(e.Max)-Number(e.Min))/2
	return e
}

// spread returns at most limit of the numbers below n, evenly spaced from the first to the last.
func spread(n, limit int) []int {
	chosen := make([]int, min(n, limit))
	for i := range chosen {
		chosen[i] = i * (n - 1) / max(len(chosen)-1, 1)
	}
	return chosen
}

// Number places a value on a line, so that ranges of one type can be measured. A string is placed by its first bytes.
func Number(value vector.Value) float64 {
	const significantBytes = 6
	number := value.Float
	if value.Int.IsInt64() {
		number += float64(int64(value.Int.Lo))
	} else {
		number += math.Ldexp(float64(value.Int.Hi), 64) + float64(value.Int.Lo)
	}
	for i := range min(len(value.Bytes), significantBytes) {
		number += math.Ldexp(float64(value.Bytes[i]), -8*i)
	}
	return number
}
