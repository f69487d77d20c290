package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A pusher moves predicates down a plan.
type pusher struct {
	query *logical.Query
	// carried holds the hash of each predicate that has been carried from a join's right input to its left.
	carried map[uint64]bool
	// revisiting is set while predicates are added to a subtree whose own are in place.
	revisiting bool
}

func pushFilters(q *logical.Query) {
	p := &pusher{query: q}
	q.Root = p.push(q.Root, nil)
	if len(q.Shared) > 0 {
		p.pushIntoShared()
	}
}

// push returns a plan for the rows of node that pass the predicates.
func (p *pusher) push(node plan.Node, pending predicates) plan.Node {
	if len(pending) == 0 && p.revisiting {
		return node
	}
	if pending.rejectAll() {
		return emptied(node)
	}
	switch node := node.(type) {
	case *plan.Filter:
		return p.push(node.Input, append(predicates{}.with(false, node.Predicates...), pending...))
	case *plan.Scan:
		node.Predicates = newExprSet(node.Predicates, pending.expressions()).members
		return node
	case *plan.Project:
		below, above := pending.substituted(logical.SubstitutionOf(node.Bindings))
		return p.pushThrough(node, below, above)
	case *plan.Sort:
		return p.pushThrough(node, pending, nil)
	case *plan.Limit:
		if node.Count == 0 {
			return emptied(node)
		}
		return p.pushThrough(node, nil, pending)
	case *plan.Aggregate:
		return p.pushAggregate(node, pending)
	case *plan.Window:
		return p.pushWindow(node, pending)
	case *plan.Union:
		return p.pushUnion(node, pending)
	case *plan.Join:
		return p.pushJoin(node, pending)
	}
	return filtered(node, pending.expressions())
}

// pushThrough handles a node of one input that yields no row if it gets none.
func (p *pusher) pushThrough(node plan.Node, below, above predicates) plan.Node {
	input := node.Inputs()[0]
	if *input = p.push(*input, below); isEmpty(*input) {
		return emptied(node)
	}
	return filtered(node, above.expressions())
}

// splitOnKeys parts predicates at a node that treats rows with equal keys as a whole.
func splitOnKeys(pending predicates, keys expr.ColumnSet) (below, above predicates) {
	below, above = pending.split(func(p predicate) bool { return p.reads.SubsetOf(keys) && !p.canFail && !p.volatile })
	for _, p := range above {
		below = below.withConsequences(p, keys)
	}
	return below, above
}

func (p *pusher) pushAggregate(node *plan.Aggregate, pending predicates) plan.Node {
	if hasTotal(node) {
		node.Input = p.push(node.Input, nil)
		return filtered(node, pending.expressions())
	}
	var keys expr.ColumnSet
	for i, group := range node.Groups {
		if !slices.ContainsFunc(node.Sets, func(set []int) bool { return !slices.Contains(set, i) }) {
			keys.Add(group.Column.ID)
		}
	}
	onKeys, above := splitOnKeys(pending, keys)
	below, refused := onKeys.substituted(logical.SubstitutionOf(node.Groups))
	return p.pushThrough(node, below, append(above, refused...))
}

// hasTotal reports whether an aggregate yields a row even for no input.
func hasTotal(node *plan.Aggregate) bool {
	return len(node.Groups) == 0 || slices.ContainsFunc(node.Sets, func(set []int) bool { return len(set) == 0 })
}

func (p *pusher) pushWindow(node *plan.Window, pending predicates) plan.Node {
	var keys expr.ColumnSet
	for _, key := range node.PartitionBy {
		if key.Op == expr.OpColumn {
			keys.Add(key.Column)
		}
	}
	below, above := splitOnKeys(pending, keys)
	return p.pushThrough(node, below, above)
}

func (p *pusher) pushUnion(node *plan.Union, pending predicates) plan.Node {
	kept := 0
	var above predicates
	for i, branch := range node.Branches {
		var below, refused predicates
		if len(pending) > 0 {
			below, refused = pending.substituted(logical.SubstitutionOf(branchBindings(node, i)))
			above = append(above, refused...)
		}
		if branch = p.push(branch, below); !isEmpty(branch) {
			node.Branches[kept], node.Sources[kept] = branch, node.Sources[i]
			kept++
		}
	}
	node.Branches, node.Sources = node.Branches[:kept], node.Sources[:kept]
	switch kept {
	case 0:
		return emptied(node)
	case 1:
		return filtered(renamed(node.Branches[0], branchBindings(node, 0)), above.expressions())
	}
	return filtered(node, above.expressions())
}

func branchBindings(node *plan.Union, branch int) []plan.Binding {
	bindings := make([]plan.Binding, len(node.Output))
	for i, column := range node.Output {
		bindings[i] = plan.Binding{Column: column, Expr: node.Sources[branch][i]}
	}
	return bindings
}

func filtered(node plan.Node, conditions []*expr.Expr) plan.Node {
	if isEmpty(node) {
		return node
	}
	return logical.Filtered(node, conditions...)
}

// emptied returns a relation with node's columns and no rows.
func emptied(node plan.Node) plan.Node { return &plan.Values{Output: slices.Clone(node.Columns())} }

func isEmpty(node plan.Node) bool {
	values, ok := node.(*plan.Values)
	return ok && len(values.Tuples) == 0
}
