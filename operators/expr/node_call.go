package expr

import (
	"errors"
	"fmt"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
)

// A caller computes a function or a cast.
type caller struct {
	*node
	function *function.Call
	operands []*vector.Vector
}

func newCaller(n *node) *caller {
	return &caller{node: n, function: n.binding.NewCall(), operands: make([]*vector.Vector, len(n.inputs))}
}

func (c *caller) call() *vector.Vector {
	for i := range c.inputs {
		c.operands[i] = c.input(i)
	}
	rows := c.scope.batch.Len
	result := c.function.Run(c.operands, rows)
	if failed, cause := c.function.Failures(); failed != nil && c.source.Op != OpTryCast {
		own := failures{mask: failed}
		if rows == 1 {
			own.err = c.explain(cause)
		}
		c.failed.add(&own, nil)
	}
	return result
}

// explain returns the error for a batch of one row, with the operands' values in it.
func (c *caller) explain(cause error) error {
	const longestShown = 100
	shown := *c.source
	shown.Args = make([]*Expr, len(c.operands))
	for i, operand := range c.operands {
		value := operand.Value(0)
		if len(value.Bytes) > longestShown {
			value.Bytes = fmt.Sprintf("%.*s...", longestShown, value.Bytes)
		}
		shown.Args[i] = Const(c.source.Args[i].Type, value)
	}
	if shown.Op == OpCast {
		return fmt.Errorf("cannot cast %s to %s: %w", shown.Args[0], shown.Type, cause)
	}
	if errors.Is(cause, function.ErrOverflow) {
		cause = fmt.Errorf("%w: the result is out of range for %s", cause, shown.Type)
	}
	return fmt.Errorf("cannot compute %s: %w", &shown, cause)
}

// try returns its argument, with NULL where that failed.
func (n *node) try() *vector.Vector {
	v := n.inputs[0].values()
	failed := n.inputs[0].failed.rows()
	if failed == nil {
		return v
	}
	n.out.Refer(compute.Flatten(&n.flat, v))
	n.out.Stable = false
	valid := n.out.ResetValid()
	for word := range valid {
		valid[word] = validWord(v, word) &^ failed[word]
	}
	return &n.out
}
