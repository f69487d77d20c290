package vector

import "math"

// A Range bounds integers. It need not be tight, but it always comes from the
// data itself, never from statistics: kernels skip checks because of it.
type Range struct {
	Min, Max int64
	Known    bool
}

// Between returns the range from low to high, both included.
func Between(low, high int64) Range { return Range{Min: low, Max: high, Known: true} }

// Kind returns the narrowest kind that holds every value of r.
func (r Range) Kind() Kind {
	switch {
	case !r.Known:
		return KindInt128
	case r.Min >= math.MinInt8 && r.Max <= math.MaxInt8:
		return KindInt8
	case r.Min >= math.MinInt16 && r.Max <= math.MaxInt16:
		return KindInt16
	case r.Min >= math.MinInt32 && r.Max <= math.MaxInt32:
		return KindInt32
	}
	return KindInt64
}

// Span returns Max - Min, which does not overflow as an unsigned number.
func (r Range) Span() uint64 { return uint64(r.Max) - uint64(r.Min) }

// Union returns a range that covers r and other.
func (r Range) Union(other Range) Range {
	return Range{Min: min(r.Min, other.Min), Max: max(r.Max, other.Max), Known: r.Known && other.Known}
}

// Covers reports whether every value of other is known to lie in r.
func (r Range) Covers(other Range) bool {
	return r.Known && other.Known && r.Min <= other.Min && other.Max <= r.Max
}
