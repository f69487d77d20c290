package aggregate

import (
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// extremes keeps the least or the greatest of floats, or of integers of up to 64 bits.
// Each state is the value XOR flip, which makes a better value a greater state, and zero the worst.
type extremes struct {
	perGroup[uint64]
	flip    uint64
	kind    vector.Kind
	ordered vector.Vector
}

func newExtremes(state stateKind, kind vector.Kind, account *memory.Account) *extremes {
	e := &extremes{perGroup: perGroup[uint64]{account: account}, flip: 1 << 63, kind: kind}
	if state == stateMin {
		e.flip = ^e.flip
	}
	return e
}

func (e *extremes) update(in *rows) error {
	groups, v := in.groups(), orderedIntegers(&e.ordered, in.flat(0))
	switch {
	case len(e.states) == 1:
		bounds := compute.MeasureRange(v)
		e.states[0] = max(e.states[0], uint64(bounds.Min)^e.flip, uint64(bounds.Max)^e.flip)
	case v.Kind == vector.KindInt8:
		kernels.RaiseByGroupInt8(e.states, groups, vector.Values[int8](v), e.flip)
	case v.Kind == vector.KindInt16:
		kernels.RaiseByGroupInt16(e.states, groups, vector.Values[int16](v), e.flip)
	case v.Kind == vector.KindInt32:
		kernels.RaiseByGroupInt32(e.states, groups, vector.Values[int32](v), e.flip)
	default:
		kernels.RaiseByGroupInt64(e.states, groups, vector.Values[int64](v), e.flip)
	}
	return nil
}

func (e *extremes) combine(into []int32, from accumulator, groups []int32) error {
	theirs := from.(*extremes).states
	for i, group := range into {
		e.states[group] = max(e.states[group], theirs[groups[i]])
	}
	return nil
}

func (e *extremes) read(r *Reader, out *vector.Vector) error {
	values := r.newIntegers()
	for i, group := range r.groups {
		values[i] = int64(e.states[group] ^ e.flip)
	}
	return r.deliverOrdered(out, e.kind)
}

// orderedIntegers returns integers of at most 64 bits that sort as the numbers of a flat vector do.
func orderedIntegers(scratch, v *vector.Vector) *vector.Vector {
	if v.Kind.IsInteger() {
		return compute.Convert(scratch, v, min(v.Kind, vector.KindInt64))
	}
	scratch.Reset(vector.KindInt64, v.Len)
	ordered := vector.Values[int64](scratch)
	if v.Kind == vector.KindFloat32 {
		for i, value := range vector.Values[float32](v) {
			ordered[i] = orderedFloat(float64(value))
		}
		return scratch
	}
	for i, value := range vector.Values[float64](v) {
		ordered[i] = orderedFloat(value)
	}
	return scratch
}

// orderedFloat puts NaN last, and -0 just before 0 so that it survives the way back.
func orderedFloat(x float64) int64 {
	if math.IsNaN(x) {
		return math.MaxInt64
	}
	return flipNegative(int64(math.Float64bits(x)))
}

func floatFromOrdered(x int64) float64 { return math.Float64frombits(uint64(flipNegative(x))) }

func flipNegative(x int64) int64 { return x ^ x>>63&math.MaxInt64 }

// deliverOrdered undoes orderedIntegers for the reader's integers.
func (r *Reader) deliverOrdered(out *vector.Vector, kind vector.Kind) error {
	if kind.IsInteger() {
		return r.narrow(out)
	}
	out.Reset(kind, len(r.groups))
	for i, value := range vector.Values[int64](&r.integers) {
		if kind == vector.KindFloat32 {
			vector.Values[float32](out)[i] = float32(floatFromOrdered(value))
		} else {
			vector.Values[float64](out)[i] = floatFromOrdered(value)
		}
	}
	return nil
}

// bitSets keeps the bitwise AND, OR or XOR of integers. An AND is kept as its complement, which starts at zero.
type bitSets struct {
	perGroup[int64]
	kind     stateKind
	unsigned bool // the values take all 64 bits
}

func (b *bitSets) complement() int64 {
	if b.kind == stateBitAnd {
		return -1
	}
	return 0
}

func (b *bitSets) update(in *rows) error {
	values := vector.Values[int64](in.as(0, vector.KindInt64))
	b.add(in.groups(), values, compute.Identity(len(values)), b.complement())
	return nil
}

func (b *bitSets) combine(into []int32, from accumulator, groups []int32) error {
	b.add(into, from.(*bitSets).states, groups, 0)
	return nil
}

func (b *bitSets) add(groups []int32, values []int64, rows []int32, flip int64) {
	sets := b.states
	if b.kind == stateBitXor {
		for i, group := range groups {
			sets[group] ^= values[rows[i]]
		}
		return
	}
	for i, group := range groups {
		sets[group] |= values[rows[i]] ^ flip
	}
}

func (b *bitSets) read(r *Reader, out *vector.Vector) error {
	values := r.newWideIntegers()
	for i, group := range r.groups {
		if values[i] = vector.Int128From(b.states[group] ^ b.complement()); b.unsigned {
			values[i].Hi = 0
		}
	}
	return r.narrow(out)
}
