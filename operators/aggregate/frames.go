package aggregate

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// This file tells window functions what they need to know to choose a call's rows themselves.

// Arguments returns a call's arguments that have a value for each row, in a form that cannot fail on rows that its filter drops.
func Arguments(call *plan.Call) (args []*expr.Expr) {
	for _, arg := range rowArguments(call) {
		args = append(args, guarded(arg, call.Filter))
	}
	return args
}

// IgnoresRepeats reports whether DISTINCT makes no difference to a call.
func (p *Program) IgnoresRepeats(call int) bool { return p.calls[call].function.state.ignoresRepeats() }

// IsQuantile reports whether a call's result comes from the one or two values at a certain rank.
func (p *Program) IsQuantile(call int) bool { return p.calls[call].function.state == stateValues }

// QuantileRanks returns the ranks, from 0, of the values that a quantile of n of them needs. They may be the same.
func (p *Program) QuantileRanks(call, n int) (low, high int) {
	c := &p.calls[call]
	at := rankOf(c.parameter.Float, n, c.isContinuous())
	if at.weight > 0 {
		return at.index, at.index + 1
	}
	return at.index, at.index
}

func (c *compiledCall) isContinuous() bool {
	return c.continuous && (interpolates(c.argument) || c.argument == types.Null)
}

// ReadQuantiles is like Read for groups that stand for the given numbers of rows, but hold only those that QuantileRanks named.
func (r *Reader) ReadQuantiles(out *vector.Vector, s *States, call int, groups, populations []int32) error {
	r.populations = populations
	defer func() { r.populations = nil }()
	return r.Read(out, s, call, groups)
}

// rankIn says where the quantile of one of the reader's groups lies among the values that it holds.
func (r *Reader) rankIn(held int, continuous bool, group int) rank {
	if r.populations == nil {
		return rankOf(r.call.parameter.Float, held, continuous)
	}
	return rank{weight: rankOf(r.call.parameter.Float, int(r.populations[group]), continuous).weight}
}
