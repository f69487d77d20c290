package stats

import (
	"math/rand/v2"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A collector gathers the statistics of one column from its batches.
type collector struct {
	rows, nulls     int64
	bytes, maxBytes int64
	extremes        extremes
	distinct        distinctCounter

	tally       tally
	tallyStride int // the mean distance between the rows that are tallied
	nextTallied int // counted from the start of the next batch
	random      *rand.Rand

	// A dictionary's value is looked at only when its code first appears.
	dictionary *vector.Dictionary
	seen       []bool
	seenCodes  []int32

	validRows            []int32
	valid, codes, values vector.Vector
}

func (c *collector) add(v *vector.Vector) {
	for ; c.nextTallied < v.Len; c.nextTallied += 1 + c.random.IntN(2*c.tallyStride-1) {
		c.tally.addRow(v, c.nextTallied)
	}
	c.nextTallied -= v.Len
	c.rows += int64(v.Len)
	if v = c.withoutNulls(v); v == nil {
		return
	}
	if v.Dict != nil {
		v = c.newValues(v)
	} else if v = compute.Flatten(&c.values, v); v.Kind == vector.KindView {
		c.measure(v, compute.Identity(v.Len))
	}
	if v != nil {
		c.extremes.add(v)
		c.distinct.add(v)
	}
}

// withoutNulls counts the NULLs of v and returns its other rows, or nil if there are none.
func (c *collector) withoutNulls(v *vector.Vector) *vector.Vector {
	if v.Valid == nil {
		return v
	}
	c.validRows = c.validRows[:0]
	for row := range v.Len {
		if !v.IsNull(row) {
			c.validRows = append(c.validRows, int32(row))
		}
	}
	c.nulls += int64(v.Len - len(c.validRows))
	if len(c.validRows) == 0 {
		return nil
	}
	compute.Gather(&c.valid, v, c.validRows)
	c.valid.Valid = nil
	return &c.valid
}

// newValues returns the values of a dictionary vector whose codes have not been seen, or nil.
func (c *collector) newValues(v *vector.Vector) *vector.Vector {
	values := &v.Dict.Values
	if v.Dict != c.dictionary {
		for _, code := range c.seenCodes {
			c.seen[code] = false
		}
		c.dictionary, c.seen, c.seenCodes = v.Dict, vector.Resize(c.seen, values.Len), c.seenCodes[:0]
	}
	codes, before := compute.Codes(&c.codes, v), len(c.seenCodes)
	if values.Kind == vector.KindView {
		c.measure(values, codes)
	}
	if before == values.Len {
		return nil
	}
	for _, code := range codes {
		if !c.seen[code] {
			c.seen[code], c.seenCodes = true, append(c.seenCodes, code)
		}
	}
	if len(c.seenCodes) == before {
		return nil
	}
	compute.Gather(&c.values, values, c.seenCodes[before:])
	return &c.values
}

func (c *collector) measure(strings *vector.Vector, rows []int32) {
	views, total, longest := vector.Values[vector.View](strings), 0, 0
	for _, row := range rows {
		n := views[row].Len()
		total, longest = total+n, max(longest, n)
	}
	c.bytes, c.maxBytes = c.bytes+int64(total), max(c.maxBytes, int64(longest))
}

func (c *collector) merge(other *collector) error {
	c.rows, c.nulls = c.rows+other.rows, c.nulls+other.nulls
	c.bytes, c.maxBytes = c.bytes+other.bytes, max(c.maxBytes, other.maxBytes)
	if other.extremes.HasMinMax {
		c.extremes.Include(other.extremes.Min, other.extremes.Max)
	}
	c.tally.merge(&other.tally)
	return c.distinct.merge(&other.distinct)
}

func (c *collector) column(t types.Type) Column {
	values := c.rows - c.nulls
	column := Column{
		Distinct: min(c.distinct.count(), values), Nulls: c.nulls,
		AverageBytes: float64(c.bytes) / float64(max(values, 1)), MaxBytes: c.maxBytes,
	}
	if t.ID != types.OpaqueID {
		column.Frequent = c.tally.frequent()
	}
	if c.extremes.HasMinMax && isOrdered(t) {
		column.Min, column.Max, column.HasMinMax = c.extremes.Min, c.extremes.Max, true
	}
	return column
}

// isOrdered reports whether values of t sort as they are held.
func isOrdered(t types.Type) bool { return t.ID != types.OpaqueID && t.ID != types.IntervalID }
