package parquet

import (
	"encoding/binary"
	"math"

	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// bounds returns what a chunk's statistics say, leaving out whatever writers are known to get wrong.
func (c *column) bounds(stats *statistics, rows int64) source.Bounds {
	nulls, counted := stats.Nulls.Get()
	bounds := source.Bounds{NoNulls: !c.optional || counted && nulls == 0, AllNulls: c.optional && counted && nulls == rows}
	if c.physical == format.Int96 || c.sqlType == types.Interval {
		return bounds // their bytes do not sort as their values do
	}
	// Writers that declare no order compared as signed numbers, or as signed bytes.
	signed := !c.isBytes() && !c.sqlType.IsUnsigned()
	low, high := stats.Min, stats.Max
	if low == nil && high == nil && signed {
		low, high = stats.LegacyMin, stats.LegacyMax
	}
	if low == nil || len(high) == 0 || !signed && !c.ordered {
		return bounds
	}
	least, leastOK := c.statistic(low)
	greatest, greatestOK := c.statistic(high)
	if !leastOK || !greatestOK || math.IsNaN(least.Float) || least.Compare(greatest) > 0 {
		return bounds
	}
	// Writers leave NaN out of the maximum, but SQL sorts it above all numbers.
	if c.sqlType.IsFloat() && (!stats.NaNs.Valid || stats.NaNs.V != 0) {
		greatest.Float = math.NaN()
	}
	bounds.Min, bounds.Max, bounds.HasMinMax = least, greatest, true
	return bounds
}

// statistic decodes a minimum or maximum, which is a plain value without its length.
func (c *column) statistic(stored []byte) (vector.Value, bool) {
	if c.physical == format.ByteArray && c.kind == vector.KindView {
		return vector.Value{Bytes: string(stored)}, true // perhaps cut short within a character
	}
	plain := make([]byte, 0, roundUp(lengthSize+len(stored)+padding))
	if c.width == 0 {
		plain = binary.LittleEndian.AppendUint32(plain, uint32(len(stored)))
	} else if len(stored) != c.width {
		return vector.Value{}, false
	}
	var decoded vector.Vector
	if c.decodePlain(&decoded, append(plain, stored...), 1, &buffer{}) != nil {
		return vector.Value{}, false
	}
	return decoded.Value(0), true
}
