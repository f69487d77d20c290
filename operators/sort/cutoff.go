package sort

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// sortsBefore returns conjuncts that hold for the rows that sort strictly before one with the given keys.
// The first reads only the first key, and so rejects most rows before another column is loaded.
func sortsBefore(layout expr.Layout, terms []Term, keys []vector.Value) []*expr.Expr {
	column := layout[terms[0].Column].Ref()
	before := precedes(column, terms[0], keys[0], false)
	if len(terms) == 1 {
		return []*expr.Expr{before}
	}
	onTie := expr.And(sortsBefore(layout, terms[1:], keys[1:])...)
	return []*expr.Expr{precedes(column, terms[0], keys[0], true), expr.Or(before, onTie)}
}

// precedes returns whether a column sorts before a value, or, with orTies, not after it.
func precedes(column *expr.Expr, term Term, value vector.Value, orTies bool) *expr.Expr {
	isNull := expr.IsNull(column)
	switch {
	case !value.Null:
	case term.NullsFirst != orTies:
		return expr.Bool(orTies)
	case orTies:
		return isNull
	default:
		return expr.Not(isNull)
	}
	op := expr.OpLess
	if orTies {
		op = expr.OpLessOrEqual
	}
	if term.Descending {
		op = op.Mirrored()
	}
	comparison := &expr.Expr{Op: op, Type: types.Boolean, Args: []*expr.Expr{column, expr.Const(column.Type, value)}}
	if term.NullsFirst {
		return expr.Or(comparison, isNull)
	}
	return comparison
}

// A shortlist thins out a batch that passed the cutoff, as every batch does when the input comes in reverse order.
type shortlist struct {
	words, best []uint64
	kept        []int32
	scratch     vector.Vector
}

// rows returns rows of a first key that include its first count. It deals the rows into
// count hands; each has a row that is no worse than the worst of the hands' best.
func (s *shortlist) rows(key *vector.Vector, term Term, count int) []int32 {
	s.words = vector.Resize(s.words, key.Len)
	coarseWords(s.words, key, &s.scratch)
	if term.Descending {
		invert(s.words)
	}
	if term.NullsFirst {
		setNulls(s.words, key, 0)
	} else {
		setNulls(s.words, key, math.MaxUint64)
	}
	s.best = append(s.best[:0], s.words[:count]...)
	for rest := s.words[count:]; len(rest) >= count; rest = rest[count:] {
		for hand, best := range s.best {
			s.best[hand] = min(best, rest[hand])
		}
	}
	bound := slices.Max(s.best)
	s.kept = s.kept[:0]
	for row, word := range s.words {
		if word <= bound {
			s.kept = append(s.kept, int32(row))
		}
	}
	return s.kept
}

// coarseWords is like orderedWords for any kind, but different values may get the same word.
func coarseWords(words []uint64, v, scratch *vector.Vector) {
	switch kind := v.ValueKind(); {
	case kind == vector.KindView:
		flat := compute.Flatten(scratch, v)
		views := vector.Values[vector.View](flat)
		for i := range views {
			words[i] = binary.BigEndian.Uint64(padded(&views[i], flat.Buffers))
		}
	case kind == vector.KindInt128 && !compute.RangeOf(v).Known:
		highWords(words, v, scratch)
	default:
		orderedWords(words, v, scratch)
	}
}

func invert(words []uint64) {
	for i := range words {
		words[i] = ^words[i]
	}
}
