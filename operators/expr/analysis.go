package expr

import (
	"hash/maphash"
	"math"
	"slices"

	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector/types"
)

// Equal reports whether two expressions have the same structure. Either may be nil.
func Equal(a, b *Expr) bool {
	return a == b || a != nil && b != nil && sameTop(a, b) && slices.EqualFunc(a.Args, b.Args, Equal)
}

// sameTop is Equal without the arguments.
func sameTop(a, b *Expr) bool {
	if a.Op != b.Op || a.Type != b.Type {
		return false
	}
	if a.Op == OpColumn {
		return a.Column == b.Column
	}
	x, y := &a.Value, &b.Value
	return a.Name == b.Name && x.Null == y.Null && x.Int == y.Int && x.Bytes == y.Bytes &&
		math.Float64bits(x.Float) == math.Float64bits(y.Float)
}

var hashSeed = maphash.MakeSeed()

// Hash returns a number that Equal expressions share, within one process.
func Hash(e *Expr) uint64 {
	hash := hashTop(e)
	for _, arg := range e.Args {
		hash = mix(hash, Hash(arg))
	}
	return hash
}

func hashTop(e *Expr) uint64 {
	hash := mix(uint64(e.Op), uint64(e.Type.ID))
	switch e.Op {
	case OpColumn:
		return mix(hash, uint64(e.Column))
	case OpCall:
		return mix(hash, maphash.String(hashSeed, e.Name))
	case OpConst:
		number := e.Value.Int.Lo + uint64(e.Value.Int.Hi) + math.Float64bits(e.Value.Float)
		return mix(hash, number+maphash.String(hashSeed, e.Value.Bytes))
	}
	return hash
}

func mix(hash, more uint64) uint64 {
	const oddConstant = 0x9e3779b97f4a7c15
	hash = (hash*oddConstant + more + 1) * oddConstant
	return hash ^ hash>>32
}

// Conjuncts returns the operands of AND, at any depth: e alone if it is no AND, and nothing if it is nil or TRUE.
func Conjuncts(e *Expr) []*Expr {
	if e == nil || e.IsTrue() {
		return nil
	}
	return appendOperands(nil, OpAnd, e)
}

// Disjuncts returns the operands of OR, at any depth: e alone if it is no OR.
func Disjuncts(e *Expr) []*Expr { return appendOperands(nil, OpOr, e) }

// IsTrue reports whether e is the constant TRUE.
func (e *Expr) IsTrue() bool { return e.isBool(true) }

// IsFalse reports whether e is the constant FALSE.
func (e *Expr) IsFalse() bool { return e.isBool(false) }

// IsNullConst reports whether e is the constant NULL, of any type.
func (e *Expr) IsNullConst() bool { return e.Op == OpConst && e.Value.Null }

func (e *Expr) isBool(b bool) bool {
	return e.Op == OpConst && e.Type.ID == types.BooleanID && !e.Value.Null && (e.Value.Int.Lo != 0) == b
}

// binding returns the implementation of a call or cast.
func (e *Expr) binding() (function.Binding, error) {
	if e.Op != OpCall {
		return function.ResolveCast(e.Args[0].Type, e.Type)
	}
	operands := operandsOf(e.Args)
	for i := range operands {
		operands[i].Literal = false
	}
	return function.Rebind(e.Name, operands, e.Type)
}

func (e *Expr) isTry() bool { return e.Op == OpCall && e.Name == tryName }

// traits returns those of e's top operation.
func (e *Expr) traits() function.Traits {
	switch {
	case e.isTry(), e.Op == OpTryCast:
		return 0
	case e.Op == OpCall, e.Op == OpCast:
		binding, err := e.binding()
		if err != nil {
			return function.MayFail
		}
		return binding.Traits
	}
	return 0
}

// CanFail reports whether computing e may raise an error for some row.
func CanFail(e *Expr) bool {
	return !e.isTry() && (slices.ContainsFunc(e.Args, CanFail) || e.traits()&function.MayFail != 0)
}

// Volatile reports whether e may give different results for the same row, as random() does.
func Volatile(e *Expr) bool {
	return e.Op == OpCall && function.TraitsOf(e.Name)&function.Volatile != 0 || slices.ContainsFunc(e.Args, Volatile)
}

// isConstant reports whether e has one value for all rows.
func isConstant(e *Expr) bool { return !readsColumns(e) && !Volatile(e) }

func readsColumns(e *Expr) bool { return e.Op == OpColumn || slices.ContainsFunc(e.Args, readsColumns) }

// isStrict reports whether e's top operation gives NULL if any argument is NULL.
func (e *Expr) isStrict() bool {
	switch e.Op {
	case OpCall:
		return function.TraitsOf(e.Name)&function.TakesNulls == 0
	case OpCast, OpTryCast, OpNot:
		return true
	}
	return e.Op.IsComparison() && e.Op != OpNotDistinct
}

// PropagatesNulls reports whether e is sure to be NULL when all of columns are.
func PropagatesNulls(e *Expr, columns ColumnSet) bool {
	isNull := func(arg *Expr) bool { return PropagatesNulls(arg, columns) }
	switch e.Op {
	case OpColumn:
		return columns.Has(e.Column)
	case OpConst:
		return e.Value.Null
	case OpIn:
		return isNull(e.Args[0])
	case OpAnd, OpOr, OpCoalesce:
		return all(e.Args, isNull)
	case OpCase:
		return allResults(e, isNull)
	}
	return e.isStrict() && slices.ContainsFunc(e.Args, isNull)
}

// RejectsNulls reports whether a condition is sure not to be TRUE when all of columns are NULL.
func RejectsNulls(condition *Expr, columns ColumnSet) bool { return never(true, condition, columns) }

// never reports whether a condition is sure not to have a value when all of columns are NULL.
func never(value bool, condition *Expr, columns ColumnSet) bool {
	lacksValue := func(arg *Expr) bool { return never(value, arg, columns) }
	switch condition.Op {
	case OpConst:
		return !condition.isBool(value)
	case OpNot:
		return never(!value, condition.Args[0], columns)
	case OpIsNull:
		return !value && PropagatesNulls(condition.Args[0], columns)
	case OpAnd, OpOr:
		if value == (condition.Op == OpAnd) {
			return slices.ContainsFunc(condition.Args, lacksValue)
		}
		return all(condition.Args, lacksValue)
	case OpCase:
		return allResults(condition, lacksValue)
	}
	return PropagatesNulls(condition, columns)
}

func all(exprs []*Expr, holds func(*Expr) bool) bool {
	return !slices.ContainsFunc(exprs, func(e *Expr) bool { return !holds(e) })
}

// allResults reports whether something holds for every THEN of a CASE, and for its ELSE.
func allResults(e *Expr, holds func(*Expr) bool) bool {
	for i := 1; i < len(e.Args); i += 2 {
		if !holds(e.Args[i]) {
			return false
		}
	}
	return holds(e.Args[len(e.Args)-1])
}
