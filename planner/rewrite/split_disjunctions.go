package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// SplitDisjunctions replaces each join that has no key but an OR of equalities
// by a hash join for each alternative, and reports whether there was one. It
// runs once joins are ordered, as only then is it known which have no key.
func SplitDisjunctions(q *logical.Query) bool {
	changed := false
	transform(q, func(node plan.Node) plan.Node {
		if join, ok := node.(*plan.Join); ok {
			if alternatives := keyedAlternatives(join); alternatives != nil {
				changed = true
				return splitter{q, join, alternatives}.split()
			}
		}
		return node
	})
	if changed {
		q.SortShared()
		PruneColumns(q)
	}
	return changed
}

// keyedAlternatives returns conditions that each have a key and whose OR is the join's, or nil.
func keyedAlternatives(join *plan.Join) []*expr.Expr {
	const mostAlternatives = 32
	if len(join.Keys) > 0 || join.Membership != nil || join.AsOf != nil || join.Kind == plan.Single ||
		len(join.Residual) == 0 || slices.ContainsFunc(join.Residual, expr.Volatile) {
		return nil
	}
	left, right := logical.Yields(join.Left), logical.Yields(join.Right)
	lacksKey := func(alternative *expr.Expr) bool {
		return !slices.ContainsFunc(expr.Conjuncts(alternative), func(e *expr.Expr) bool {
			return asKey(e, left, right) != nil
		})
	}
	for i, condition := range join.Residual {
		alternatives := alternativesOf(condition)
		if len(alternatives) > mostAlternatives || slices.ContainsFunc(alternatives, lacksKey) {
			continue
		}
		for j := range alternatives {
			alternatives[j] = expr.And(slices.Concat(alternatives[j:j+1], join.Residual[:i], join.Residual[i+1:])...)
		}
		return alternatives
	}
	return nil
}

// alternativesOf returns the operands of OR, and takes IN for the OR of equalities that it is.
func alternativesOf(condition *expr.Expr) (alternatives []*expr.Expr) {
	for _, disjunct := range expr.Disjuncts(condition) {
		if disjunct.Op != expr.OpIn {
			alternatives = append(alternatives, disjunct)
			continue
		}
		for _, value := range disjunct.Args[1:] {
			alternatives = append(alternatives, logical.Comparison(expr.OpEqual, disjunct.Args[0], value))
		}
	}
	return alternatives
}

type splitter struct {
	query        *logical.Query
	join         *plan.Join
	alternatives []*expr.Expr
}

func (s splitter) split() plan.Node {
	join := s.join
	logical.FaceLeft(join)
	right := s.query.Share(join.Right, "join input")
	switch join.Kind {
	case plan.LeftAnti:
		return s.unmatched(join.Left, right, logical.Substitution{})
	case plan.LeftSemi:
		marked, matches := s.marked(join.Left, right)
		return logical.Filtered(marked, matches)
	case plan.Mark:
		marked, matches := s.marked(join.Left, right)
		return logical.Extended(marked, plan.Binding{Column: join.Mark, Expr: matches})
	}
	left := s.query.Share(join.Left, "join input")
	union := &plan.Union{Output: slices.Concat(left.Output, right.Output)}
	for i, alternative := range s.alternatives {
		// A pair belongs to the first alternative that it satisfies.
		conditions := []*expr.Expr{alternative}
		for _, earlier := range s.alternatives[:i] {
			conditions = append(conditions, logical.NotTrue(earlier))
		}
		columns := logical.Substitution{}
		addBranch(union, s.hashJoin(plan.Inner, s.read(left, columns), right, expr.And(conditions...), columns), columns)
	}
	addUnmatched := func(kept, other *plan.SharedScan) {
		columns := logical.Substitution{}
		addBranch(union, s.unmatched(s.read(kept, columns), other, columns), columns)
	}
	if join.Kind.KeepsUnmatchedLeft() {
		addUnmatched(left, right)
	}
	if join.Kind.KeepsUnmatchedRight() {
		addUnmatched(right, left)
	}
	return union
}

// read returns a new scan of an input, and notes which of its columns stand for the input's.
func (s splitter) read(input *plan.SharedScan, columns logical.Substitution) plan.Node {
	scan := s.query.Rescan(input)
	for i, column := range input.Output {
		columns[column.ID] = scan.Output[i].Ref()
	}
	return scan
}

func (s splitter) hashJoin(kind plan.JoinKind, left plan.Node, right *plan.SharedScan, on *expr.Expr, columns logical.Substitution) *plan.Join {
	join := &plan.Join{Kind: kind, Left: left, Right: s.read(right, columns), Hint: s.join.Hint, Straight: s.join.Straight}
	join.Residual = expr.Conjuncts(columns.Apply(on))
	extractKeys(join)
	return join
}

func (s splitter) unmatched(rows plan.Node, other *plan.SharedScan, columns logical.Substitution) plan.Node {
	for _, alternative := range s.alternatives {
		rows = s.hashJoin(plan.LeftAnti, rows, other, alternative, columns)
	}
	return rows
}

// marked returns rows with a mark for each alternative, and the condition that any is set.
func (s splitter) marked(rows plan.Node, other *plan.SharedScan) (plan.Node, *expr.Expr) {
	var marks []*expr.Expr
	for _, alternative := range s.alternatives {
		join := s.hashJoin(plan.Mark, rows, other, alternative, logical.Substitution{})
		join.Mark = s.query.NewColumn("mark", alternative.Type)
		rows, marks = join, append(marks, join.Mark.Ref())
	}
	return rows, expr.Or(marks...)
}

// addBranch adds a branch that gives NULL for the columns that it lacks.
func addBranch(union *plan.Union, branch plan.Node, columns logical.Substitution) {
	sources, available := make([]*expr.Expr, len(union.Output)), logical.Yields(branch)
	for i, column := range union.Output {
		if sources[i] = columns[column.ID]; !available.Has(sources[i].Column) {
			sources[i] = expr.Null(column.Type)
		}
	}
	union.Branches, union.Sources = append(union.Branches, branch), append(union.Sources, sources)
}
