package logical

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
)

// A Substitution gives an expression to stand for each of some columns.
type Substitution map[expr.ColumnID]*expr.Expr

// SubstitutionOf returns the one that replaces bound columns by their definitions.
func SubstitutionOf(bindings []plan.Binding) Substitution {
	s := make(Substitution, len(bindings))
	for _, binding := range bindings {
		if !PassesThrough(binding) {
			s[binding.Column.ID] = binding.Expr
		}
	}
	return s
}

// Apply returns e with the columns replaced.
func (s Substitution) Apply(e *expr.Expr) *expr.Expr {
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part.Op == expr.OpColumn && s[part.Column] != nil {
			return s[part.Column]
		}
		return part
	})
}

// ApplyAt replaces the columns in each of a node's expressions.
func (s Substitution) ApplyAt(slots []**expr.Expr) {
	for _, slot := range slots {
		*slot = s.Apply(*slot)
	}
}

// Renumber gives columns other ids, wherever a subtree defines or reads them.
func Renumber(root plan.Node, ids map[expr.ColumnID]expr.ColumnID) {
	renumber := func(column *expr.Column) {
		if id, ok := ids[column.ID]; ok {
			column.ID = id
		}
	}
	renumberReference := func(e *expr.Expr) *expr.Expr {
		if _, ok := ids[e.Column]; !ok || e.Op != expr.OpColumn {
			return e
		}
		column := ColumnOf(e)
		renumber(&column)
		return column.Ref()
	}
	plan.Walk(root, func(node plan.Node) {
		if project, ok := node.(*plan.Project); ok {
			for i := range project.Bindings {
				renumber(&project.Bindings[i].Column)
			}
		} else {
			EachDefined(node, renumber)
		}
		for _, slot := range node.Expressions() {
			*slot = (*slot).Rewrite(renumberReference)
		}
	})
}

// Detach gives all columns that a subtree yields new ids, so that another node
// can define the old ones. It returns the columns before and after.
func (q *Query) Detach(root plan.Node) (before, after expr.Layout) {
	before = slices.Clone(root.Columns())
	ids := make(map[expr.ColumnID]expr.ColumnID, len(before))
	for _, column := range before {
		after = append(after, q.NewColumn(column.Name, column.Type))
		ids[column.ID] = after[len(after)-1].ID
	}
	Renumber(root, ids)
	return before, after
}

// Share makes a subtree a shared subplan, and returns the scan that takes its
// place. Until SortShared is called, the subplans may be out of order.
func (q *Query) Share(root plan.Node, name string) *plan.SharedScan {
	before, after := q.Detach(root)
	scan := &plan.SharedScan{Shared: len(q.Shared), Name: name, Output: before}
	for _, column := range after {
		scan.Fields = append(scan.Fields, column.ID)
	}
	q.Shared = append(q.Shared, root)
	return scan
}

// Rescan returns another reader of what scan reads, under new column ids.
func (q *Query) Rescan(scan *plan.SharedScan) *plan.SharedScan {
	again := q.ScanShared(scan.Shared, scan.Name, scan.Output)
	copy(again.Fields, scan.Fields)
	return again
}

// SortShared drops the shared subplans that nothing reads, and puts each of the
// rest after those that it reads.
func (q *Query) SortShared() {
	if len(q.Shared) == 0 {
		return
	}
	var sorted []plan.Node
	places := map[int]int{}
	var visit func(plan.Node)
	visit = func(node plan.Node) {
		scan, ok := node.(*plan.SharedScan)
		if !ok {
			return
		}
		if _, placed := places[scan.Shared]; !placed {
			plan.Walk(q.Shared[scan.Shared], visit)
			places[scan.Shared], sorted = len(sorted), append(sorted, q.Shared[scan.Shared])
		}
		scan.Shared = places[scan.Shared]
	}
	plan.Walk(q.Root, visit)
	q.Shared = sorted
}
