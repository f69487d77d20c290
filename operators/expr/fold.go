package expr

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
)

// Evaluate returns the value of an expression that reads no column.
func Evaluate(e *Expr) (vector.Value, error) {
	if e.Op == OpConst {
		return e.Value, nil
	}
	program, err := Compile([]*Expr{e}, nil)
	if err != nil {
		return vector.NullValue, err
	}
	results, err := program.NewEvaluator().Eval(&vector.Batch{Len: 1})
	if err != nil {
		return vector.NullValue, err
	}
	return results[0].Value(0), nil
}

// Fold returns e with its constant parts computed, and without the operands and
// branches that constants rule out. A part that fails stays, to fail only if a row reaches it.
// Constants count as literals, so fold an expression once it is complete, not while building it.
func Fold(e *Expr) *Expr { return e.Rewrite(foldTop) }

func foldTop(e *Expr) *Expr {
	switch e.Op {
	case OpColumn, OpConst:
		return e
	case OpAnd, OpOr:
		e = foldConnective(e)
	case OpCase:
		return foldCase(e)
	case OpCoalesce:
		return foldCoalesce(e)
	}
	if e.isStrict() && slices.ContainsFunc(e.Args, (*Expr).IsNullConst) {
		return Null(e.Type)
	}
	if e.Op == OpColumn || e.Op == OpConst || !all(e.Args, isConst) && !e.isTry() || !isConstant(e) {
		return e
	}
	if value, ok := valueOf(e); ok {
		return Const(e.Type, value)
	}
	return e
}

// valueOf computes an operation on constants. Calls and casts are most of them, and need no Program.
func valueOf(e *Expr) (vector.Value, bool) {
	if e.Op != OpCast && e.Op != OpCall || e.isTry() {
		value, err := Evaluate(e)
		return value, err == nil
	}
	if e.Op == OpCast && function.IsFreeCast(e.Args[0].Type, e.Type) {
		return e.Args[0].Value, true
	}
	binding, err := e.binding()
	if err != nil {
		return vector.NullValue, false
	}
	return binding.Apply(func(param int) vector.Value { return e.Args[param].Value })
}

func isConst(e *Expr) bool { return e.Op == OpConst }

func foldConnective(e *Expr) *Expr {
	neutral := e.Op == OpAnd
	if slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.isBool(!neutral) }) {
		return Bool(!neutral)
	}
	isNeutral := func(arg *Expr) bool { return arg.isBool(neutral) }
	if !slices.ContainsFunc(e.Args, isNeutral) {
		return e
	}
	return connect(e.Op, slices.DeleteFunc(slices.Clone(e.Args), isNeutral))
}

func foldCase(e *Expr) *Expr {
	args := make([]*Expr, 0, len(e.Args))
	otherwise := e.Args[len(e.Args)-1]
	for i := 0; i+1 < len(e.Args); i += 2 {
		if e.Args[i].IsTrue() {
			otherwise = e.Args[i+1]
			break
		}
		if e.Args[i].Op != OpConst {
			args = append(args, e.Args[i], e.Args[i+1])
		}
	}
	return e.withChoices(append(args, otherwise))
}

func foldCoalesce(e *Expr) *Expr {
	args := slices.DeleteFunc(slices.Clone(e.Args), (*Expr).IsNullConst)
	if len(args) == 0 {
		return Null(e.Type)
	}
	if last := slices.IndexFunc(args, isConst); last >= 0 {
		args = args[:last+1]
	}
	return e.withChoices(args)
}

// withChoices returns a CASE or COALESCE that is left with only some of its arguments.
func (e *Expr) withChoices(args []*Expr) *Expr {
	switch len(args) {
	case 1:
		return args[0]
	case len(e.Args):
		return e
	}
	return &Expr{Op: e.Op, Type: e.Type, Args: args}
}
