package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/window"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	frameUnits = [...]plan.FrameUnit{sql.Range: plan.FrameRange, sql.Rows: plan.FrameRows, sql.Groups: plan.FrameGroups}
	boundKinds = [...]plan.BoundKind{
		sql.UnboundedPreceding: plan.UnboundedPreceding, sql.Preceding: plan.Preceding, sql.CurrentRow: plan.CurrentRow,
		sql.Following: plan.Following, sql.UnboundedFollowing: plan.UnboundedFollowing,
	}
	exclusions = [...]plan.Exclusion{
		sql.ExcludeNoOthers: plan.ExcludeNothing, sql.ExcludeCurrentRow: plan.ExcludeCurrentRow,
		sql.ExcludeGroup: plan.ExcludeGroup, sql.ExcludeTies: plan.ExcludeTies,
	}
)

func (s *scope) declareWindows(windows []sql.NamedWindow) {
	for _, declared := range windows {
		if s.findWindow(declared.Name) != nil {
			fail(declared.Name, "two windows are named %q", declared.Name.Name)
		}
		s.namedWindows = append(s.namedWindows, sql.NamedWindow{Name: declared.Name, Window: s.completeWindow(declared.Window)})
	}
}

func (s *scope) findWindow(name sql.Ident) *sql.Window {
	for _, declared := range s.namedWindows {
		if sameName(declared.Name.Name, name.Name) {
			return declared.Window
		}
	}
	return nil
}

// completeWindow fills a window in from the one that it names.
func (s *scope) completeWindow(syntax *sql.Window) *sql.Window {
	if syntax.Base.Name == "" {
		return syntax
	}
	base := s.findWindow(syntax.Base)
	if base == nil {
		var known []string
		for _, declared := range s.namedWindows {
			known = append(known, declared.Name.Name)
		}
		panic(sql.Unknown("window", syntax.Base, known))
	}
	if syntax.PartitionBy != nil && base.PartitionBy != nil || syntax.OrderBy != nil && base.OrderBy != nil ||
		syntax.Frame != nil && base.Frame != nil {
		fail(syntax, "the window %q has this clause already, and it cannot be replaced", syntax.Base.Name)
	}
	complete := &sql.Window{
		Pos:         syntax.Pos,
		PartitionBy: slices.Concat(base.PartitionBy, syntax.PartitionBy),
		OrderBy:     slices.Concat(base.OrderBy, syntax.OrderBy),
		Frame:       base.Frame,
	}
	if syntax.Frame != nil {
		complete.Frame = syntax.Frame
	}
	return complete
}

func (s *scope) bindWindowCall(syntax *sql.Call) *expr.Expr {
	if !s.clause.windows {
		fail(syntax, "a window function is not allowed in %s", s.clause.name)
	}
	defer s.within(s.within(clause{name: "a window function", aggregates: true}))
	over := s.completeWindow(syntax.Over)
	node := &plan.Window{OrderBy: s.bindSortKeys(over.OrderBy)}
	for _, key := range over.PartitionBy {
		value := s.bind(key)
		checkComparable(value, key, "partitioning by")
		node.PartitionBy = append(node.PartitionBy, expr.Key(value))
	}
	resolve := aggregate.Resolve
	if window.IsWindowOnly(syntax.Name) {
		if syntax.Distinct || syntax.Filter != nil || syntax.OrderBy != nil {
			fail(syntax, "DISTINCT, FILTER and an ORDER BY among the arguments are not supported for %s", syntax.Name)
		}
		resolve = window.Resolve
	}
	call := plan.WindowCall{
		Call:        s.resolveCall(syntax, resolve),
		Frame:       s.bindFrame(over.Frame, node.OrderBy),
		IgnoreNulls: syntax.IgnoreNulls,
	}
	node = s.shareWindow(node)
	for i := range node.Calls {
		if earlier := &node.Calls[i]; sameWindowCall(earlier, &call) {
			return earlier.Column.Ref()
		}
	}
	call.Column = s.query.NewColumn(call.Column.Name, call.Column.Type)
	node.Calls = append(node.Calls, call)
	s.windowed.Add(call.Column.ID)
	return call.Column.Ref()
}

// shareWindow returns the block's node that partitions and sorts as node does.
func (s *scope) shareWindow(node *plan.Window) *plan.Window {
	for _, earlier := range s.windows {
		if slices.EqualFunc(earlier.PartitionBy, node.PartitionBy, expr.Equal) &&
			slices.EqualFunc(earlier.OrderBy, node.OrderBy, logical.SameSortKey) {
			return earlier
		}
	}
	s.windows = append(s.windows, node)
	return node
}

func sameWindowCall(a, b *plan.WindowCall) bool {
	sameBound := func(x, y plan.FrameBound) bool { return x.Kind == y.Kind && expr.Equal(x.Value, y.Value) }
	return logical.SameCall(&a.Call, &b.Call) && a.IgnoreNulls == b.IgnoreNulls && a.Frame.Unit == b.Frame.Unit &&
		a.Frame.Exclusion == b.Frame.Exclusion && sameBound(a.Frame.Start, b.Frame.Start) && sameBound(a.Frame.End, b.Frame.End)
}

// bindFrame may widen the type of the order's key to that of the frame's bounds.
func (s *scope) bindFrame(syntax *sql.Frame, order []plan.SortKey) plan.Frame {
	if syntax == nil {
		return plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}
	}
	frame := plan.Frame{
		Unit:      frameUnits[syntax.Unit],
		Start:     s.bindBound(syntax.Start, syntax.Unit, order),
		End:       s.bindBound(syntax.End, syntax.Unit, order),
		Exclusion: exclusions[syntax.Exclusion],
	}
	if frame.Unit != plan.FrameRange {
		return frame
	}
	// The second round widens the start to the type that the end has brought.
	for _, bound := range []*plan.FrameBound{&frame.Start, &frame.End, &frame.Start} {
		if bound.Value != nil {
			unified := must(expr.Unify(order[0].Expr, bound.Value)).at(syntax)
			order[0].Expr, bound.Value = unified[0], expr.Key(unified[1])
		}
	}
	return frame
}

func (s *scope) bindBound(syntax sql.Bound, unit sql.FrameUnit, order []plan.SortKey) plan.FrameBound {
	bound := plan.FrameBound{Kind: boundKinds[syntax.Kind]}
	if syntax.Offset == nil {
		return bound
	}
	offset := s.bind(syntax.Offset)
	if folded := expr.Fold(offset); folded.Op == expr.OpConst && (folded.Value.Int.Hi < 0 || folded.Value.Float < 0) {
		fail(syntax.Offset, "a frame's offset cannot be negative")
	}
	if unit != sql.Range {
		bound.Value = must(expr.Coerce(offset, types.BigInt)).at(syntax.Offset)
		return bound
	}
	if len(order) != 1 {
		fail(syntax.Offset, "a RANGE frame with an offset needs exactly one ORDER BY key")
	}
	operator, key := "+", order[0].Expr
	if (syntax.Kind == sql.Preceding) != order[0].Descending {
		operator = "-"
	}
	if key.Type.IsInteger() && key.Type != types.UBigInt {
		// A bound may lie outside the range of a narrow key.
		key = must(expr.Cast(key, types.BigInt)).at(syntax.Offset)
	}
	bound.Value = s.call(syntax.Offset, operator, key, offset)
	return bound
}
