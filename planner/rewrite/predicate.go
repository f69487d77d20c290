package rewrite

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
)

// A predicate is a conjunct on its way down the plan.
type predicate struct {
	*expr.Expr
	reads             expr.ColumnSet
	canFail, volatile bool
	// redundant marks one that a predicate above implies. It is worth testing
	// below a join, but not at one.
	redundant bool
}

type predicates []predicate

// with appends the conjuncts of conditions.
func (list predicates) with(redundant bool, conditions ...*expr.Expr) predicates {
	for _, condition := range conditions {
		for _, e := range expr.Conjuncts(condition) {
			list = append(list, predicate{e, e.Columns(), expr.CanFail(e), expr.Volatile(e), redundant})
		}
	}
	return list
}

// withConsequences appends what follows from p for some columns alone, and cannot fail.
func (list predicates) withConsequences(p predicate, columns expr.ColumnSet) predicates {
	if p.volatile || !p.reads.Intersects(columns) {
		return list
	}
	implied := consequence(p.Expr, columns)
	if implied == nil {
		return list
	}
	// Only the lenient form of all of p is tested at a join too.
	redundant := p.redundant || !p.reads.SubsetOf(columns)
	for _, e := range expr.Conjuncts(simplify(implied)) {
		if expr.CanFail(e) {
			e = lenient(e)
		}
		list = list.with(redundant, e)
	}
	return list
}

// consequence returns a condition on some columns that is true whenever e is,
// or nil. From (a = 1 AND b = 2) OR (a = 3 AND b = 4) it gets a = 1 OR a = 3.
func consequence(e *expr.Expr, columns expr.ColumnSet) *expr.Expr {
	if e.Op != expr.OpAnd && e.Op != expr.OpOr {
		if e.Columns().SubsetOf(columns) {
			return e
		}
		return nil
	}
	parts := &exprSet{}
	for _, operand := range e.Args {
		if part := consequence(operand, columns); part != nil {
			parts.add(part)
		} else if e.Op == expr.OpOr {
			return nil
		}
	}
	switch {
	case len(parts.members) == 0:
		return nil
	case e.Op == expr.OpOr:
		return expr.Or(parts.members...)
	}
	return expr.And(parts.members...)
}

// lenient returns a condition that is true where another is true or fails.
func lenient(condition *expr.Expr) *expr.Expr {
	attempt, err := expr.Call("try", logical.FirstOf(condition, expr.Bool(false)))
	if err != nil {
		panic(err)
	}
	return logical.FirstOf(attempt, expr.Bool(true))
}

// split returns the predicates that pass a test, and the others.
func (list predicates) split(test func(predicate) bool) (passed, failed predicates) {
	for _, p := range list {
		if test(p) {
			passed = append(passed, p)
		} else {
			failed = append(failed, p)
		}
	}
	return passed, failed
}

// expressions returns the different expressions of the predicates.
func (list predicates) expressions() []*expr.Expr {
	var set exprSet
	for _, p := range list {
		set.add(p.Expr)
	}
	return set.members
}

// essential returns the expressions of the predicates that are not redundant.
func (list predicates) essential() []*expr.Expr {
	return slices.DeleteFunc(slices.Clone(list), func(p predicate) bool { return p.redundant }).expressions()
}

func (list predicates) rejectAll() bool {
	return slices.ContainsFunc(list, func(p predicate) bool { return p.IsFalse() || p.IsNullConst() })
}

// substituted returns the predicates in terms of a node's input, and apart
// from them those that would grow too large or call a volatile function anew.
func (list predicates) substituted(definitions logical.Substitution) (below, above predicates) {
	const mostGrowth = 256
	for _, p := range list {
		budget := mostGrowth
		p.Walk(func(part *expr.Expr) bool {
			if part.Op == expr.OpColumn && definitions[part.Column] != nil {
				budget++
				definitions[part.Column].Walk(func(*expr.Expr) bool {
					budget--
					return budget >= 0
				})
			}
			return budget >= 0
		})
		if budget >= 0 {
			if e := definitions.Apply(p.Expr); e == p.Expr {
				below = append(below, p)
				continue
			} else if !expr.Volatile(e) {
				below = below.with(p.redundant, simplify(e))
				continue
			}
		}
		above = append(above, p)
	}
	return below, above
}
