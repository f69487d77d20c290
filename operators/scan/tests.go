package scan

import (
	"slices"
	"strings"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/runtimefilter"
	"github.com/oribi-db/oribi/vector"
)

// Guesses, in nanoseconds a row, that order the tests until they have been measured.
const (
	comparisonCost = 0.2
	bitmapCost     = 0.8
	bloomCost      = 2.0
	stringCost     = 1.0
	callCost       = 3.0
)

// A test is a conjunction of predicates, or a runtime filter. It is shared by the workers.
type test struct {
	name    string       // set only for a profile
	exprs   []*expr.Expr // the conjuncts, or the filter's key
	columns []int        // that it reads, among the reader's
	guarded bool         // it may see only rows that every other test keeps

	predicate *expr.Predicate
	filter    *runtimefilter.Filter
	key       *expr.Program // nil if the key is a column
}

// addPredicates makes a test of each predicate, but one of all the comparisons on one
// column, which then takes a single pass, and one of all that can fail.
func (s *scan) addPredicates() error {
	var groups [][]*expr.Expr
	var guarded []*expr.Expr
	for _, predicate := range s.node.Predicates {
		if expr.CanFail(predicate) || expr.Volatile(predicate) {
			guarded = append(guarded, predicate)
		} else if i := slices.IndexFunc(groups, func(group []*expr.Expr) bool { return compareSameColumn(group[0], predicate) }); i >= 0 {
			groups[i] = append(groups[i], predicate)
		} else {
			groups = append(groups, []*expr.Expr{predicate})
		}
	}
	for _, group := range groups {
		if err := s.addTest(test{exprs: group}); err != nil {
			return err
		}
	}
	if guarded == nil {
		return nil
	}
	return s.addTest(test{exprs: guarded, guarded: true})
}

func compareSameColumn(a, b *expr.Expr) bool {
	simple := func(e *expr.Expr) bool {
		return expr.OpEqual <= e.Op && e.Op <= expr.OpGreaterOrEqual && e.Args[0].Op == expr.OpColumn && e.Args[1].Op == expr.OpConst
	}
	return simple(a) && simple(b) && a.Args[0].Column == b.Args[0].Column
}

func (s *scan) addTest(t test) (err error) {
	var reads expr.ColumnSet
	reads.AddReadBy(t.exprs...)
	_, t.columns = s.read.Keep(reads)
	switch {
	case t.filter == nil:
		t.predicate, err = expr.CompilePredicate(t.exprs, s.read)
	case t.exprs[0].Op != expr.OpColumn:
		t.key, err = expr.Compile(t.exprs, s.read)
	}
	if t.filter == nil && s.env.Stats != nil {
		texts := make([]string, len(t.exprs))
		for i, e := range t.exprs {
			texts[i] = e.String()
		}
		t.name = strings.Join(texts, " AND ")
	}
	s.tests = append(s.tests, t)
	return err
}

func (t *test) guessCost() float64 {
	cost := 0.0
	switch {
	case t.filter == nil:
	case t.filter.Bloom != nil:
		cost = bloomCost
	default:
		cost = bitmapCost
	}
	for _, e := range t.exprs {
		e.Walk(func(part *expr.Expr) bool {
			switch {
			case part.Op == expr.OpCall:
				cost += callCost
			case part.Op == expr.OpColumn && part.Type.HeldAsBytes():
				cost += stringCost
			case part.Op == expr.OpColumn:
				cost += comparisonCost
			}
			return true
		})
	}
	return cost
}

// A step is one worker's use of a test.
type step struct {
	*test
	conjunction *expr.Filter
	tester      *runtimefilter.Tester
	evaluator   *expr.Evaluator
	matches     vector.Bitmap

	needless bool // the morsel's bounds leave it nothing to reject
	rejected int64
	measures
}

func newStep(t *test) *step {
	s := &step{test: t, measures: measures{cost: t.guessCost()}}
	if t.filter == nil {
		s.conjunction = t.predicate.NewFilter()
		return s
	}
	s.tester = t.filter.NewTester()
	if t.key != nil {
		s.evaluator = t.key.NewEvaluator()
	}
	return s
}

// enter prepares for a morsel, and reports whether any of its rows may pass.
func (s *step) enter(bounds morselBounds) bool {
	if s.filter != nil {
		s.needless = !s.filter.TestsRows()
		return s.filter.MayMatch(bounds.of(s.exprs[0]))
	}
	possible := bounds.outcomesOfAll(s.exprs)
	s.needless = possible == canBeTrue
	return possible&canBeTrue != 0
}

// refine clears the bits of the rows that fail, and returns how many are left.
func (s *step) refine(batch *vector.Batch, mask vector.Bitmap) (int, error) {
	if s.filter == nil {
		return s.conjunction.Refine(batch, mask)
	}
	var key *vector.Vector
	if s.evaluator == nil {
		key = batch.Column(s.columns[0])
	} else {
		keys, err := s.evaluator.Eval(batch)
		if err != nil {
			return 0, err
		}
		key = keys[0]
	}
	s.matches = vector.Resize(s.matches, len(mask))
	s.tester.Test(key, s.matches)
	mask.And(s.matches)
	return mask.Count(batch.Len), nil
}
