package bind

import (
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector/types"
)

const maxGroupingSets = 4096

func (s *scope) bindGroupBy(block *sql.Select) {
	if block.GroupByAll {
		s.groupByAll()
		return
	}
	if block.GroupBy == nil {
		return
	}
	var plain []int
	for _, element := range block.GroupBy {
		if element.Kind == sql.GroupKeys {
			plain = append(plain, s.groupKeys(element)...)
		}
	}
	sets := appendSet(nil, block, plain, nil)
	for _, element := range block.GroupBy {
		if element.Kind == sql.GroupKeys {
			continue
		}
		var product [][]int
		for _, addition := range s.groupingSets(element) {
			for _, set := range sets {
				product = appendSet(product, element, set, addition)
			}
		}
		sets = product
	}
	s.grouping.sets = sets
}

func (s *scope) groupByAll() {
	var set []int
	calls := s.aggregated.Union(s.windowed)
	for _, column := range s.outputs {
		if reads := column.value.Columns(); !reads.IsEmpty() && !reads.Intersects(calls) {
			set = append(set, s.groupKey(column.value, column))
		}
	}
	if set != nil {
		s.grouping.sets = [][]int{set}
	}
}

// groupKey returns the position of a key, which it adds if it is new.
func (s *scope) groupKey(key *expr.Expr, at sql.Node) int {
	checkComparable(key, at, "grouping by")
	position := s.grouping.find(key)
	if position < 0 {
		position, s.grouping.keys = len(s.grouping.keys), append(s.grouping.keys, key)
	}
	return position
}

// appendSet appends the union of two sets.
func appendSet(sets [][]int, at sql.Node, a, b []int) [][]int {
	if len(sets) == maxGroupingSets {
		fail(at, "GROUP BY has more than %d grouping sets", maxGroupingSets)
	}
	union := slices.Concat(a, b)
	slices.Sort(union)
	return append(sets, slices.Compact(union))
}

func (s *scope) groupingSets(element sql.Grouping) [][]int {
	if element.Kind == sql.GroupKeys {
		return [][]int{s.groupKeys(element)}
	}
	var sets [][]int
	if element.Kind != sql.GroupingSets {
		sets = [][]int{nil}
	}
	for _, part := range element.Elements {
		var bases, additions [][]int
		switch element.Kind {
		case sql.Rollup:
			bases, additions = sets[len(sets)-1:], [][]int{s.groupKeys(part)}
		case sql.Cube:
			bases, additions = sets, [][]int{s.groupKeys(part)}
		default:
			bases, additions = [][]int{nil}, s.groupingSets(part)
		}
		for _, base := range bases {
			for _, addition := range additions {
				sets = appendSet(sets, part, base, addition)
			}
		}
	}
	return sets
}

func (s *scope) groupKeys(element sql.Grouping) []int {
	if element.Kind != sql.GroupKeys {
		fail(element, "ROLLUP and CUBE take only expressions and lists of expressions")
	}
	set := make([]int, len(element.Keys))
	for i, key := range element.Keys {
		set[i] = s.groupKey(s.bindPositional(key), key)
	}
	return set
}

// A groupingMask is a call of GROUPING. A column holds its place until the sets are known.
type groupingMask struct {
	syntax      *sql.Call
	keys        []*expr.Expr
	placeholder expr.ColumnID
}

func (s *scope) bindGroupingMask(call *sql.Call) *expr.Expr {
	const mostKeys = 63
	if !s.clause.aggregates {
		fail(call, "GROUPING is not allowed in %s", s.clause.name)
	}
	if len(call.Arguments) == 0 || len(call.Arguments) > mostKeys {
		fail(call, "GROUPING takes from 1 to %d keys of GROUP BY", mostKeys)
	}
	defer s.within(s.within(clause{name: "GROUPING"}))
	placeholder := s.query.NewColumn("grouping()", types.BigInt)
	s.grouping.masks = append(s.grouping.masks, groupingMask{call, s.bindAll(call.Arguments), placeholder.ID})
	s.aggregated.Add(placeholder.ID)
	return placeholder.Ref()
}

// maskValue returns a number with a bit for each key, set if the row's grouping set lacks it.
func (l *groupLifter) maskValue(mask groupingMask) *expr.Expr {
	values := make([]int64, max(len(l.node.Sets), 1))
	for i, key := range mask.keys {
		position := l.grouping.find(key)
		if position < 0 {
			fail(mask.syntax.Arguments[i], "GROUPING takes keys of GROUP BY, and %s is none", key)
		}
		for index, set := range l.node.Sets {
			if values[index] <<= 1; !slices.Contains(set, position) {
				values[index] |= 1
			}
		}
	}
	var branches []*expr.Expr
	for index, value := range values {
		if value != 0 {
			isSet := l.compare(expr.OpEqual, l.node.SetIndex.Ref(), expr.BigInt(int64(index)), mask.syntax)
			branches = append(branches, isSet, expr.BigInt(value))
		}
	}
	if branches == nil {
		return expr.BigInt(0)
	}
	return &expr.Expr{Op: expr.OpCase, Type: types.BigInt, Args: append(branches, expr.BigInt(0))}
}
