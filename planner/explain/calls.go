package explain

import (
	"strings"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

func describeAggregate(o *operator, node *plan.Aggregate) {
	if o.Name, o.Label = "AGGREGATE", "FINALIZE"; node.Partial {
		o.Label = "PARTIAL"
	}
	groups := each(node.Groups, func(group plan.Binding) string { return group.Expr.String() })
	o.add("output", each(node.Calls, call)...)
	o.add("group by", groups...)
	o.add("grouping sets", each(node.Sets, func(set []int) string {
		return "(" + list(each(set, func(i int) string { return groups[i] })) + ")"
	})...)
}

func describeWindow(o *operator, node *plan.Window) {
	o.Name = "ANALYTIC"
	o.add("functions", each(node.Calls, windowCall)...)
	o.add("partition by", each(node.PartitionBy, (*expr.Expr).String)...)
	o.add("order by", each(node.OrderBy, sortKey)...)
}

func list(items []string) string { return strings.Join(items, ", ") }

func call(c plan.Call) string {
	arguments := list(each(c.Args, (*expr.Expr).String))
	switch {
	case c.Distinct:
		arguments = "DISTINCT " + arguments
	case c.Func == "count" && len(c.Args) == 0:
		arguments = "*"
	}
	if len(c.OrderBy) > 0 {
		arguments += " ORDER BY " + list(each(c.OrderBy, sortKey))
	}
	text := c.Func + "(" + arguments + ")"
	if c.Filter != nil {
		text += " FILTER (WHERE " + c.Filter.String() + ")"
	}
	return text
}

var (
	frameUnits  = [...]string{plan.FrameRange: "RANGE", plan.FrameRows: "ROWS", plan.FrameGroups: "GROUPS"}
	frameBounds = [...]string{
		plan.UnboundedPreceding: "UNBOUNDED PRECEDING", plan.Preceding: "PRECEDING", plan.CurrentRow: "CURRENT ROW",
		plan.Following: "FOLLOWING", plan.UnboundedFollowing: "UNBOUNDED FOLLOWING",
	}
	exclusions = [...]string{plan.ExcludeCurrentRow: " EXCLUDE CURRENT ROW", plan.ExcludeGroup: " EXCLUDE GROUP", plan.ExcludeTies: " EXCLUDE TIES"}
)

// windowCall leaves out the frame if it is the default one.
func windowCall(c plan.WindowCall) string {
	text, frame := call(c.Call), c.Frame
	if c.IgnoreNulls {
		text += " IGNORE NULLS"
	}
	if frame == (plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}) {
		return text
	}
	bound := func(b plan.FrameBound) string {
		switch {
		case b.Value == nil:
			return frameBounds[b.Kind]
		case frame.Unit == plan.FrameRange:
			return b.Value.String() // already the value at the frame's edge
		}
		return b.Value.String() + " " + frameBounds[b.Kind]
	}
	return text + " " + frameUnits[frame.Unit] + " BETWEEN " + bound(frame.Start) + " AND " + bound(frame.End) + exclusions[frame.Exclusion]
}
