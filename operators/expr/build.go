package expr

import (
	"fmt"
	"slices"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// Bool returns TRUE or FALSE.
func Bool(b bool) *Expr { return Const(types.Boolean, vector.BoolValue(b)) }

// Null returns a NULL of type t.
func Null(t types.Type) *Expr { return Const(t, vector.NullValue) }

// BigInt returns a BIGINT constant.
func BigInt(x int64) *Expr { return Const(types.BigInt, vector.IntValue(x)) }

// Text returns a string literal, which takes the type of what it meets.
func Text(text string) *Expr { return Const(types.String, vector.Value{Bytes: text}) }

// Call returns a call of a function or operator, by its lower-case name, in the default Session.
func Call(name string, args ...*Expr) (*Expr, error) { return Session{}.Call(name, args...) }

// callFunction picks one of a registered function's overloads and casts the arguments to it.
func callFunction(name string, args []*Expr) (*Expr, error) {
	operands := operandsOf(args)
	for i, arg := range args {
		if arg.Op != OpConst && function.ReadsConstants(name) {
			operands[i] = Fold(arg).operand()
			operands[i].Literal = false
		}
	}
	binding, err := function.Resolve(name, operands)
	if err != nil {
		return nil, err
	}
	call := &Expr{Op: OpCall, Type: binding.Result, Name: binding.Name, Args: make([]*Expr, len(args))}
	for i, arg := range args {
		if function.ReadsConstants(name) {
			arg = Fold(arg)
		}
		if call.Args[i], err = Coerce(arg, binding.Params[i]); err != nil {
			return nil, err
		}
	}
	return call, nil
}

func (e *Expr) operand() coerce.Operand {
	if e.Op == OpConst {
		return coerce.Operand{Type: e.Type, Value: &e.Value, Literal: !e.Value.Null}
	}
	return coerce.Operand{Type: e.Type}
}

func operandsOf(exprs []*Expr) []coerce.Operand {
	operands := make([]coerce.Operand, len(exprs))
	for i, e := range exprs {
		operands[i] = e.operand()
	}
	return operands
}

// Cast returns CAST(e AS t). It does not fold a constant, which would make it a literal again.
func Cast(e *Expr, t types.Type) (*Expr, error) { return cast(OpCast, e, t) }

// TryCast returns TRY_CAST(e AS t).
func TryCast(e *Expr, t types.Type) (*Expr, error) { return cast(OpTryCast, e, t) }

func cast(op Op, e *Expr, t types.Type) (*Expr, error) {
	if e.Type == t && e.Op != OpConst {
		return e, nil
	}
	if _, err := function.ResolveCast(e.Type, t); err != nil {
		if op == OpTryCast || e.Op == OpConst && e.Value.Null {
			return Null(t), nil
		}
		return nil, err
	}
	return &Expr{Op: op, Type: t, Args: []*Expr{e}}, nil
}

// Coerce returns e as type t, for a cast that the user did not write: a constant stays a constant.
func Coerce(e *Expr, t types.Type) (*Expr, error) {
	if e.Type == t {
		return e, nil
	}
	if factor, scales := coerce.Factor(e.Type, t); scales && e.Op == OpConst && !e.Value.Null {
		// Literals are widened all the time, and this needs no evaluator.
		if product, fits := decimal.Multiply(e.Value.Int, factor); fits && decimal.LimitsOf(t).Contains(product) && coerce.IsExact(t) {
			return Const(t, vector.Value{Int: product}), nil
		}
	}
	result, err := Cast(e, t)
	if err == nil && e.Op == OpConst {
		result = Fold(result)
	}
	return result, err
}

// CommonType returns the type that values of types a and b both convert to.
func CommonType(a, b types.Type) (types.Type, error) {
	return CommonTypeOf(&Expr{Type: a}, &Expr{Type: b})
}

// CommonTypeOf is CommonType for any number of expressions, among which literals adapt to the rest.
func CommonTypeOf(exprs ...*Expr) (types.Type, error) {
	common, misfit := coerce.CommonOf(operandsOf(exprs))
	if misfit < 0 {
		return common, nil
	}
	e, other := exprs[misfit], common
	for _, candidate := range exprs[:misfit] {
		if common.ID == types.StringID && candidate.Type == common && candidate.Op != OpConst {
			e, other = candidate, exprs[misfit].Type
		}
	}
	operand := e.String()
	if operand == "" {
		operand = "..."
	}
	return common, fmt.Errorf("cannot mix %s and %s; write a cast, such as CAST(%s AS %s)", e.Type, other, operand, other)
}

// Unify returns the expressions, each cast to their common type.
func Unify(exprs ...*Expr) ([]*Expr, error) {
	common, err := CommonTypeOf(exprs...)
	if err != nil {
		return nil, err
	}
	unified := slices.Clone(exprs)
	return unified, CoerceAll(unified, common)
}

// Condition returns e as a BOOLEAN. And, Or and Not take nothing else.
func Condition(e *Expr) (*Expr, error) {
	condition, err := Coerce(e, types.Boolean)
	if err != nil {
		return nil, fmt.Errorf("a condition must be BOOLEAN, but %s is %s", e, e.Type)
	}
	return condition, nil
}

// And returns the conjunction of conditions, flattened: TRUE if there are none.
func And(conditions ...*Expr) *Expr { return connect(OpAnd, conditions) }

// Or returns the disjunction of conditions, flattened: FALSE if there are none.
func Or(conditions ...*Expr) *Expr { return connect(OpOr, conditions) }

func connect(op Op, conditions []*Expr) *Expr {
	args := make([]*Expr, 0, len(conditions))
	for _, condition := range conditions {
		args = appendOperands(args, op, condition)
	}
	switch len(args) {
	case 0:
		return Bool(op == OpAnd)
	case 1:
		return args[0]
	}
	return &Expr{Op: op, Type: types.Boolean, Args: args}
}

func appendOperands(operands []*Expr, op Op, e *Expr) []*Expr {
	if e.Op != op {
		return append(operands, e)
	}
	for _, arg := range e.Args {
		operands = appendOperands(operands, op, arg)
	}
	return operands
}

// Not returns the negation of a condition. That of a comparison is the opposite comparison.
func Not(condition *Expr) *Expr {
	if condition.Op == OpNot {
		return condition.Args[0]
	}
	if opposite, ok := opposites[condition.Op]; ok {
		return predicate(opposite, condition.Args...)
	}
	return predicate(OpNot, condition)
}

// IsNull returns e IS NULL.
func IsNull(e *Expr) *Expr { return predicate(OpIsNull, e) }

func predicate(op Op, args ...*Expr) *Expr { return &Expr{Op: op, Type: types.Boolean, Args: args} }

// Case returns CASE WHEN args[0] THEN args[1] ... END. An odd argument at the end is the ELSE.
func Case(args ...*Expr) (*Expr, error) {
	branches := len(args) / 2
	results := make([]*Expr, branches, branches+1)
	for i := range results {
		results[i] = args[2*i+1]
	}
	otherwise := Null(types.Null)
	if len(args)%2 == 1 {
		otherwise = args[len(args)-1]
	}
	results, err := Unify(append(results, otherwise)...)
	if err != nil {
		return nil, err
	}
	e := &Expr{Op: OpCase, Type: results[0].Type, Args: make([]*Expr, 0, 2*branches+1)}
	for i := range branches {
		condition, err := Condition(args[2*i])
		if err != nil {
			return nil, err
		}
		e.Args = append(e.Args, condition, results[i])
	}
	e.Args = append(e.Args, results[branches])
	return e, nil
}

// Coalesce returns COALESCE of one or more arguments.
func Coalesce(args ...*Expr) (*Expr, error) {
	args, err := Unify(args...)
	if err != nil {
		return nil, err
	}
	if len(args) == 1 {
		return args[0], nil
	}
	return &Expr{Op: OpCoalesce, Type: args[0].Type, Args: args}, nil
}
