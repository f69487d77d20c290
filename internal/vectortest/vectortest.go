// Package vectortest gives tests the same values in every form that a vector may take.
package vectortest

import (
	"math/rand/v2"
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A Column makes the batches of one column. It is for one goroutine.
type Column struct {
	Type types.Type
	// Shared, if not nil, is the form of most batches. It must have all of the column's values.
	Shared *Dictionary
}

// A Dictionary is a vector.Dictionary of distinct values, and their codes.
type Dictionary struct {
	dict  *vector.Dictionary
	codes map[vector.Value]int64
}

// NewDictionary returns a stable dictionary of the values, or nil if they are all NULL or are floats.
func NewDictionary(t types.Type, values []vector.Value) *Dictionary {
	d := &Dictionary{dict: &vector.Dictionary{Distinct: true}, codes: map[vector.Value]int64{}}
	var entries []vector.Value
	for _, value := range values {
		if _, known := d.codes[value]; !known && !value.Null {
			d.codes[value], entries = int64(len(entries)), append(entries, value)
		}
	}
	if len(entries) == 0 || t.IsFloat() {
		return nil
	}
	d.dict.Values.SetValues(t, entries...)
	d.dict.Values.Stable = true
	return d
}

func (d *Dictionary) encode(values []vector.Value) *vector.Vector {
	codes := slices.Clone(values)
	for i, value := range values {
		if !value.Null {
			codes[i] = vector.IntValue(d.codes[value])
		}
	}
	v := new(vector.Vector)
	v.SetValues(types.Integer, codes...)
	v.Dict = d.dict
	return v
}

// Vector returns one or more values in a random form: constant, coded or flat, of any width, with or without a range.
func (c Column) Vector(random *rand.Rand, values []vector.Value) *vector.Vector {
	if c.Shared != nil && random.IntN(20) > 0 {
		return c.Shared.encode(values)
	}
	v := new(vector.Vector)
	if !slices.ContainsFunc(values, func(value vector.Value) bool { return value != values[0] }) && random.IntN(2) == 0 {
		v.SetConst(c.Type, values[0], len(values))
		return v
	}
	if d := NewDictionary(c.Type, values); d != nil && random.IntN(4) == 0 {
		d.dict.Distinct, d.dict.Values.Stable = random.IntN(2) == 0, random.IntN(2) == 0
		return d.encode(values)
	}
	if v.SetValues(c.Type, values...); !v.Kind.IsInteger() {
		return v
	}
	if random.IntN(3) == 0 {
		v.Range = vector.Range{}
	}
	if random.IntN(3) == 0 {
		return compute.Convert(new(vector.Vector), v, max(v.Kind, vector.Kind(random.IntN(int(vector.KindInt128)+1))))
	}
	return v
}
