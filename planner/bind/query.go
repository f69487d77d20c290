package bind

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector/types"
)

func (b *binder) bindQuery(query *sql.Query, env environment) relation {
	b.enter(query)
	defer b.leave()
	env = b.declareCommonTables(query, env)
	var result relation
	if block, ok := query.Body.(*sql.Select); ok {
		result = b.bindSelect(block, query.OrderBy, env)
	} else {
		result = b.orderResult(b.bindBody(query.Body, env), query, env)
	}
	offset, count := b.rowCount(query.Offset, "OFFSET", 0), b.rowCount(query.Limit, "LIMIT", plan.Unlimited)
	if offset > 0 || count != plan.Unlimited {
		result.node = &plan.Limit{Input: result.node, Offset: offset, Count: count}
	}
	return result
}

func (b *binder) bindBody(body sql.Body, env environment) relation {
	switch body := body.(type) {
	case *sql.Select:
		return b.bindSelect(body, nil, env)
	case *sql.Query:
		return b.bindQuery(body, env)
	case *sql.Values:
		return b.bindValues(body, env)
	case *sql.SetOperation:
		return b.bindSetOperation(body, env)
	}
	panic(fmt.Sprintf("bind: unknown query body %T", body))
}

func (b *binder) rowCount(e sql.Expr, clause string, absent int64) int64 {
	if e == nil {
		return absent
	}
	count := must(expr.Evaluate(must(expr.Cast(b.constant(e, clause), types.BigInt)).at(e))).at(e)
	if count.Null {
		return absent
	}
	if count.Int.Hi < 0 {
		fail(e, "%s cannot be negative", clause)
	}
	return int64(count.Int.Lo)
}

// orderResult sorts the result of anything but a SELECT block.
func (b *binder) orderResult(result relation, query *sql.Query, env environment) relation {
	if len(query.OrderBy) == 0 {
		return result
	}
	s := b.newScope(env, result.fields, clause{name: "this ORDER BY"})
	for _, f := range result.fields {
		s.outputs = append(s.outputs, output{name: f.name, value: f.column.Ref()})
	}
	order := slices.Clone(query.OrderBy)
	for i := range order {
		if name, ok := order[i].Expr.(*sql.Column); ok && s.findOutput(name) == nil {
			if position := positionInBranch(query.Body, name); position > 0 {
				order[i].Expr = &sql.Literal{Pos: name.Pos, Kind: sql.NumberLiteral, Text: strconv.Itoa(position)}
			}
		}
	}
	sort := &plan.Sort{Keys: s.bindOrderBy(order)}
	sort.Input = s.computeSubqueries(result.node, plan.Reads(sort))
	return relation{sort, result.fields}
}

// positionInBranch returns where, from 1, a branch of a set operation selects a column, or 0.
func positionInBranch(body sql.Body, name *sql.Column) int {
	switch body := body.(type) {
	case *sql.Query:
		return positionInBranch(body.Body, name)
	case *sql.SetOperation:
		for _, input := range body.Inputs {
			if position := positionInBranch(input, name); position > 0 && !body.ByName {
				return position
			}
		}
	case *sql.Select:
		for i, item := range body.Items {
			if _, star := item.Expr.(*sql.Star); star {
				break
			}
			column, ok := item.Expr.(*sql.Column)
			if ok && sameName(column.Name.Name, name.Name.Name) && (column.Table.Name == "" || sameName(column.Table.Name, name.Table.Name)) ||
				name.Table.Name == "" && sameName(item.Alias.Name, name.Name.Name) {
				return i + 1
			}
		}
	}
	return 0
}

// bindOrderBy binds the ORDER BY of a query.
func (s *scope) bindOrderBy(items []sql.OrderItem) []plan.SortKey {
	var keys []plan.SortKey
	for _, item := range items {
		if row, ok := item.Expr.(*sql.Row); ok {
			for _, value := range s.bindRow(row) {
				keys = append(keys, s.sortKey(item, value))
			}
			continue
		}
		if _, all := item.Expr.(*sql.Star); !all {
			keys = append(keys, s.sortKey(item, s.bindOutputFirst(item.Expr)))
			continue
		}
		for _, column := range s.outputs {
			keys = append(keys, s.sortKey(item, column.value))
		}
	}
	return keys
}

// bindSortKeys binds the ORDER BY of a window or an aggregate.
func (s *scope) bindSortKeys(items []sql.OrderItem) []plan.SortKey {
	var keys []plan.SortKey
	for _, item := range items {
		keys = append(keys, s.sortKey(item, s.bind(item.Expr)))
	}
	return keys
}

func (b *binder) sortKey(item sql.OrderItem, value *expr.Expr) plan.SortKey {
	checkComparable(value, item.Expr, "sorting by")
	nullsFirst := item.Nulls == sql.NullsFirst || item.Nulls == sql.NullsDefault && b.NullOrder.first(item.Descending)
	return plan.SortKey{Expr: expr.Key(value), Descending: item.Descending, NullsFirst: nullsFirst}
}

func checkComparable(value *expr.Expr, at sql.Node, action string) {
	if value.Type.ID == types.OpaqueID {
		fail(at, "%s %s is not supported: it is a list, struct, map or other value that is only carried along", action, value)
	}
}

// bindOutputFirst binds an expression in which a bare number or name means an entry of the select list.
func (s *scope) bindOutputFirst(e sql.Expr) *expr.Expr {
	if name, ok := e.(*sql.Column); ok {
		if alias := s.findOutput(name); alias != nil {
			return alias.value
		}
	}
	if literal, ok := e.(*sql.Literal); ok && literal.Kind == sql.StringLiteral {
		fail(e, "a string has no effect in %s; a column's name goes in double quotes", s.clause.name)
	}
	return s.bindPositional(e)
}

// bindPositional binds an expression in which a bare number means an entry of the select list.
func (s *scope) bindPositional(e sql.Expr) *expr.Expr {
	literal, ok := e.(*sql.Literal)
	if !ok || literal.Kind != sql.NumberLiteral {
		return s.bind(e)
	}
	position, err := strconv.Atoi(literal.Text)
	if err != nil || position < 1 || position > len(s.outputs) {
		fail(e, "%s has the position %s, but the columns are numbered from 1 to %d", s.clause.name, literal.Text, len(s.outputs))
	}
	return s.useOutput(&s.outputs[position-1], e)
}
