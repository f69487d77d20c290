package aggregate

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// An accumulator keeps one kind of state for every group. It need not know
// whether a group has had a row: States counts them.
type accumulator interface {
	// resize adds empty groups up to n in all. Resizing to zero forgets everything and keeps the memory.
	resize(n int) error
	update(*rows) error
	// combine adds each of from's groups to the matching one of into, in order.
	// from has the receiver's type, and may be the receiver.
	combine(into []int32, from accumulator, groups []int32) error
}

// A serializer is an accumulator whose states travel between phases as bytes.
type serializer interface {
	serialize(out []byte, group int32) []byte
	absorb(group int32, state []byte) error
}

// A stateKind says what a function keeps for each group. Calls share a state when its kind and its rows are the same.
type stateKind uint8

const (
	stateNone stateKind = iota // the number of rows is enough
	stateSum
	stateProduct
	stateBitXor
	stateMoments
	statePairMoments
	stateShape
	stateLogarithms

	// These ignore repeated rows.
	stateSketch
	stateBitAnd
	stateBitOr
	stateMin
	stateMax

	// These depend on the order of rows, and the first three also ignore repeats.
	stateFirst
	stateArgMin
	stateArgMax
	stateLast
	stateOrderedRows

	stateValues
)

func (k stateKind) ignoresRepeats() bool { return stateSketch <= k && k <= stateArgMax }

func (k stateKind) dependsOnOrder() bool { return stateFirst <= k && k <= stateOrderedRows }

// isHolistic reports whether the state grows with the rows.
func (k stateKind) isHolistic() bool { return k >= stateOrderedRows }

func (k stateKind) travelsAsBytes() bool { return stateMoments <= k && k <= stateSketch }

func newAccumulator(spec *stateSpec, account *memory.Account) accumulator {
	switch t := spec.types[0]; spec.kind {
	case stateSum:
		return newSums(t, account)
	case stateProduct:
		return &products{perGroup: perGroup[product]{account: account}}
	case stateBitAnd, stateBitOr, stateBitXor:
		return &bitSets{perGroup: perGroup[int64]{account: account}, kind: spec.kind, unsigned: t == types.UBigInt}
	case stateMoments:
		return &momentSums{perGroup: perGroup[moments]{account: account}}
	case statePairMoments:
		return &pairMomentSums{perGroup: perGroup[pairMoments]{account: account}}
	case stateShape:
		return &summaries[shape, *shape]{perGroup[shape]{account: account}}
	case stateLogarithms:
		return &summaries[logarithms, *logarithms]{perGroup[logarithms]{account: account}}
	case stateSketch:
		return &sketches{perGroup: perGroup[sketch]{account: account}}
	case stateMin, stateMax:
		if fitsWord(t) {
			return newExtremes(spec.kind, widestKind(t), account)
		}
	case stateOrderedRows, stateValues:
		if spec.kind == stateValues && fitsWord(t) {
			return &numberLists{perGroup: perGroup[numberList]{account: account}}
		}
		return newCollector(spec, account)
	}
	return newPicker(spec, account)
}

// widestKind returns a kind that holds every value of a type.
func widestKind(t types.Type) vector.Kind {
	const digitsIn64Bits = 18
	switch {
	case !t.HeldAsInteger():
		return vector.NarrowestKind(t)
	case t == types.UBigInt, t == types.Interval, t.Precision > digitsIn64Bits:
		return vector.KindInt128
	}
	return vector.KindInt64
}

// fitsWord reports whether orderedIntegers takes every value of a type.
func fitsWord(t types.Type) bool { return widestKind(t).Width() <= 8 }

// perGroup holds a value for each group. The zero value of T is the state of no rows.
type perGroup[T any] struct {
	account *memory.Account
	states  []T
}

func (p *perGroup[T]) resize(n int) (err error) {
	p.states, err = memory.Grow(p.account, p.states, n)
	return err
}
