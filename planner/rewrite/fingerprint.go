package rewrite

import (
	"fmt"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A fingerprint spells a subtree out with its columns numbered in the order of
// their definition. Subtrees with the same text yield the same rows.
// Joins must not have their keys extracted yet.
type fingerprint struct {
	query   *logical.Query
	text    []byte
	columns expr.Layout
	numbers map[expr.ColumnID]int
	// unique is set if the subtree is like no other, or has a node that is not spelled out.
	unique bool
}

func newFingerprint(q *logical.Query) *fingerprint {
	return &fingerprint{query: q, numbers: map[expr.ColumnID]int{}}
}

func (f *fingerprint) add(values ...any) { f.text = fmt.Appendln(f.text, values...) }

func (f *fingerprint) addNode(node plan.Node) {
	for _, input := range node.Inputs() {
		f.addNode(*input)
	}
	switch node := node.(type) {
	case *plan.Scan:
		table := f.query.Tables[node.Source]
		f.add("scan", table.Stored, table.Name, node.Fields)
		// A table function's name does not tell its arguments.
		f.unique = f.unique || !table.Stored
	case *plan.SharedScan:
		f.add("shared", node.Shared, node.Fields)
	case *plan.Filter:
		f.add("filter")
	case *plan.Project:
		f.add("project")
		for _, binding := range node.Bindings {
			f.add(logical.PassesThrough(binding))
		}
	case *plan.Union:
		f.add("union", len(node.Branches))
	case *plan.Join:
		f.add("join", node.Kind, node.Hint, node.Straight, node.Membership != nil, node.AsOf != nil)
	default:
		f.unique = true
	}
	logical.EachDefined(node, func(column *expr.Column) {
		f.numbers[column.ID], f.columns = len(f.columns), append(f.columns, *column)
	})
	for _, slot := range node.Expressions() {
		f.addExpr(*slot)
	}
}

func (f *fingerprint) addExpr(root *expr.Expr) {
	f.unique = f.unique || expr.Volatile(root)
	root.Walk(func(e *expr.Expr) bool {
		if e.Op == expr.OpColumn {
			f.add("column", f.numbers[e.Column])
		} else {
			f.add(e.Op, e.Name, len(e.Args), e.Type, e.Type.Zone, len(e.Value.Bytes), e.Value)
		}
		return true
	})
}

// translation returns the substitution of f's columns for those of another subtree with the same text.
func (f *fingerprint) translation(other *fingerprint) logical.Substitution {
	columns := make(logical.Substitution, len(f.columns))
	for i, column := range other.columns {
		columns[column.ID] = f.columns[i].Ref()
	}
	return columns
}
