package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

var (
	joinKinds = [...]plan.JoinKind{
		sql.InnerJoin: plan.Inner, sql.CommaJoin: plan.Inner, sql.CrossJoin: plan.Inner,
		sql.LeftJoin: plan.LeftOuter, sql.RightJoin: plan.RightOuter, sql.FullJoin: plan.FullOuter,
		sql.LeftSemiJoin: plan.LeftSemi, sql.LeftAntiJoin: plan.LeftAnti,
		sql.RightSemiJoin: plan.RightSemi, sql.RightAntiJoin: plan.RightAnti,
	}
	strategies = [...]plan.Strategy{sql.NoHint: plan.Local, sql.Broadcast: plan.Broadcast, sql.Shuffle: plan.Partitioned}
)

func (f fromClause) join(syntax *sql.Join, env environment) relation {
	f.enter(syntax)
	defer f.leave()
	join := &plan.Join{Kind: joinKinds[syntax.Kind], Hint: strategies[syntax.Hint], Straight: f.straight}
	left, rightEnv := f.bind(syntax.Left, env), env
	if _, plain := syntax.Right.(*sql.NamedTable); !plain && logical.FollowsLeft(join.Kind) {
		rightEnv.outer = f.newScope(env, left.fields, clause{name: "FROM"})
	}
	right := f.bind(syntax.Right, rightEnv)
	join.Left, join.Right = left.node, right.node

	leftCount := len(left.fields)
	result := relation{join, append(left.fields, right.fields...)} //nolint:gocritic // left is not used again
	left.fields, right.fields = result.fields[:leftCount], result.fields[leftCount:]
	var merged []mergedColumn
	switch {
	case syntax.On != nil:
		result.node = f.newScope(env, result.fields, clause{name: "a join's condition"}).bindOn(syntax, join)
	case syntax.Natural || syntax.Using != nil:
		merged = f.bindUsing(syntax, join, left.fields, right.fields)
	case join.Kind != plan.Inner:
		fail(syntax, "an outer, semi or anti join needs ON or USING")
	}
	if syntax.AsOf {
		pickAsOf(syntax, join)
	}
	checkHint(syntax, join)
	switch {
	case !join.Kind.YieldsRight():
		result.fields = left.fields
	case !join.Kind.YieldsLeft():
		result.fields = right.fields
	default:
		result = f.mergeColumns(result, join.Kind, leftCount, merged)
	}
	return result
}

func checkHint(syntax *sql.Join, join *plan.Join) {
	switch {
	case join.Hint == plan.Broadcast && !logical.FollowsLeft(join.Kind):
		fail(syntax, "a right or full join cannot take the BROADCAST hint: each node would yield the right rows again")
	case join.Hint == plan.Partitioned && syntax.Kind == sql.CrossJoin && syntax.On == nil:
		fail(syntax, "a CROSS JOIN cannot take the SHUFFLE hint: it has no keys to partition by")
	}
}

// bindOn sets a join's condition, and returns the join or a filter over it.
func (s *scope) bindOn(syntax *sql.Join, join *plan.Join) plan.Node {
	condition := s.bindCondition(syntax.On)
	if len(s.subqueries) > 0 && join.Kind == plan.Inner && !syntax.AsOf {
		return s.filter(join, condition)
	}
	join.Residual = expr.Conjuncts(condition)
	// A subquery is computed for the rows of one input. If it reads both, the right one comes to depend on the left.
	for _, sub := range s.subqueries {
		reads := sub.reads()
		readsLeft, readsRight := reads.Intersects(logical.Yields(join.Left)), reads.Intersects(logical.Yields(join.Right))
		side := &join.Right
		if readsLeft && !readsRight {
			side = &join.Left
		} else if readsLeft && !logical.FollowsLeft(join.Kind) {
			fail(syntax.On, "in the condition of a right or full join, a subquery that depends on both sides is not supported")
		}
		sub.join.Left, *side = *side, sub.join
	}
	return join
}

