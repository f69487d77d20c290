package expr

import (
	"errors"
	"slices"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var opposites = map[Op]Op{
	OpEqual: OpNotEqual, OpNotEqual: OpEqual,
	OpLess: OpGreaterOrEqual, OpGreaterOrEqual: OpLess,
	OpGreater: OpLessOrEqual, OpLessOrEqual: OpGreater,
}

// IsComparison reports whether op is one of =, <>, <, <=, >, >= and <=>.
func (op Op) IsComparison() bool { return OpEqual <= op && op <= OpNotDistinct }

// Mirrored returns the comparison that means the same once its operands are swapped.
func (op Op) Mirrored() Op {
	switch op {
	case OpLess:
		return OpGreater
	case OpLessOrEqual:
		return OpGreaterOrEqual
	case OpGreater:
		return OpLess
	case OpGreaterOrEqual:
		return OpLessOrEqual
	}
	return op
}

// Key returns what to hash, group or compare in e's place: e itself, except
// that intervals are normalised, so that 1 month and 30 days are one value.
func Key(e *Expr) *Expr {
	if e.Type.ID != types.IntervalID || e.Op == OpCall && e.Name == function.IntervalKey {
		return e
	}
	return &Expr{Op: OpCall, Type: e.Type, Name: function.IntervalKey, Args: []*Expr{e}}
}

// comparands returns the folded keys of expressions, in their common type.
func comparands(exprs ...*Expr) ([]*Expr, error) {
	unified, err := Unify(exprs...)
	if err != nil {
		return nil, err
	}
	if unified[0].Type.ID == types.OpaqueID {
		return nil, errors.New("comparing lists, structs and maps is not supported")
	}
	for i, e := range unified {
		if unified[i] = Key(e); isConstant(e) {
			unified[i] = Fold(unified[i])
		}
	}
	return unified, nil
}

// parseText casts the strings among the operands of an equality, if they meet a date, a time or a BOOLEAN.
func parseText(operands []*Expr) {
	other := slices.IndexFunc(operands, func(e *Expr) bool { return e.Type.HeldAsInteger() && !e.Type.IsNumeric() && e.Type != types.Null })
	for i, e := range operands {
		if other >= 0 && e.Type == types.String && e.Op != OpConst {
			operands[i] = &Expr{Op: OpCast, Type: operands[other].Type, Args: []*Expr{e}}
		}
	}
}

// Compare returns a comparison. A constant goes to the right, and takes the other
// operand's type where that is exact, so that the operand needs no cast.
func Compare(op Op, a, b *Expr) (*Expr, error) {
	operands := []*Expr{a, b}
	if op == OpEqual || op == OpNotEqual || op == OpNotDistinct {
		parseText(operands)
	}
	args, err := comparands(operands...)
	if err != nil {
		return nil, err
	}
	if args[0].Op == OpConst && args[1].Op != OpConst {
		op, args[0], args[1] = op.Mirrored(), args[1], args[0]
	}
	bound, exact := uncast(args[0], args[1])
	switch {
	case bound == nil:
	case exact:
		return predicate(op, args[0].Args[0], bound), nil
	case op == OpLess || op == OpLessOrEqual:
		return predicate(OpLessOrEqual, args[0].Args[0], bound), nil
	case op == OpGreater || op == OpGreaterOrEqual:
		return predicate(OpGreater, args[0].Args[0], bound), nil
	}
	return predicate(op, args...), nil
}

// uncast returns the greatest value of cast's argument that the cast takes to no
// more than constant, and whether it takes it to exactly that. It returns nil
// unless the cast only scales.
func uncast(cast, constant *Expr) (bound *Expr, exact bool) {
	if cast.Op != OpCast || constant.Op != OpConst || constant.Value.Null {
		return nil, false
	}
	from := cast.Args[0].Type
	factor, scales := coerce.Factor(from, cast.Type)
	if common, _ := coerce.Common(from, cast.Type); !scales || common != cast.Type {
		return nil, false
	}
	quotient := decimal.DivideRounded(constant.Value.Int, factor, decimal.Floor)
	if !decimal.LimitsOf(from).Contains(quotient) {
		return nil, false
	}
	product, _ := decimal.Multiply(quotient, factor)
	return Const(from, vector.Value{Int: quotient}), product == constant.Value.Int
}

// In returns e IN (list), for a list of one or more.
func In(e *Expr, list ...*Expr) (*Expr, error) {
	if len(list) == 1 {
		return Compare(OpEqual, e, list[0])
	}
	operands := append([]*Expr{e}, list...)
	parseText(operands)
	args, err := comparands(operands...)
	if err != nil {
		return nil, err
	}
	narrowed := make([]*Expr, len(args))
	for i := 1; i < len(args); i++ {
		var exact bool
		if narrowed[i], exact = uncast(args[0], args[i]); !exact {
			return predicate(OpIn, args...), nil
		}
		narrowed[0] = args[0].Args[0]
	}
	return predicate(OpIn, narrowed...), nil
}
