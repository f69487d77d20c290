// Package vector holds columns of values in batches, and converts them to and from Arrow.
//
//	flat        Data [ 7 | 3 | 9 | 3 ]   Valid 1101
//	constant    Data [ 7 ]               stands for Len rows
//	dictionary  Data [ 1 | 0 | 0 | 1 ]   codes into Dict.Values [ "no" | "yes" ]
//
// A vector has a physical Kind and no SQL type; the plan knows the types. Every
// type that is held as an integer may come in any integer kind that fits its
// values, and the kind may change from one batch to the next. So a BIGINT column
// of small numbers is computed on a byte at a time, and unsigned types need no
// kernels of their own.
//
// The slot under a NULL holds some value that is safe to compute on: a code in
// the dictionary, a view within the buffers, a number within Range.
//
// Vectors that come from elsewhere are read-only. A vector's owner refills it
// with Reset, which reuses its storage, so running a pipeline allocates nothing.
package vector

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector/types"
)

// A Kind is the physical type of a vector's Data. Integer kinds are in order of width.
type Kind uint8

// The kinds.
const (
	KindInt8 Kind = iota
	KindInt16
	KindInt32
	KindInt64
	KindInt128
	KindFloat32
	KindFloat64
	KindView
)

var widths = [...]int{1, 2, 4, 8, 16, 4, 8, 16}

// Width returns the bytes that one value takes.
func (k Kind) Width() int { return widths[k&7] }

// IsInteger reports whether k is one of the integer kinds.
func (k Kind) IsInteger() bool { return k <= KindInt128 }

// NarrowestKind returns the smallest kind that can hold a value of type t.
func NarrowestKind(t types.Type) Kind {
	switch {
	case t.ID == types.FloatID:
		return KindFloat32
	case t.ID == types.DoubleID:
		return KindFloat64
	case t.HeldAsBytes():
		return KindView
	}
	return KindInt8
}

// A Dictionary holds the values that codes refer to. It never changes, so its
// address identifies it and results computed from it can be cached.
type Dictionary struct {
	// Values is flat, has no NULLs and is not empty. A value may be repeated or unused.
	Values Vector
	// Distinct promises that no value is repeated, so equal values have equal codes.
	Distinct bool
}

// A Vector is one column of a batch.
type Vector struct {
	Kind  Kind // of Data: for a dictionary vector, of its codes, which is at most KindInt32
	Const bool // Data and Valid hold one slot, which stands for every row; never with Dict
	// Stable promises that Data, Valid and Buffers stay unchanged until the query
	// ends, so an operator may keep them without copying.
	Stable bool

	Len     int
	Data    []byte      // exactly one value for each slot
	Valid   Bitmap      // nil if no row is NULL
	Buffers [][]byte    // the bytes of long strings
	Dict    *Dictionary // if not nil, Data holds codes
	Range   Range       // of every slot of Data, if it is at most 64 bits wide

	storage *storage
}

// storage is the memory that a vector keeps from one Reset to the next.
type storage struct {
	data    []uint64
	valid   Bitmap
	buffers [][]byte // for long strings; those past the first len(Vector.Buffers) are spare
}

// An Element is the Go type of a kind.
type Element interface {
	int8 | int16 | int32 | int64 | Int128 | float32 | float64 | View
}

// Values returns the slots of v, whose kind must be T's.
func Values[T Element](v *Vector) []T { return memory.Cast[T](v.Data) }

// Slots returns how many values Data holds.
func (v *Vector) Slots() int {
	if v.Const {
		return 1
	}
	return v.Len
}

// ValueKind returns the kind of v's values, looking through a dictionary.
func (v *Vector) ValueKind() Kind {
	if v.Dict != nil {
		return v.Dict.Values.Kind
	}
	return v.Kind
}

// Reset makes v a flat vector of n arbitrary values, none NULL, in its own storage.
func (v *Vector) Reset(kind Kind, n int) {
	own := v.own()
	size := n * kind.Width()
	own.data = Resize(own.data, (size+7)/8)
	*v = Vector{Kind: kind, Len: n, Data: memory.Cast[byte](own.data)[:size], storage: own}
}

// Refer makes v show the same memory as other, and keeps v's storage for its next Reset.
// Afterwards v's fields may be changed, but not the memory that they point to.
func (v *Vector) Refer(other *Vector) {
	own := v.storage
	*v = *other
	v.storage = own
}

// ResetValid gives v a validity bitmap in its own storage, with arbitrary bits, and returns it.
func (v *Vector) ResetValid() Bitmap {
	own := v.own()
	own.valid = Resize(own.valid, BitmapWords(v.Slots()))
	v.Valid = own.valid
	return v.Valid
}

// SetNull makes a row of v NULL. v.Valid must be nil or come from ResetValid.
func (v *Vector) SetNull(row int) {
	if v.Valid == nil {
		v.ResetValid().Fill()
	}
	v.Valid.Clear(row)
}

// IsNull reports whether a row is NULL.
func (v *Vector) IsNull(row int) bool {
	if v.Const {
		row = 0
	}
	return v.Valid != nil && !v.Valid.Get(row)
}

func (v *Vector) own() *storage {
	if v.storage == nil {
		v.storage = &storage{}
	}
	return v.storage
}

// Resize returns scratch with length n and arbitrary contents, reallocated only if it is too small.
// The result is never nil. It is for slices the size of a batch; larger state belongs in a memory account.
func Resize[S ~[]T, T any](scratch S, n int) S {
	if scratch == nil || n > cap(scratch) {
		return make(S, n, max(n, 2*cap(scratch)))
	}
	return scratch[:n]
}
