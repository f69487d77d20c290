package parquet

import (
	"github.com/dolthub/swiss"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	// oldDictionaryEncoding is PLAIN_DICTIONARY, which many writers still use for both the dictionary and its codes.
	oldDictionaryEncoding format.Encoding = 2
	// maxStableBytes bounds the dictionaries that operators may keep, since no account pays for them then.
	maxStableBytes = 16 << 10
	// maxCheckedStrings bounds the dictionaries that are searched for repeats.
	maxCheckedStrings = 1024
)

// A dictionary is the dictionary page of the current chunk, decoded when a code is first needed.
type dictionary struct {
	location pageLocation // its offset is 0 if the chunk has none
	loaded   bool
	values   vector.Vector
	// strings is passed on with the codes. Its address must stay unique and its
	// contents fixed, so it lies on the heap. Numbers are looked up at once instead.
	strings  *vector.Dictionary
	reserved int64

	body, converted buffer
}

func (d *dictionary) reset() {
	d.body.account.Release(d.reserved)
	d.location, d.loaded, d.strings, d.reserved = pageLocation{}, false, nil, 0
}

func (d *dictionary) load(c *chunkReader) error {
	if d.loaded {
		return nil
	}
	header := &d.location.header.DictionaryPageHeader.V
	count := int(header.NumValues)
	if d.location.offset == 0 || count <= 0 || header.Encoding != format.Plain && header.Encoding != oldDictionaryEncoding {
		return damaged("the page at byte %d has codes but no valid dictionary", c.location.offset)
	}
	body, err := c.input.readBody(&d.location, c.codec, &d.body, 0)
	if err != nil {
		return err
	}
	plain, err := c.column.toPlain(format.Plain, body, count, &c.expanded)
	if err != nil {
		return err
	}
	if c.column.kind == vector.KindView {
		err = d.decodeStrings(c.column, plain, count)
	} else {
		err = d.decodeNumbers(c, plain, count)
	}
	d.loaded = err == nil
	return err
}

// decodeNumbers keeps integers in the narrowest kind that holds them all.
func (d *dictionary) decodeNumbers(c *chunkReader, plain []byte, count int) error {
	var wide vector.Vector
	err := c.column.decodePlain(&wide, plain, count, &c.converted)
	if err != nil {
		return err
	}
	d.values = vector.Vector{Kind: wide.Kind, Len: count}
	if wide.Kind.IsInteger() {
		d.values.Range = compute.MeasureRange(&wide)
		d.values.Kind = d.values.Range.Kind()
	}
	if d.values.Data, err = d.converted.resize(count * d.values.Kind.Width()); err == nil {
		compute.Write(d.values.Data, d.values.Kind, &wide)
	}
	return err
}

func (d *dictionary) decodeStrings(c *column, plain []byte, count int) error {
	size := len(plain) + min(count, len(plain))*vector.KindView.Width()
	if err := d.body.account.Reserve(int64(size)); err != nil {
		return err
	}
	d.reserved = int64(size)
	kept, err := (&buffer{}).resize(len(plain))
	if err != nil {
		return err
	}
	copy(kept, plain)
	if err := c.decodePlain(&d.values, kept, count, &buffer{}); err != nil {
		return err
	}
	d.values.Stable = size <= maxStableBytes
	d.strings = &vector.Dictionary{Values: d.values, Distinct: count <= maxCheckedStrings && allDistinct(&d.values)}
	return nil
}

func allDistinct(strings *vector.Vector) bool {
	seen := swiss.NewMap[string, struct{}](uint32(strings.Len))
	views := vector.Values[vector.View](strings)
	for i := range views {
		seen.Put(memory.AsString(views[i].Bytes(strings.Buffers)), struct{}{})
	}
	return seen.Count() == len(views)
}

// lookUp makes out the values of a vector of 32-bit codes, which it may share.
func (d *dictionary) lookUp(out, codes *vector.Vector) error {
	used := compute.MeasureRange(codes)
	if used.Min < 0 || used.Max >= int64(d.values.Len) {
		return damaged("a code is outside its dictionary of %d values", d.values.Len)
	}
	if d.strings == nil {
		compute.Gather(out, &d.values, vector.Values[int32](codes))
		return nil
	}
	all := vector.Between(0, int64(d.values.Len-1))
	out.Reset(all.Kind(), codes.Len)
	compute.Write(out.Data, out.Kind, codes)
	out.Dict, out.Range = d.strings, all
	return nil
}
