package arrowio

import (
	"github.com/apache/arrow/go/v17/arrow"
	"github.com/dolthub/swiss"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// maxDistinctCheck is the size of the largest dictionary that is searched for repeated values.
const maxDistinctCheck = 1 << 18

// A dictionary holds the values of a dictionary or run-end encoded array.
type dictionary struct {
	vector.Dictionary
	valid vector.Bitmap // Arrow's values, unlike ours, may be NULL
}

func (in importer) dictionary(values *layout, dataType arrow.DataType) (*dictionary, error) {
	if known := in[values]; known != nil {
		return known, nil
	}
	column, err := in.column(values, dataType)
	if err != nil {
		return nil, err
	}
	column.direct.Range = column.bounds
	d := &dictionary{}
	d.Values = *compute.Flatten(&vector.Vector{}, column.whole())
	d.valid, d.Values.Valid, d.Values.Stable = d.Values.Valid, nil, true
	d.Distinct = d.Values.Kind == vector.KindView && d.Values.Len <= maxDistinctCheck && allDistinct(&d.Values)
	in[values] = d
	return d, nil
}

func allDistinct(v *vector.Vector) bool {
	seen := swiss.NewMap[string, struct{}](uint32(v.Len))
	views := vector.Values[vector.View](v)
	for i := range views {
		seen.Put(memory.AsString(views[i].Bytes(v.Buffers)), struct{}{})
	}
	return seen.Count() == v.Len
}

// importEncoded imports a dictionary or run-end encoded array as dictionary vectors.
func (c *Column) importEncoded(in importer) error {
	if c.values().length == 0 {
		t, err := TypeOf(c.dataType)
		c.convert = nullConverter(vector.NarrowestKind(t))
		return err
	}
	d, err := in.dictionary(c.values(), c.childTypes[len(c.childTypes)-1])
	if err != nil {
		return err
	}
	codes := vector.Between(0, int64(d.Values.Len-1))
	if c.shape == shapeDictionary && !c.irregular && d.valid == nil && c.width <= 4 && codes.Kind() <= kindOfWidth[c.width] {
		c.setDirect(kindOfWidth[c.width])
		c.direct.Dict, c.direct.Range = &d.Dictionary, codes
		return nil
	}
	c.convert = func(out *vector.Vector, start, n int, rows []int32) {
		out.Reset(vector.KindInt32, n)
		out.Dict, out.Range = &d.Dictionary, codes
		loaded := vector.Values[int32](out)
		for i := range loaded {
			row, code := rowAt(start, i, rows), 0
			if !c.isNull(row) {
				code = c.valueRow(row)
			}
			if loaded[i] = int32(code); c.isNull(row) || d.valid != nil && !d.valid.Get(code) {
				out.SetNull(i)
			}
		}
	}
	return nil
}
