package expr

import (
	"fmt"
	"slices"

	"github.com/oribi-db/oribi/operators/expr/compare"
	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// The values of step.column that are not positions.
const (
	noColumn = -1 - iota
	manyColumns
)

// A step is a distinct subexpression, with all that can be worked out before there are rows.
type step struct {
	source *Expr
	args   []*step
	index  int // among the program's steps
	// column is the position of the only column that the step depends on.
	column int
	// costly marks a step that somewhere works a row at a time, so that sparing it rows pays.
	costly bool

	binding function.Binding   // of a call or cast
	test    compare.Test       // if not nil, the step applies it to its only argument, and Op does not matter
	labels  *vector.Dictionary // of a CASE whose results are codes
}

type compiler struct {
	layout Layout
	steps  []*step
	known  map[uint64]*step
	err    error
}

func (c *compiler) compileAll(exprs []*Expr) []*step {
	steps := make([]*step, len(exprs))
	for i, e := range exprs {
		steps[i] = c.compile(e)
	}
	return steps
}

func (c *compiler) compile(e *Expr) *step {
	if e.Op == OpCast && function.IsFreeCast(e.Args[0].Type, e.Type) {
		return c.compile(e.Args[0])
	}
	if Volatile(e) {
		return c.translate(e)
	}
	hash := Hash(e)
	if known := c.known[hash]; known != nil && Equal(known.source, e) {
		return known
	}
	if c.known == nil {
		c.known = map[uint64]*step{}
	}
	s := c.translate(e)
	c.known[hash] = s
	return s
}

func (c *compiler) translate(e *Expr) *step {
	switch e.Op {
	case OpColumn:
		s := c.add(e, nil)
		if s.column = c.layout.Position(e.Column); s.column < 0 {
			c.err = fmt.Errorf("internal error: column %s (%d) is not in the input", e.Name, e.Column)
		}
		return s
	case OpCall, OpCast, OpTryCast:
		return c.call(e)
	case OpAnd:
		conjuncts := c.conjuncts(e.Args)
		if len(conjuncts) == 1 {
			return conjuncts[0]
		}
		return c.add(e, conjuncts)
	case OpIn:
		return c.in(e)
	case OpCase:
		return c.cases(e)
	case OpNotEqual:
		return c.compile(predicate(OpNot, predicate(OpEqual, e.Args...)))
	}
	if operand, op, constant := constantComparison(e); operand != nil {
		if op == OpEqual {
			return c.addTest(e, operand, compare.NewSet(operand.Type, []vector.Value{*constant}))
		}
		return c.conjuncts([]*Expr{e})[0]
	}
	s := c.add(e, c.compileAll(e.Args))
	s.costly = s.costly || e.Op.IsComparison() && e.Args[0].Type.HeldAsBytes()
	return s
}

func (c *compiler) add(e *Expr, args []*step) *step {
	s := &step{source: e, args: args, index: len(c.steps), column: noColumn}
	for _, arg := range args {
		s.costly = s.costly || arg.costly
		if s.column == noColumn {
			s.column = arg.column
		} else if arg.column != noColumn && arg.column != s.column {
			s.column = manyColumns
		}
	}
	c.steps = append(c.steps, s)
	return s
}

func (c *compiler) addTest(e, operand *Expr, test compare.Test) *step {
	s := c.add(e, []*step{c.compile(operand)})
	s.test = test
	return s
}

func (c *compiler) call(e *Expr) *step {
	s := c.add(e, c.compileAll(e.Args))
	if e.isTry() {
		return s
	}
	var err error
	if s.binding, err = e.binding(); err != nil {
		c.err = err
	}
	s.costly = s.costly || s.binding.Traits&function.Cheap == 0
	if s.binding.Traits&function.Volatile != 0 {
		s.column = manyColumns
	}
	return s
}

// constantComparison returns the parts of operand op constant, or nil if e is no such comparison.
func constantComparison(e *Expr) (operand *Expr, op Op, constant *vector.Value) {
	if !e.Op.IsComparison() || e.Op == OpNotDistinct {
		return nil, 0, nil
	}
	operand, other, op := e.Args[0], e.Args[1], e.Op
	if operand.Op == OpConst {
		operand, other, op = other, operand, op.Mirrored()
	}
	if other.Op != OpConst || other.Value.Null {
		return nil, 0, nil
	}
	return operand, op, &other.Value
}

// conjuncts compiles the operands of AND. A lower and an upper bound on one operand become one step.
func (c *compiler) conjuncts(exprs []*Expr) []*step {
	type bounded struct {
		source, operand *Expr
		ends            [2]compare.Bound
	}
	var steps []*step
	var ranges []bounded
	for _, e := range exprs {
		operand, op, constant := constantComparison(e)
		if operand == nil || op == OpEqual || op == OpNotEqual {
			steps = append(steps, c.compile(e))
			continue
		}
		end := 0
		if op == OpLess || op == OpLessOrEqual {
			end = 1
		}
		i := slices.IndexFunc(ranges, func(r bounded) bool { return r.ends[end].Value == nil && Equal(r.operand, operand) })
		if i < 0 || Volatile(operand) {
			i, ranges = len(ranges), append(ranges, bounded{source: e, operand: operand})
		} else {
			ranges[i].source = And(ranges[i].source, e)
		}
		ranges[i].ends[end] = compare.Bound{Value: constant, Excluded: op == OpLess || op == OpGreater}
	}
	for _, r := range ranges {
		steps = append(steps, c.addTest(r.source, r.operand, compare.NewRange(r.operand.Type, r.ends[0], r.ends[1])))
	}
	return steps
}

// in compiles IN as a test for the constants of its list, OR a comparison with each of the rest.
func (c *compiler) in(e *Expr) *step {
	operand := e.Args[0]
	var members []vector.Value
	var rest []*step
	for _, item := range e.Args[1:] {
		if item.Op == OpConst && !item.Value.Null {
			members = append(members, item.Value)
		} else {
			rest = append(rest, c.compile(predicate(OpEqual, operand, item)))
		}
	}
	if len(members) > 0 {
		set := c.addTest(e, operand, compare.NewSet(operand.Type, members))
		if len(rest) == 0 {
			return set
		}
		set.source = predicate(OpIn, operand) // not e, or the set alone would be taken for it
		rest = append(rest, set)
	}
	return c.add(predicate(OpOr, e), rest)
}

// cases compiles a CASE. One that picks among constant strings picks their codes in a dictionary instead.
func (c *compiler) cases(e *Expr) *step {
	if !e.Type.HeldAsBytes() || !allResults(e, isConst) || allResults(e, (*Expr).IsNullConst) {
		return c.add(e, c.compileAll(e.Args))
	}
	var labels []vector.Value
	codes := map[string]int{}
	args := slices.Clone(e.Args)
	for i, arg := range args {
		switch isResult := i%2 == 1 || i == len(args)-1; {
		case isResult && arg.Value.Null:
			args[i] = Null(types.BigInt)
		case isResult:
			if _, seen := codes[arg.Value.Bytes]; !seen {
				codes[arg.Value.Bytes], labels = len(labels), append(labels, arg.Value)
			}
			args[i] = BigInt(int64(codes[arg.Value.Bytes]))
		}
	}
	s := c.add(e, c.compileAll(args))
	s.labels = &vector.Dictionary{Distinct: true}
	s.labels.Values.SetValues(e.Type, labels...)
	s.labels.Values.Stable = true
	return s
}
