package arrowio

import (
	"fmt"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/decimal128"
	"github.com/apache/arrow/go/v17/arrow/float16"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// kindOfWidth holds the integer kinds by their width in bytes.
var kindOfWidth = [...]vector.Kind{
	1: vector.KindInt8, 2: vector.KindInt16, 4: vector.KindInt32, 8: vector.KindInt64, 16: vector.KindInt128,
}

func (c *Column) importFloats() {
	switch c.dataType.ID() {
	case arrow.FLOAT64:
		c.setDirect(vector.KindFloat64)
	case arrow.FLOAT32:
		c.setDirect(vector.KindFloat32)
	default:
		halves := memory.Cast[uint16](c.slots)
		c.convert = func(out *vector.Vector, start, n int, rows []int32) {
			out.Reset(vector.KindFloat32, n)
			floats := vector.Values[float32](out)
			for i := range floats {
				floats[i] = halfToFloat(halves[rowAt(start, i, rows)])
			}
		}
	}
}

func halfToFloat(bits uint16) float32 {
	const signBit, exponentBits, smallest = 0x8000, 0x7c00, 0x1p-24
	if bits&exponentBits != 0 {
		return float16.FromBits(bits).Float32()
	}
	// Arrow's conversion gets subnormal numbers wrong.
	magnitude := float32(bits&^signBit) * smallest
	if bits&signBit != 0 {
		return -magnitude
	}
	return magnitude
}

// importIntegers imports any type that is held as an integer.
func (c *Column) importIntegers(t types.Type) error {
	switch {
	case t.ID == types.BooleanID:
		c.convert = c.expandBits
		return nil
	case t.ID == types.DecimalID:
		return c.importDecimals(t)
	case t.ID == types.TimeID || t.ID == types.IntervalID || c.dataType.ID() == arrow.DATE64:
		return c.importTemporal(t)
	}
	c.setDirect(kindOfWidth[c.width])
	c.measure()
	if t.IsUnsigned() && c.bounds.Min < 0 {
		c.widenUnsigned()
	}
	return nil
}

// measure finds the range of each block, and of them all.
func (c *Column) measure() {
	var slots vector.Vector
	for start := 0; start < c.length; start += BlockRows {
		compute.Slice(&slots, &c.direct, start, min(BlockRows, c.length-start))
		block := compute.MeasureRange(&slots)
		if start == 0 {
			c.bounds = block
		}
		c.blocks, c.bounds = append(c.blocks, block), c.bounds.Union(block)
	}
}

func (c *Column) expandBits(out *vector.Vector, start, n int, rows []int32) {
	out.Reset(vector.KindInt8, n)
	out.Range = vector.Between(0, 1)
	bits, flags := c.slots, out.Data
	for i := range flags {
		bit := rowAt(c.offset+start, i, rows)
		flags[i] = bits[bit>>3] >> (bit & 7) & 1
	}
}

// widenUnsigned loads unsigned integers that do not fit the signed kind of their width into the next one.
func (c *Column) widenUnsigned() {
	kind := c.direct.Kind + 1
	full := vector.Range{Max: 1<<(8*c.width) - 1, Known: kind != vector.KindInt128}
	for i := range c.blocks {
		if c.blocks[i].Min < 0 {
			c.blocks[i] = full
		}
	}
	c.bounds = vector.Range{}
	c.convert = func(out *vector.Vector, start, n int, rows []int32) {
		out.Reset(kind, n)
		out.Range = full
		switch kind {
		case vector.KindInt16:
			widen(vector.Values[int16](out), c.slots[start:], rows)
		case vector.KindInt32:
			widen(vector.Values[int32](out), memory.Cast[uint16](c.slots)[start:], rows)
		case vector.KindInt64:
			widen(vector.Values[int64](out), memory.Cast[uint32](c.slots)[start:], rows)
		default:
			wide, values := vector.Values[vector.Int128](out), memory.Cast[uint64](c.slots)
			for i := range wide {
				wide[i] = vector.Int128{Lo: values[rowAt(start, i, rows)]}
			}
		}
	}
}

func widen[To int16 | int32 | int64, From uint8 | uint16 | uint32](out []To, values []From, rows []int32) {
	for i := range out {
		out[i] = To(values[rowAt(0, i, rows)])
	}
}

func (c *Column) importDecimals(t types.Type) error {
	c.setDirect(vector.KindInt128)
	values := vector.Values[vector.Int128](&c.direct)
	c.measure()
	fits := func(x vector.Int128) bool {
		number := decimal128.New(x.Hi, x.Lo)
		return number.Abs().Sign() >= 0 && number.FitsInPrecision(int32(t.Precision))
	}
	if !c.bounds.Known || !fits(vector.Int128From(c.bounds.Min)) || !fits(vector.Int128From(c.bounds.Max)) {
		problem := fmt.Sprintf("a value has too many digits for %s", t)
		if err := c.checkRows(problem, func(row int) bool { return fits(values[row]) }); err != nil {
			return err
		}
	}
	if c.bounds.Known {
		c.convert = c.narrowDecimals
	}
	return nil
}

func (c *Column) narrowDecimals(out *vector.Vector, start, n int, rows []int32) {
	out.Reset(c.bounds.Kind(), n)
	out.Range = c.bounds
	values := c.slots[start*c.width:]
	if rows == nil {
		kernels.Convert(out.Data, out.Kind, values[:n*c.width], vector.KindInt128)
	} else {
		kernels.GatherStrided(out.Data, values, out.Kind.Width(), c.width, rows)
	}
}
