package explain

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/join"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

var (
	joinKinds = [...]string{
		plan.Inner: "INNER JOIN", plan.LeftOuter: "LEFT OUTER JOIN", plan.RightOuter: "RIGHT OUTER JOIN", plan.FullOuter: "FULL OUTER JOIN",
		plan.LeftSemi: "LEFT SEMI JOIN", plan.RightSemi: "RIGHT SEMI JOIN", plan.LeftAnti: "LEFT ANTI JOIN", plan.RightAnti: "RIGHT ANTI JOIN",
		plan.Mark: "MARK JOIN", plan.NullAwareAnti: "NULL AWARE LEFT ANTI JOIN", plan.Single: "SINGLE JOIN",
	}
	strategies = [...]string{plan.Broadcast: ", BROADCAST", plan.Partitioned: ", PARTITIONED"}
)

func (d describer) join(o *operator, node *plan.Join) {
	o.Name, o.Label = joinMethod(node), joinKinds[node.Kind]
	if node.Kind == plan.Inner && len(node.Expressions()) == 0 {
		o.Label = "CROSS JOIN"
	}
	o.Label += strategies[node.Strategy]
	o.add("hash predicates", each(node.Keys, func(key plan.JoinKey) string { return logical.KeyCondition(key).String() })...)
	if node.Membership != nil {
		o.add("membership", node.Membership.String())
	}
	if node.AsOf != nil {
		o.add("nearest match", node.AsOf.String())
	}
	if residual := each(node.Residual, (*expr.Expr).String); len(node.Keys) > 0 {
		o.add("other join predicates", residual...)
	} else {
		o.add("join predicates", residual...)
	}
	var sources []string
	for _, filter := range node.Filters {
		sources = append(sources, d.runtimeFilter(filter.ID, "<-", node.Keys[filter.Key].Right)...)
	}
	o.add("runtime filters", sources...)
	if d.Verbose && d.query.Nodes > 1 {
		o.add("broadcast cost", describeCost(node.Costs.Broadcast))
		o.add("partitioned cost", describeCost(node.Costs.Partitioned))
	}
}

func describeCost(cost plan.Cost) string {
	if !cost.Possible {
		return "not possible"
	}
	return formatBytes(cost.Total()) + " (network " + formatBytes(cost.Network) + " + memory " + formatBytes(cost.Memory) + ")"
}

func joinMethod(node *plan.Join) string {
	switch {
	case node.AsOf != nil:
		return "ASOF JOIN"
	case len(node.Keys) > 0, node.Membership != nil && node.Membership.Op == expr.OpEqual:
		return "HASH JOIN"
	case join.IsRange(node):
		return "RANGE JOIN"
	}
	return "NESTED LOOP JOIN"
}
