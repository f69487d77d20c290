package distribute

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// placed is a distributed subtree, and where its rows lie.
type placed struct {
	node  plan.Node
	onOne bool
	keys  partitioning // nil if the rows are on one node, or anywhere
	// ordered is set if the fragment has received all that it will before it yields a
	// row. Only then can its nodes be read one after the other without a deadlock.
	ordered bool
}

// A partitioning lists the keys whose hash picks a row's node, each as any of some equal expressions.
type partitioning [][]*expr.Expr

func partitioningBy(keys []*expr.Expr) partitioning {
	p := make(partitioning, len(keys))
	for i, key := range keys {
		p[i] = []*expr.Expr{key}
	}
	return p
}

func contains(exprs []*expr.Expr, e *expr.Expr) bool {
	return slices.ContainsFunc(exprs, func(other *expr.Expr) bool { return expr.Equal(e, other) })
}

// within returns where each of p's keys is among exprs, or nil if one is not.
// If all are, rows that agree on exprs lie on the same node.
func (p partitioning) within(exprs []*expr.Expr) (positions []int) {
	for _, equals := range p {
		position := slices.IndexFunc(exprs, func(e *expr.Expr) bool { return contains(equals, e) })
		if position < 0 {
			return nil
		}
		positions = append(positions, position)
	}
	return positions
}

// alsoAs returns p with the knowledge that each of known equals its twin.
func (p partitioning) alsoAs(known, twins []*expr.Expr) partitioning {
	wider := slices.Clone(p)
	for i, equals := range p {
		for j, e := range known {
			if contains(equals, e) {
				wider[i] = append(slices.Clip(wider[i]), twins[j])
			}
		}
	}
	return wider
}

// rebound returns p in terms of the columns that bindings define, too.
func (p partitioning) rebound(bindings []plan.Binding) partitioning {
	if p == nil {
		return nil
	}
	return p.alsoAs(logical.Sides(bindings))
}

// under makes p the input of a node that leaves each row where it is.
func (p placed) under(node plan.Node, input *plan.Node) placed {
	*input, p.node = p.node, node
	return p
}

func (p placed) exchange(mode plan.ExchangeMode) *plan.Exchange {
	return &plan.Exchange{Header: *p.node.Info(), Input: p.node, Mode: mode}
}

// gathered returns p's rows on the first node.
func (p placed) gathered() placed {
	if p.onOne {
		return p
	}
	gather := p.exchange(plan.ExchangeGather)
	gather.Ordered = p.ordered
	return placed{node: gather, onOne: true}
}

// shuffled returns p's rows split by keys.
func (p placed) shuffled(keys []*expr.Expr) placed {
	shuffle := p.exchange(plan.ExchangeHash)
	shuffle.Keys = slices.Clone(keys)
	return placed{node: shuffle, keys: partitioningBy(keys)}
}

// isGroupedBy reports whether rows with equal keys lie on the same node.
func (p placed) isGroupedBy(keys []*expr.Expr) bool { return p.onOne || p.keys.within(keys) != nil }

// groupedBy returns p's rows, moved if need be so that isGroupedBy holds.
func (p placed) groupedBy(keys []*expr.Expr) placed {
	// A volatile key would have another value once the row has moved.
	switch keys = slices.DeleteFunc(slices.Clone(keys), expr.Volatile); {
	case p.isGroupedBy(keys):
		return p
	case len(keys) == 0:
		return p.gathered()
	}
	return p.shuffled(keys)
}

// bytes returns the estimated size of p's rows.
func (p placed) bytes() float64 { return p.node.Info().Rows * p.node.Info().RowSize }
