package logical

import (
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
	case *plan.Scan, *plan.Values, *plan.SharedScan, *plan.Union:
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
func PassThrough(column expr.Column) plan.Binding { return plan.Binding{Column: column, Expr: column.Ref()} }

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

// FaceLeft turns a right outer, semi or anti join that has no Keys yet into the left one that means the same.
func FaceLeft(join *plan.Join) {
	switch join.Kind {
	case plan.RightOuter:
		join.Kind = plan.LeftOuter
	case plan.RightSemi:
		join.Kind = plan.LeftSemi
	case plan.RightAnti:
		join.Kind = plan.LeftAnti
	default:
		return
	}
	join.Left, join.Right = join.Right, join.Left
}
