package bind

import (
	"cmp"
	"slices"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// A block is a SELECT block whose expressions are bound but not yet placed in the plan.
type block struct {
	*scope
	syntax                 *sql.Select
	where, having, qualify *expr.Expr
	distinctOn             []*expr.Expr
	order                  []plan.SortKey
}

func (b *binder) bindSelect(syntax *sql.Select, order []sql.OrderItem, env environment) relation {
	from := fromClause{b, syntax.StraightJoin}.bind(syntax.From, env)
	k := block{scope: b.newScope(env, from.fields, clause{}), syntax: syntax}
	k.bindClauses(order)

	node := k.filter(from.node, k.where)
	if k.grouping.isPresent() || k.having != nil {
		node = k.aggregate(node, k.afterAggregate())
	}
	node = k.filter(node, k.having)
	for _, window := range k.windows {
		window.Input = k.computeSubqueries(node, plan.Reads(window))
		node = window
	}
	result := k.project(k.filter(node, k.qualify))
	result = k.removeDuplicates(result)
	if len(k.order) > 0 {
		result.node = &plan.Sort{Input: result.node, Keys: k.order}
	}
	return result
}

// bindClauses binds the select list first, as the other clauses may use its names.
func (k *block) bindClauses(order []sql.OrderItem) {
	k.declareWindows(k.syntax.Windows)
	k.clause = clause{name: "the select list", aggregates: true, windows: true}
	k.outputs = make([]output, 0, len(k.syntax.Items))
	for _, item := range k.syntax.Items {
		k.bindItem(item)
	}
	if len(k.outputs) == 0 {
		fail(k.syntax, "the select list has no column left")
	}
	k.where = k.bindClause(k.syntax.Where, clause{name: "WHERE"})
	k.clause = clause{name: "GROUP BY"}
	k.bindGroupBy(k.syntax)
	k.having = k.bindClause(k.syntax.Having, clause{name: "HAVING", aggregates: true, aliasesFirst: true})
	k.qualify = k.bindClause(k.syntax.Qualify, clause{name: "QUALIFY", aggregates: true, windows: true})
	if k.qualify != nil && len(k.windows) == 0 {
		fail(k.syntax.Qualify, "QUALIFY needs a window function, in itself or in the select list")
	}
	k.clause = clause{name: "DISTINCT ON", aggregates: true, windows: true}
	for _, key := range k.syntax.DistinctOn {
		k.distinctOn = append(k.distinctOn, k.bindOutputFirst(key))
		checkComparable(k.distinctOn[len(k.distinctOn)-1], key, "DISTINCT ON")
	}
	k.clause.name = "ORDER BY"
	k.order = k.bindOrderBy(order)
}

func (s *scope) bindClause(condition sql.Expr, in clause) *expr.Expr {
	if condition == nil {
		return nil
	}
	s.clause = in
	return s.bindCondition(condition)
}

func (s *scope) bindItem(item sql.SelectItem) {
	if star, ok := item.Expr.(*sql.Star); ok {
		if item.Alias.Name != "" {
			fail(item.Alias, "* cannot have an alias")
		}
		s.expandStar(star)
		return
	}
	s.columns = &columnsExpansion{}
	defer func() { s.columns = nil }()
	value, name := s.bind(item.Expr), item.Text
	if s.columns.call != nil {
		s.repeatForColumns(item, value)
		return
	}
	if column, ok := item.Expr.(*sql.Column); ok {
		name = column.Name.Name
		if position := s.fieldIndex.findField(s.fields, column.Table, column.Name); position >= 0 {
			name = s.fields[position].name
		}
	}
	s.outputs = append(s.outputs, output{item.Expr.Position(), cmp.Or(item.Alias.Name, name), value})
}

// projected returns the expressions that are computed with the select list.
func (k *block) projected() []**expr.Expr {
	all := make([]**expr.Expr, 0, len(k.outputs)+len(k.distinctOn)+len(k.order))
	for i := range k.outputs {
		all = append(all, &k.outputs[i].value)
	}
	for i := range k.distinctOn {
		all = append(all, &k.distinctOn[i])
	}
	for i := range k.order {
		all = append(all, &k.order[i].Expr)
	}
	return all
}

// afterAggregate returns the expressions that see groups instead of rows.
func (k *block) afterAggregate() []**expr.Expr {
	all := k.projected()
	for _, condition := range []**expr.Expr{&k.having, &k.qualify} {
		if *condition != nil {
			all = append(all, condition)
		}
	}
	for _, window := range k.windows {
		all = append(all, window.Expressions()...)
	}
	return all
}

// project computes the select list and the keys of later clauses, and leaves
// bare columns in their place. If all are bare already it adds no node.
func (k *block) project(input plan.Node) relation {
	slots := k.projected()
	var reads, passed expr.ColumnSet
	for _, slot := range slots {
		reads.AddReadBy(*slot)
	}
	input = k.computeSubqueries(input, reads)
	available := logical.Yields(input)
	var computed []plan.Binding
	for i, slot := range slots {
		e := *slot
		if e.Op == expr.OpColumn && available.Has(e.Column) {
			passed.Add(e.Column)
			continue
		}
		position := -1
		if i >= len(k.outputs) {
			position = slices.IndexFunc(computed, func(earlier plan.Binding) bool { return expr.Equal(earlier.Expr, e) })
		}
		if position < 0 {
			position, computed = len(computed), append(computed, k.query.Bind(e))
		}
		*slot = computed[position].Column.Ref()
	}
	result := relation{input, make([]field, len(k.outputs))}
	for i, column := range k.outputs {
		result.fields[i] = field{name: column.name, column: logical.ColumnOf(column.value)}
	}
	if computed != nil {
		kept, _ := input.Columns().Keep(passed)
		for _, column := range kept {
			computed = append(computed, logical.PassThrough(column))
		}
		result.node = &plan.Project{Input: input, Bindings: computed}
	}
	return result
}

// removeDuplicates applies DISTINCT or DISTINCT ON.
func (k *block) removeDuplicates(result relation) relation {
	if k.syntax.Distinct {
		columns := result.columns()
		selected := columns.Set()
		if !slices.ContainsFunc(k.order, func(key plan.SortKey) bool { return !selected.Has(key.Expr.Column) }) {
			result = k.distinct(result, k.syntax)
			for i, key := range k.order {
				k.order[i].Expr = result.fields[columns.Position(key.Expr.Column)].column.Ref()
			}
			return result
		}
		// Of the rows that differ only in a sort key, the first in that order stays.
		k.distinctOn = comparableColumns(result, k.syntax, "DISTINCT on")
	}
	if k.distinctOn != nil {
		numbered, number := k.query.NumberRows(result.node, k.distinctOn, k.order)
		result.node = logical.Filtered(numbered, logical.Comparison(expr.OpEqual, number, expr.BigInt(1)))
	}
	return result
}

func comparableColumns(r relation, at sql.Node, action string) []*expr.Expr {
	references := r.references()
	for _, reference := range references {
		checkComparable(reference, at, action)
	}
	return references
}

func (b *binder) distinct(input relation, at sql.Node) relation {
	aggregate := &plan.Aggregate{Input: input.node}
	columns := make(expr.Layout, len(input.fields))
	for i, value := range comparableColumns(input, at, "removing duplicates of") {
		columns[i] = b.addGroup(aggregate, value)
	}
	return input.withColumns(aggregate, columns)
}
