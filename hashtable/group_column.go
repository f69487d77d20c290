package hashtable

import (
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// The fields of each key column. The last two take no bits until a value needs them.
const (
	valueField  = iota // an integer's low 64 bits, a float's key, or a string's number
	excessField        // what an integer's high 64 bits add to the sign of the low ones
	nullField
	fieldsPerColumn
)

// A groupColumn turns one column of keys into integers of at most 64 bits, and back.
type groupColumn struct {
	kind   vector.Kind // the narrowest of its type
	fields []bitField  // part of the table's
	// filler stands in the value field of every NULL. It is a value that occurs, so it widens nothing.
	filler    int64
	hasFiller bool
	// ascending says that the values have so far been integers that never fell.
	ascending bool

	// Strings are codes for as long as they share one dictionary, and after that numbers from a table.
	dict    *vector.Dictionary
	strings *stringTable
	// dependent, unless nil, holds the strings instead, and the column has no part in the packed key.
	dependent *dependentStrings

	// The batch's integers. excess is nil if it would be all zeros.
	values, excess *vector.Vector
	valid          vector.Bitmap

	flat, numbers, filled, highs vector.Vector
}

// keepsCodes reports whether a batch of strings needs no table.
func (c *groupColumn) keepsCodes(v *vector.Vector) bool {
	if c.strings == nil && c.dict == nil && v.Dict != nil && v.Dict.Distinct && v.Dict.Values.Stable {
		c.dict = v.Dict
	}
	return c.strings == nil && v.Dict != nil && v.Dict == c.dict
}

func (c *groupColumn) split(v *vector.Vector) error {
	c.excess = nil
	switch {
	case v.Const && v.IsNull(0):
		c.numbers.Reset(vector.KindInt8, v.Len)
		clear(c.numbers.ResetValid())
		c.values = &c.numbers
	case c.kind == vector.KindView:
		if err := c.numberStrings(v); err != nil {
			return err
		}
	default:
		c.splitNumbers(compute.Flatten(&c.flat, v))
	}
	if c.valid = c.values.Valid; c.valid != nil && c.valid.Count(v.Len) == v.Len {
		c.valid = nil
	}
	if c.valid != nil {
		c.fillNulls()
	}
	return nil
}

func (c *groupColumn) numberStrings(v *vector.Vector) error {
	if c.values = &c.numbers; c.strings == nil {
		c.numbers.Refer(v)
		c.numbers.Dict, c.numbers.Range = nil, vector.Between(0, int64(c.dict.Values.Len-1))
		return nil
	}
	c.numbers.Reset(vector.KindInt32, v.Len)
	ids := vector.Values[int32](&c.numbers)
	if err := c.strings.find(ids[:v.Slots()], v); err != nil {
		return err
	}
	if c.numbers.Range = vector.Between(0, int64(c.strings.table.len-1)); !v.Const {
		c.numbers.Valid = v.Valid
		return nil
	}
	for i := range ids {
		ids[i] = ids[0]
	}
	return nil
}

func (c *groupColumn) splitNumbers(v *vector.Vector) {
	if c.values = v; v.Kind <= vector.KindInt64 {
		return
	}
	c.numbers.Reset(vector.KindInt64, v.Len)
	c.values, c.numbers.Valid = &c.numbers, v.Valid
	if v.Kind != vector.KindInt128 {
		compute.FloatKeys(memory.Cast[uint64](c.numbers.Data), v)
		return
	}
	c.highs.Reset(vector.KindInt64, v.Len)
	lows, highs := vector.Values[int64](&c.numbers), vector.Values[int64](&c.highs)
	for i, value := range vector.Values[vector.Int128](v) {
		lows[i], highs[i] = int64(value.Lo), value.Hi-int64(value.Lo)>>63
	}
	for row := range v.Valid.Unset(v.Len) {
		highs[row] = 0
	}
	c.excess = &c.highs
}

func (c *groupColumn) fillNulls() {
	from := c.values
	for row := 0; row < from.Len && !c.hasFiller; row++ {
		if c.valid.Get(row) {
			c.filler, c.hasFiller = from.Int64(row), true
		}
	}
	c.hasFiller = true
	filler := vector.Between(c.filler, c.filler)
	c.filled.Reset(max(from.Kind, filler.Kind(), vector.KindInt32), from.Len)
	kernels.Convert(c.filled.Data, c.filled.Kind, from.Data, from.Kind)
	if c.values, c.filled.Range = &c.filled, from.Range.Union(filler); c.filled.Kind == vector.KindInt32 {
		fillUnset(vector.Values[int32](c.values), c.valid, int32(c.filler))
	} else {
		fillUnset(vector.Values[int64](c.values), c.valid, c.filler)
	}
}

func fillUnset[T int32 | int64](values []T, valid vector.Bitmap, filler T) {
	for row := range valid.Unset(len(values)) {
		values[row] = filler
	}
}

// admit widens the fields for the batch, and reports whether any changed.
func (c *groupColumn) admit(large bool) bool {
	changed := false
	if value := &c.fields[valueField]; c.kind != vector.KindView {
		changed = value.admit(c.values, large)
	} else {
		changed = value.holdCodes(c.values.Range)
	}
	if c.excess != nil {
		changed = c.fields[excessField].admit(c.excess, large) || changed
	}
	if null := &c.fields[nullField]; c.valid != nil && null.bits == 0 {
		null.bits, changed = 1, true
	}
	c.ascending = c.ascending && c.fields[excessField].bits+c.fields[nullField].bits == 0
	return changed
}

func (c *groupColumn) pack(words [][]uint64) {
	if f := &c.fields[valueField]; f.bits > 0 {
		f.pack(words[f.word], c.values)
	}
	if f := &c.fields[excessField]; c.excess != nil && f.bits > 0 {
		f.pack(words[f.word], c.excess)
	} else if f.low != 0 {
		for i := range words[f.word] {
			words[f.word][i] |= uint64(-f.low) << f.shift
		}
	}
	null := &c.fields[nullField]
	for row := range c.valid.Unset(c.values.Len) {
		words[null.word][row] |= 1 << null.shift
	}
}

// load fills out with the column's values in some stored keys. It changes nothing else.
func (c *groupColumn) load(out *vector.Vector, t *wordTable, ids []int32) {
	value, excess, null := &c.fields[valueField], &c.fields[excessField], &c.fields[nullField]
	bounds, kind := value.seen, c.kind
	switch {
	case c.dependent != nil:
		c.dependent.load(out, ids)
		return
	case kind == vector.KindView && c.dict == nil:
		out.Reset(kind, len(ids))
		clear(out.Data)
		clear(out.ResetValid())
		return
	case kind == vector.KindView:
		bounds = vector.Between(0, int64(c.dict.Values.Len-1))
		kind = bounds.Kind()
	case excess.bits > 0:
		bounds, kind = vector.Range{}, vector.KindInt128
	case kind.IsInteger():
		kind = bounds.Kind()
	default:
		bounds = vector.Range{}
	}
	out.Reset(kind, len(ids))
	out.Dict, out.Range = c.dict, bounds
	var buffer [pieceRows]uint64
	for start := 0; start < len(ids); start += pieceRows {
		piece := ids[start:min(start+pieceRows, len(ids))]
		words := buffer[:len(piece)]
		value.load(words, t, piece)
		storeWords(out, start, words)
		if excess.bits > 0 {
			excess.load(words, t, piece)
			for i, word := range words {
				vector.Values[vector.Int128](out)[start+i].Hi += int64(word)
			}
		}
		if null.bits > 0 {
			null.load(words, t, piece)
			for i, word := range words {
				if word != 0 {
					out.SetNull(start + i)
				}
			}
		}
	}
}

// storeWords writes values of a value field into out, from a row on.
func storeWords(out *vector.Vector, start int, words []uint64) {
	switch out.Kind {
	case vector.KindFloat32:
		for i, word := range words {
			vector.Values[float32](out)[start+i] = float32(math.Float64frombits(word))
		}
	case vector.KindFloat64:
		copy(out.Data[8*start:], memory.Cast[byte](words))
	default:
		kernels.Convert(out.Data[start*out.Kind.Width():], out.Kind, memory.Cast[byte](words), vector.KindInt64)
	}
}