// A mergedColumn is a name of USING, and its position among the fields of each side.
type mergedColumn struct {
	name        sql.Ident
	left, right int
}

func (b *binder) bindUsing(syntax *sql.Join, join *plan.Join, left, right []field) []mergedColumn {
	names := syntax.Using
	if syntax.Natural {
		names = commonNames(syntax, left, right)
	}
	var merged []mergedColumn
	for i, name := range names {
		column := mergedColumn{name, usingField(left, name, "left"), usingField(right, name, "right")}
		if slices.ContainsFunc(merged, func(earlier mergedColumn) bool { return earlier.left == column.left }) {
			continue
		}
		op := expr.OpEqual
		if syntax.AsOf && i == len(names)-1 {
			op = expr.OpGreaterOrEqual
		}
		merged = append(merged, column)
		join.Residual = append(join.Residual, b.compare(op, left[column.left].column.Ref(), right[column.right].column.Ref(), name))
	}
	return merged
}

func commonNames(syntax *sql.Join, left, right []field) []sql.Ident {
	var names []sql.Ident
	for _, name := range fieldNames(left, "") {
		if ident := (sql.Ident{Pos: syntax.Pos, Name: name}); findField(right, sql.Ident{}, ident) >= 0 {
			names = append(names, ident)
		}
	}
	if names == nil {
		fail(syntax, "the sides of this NATURAL JOIN have no column name in common; for all pairs, write CROSS JOIN")
	}
	return names
}

func usingField(fields []field, name sql.Ident, side string) int {
	position := findField(fields, sql.Ident{}, name)
	if position < 0 {
		err := sql.Unknown("column", name, fieldNames(fields, ""))
		err.Message += " on the " + side + " side of the join"
		panic(err)
	}
	return position
}

// mergeColumns makes one column of each pair that USING names, in the left one's place.
func (b *binder) mergeColumns(joined relation, kind plan.JoinKind, leftCount int, merged []mergedColumn) relation {
	var coalesced []plan.Binding
	for _, pair := range merged {
		left, right := &joined.fields[pair.left], &joined.fields[leftCount+pair.right]
		right.hidden = true
		if !kind.KeepsUnmatchedRight() {
			continue
		}
		column := right.column
		if kind == plan.FullOuter {
			coalesced = append(coalesced, b.query.Bind(must(expr.Coalesce(left.column.Ref(), column.Ref())).at(pair.name)))
			column = coalesced[len(coalesced)-1].Column
		}
		moved := *left
		moved.hidden = true
		*left = field{name: left.name, column: column}
		joined.fields = slices.Insert(joined.fields, pair.left+1, moved)
		leftCount++
		for i := range merged {
			if merged[i].left > pair.left {
				merged[i].left++
			}
		}
	}
	if coalesced != nil {
		joined.node = logical.Extended(joined.node, coalesced...)
	}
	return joined
}

// pickAsOf takes the one inequality between the two sides out of a join's condition.
func pickAsOf(syntax *sql.Join, join *plan.Join) {
	if join.Kind != plan.Inner && join.Kind != plan.LeftOuter {
		fail(syntax, "an ASOF join other than INNER or LEFT is not supported")
	}
	left, right := logical.Yields(join.Left), logical.Yields(join.Right)
	join.Residual = slices.DeleteFunc(join.Residual, func(condition *expr.Expr) bool {
		oriented := logical.Orient(condition, left, right)
		if oriented == nil || oriented.Op < expr.OpLess || oriented.Op > expr.OpGreaterOrEqual {
			return false
		}
		if join.AsOf != nil {
			fail(syntax, "an ASOF join takes only one inequality between its sides")
		}
		join.AsOf = oriented
		return true
	})
	if join.AsOf == nil {
		fail(syntax, "an ASOF join needs an inequality between its sides, such as a.time >= b.time")
	}
}
