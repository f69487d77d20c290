package logical

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

// Yields returns the columns of a node's output. Unlike Columns, it copies no
// layout for each level of a tall tree of joins.
func Yields(node plan.Node) expr.ColumnSet {
	var set expr.ColumnSet
	addYields(&set, node)
	return set
}

func addYields(set *expr.ColumnSet, node plan.Node) {
	switch node := node.(type) {
	case *plan.Filter:
		addYields(set, node.Input)
	case *plan.Join:
		if node.Kind.YieldsLeft() {
			addYields(set, node.Left)
		}
		if node.Kind.YieldsRight() {
			addYields(set, node.Right)
		}
		if node.Kind == plan.Mark {
			set.Add(node.Mark.ID)
		}
	case *plan.Project:
		for i := range node.Bindings {
			set.Add(node.Bindings[i].Column.ID)
		}
	case *plan.Aggregate:
		for i := range node.Groups {
			set.Add(node.Groups[i].Column.ID)
		}
		EachDefined(node, func(column *expr.Column) { set.Add(column.ID) })
	default:
		columns := node.Columns()
		for i := range columns {
			set.Add(columns[i].ID)
		}
	}
}

// EachDefined calls visit for the columns that a node itself defines. Those that
// a Project passes through are not among them.
func EachDefined(node plan.Node, visit func(*expr.Column)) {
	var output expr.Layout
	switch node := node.(type) {
	case *plan.Scan, *plan.Values, *plan.SharedScan, *plan.Union, *plan.Recursion, *plan.RoundScan:
		output = node.Columns()
	case *plan.Project:
		eachBound(node.Bindings, visit)
	case *plan.Aggregate:
		eachBound(node.Groups, visit)
		for i := range node.Calls {
			visit(&node.Calls[i].Column)
		}
		if node.Sets != nil {
			visit(&node.SetIndex)
		}
	case *plan.Window:
		for i := range node.Calls {
			visit(&node.Calls[i].Column)
		}
	case *plan.Join:
		if node.Kind == plan.Mark {
			visit(&node.Mark)
		}
	}
	for i := range output {
		visit(&output[i])
	}
}

func eachBound(bindings []plan.Binding, visit func(*expr.Column)) {
	for i := range bindings {
		if !PassesThrough(bindings[i]) {
			visit(&bindings[i].Column)
		}
	}
}

// PassThrough returns the binding that keeps a column as it is.
func PassThrough(column expr.Column) plan.Binding {
	return plan.Binding{Column: column, Expr: column.Ref()}
}

// PassesThrough reports whether a binding keeps a column as it is.
func PassesThrough(binding plan.Binding) bool {
	return binding.Expr.Op == expr.OpColumn && binding.Expr.Column == binding.Column.ID
}

// ColumnOf returns the column that a bare reference reads.
func ColumnOf(reference *expr.Expr) expr.Column {
	return expr.Column{ID: reference.Column, Type: reference.Type, Name: reference.Name}
}

// OuterColumns returns the columns that a subtree reads but does not define:
// those by which a subquery is correlated.
func OuterColumns(root plan.Node) expr.ColumnSet {
	var read, defined, outer expr.ColumnSet
	plan.Walk(root, func(node plan.Node) {
		for _, e := range node.Expressions() {
			read.AddReadBy(*e)
		}
		EachDefined(node, func(column *expr.Column) { defined.Add(column.ID) })
	})
	for id := range read.All() {
		if !defined.Has(id) {
			outer.Add(id)
		}
	}
	return outer
}

// FollowsLeft reports whether a join's result is decided left row by left row,
// so that its right input may depend on that row.
func FollowsLeft(kind plan.JoinKind) bool { return kind.YieldsLeft() && !kind.KeepsUnmatchedRight() }

// FaceLeft turns a right outer, semi or anti join into the left one that means the same.
func FaceLeft(join *plan.Join) {
	if join.Kind != plan.FullOuter && !FollowsLeft(join.Kind) {
		Mirror(join)
	}
}

// Mirror swaps the inputs of a join, and keeps its meaning. CanMirror must allow it.
func Mirror(join *plan.Join) {
	join.Kind, join.Left, join.Right = Mirrored(join.Kind), join.Right, join.Left
	for i := range join.Keys {
		key := &join.Keys[i]
		key.Left, key.Right = key.Right, key.Left
	}
}

// CanMirror reports whether a join can build on either input.
func CanMirror(join *plan.Join) bool { return join.Kind < plan.Mark && join.AsOf == nil }

// Mirrored returns the kind that a join has once its inputs are swapped.
func Mirrored(kind plan.JoinKind) plan.JoinKind {
	return [...]plan.JoinKind{
		plan.Inner: plan.Inner, plan.FullOuter: plan.FullOuter,
		plan.LeftOuter: plan.RightOuter, plan.LeftSemi: plan.RightSemi, plan.LeftAnti: plan.RightAnti,
		plan.RightOuter: plan.LeftOuter, plan.RightSemi: plan.LeftSemi, plan.RightAnti: plan.LeftAnti,
	}[kind]
}

// OnlyPicksColumns reports whether a node is a projection that computes nothing.
func OnlyPicksColumns(node plan.Node) bool {
	project, ok := node.(*plan.Project)
	return ok && !slices.ContainsFunc(project.Bindings, func(b plan.Binding) bool { return b.Expr.Op != expr.OpColumn })
}
