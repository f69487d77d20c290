package join

import (
	"slices"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
)

// An inequality compares an expression of the build side with one of the probe side.
type inequality struct {
	source       *expr.Expr
	build, probe *expr.Expr
	below        bool // build must be the lesser
	orEqual      bool
}

// A search is the inequalities that a sorted index answers.
type search struct {
	// sorted all have the same build expression. It is sorted so that the first holds
	// for the rows up to some point, and the last of those is the nearest.
	sorted []inequality
	// other, of another build expression, makes it an interval join.
	other   *inequality
	nearest bool // ASOF

	sortedColumn, otherColumn int // of the table's buffer
}

// IsRange reports whether a join without keys finds its matches in sorted rows rather than by trying all pairs.
func IsRange(node *plan.Join) bool {
	left, right := node.Left.Columns(), node.Right.Columns()
	main, _ := conditionsOf(node, left, right)
	return len(main.keys) == 0 && planSearch(main, left, right) != nil
}

// planSearch returns nil if a condition has no inequality to search by.
func planSearch(c condition, left, right expr.Layout) *search {
	if c.asOf != nil {
		return &search{sorted: []inequality{orient(c.asOf, c.asOf.Op.Mirrored(), c.asOf.Args[1], c.asOf.Args[0])}, nearest: true}
	}
	all := inequalities(c.residual, left, right)
	if len(all) == 0 {
		return nil
	}
	on := func(build *expr.Expr) []inequality {
		return slices.DeleteFunc(slices.Clone(all), func(q inequality) bool { return !expr.Equal(q.build, build) })
	}
	// Two bounds from opposite sides are likely to leave the fewest rows.
	for _, first := range all {
		if same := on(first.build); slices.ContainsFunc(same, first.opposes) {
			return &search{sorted: same}
		}
	}
	s := &search{sorted: on(all[0].build)}
	for _, q := range all {
		if !expr.Equal(q.build, all[0].build) && (s.other == nil || q.opposes(all[0]) && q.opposes(*s.other)) {
			s.other = &q
		}
	}
	return s
}

func (q inequality) opposes(other inequality) bool { return q.below != other.below }

func inequalities(conjuncts []*expr.Expr, left, right expr.Layout) (found []inequality) {
	leftSet, rightSet := left.Set(), right.Set()
	reads := func(e *expr.Expr, side expr.ColumnSet) bool {
		columns := e.Columns()
		return !columns.IsEmpty() && columns.SubsetOf(side)
	}
	for _, e := range conjuncts {
		if e.Op < expr.OpLess || e.Op > expr.OpGreaterOrEqual || expr.Volatile(e) {
			continue
		}
		op, build, probe := e.Op, e.Args[0], e.Args[1]
		if reads(probe, rightSet) {
			op, build, probe = op.Mirrored(), probe, build
		}
		if reads(build, rightSet) && reads(probe, leftSet) {
			found = append(found, orient(e, op, build, probe))
		}
	}
	return found
}

// orient returns the inequality that source states, which is build op probe.
func orient(source *expr.Expr, op expr.Op, build, probe *expr.Expr) inequality {
	return inequality{
		source: source, build: expr.Key(build), probe: expr.Key(probe),
		below:   op == expr.OpLess || op == expr.OpLessOrEqual,
		orEqual: op == expr.OpLessOrEqual || op == expr.OpGreaterOrEqual,
	}
}

// all returns the inequalities in the order in which a finder gets their probe values.
func (s *search) all() []inequality {
	if s.other == nil {
		return s.sorted
	}
	return append(slices.Clip(s.sorted), *s.other)
}

// addColumns finds the build expressions among the payload that follows the keys in columns, or appends them.
func (s *search) addColumns(columns []*expr.Expr, keys int) []*expr.Expr {
	payload := project.List(slices.Clone(columns[keys:]))
	if s.sortedColumn = keys + payload.Add(s.sorted[0].build); s.other != nil {
		s.otherColumn = keys + payload.Add(s.other.build)
	}
	return append(columns[:keys], payload...)
}

// rest returns the conjuncts that the search does not answer.
func (s *search) rest(conjuncts []*expr.Expr) []*expr.Expr {
	return slices.DeleteFunc(slices.Clone(conjuncts), func(e *expr.Expr) bool {
		return slices.ContainsFunc(s.all(), func(q inequality) bool { return q.source == e })
	})
}
