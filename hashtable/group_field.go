package hashtable

import (
	"math"
	"math/bits"
	"slices"

	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A bitField is some bits of one of a key's words, which hold an integer minus low.
// Unlike the digits of a join's keys, it can be read back and widened.
type bitField struct {
	low         int64
	bits, shift uint
	word        int
	// widenings counts those that came when the table was large.
	widenings int
	seen      vector.Range // covers what the field holds; unknown at first
}

func (f *bitField) mask() uint64 { return math.MaxUint64 >> (64 - f.bits) }

func (f *bitField) holds(r vector.Range) bool {
	return f.seen.Known && vector.Between(f.low, f.low+int64(f.mask())).Covers(r)
}

// admit makes room for the values of a flat vector, and reports whether that changed the field.
// If the table is large, a change at least doubles the room, so that changes are few.
func (f *bitField) admit(v *vector.Vector, large bool) (changed bool) {
	if f.holds(v.Range) {
		f.seen = f.seen.Union(v.Range)
		return false
	}
	measured := compute.MeasureRange(v)
	if f.holds(measured) {
		f.seen = f.seen.Union(measured)
		return false
	}
	before, needed := f.seen, measured
	if before.Known {
		needed = before.Union(measured)
	}
	size := uint(bits.Len64(needed.Span()))
	if large {
		size = min(max(size, f.bits+1), 64)
		f.widenings++
	}
	f.seen, f.bits = needed, size
	// A declared range that takes no more bits saves measuring later batches.
	if declared := needed.Union(v.Range); declared.Known && declared.Span() <= f.mask() {
		needed = declared
	}
	f.low = f.placeSlack(needed, before)
	return true
}

// holdCodes makes room for the numbers of strings, which start at zero, and reports whether that changed the field.
func (f *bitField) holdCodes(codes vector.Range) bool {
	if !codes.Known || f.holds(codes) {
		return false
	}
	f.bits, f.seen = uint(bits.Len64(codes.Span())), codes
	return true
}

// placeSlack returns a low end that leaves the spare room where the range has been growing.
func (f *bitField) placeSlack(needed, before vector.Range) int64 {
	slack := f.mask() - needed.Span()
	below := slack / 2
	switch {
	case !before.Known:
	case needed.Min >= before.Min:
		below = min(slack, uint64(needed.Min-f.low)) // the low end stays, if it can
	case needed.Max <= before.Max:
		below = slack
	}
	roomBelow, roomAbove := uint64(needed.Min)+1<<63, math.MaxInt64-uint64(needed.Max)
	below = max(min(below, roomBelow), slack-min(slack, roomAbove))
	return needed.Min - int64(below)
}

func (f *bitField) pack(words []uint64, v *vector.Vector) {
	switch v.Kind {
	case vector.KindInt8:
		kernels.PackBitsInt8(words, vector.Values[int8](v), f.low, f.shift)
	case vector.KindInt16:
		kernels.PackBitsInt16(words, vector.Values[int16](v), f.low, f.shift)
	case vector.KindInt32:
		kernels.PackBitsInt32(words, vector.Values[int32](v), f.low, f.shift)
	default:
		kernels.PackBitsInt64(words, vector.Values[int64](v), f.low, f.shift)
	}
}

// load sets out to the field's values in some stored keys.
func (f *bitField) load(out []uint64, t *wordTable, ids []int32) {
	t.load(out, f.word, ids)
	kernels.UnpackBits(out, f.low, f.shift, f.mask())
}

// at returns the field's value in one stored key.
func (f *bitField) at(t *wordTable, id int) int64 {
	return int64(t.keys[id*t.width+f.word]>>f.shift&f.mask()) + f.low
}

// placeFields gives each field the first word that has room, and returns the bits used in each word.
// Fields that keep growing go on top, where they can grow again without moving any other.
func placeFields(used []uint, fields []bitField) []uint {
	order := make([]*bitField, len(fields))
	for i := range fields {
		order[i] = &fields[i]
	}
	slices.SortStableFunc(order, func(a, b *bitField) int { return a.widenings - b.widenings })
	used = append(used[:0], 0)
	for _, f := range order {
		for f.word = 0; used[f.word]+f.bits > 64; {
			if f.word++; f.word == len(used) {
				used = append(used, 0)
			}
		}
		f.shift = used[f.word] % 64 // a full word still has room for no bits
		used[f.word] += f.bits
	}
	return used
}

// sameBits reports whether keys that were packed with one field read the same with another.
func (f *bitField) sameBits(old *bitField) bool {
	return f.low == old.low && (old.bits == 0 && f.bits == 0 || f.word == old.word && f.shift == old.shift && f.bits >= old.bits)
}
