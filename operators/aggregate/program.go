package aggregate

import (
	"fmt"
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	absent = -1
	// positionInput stands for each row's place in the stream, which follows a program's other inputs.
	positionInput = -2
)

// positionType holds a morsel's place and a row's number within the morsel.
var positionType = types.Decimal(types.MaxPrecision, 0)

// A Program is a list of calls, compiled so that they share their work: sum(x)
// and avg(x) keep one sum, and all calls one count. It never changes.
type Program struct {
	inputs     project.List
	conditions []condition
	states     []stateSpec
	calls      []compiledCall

	positioned bool // some state reads positionInput
	counts     bool // some call needs exact numbers of rows
}

// A condition says which rows a call sees.
type condition struct {
	notNull []int // inputs
	filter  int   // an input, or absent
}

// A stateSpec describes one accumulator.
type stateSpec struct {
	kind       stateKind
	serialized bool
	condition  int
	inputs     []int
	types      []types.Type // of inputs
	order      []orderKey
}

type compiledCall struct {
	*function
	result    types.Type
	argument  types.Type   // the first, if there is one
	parameter vector.Value // the constant argument, or the function's default
	condition int
	state     int // or absent
	weights   int // the state that counts rows for a weighted function
}

// Compile prepares calls, as Resolve or Split gave them. Repeated rows of a
// DISTINCT call must be dropped by whoever supplies the rows.
func Compile(calls []plan.Call) (*Program, error) {
	p := &Program{}
	for i := range calls {
		f := byName[calls[i].Func]
		if f == nil {
			f = phaseFunctions[calls[i].Func]
		}
		if f == nil {
			return nil, fmt.Errorf("unknown aggregate function %s", calls[i].Func)
		}
		p.add(f, &calls[i])
	}
	return p, nil
}

// Inputs returns the expressions whose values States.Update takes.
func (p *Program) Inputs() []*expr.Expr { return p.inputs }

// Positioned reports whether some call depends on the order of rows.
func (p *Program) Positioned() bool { return p.positioned }

// Holistic reports whether some call keeps every row, so that combining states takes time in proportion to them.
func (p *Program) Holistic() bool {
	return slices.ContainsFunc(p.states, func(spec stateSpec) bool { return spec.kind.isHolistic() })
}

func (p *Program) add(f *function, call *plan.Call) {
	compiled := compiledCall{function: f, result: call.Column.Type, state: absent, parameter: vector.Value{Bytes: ",", Float: 0.5}}
	args := rowArguments(call)
	if len(args) < len(call.Args) {
		compiled.parameter = call.Args[1].Value
	}
	spec, rows := stateSpec{kind: f.state, serialized: f.serialized}, condition{filter: absent}
	if call.Filter != nil {
		rows.filter = p.inputs.Add(call.Filter)
	}
	for i, arg := range args {
		p.addInput(&spec, guarded(arg, call.Filter))
		if i > 0 || !f.keepsNull {
			rows.notNull = append(rows.notNull, spec.inputs[i])
		}
	}
	spec.condition = indexOrAdd(&p.conditions, rows, func(a, b condition) bool { return a.filter == b.filter && slices.Equal(a.notNull, b.notNull) })
	compiled.condition = spec.condition
	if f.weighted {
		last := len(args) - 1
		compiled.weights = p.state(stateSpec{kind: stateSum, condition: spec.condition, inputs: spec.inputs[last:], types: spec.types[last:]})
		spec.inputs, spec.types = spec.inputs[:last], spec.types[:last]
	}
	if f.state != stateNone {
		p.addOrder(&spec, call)
		compiled.state, compiled.argument = p.state(spec), args[0].Type
	}
	p.counts = p.counts || f.counts
	p.calls = append(p.calls, compiled)
}

// rowArguments returns the arguments that have a value for each row.
func rowArguments(call *plan.Call) []*expr.Expr {
	if f := byName[call.Func]; f != nil && f.constant {
		return call.Args[:1]
	}
	return call.Args
}

// guarded keeps an expression from failing on the rows that a filter drops.
func guarded(e, filter *expr.Expr) *expr.Expr {
	if filter == nil || !expr.CanFail(e) {
		return e
	}
	return &expr.Expr{Op: expr.OpCase, Type: e.Type, Args: []*expr.Expr{filter, e, expr.Null(e.Type)}}
}

// addOrder says which of two rows comes first, for the states that care.
func (p *Program) addOrder(spec *stateSpec, call *plan.Call) {
	switch spec.kind {
	case stateMin, stateMax, stateArgMin, stateArgMax:
		spec.order = []orderKey{{column: len(spec.inputs) - 1, descending: spec.kind == stateMax || spec.kind == stateArgMax}}
	default:
	}
	if !spec.kind.dependsOnOrder() {
		return
	}
	reverse := spec.kind == stateLast
	for _, key := range call.OrderBy {
		spec.order = append(spec.order, orderKey{column: len(spec.inputs), descending: key.Descending != reverse, nullsFirst: key.NullsFirst != reverse})
		p.addInput(spec, guarded(key.Expr, call.Filter))
	}
	spec.order = append(spec.order, orderKey{column: len(spec.inputs), descending: reverse})
	spec.inputs, spec.types, p.positioned = append(spec.inputs, positionInput), append(spec.types, positionType), true
}

func (p *Program) addInput(spec *stateSpec, e *expr.Expr) {
	spec.inputs, spec.types = append(spec.inputs, p.inputs.Add(e)), append(spec.types, e.Type)
}

func (p *Program) state(spec stateSpec) int {
	return indexOrAdd(&p.states, spec, func(a, b stateSpec) bool {
		return a.kind == b.kind && a.serialized == b.serialized && a.condition == b.condition &&
			slices.Equal(a.inputs, b.inputs) && slices.Equal(a.order, b.order)
	})
}

// indexOrAdd returns where an equal item is in a list, adding it if there is none.
func indexOrAdd[T any](list *[]T, item T, equal func(a, b T) bool) int {
	for i, other := range *list {
		if equal(other, item) {
			return i
		}
	}
	*list = append(*list, item)
	return len(*list) - 1
}
