package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// mergeAggregates makes one shared aggregate of those that group the same rows
// in the same way, such as subqueries that differ only in their select lists.
func mergeAggregates(q *logical.Query) {
	var candidates []*plan.Aggregate
	walk(q, func(node plan.Node) {
		if aggregate, ok := node.(*plan.Aggregate); ok && isWorthMerging(q, aggregate) {
			candidates = append(candidates, aggregate)
		}
	})
	if len(candidates) < 2 {
		return
	}
	firsts, readers := map[string]*mergedAggregate{}, map[plan.Node]plan.Node{}
	for _, aggregate := range candidates {
		identity := newFingerprint(q)
		identity.addNode(aggregate.Input)
		identity.add("groups")
		for _, group := range aggregate.Groups {
			identity.addExpr(group.Expr)
		}
		switch first := firsts[string(identity.text)]; {
		case identity.unique:
		case first == nil:
			firsts[string(identity.text)] = &mergedAggregate{original: aggregate, identity: identity}
		default:
			if first.shared == nil {
				readers[first.original] = first.share(q)
			}
			readers[aggregate] = first.absorb(q, aggregate, first.identity.translation(identity))
		}
	}
	transform(q, func(node plan.Node) plan.Node {
		if reader := readers[node]; reader != nil {
			return reader
		}
		return node
	})
	q.SortShared()
}

// isWorthMerging leaves out plain groupings of one table: runtime filters, which
// do not reach into a shared subplan, may save them more than sharing would.
func isWorthMerging(q *logical.Query, aggregate *plan.Aggregate) bool {
	_, overJoin := aggregate.Input.(*plan.Join)
	return aggregate.Sets == nil && (overJoin && !q.Repeats || len(aggregate.Groups) == 0)
}

type mergedAggregate struct {
	original *plan.Aggregate
	identity *fingerprint
	shared   *plan.Aggregate
	index    int // in Plan.Shared
}

// share starts the shared aggregate, and returns the reader that takes the first one's place.
func (m *mergedAggregate) share(q *logical.Query) plan.Node {
	m.shared, m.index = &plan.Aggregate{Input: m.original.Input}, len(q.Shared)
	for _, group := range m.original.Groups {
		m.shared.Groups = append(m.shared.Groups, q.Bind(group.Expr))
	}
	q.Shared = append(q.Shared, m.shared)
	return m.absorb(q, m.original, nil)
}

// absorb adds another aggregate's calls, and returns the reader that takes its place.
func (m *mergedAggregate) absorb(q *logical.Query, other *plan.Aggregate, columns logical.Substitution) plan.Node {
	reader := &plan.SharedScan{Shared: m.index, Name: "aggregate", Output: other.Columns()}
	for _, group := range m.shared.Groups {
		reader.Fields = append(reader.Fields, group.Column.ID)
	}
	columns.ApplyAt(other.Expressions())
	for _, call := range other.Calls {
		position := slices.IndexFunc(m.shared.Calls, func(known plan.Call) bool { return logical.SameCall(&known, &call) })
		if position < 0 {
			call.Column = q.NewColumn(call.Column.Name, call.Column.Type)
			position, m.shared.Calls = len(m.shared.Calls), append(m.shared.Calls, call)
		}
		reader.Fields = append(reader.Fields, m.shared.Calls[position].Column.ID)
	}
	other.Input = &plan.Values{}
	return reader
}
