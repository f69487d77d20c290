package aggregate

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

// The functions that only Split calls start with these.
const (
	partialPrefix = "partial_"
	mergedPrefix  = "merged_"
)

// phaseFunctions holds the functions that only Split calls, by name.
var phaseFunctions = func() map[string]*function {
	all := []*function{
		{name: partialPrefix + "sum", state: stateSum, read: readPartialSum},
		{name: partialPrefix + "wrapped_sum", state: stateSum, read: readWrappedSum},
		{name: partialPrefix + "carry", state: stateSum, read: readCarry},
		{name: mergedPrefix + "sum", state: stateSum, read: readSum},
		{name: mergedPrefix + "count", state: stateSum, read: readSum, zeroIfEmpty: true},
		{name: mergedPrefix + "avg", state: stateSum, read: readAverage, weighted: true},
	}
	for _, f := range functions {
		if f.state.travelsAsBytes() {
			all = append(all,
				&function{name: partialPrefix + f.name, state: f.state, read: readSerialized},
				&function{name: mergedPrefix + f.name, state: f.state, read: f.read, zeroIfEmpty: f.zeroIfEmpty, serialized: true})
		}
	}
	index := map[string]*function{}
	for _, f := range all {
		index[f.name] = f
	}
	return index
}()

// A SplitCall computes a call in two phases.
type SplitCall struct {
	// Partial are calls over any share of the rows.
	Partial []plan.Call
	// Final is a call over the partial results. It defines the column that the whole call did.
	Final plan.Call
}

// Split divides a call into two phases, with new columns for the partial
// results. It reports false if the call must see all of a group's rows at once.
func Split(call plan.Call, newColumn func(name string, t types.Type) expr.Column) (SplitCall, bool) {
	f := byName[call.Func]
	if f == nil || IsDistinct(&call) || f.state.isHolistic() || f.state.dependsOnOrder() && len(call.OrderBy) > 0 {
		return SplitCall{}, false
	}
	s := splitter{call: call, newColumn: newColumn}
	s.Final = plan.Call{Column: call.Column, Func: call.Func}
	switch {
	case f.state.travelsAsBytes():
		s.merge(mergedPrefix+f.name, s.partial(partialPrefix+f.name, types.Binary, call.Args...))
	case f.state == stateNone:
		s.merge(mergedPrefix+"count", s.partial(f.name, call.Column.Type, call.Args...))
	case f.state == stateSum && call.Args[0].Type == types.Interval:
		return SplitCall{}, false
	case f.state == stateSum && f.counts:
		s.merge(mergedPrefix+"avg", append(s.partialSum(), s.partial("count", types.BigInt, call.Args...))...)
	case f.state == stateSum && MayCarry(call.Args[0].Type):
		s.merge(mergedPrefix+"sum", s.partialSum()...)
	case f.state == stateSum:
		s.merge("sum", s.partialSum()...)
	default:
		s.merge(f.name, s.partial(f.name, call.Column.Type, call.Args...))
		s.addChoice(f)
	}
	return s.SplitCall, true
}

type splitter struct {
	SplitCall
	call      plan.Call
	newColumn func(name string, t types.Type) expr.Column
}

// partial adds a call to the first phase and returns its result.
func (s *splitter) partial(name string, t types.Type, args ...*expr.Expr) *expr.Expr {
	column := s.newColumn(name+" for "+s.call.Column.Name, t)
	s.Partial = append(s.Partial, plan.Call{Column: column, Func: name, Args: slices.Clone(args), Filter: s.call.Filter})
	return column.Ref()
}

func (s *splitter) merge(name string, args ...*expr.Expr) { s.Final.Func, s.Final.Args = name, args }

// MayCarry reports whether ten billion values of a type can add up to more than 128 bits hold.
func MayCarry(t types.Type) bool { return t.Precision > types.MaxPrecision-10 }

// partialSum is as wide as can be, since a share may overflow where the whole does not.
// If that may not be enough, a second column counts how often the sum has wrapped around.
func (s *splitter) partialSum() []*expr.Expr {
	arg := s.call.Args[0]
	if arg.Type.IsFloat() {
		return []*expr.Expr{s.partial("sum", types.Double, arg)}
	}
	widest := types.Decimal(types.MaxPrecision, decimalScale(arg.Type))
	if MayCarry(arg.Type) {
		return []*expr.Expr{s.partial(partialPrefix+"wrapped_sum", widest, arg), s.partial(partialPrefix+"carry", types.BigInt, arg)}
	}
	return []*expr.Expr{s.partial(partialPrefix+"sum", widest, arg)}
}

// addChoice gives a function that picks one row what it needs to pick again among the partial results.
func (s *splitter) addChoice(f *function) {
	switch args := s.call.Args; {
	case f.state == stateArgMin || f.state == stateArgMax:
		if !f.keepsNull {
			s.call.Filter = expr.And(append(expr.Conjuncts(s.call.Filter), expr.Not(expr.IsNull(args[0])))...)
		}
		extreme := "min"
		if f.state == stateArgMax {
			extreme = "max"
		}
		s.Final.Args = append(s.Final.Args, s.partial(extreme, args[1].Type, args[1]))
	case f.keepsNull:
		// The NULL of a share without rows is not a value.
		operands := []*expr.Expr{s.partial("count", types.BigInt), expr.BigInt(0)}
		s.Final.Filter = &expr.Expr{Op: expr.OpGreater, Type: types.Boolean, Args: operands}
	}
}

func decimalScale(t types.Type) int {
	if t.ID != types.DecimalID {
		return 0
	}
	return int(t.Scale)
}
