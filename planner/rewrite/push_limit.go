package rewrite

import (
	"math"

	"github.com/oribi-db/oribi/operators/plan"
)

// pushLimit moves a limit below projections, and tells a sort below it how many rows are wanted.
func pushLimit(node plan.Node) plan.Node {
	limit, ok := node.(*plan.Limit)
	if !ok {
		return node
	}
	switch input := limit.Input.(type) {
	case *plan.Project:
		limit.Input = input.Input
		input.Input = pushLimit(limit)
		return input
	case *plan.Sort:
		if limit.Count != plan.Unlimited && limit.Count <= math.MaxInt64-limit.Offset {
			input.Top = limit.Offset + limit.Count
		}
	}
	return limit
}
