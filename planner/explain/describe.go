package explain

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
)

// An operator describes one node of a plan.
type operator struct {
	ID         int        `json:"id"`
	Name       string     `json:"operator"`
	Label      string     `json:"label,omitempty"` // what the text has in brackets
	Properties []property `json:"properties,omitempty"`
	RowSize    float64    `json:"row_size"`
	Rows       float64    `json:"estimated_rows"` // -1 if unknown
	Actual     *actual    `json:"actual,omitempty"`
	// Inputs of a join are the probe side and then the build side.
	Inputs []*operator `json:"inputs,omitempty"`

	node   plan.Node
	shared int // what a SharedScan reads, among the document's
}

type property struct {
	Name   string   `json:"name"`
	Values []string `json:"values"`
}

// actual is what an operator did in a run.
type actual struct {
	Rows       int64         `json:"rows"`
	Time       time.Duration `json:"time_ns"`
	PeakMemory int64         `json:"peak_memory_bytes"`
	Notes      []string      `json:"notes,omitempty"`
	Counters   []counter     `json:"counters,omitempty"`
}

type counter struct {
	Name  string `json:"name"`
	Value int64  `json:"value"`
}

// add adds a property, unless it has no values.
func (o *operator) add(name string, values ...string) {
	if len(values) > 0 {
		o.Properties = append(o.Properties, property{Name: name, Values: values})
	}
}

type describer struct {
	Options
	query       *logical.Query
	document    *document
	firstShared int // where the shared subplans of the plan at hand start among the document's
}

// describePlan describes the root of a plan, and adds its shared subplans to the document.
func (d describer) describePlan(p *plan.Plan) *operator {
	d.firstShared = len(d.document.Shared)
	d.document.Shared = append(d.document.Shared, make([]*operator, len(p.Shared))...)
	for i, shared := range p.Shared {
		described := d.describe(shared, logical.Yields(shared)) // a recursion within it may add more
		d.document.Shared[d.firstShared+i] = described
	}
	return d.describe(p.Root, p.Output.Set())
}

// describe describes a node, of whose columns those in needed are read above it.
func (d describer) describe(node plan.Node, needed expr.ColumnSet) *operator {
	read := needed.Union(plan.Reads(node))
	if logical.OnlyPicksColumns(node) {
		return d.describe(*node.Inputs()[0], read)
	}
	header := node.Info()
	o := &operator{ID: header.ID, RowSize: header.RowSize, Rows: math.Round(header.Rows), node: node}
	d.name(o)
	if d.Verbose {
		columns, _ := node.Columns().Keep(needed)
		o.add("columns", each(columns, func(c expr.Column) string { return c.Name + " " + c.Type.String() })...)
	}
	if stats := d.Profile[header.ID]; stats != nil {
		notes, counters := stats.Details()
		o.Actual = &actual{Rows: stats.Rows.Load(), Time: time.Duration(stats.Nanos.Load()), PeakMemory: stats.PeakMemory.Load(), Notes: notes}
		for _, c := range counters {
			o.Actual.Counters = append(o.Actual.Counters, counter(c))
		}
	}
	for _, input := range node.Inputs() {
		o.Inputs = append(o.Inputs, d.describe(*input, read))
	}
	return o
}

// name fills in what depends on the kind of node.
func (d describer) name(o *operator) {
	switch node := o.node.(type) {
	case *plan.Scan:
		d.scan(o, node)
	case *plan.Join:
		d.join(o, node)
	case *plan.Aggregate:
		describeAggregate(o, node)
	case *plan.Window:
		describeWindow(o, node)
	case *plan.Exchange:
		describeExchange(o, node)
	case *plan.Values:
		o.Name = "VALUES"
	case *plan.Union:
		o.Name = "UNION"
	case *plan.SharedScan:
		o.shared = d.firstShared + node.Shared
		o.Name, o.Label = "SCAN SHARED", strings.TrimSpace(strconv.Itoa(o.shared)+" "+node.Name)
	case *plan.Recursion:
		if o.Name, o.Label = "RECURSIVE UNION ALL", node.Name; node.Distinct {
			o.Name = "RECURSIVE UNION"
		}
		o.Inputs = []*operator{d.describePlan(node.First), d.describePlan(node.Step)}
	case *plan.RoundScan:
		o.Name, o.Label = "SCAN LAST ROUND", node.Name
	case *plan.Filter:
		o.Name = "FILTER"
		o.add("predicates", each(node.Predicates, (*expr.Expr).String)...)
	case *plan.Project:
		o.Name = "PROJECT"
		o.add("computes", computed(node.Bindings)...)
	case *plan.Sort:
		if o.Name = "SORT"; node.Top > 0 {
			o.Name, o.Label = "TOP-N", fmt.Sprint("LIMIT=", node.Top)
		}
		o.add("order by", each(node.Keys, sortKey)...)
	case *plan.Limit:
		if o.Name = "LIMIT"; node.Count != plan.Unlimited {
			o.add("limit", fmt.Sprint(node.Count))
		}
		if node.Offset > 0 {
			o.add("offset", fmt.Sprint(node.Offset))
		}
	}
}

func (d describer) scan(o *operator, node *plan.Scan) {
	table := &d.query.Tables[node.Source]
	o.Name, o.Label = "SCAN TABLE", tableName(table)
	if _, isFile := table.Data.(source.Encoded); isFile {
		o.Name = "SCAN FILE"
	}
	if node.Alias != "" && !strings.EqualFold(node.Alias, table.Name) {
		o.Label += " " + strings.ToLower(node.Alias)
	}
	if table.Data.Rows() < 0 {
		o.Rows = -1
	}
	o.add("predicates", each(node.Predicates, (*expr.Expr).String)...)
	var targets []string
	for _, target := range node.Filters {
		targets = append(targets, d.runtimeFilter(target.ID, "->", target.Expr)...)
	}
	o.add("runtime filters", targets...)
}

// runtimeFilter lists one end of a filter, and in the detailed forms that of its min-max too.
func (d describer) runtimeFilter(id int, arrow string, e *expr.Expr) []string {
	ends := []string{fmt.Sprintf("RF%03d %s %s", id, arrow, e)}
	if d.Verbose || d.Profile != nil {
		ends = append(ends, fmt.Sprintf("RF%03d[min_max] %s %s", id+1, arrow, e))
	}
	return ends
}

func describeExchange(o *operator, node *plan.Exchange) {
	o.Name, o.Label = "EXCHANGE", "UNPARTITIONED"
	switch node.Mode {
	case plan.ExchangeBroadcast:
		o.Label = "BROADCAST"
	case plan.ExchangeHash:
		o.Label = "HASH(" + strings.Join(each(node.Keys, (*expr.Expr).String), ",") + ")"
		if len(node.Keys) == 0 {
			o.Label = "RANDOM"
		}
		if node.Spread != nil {
			o.add("spread over all nodes", node.Spread.String())
		}
		if node.Copy != nil {
			o.add("copied to all nodes", node.Copy.String())
		}
	case plan.ExchangeMerge:
		o.Name = "MERGING-EXCHANGE"
		o.add("order by", each(node.Order, sortKey)...)
	}
}

func each[T any](items []T, spell func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = spell(item)
	}
	return texts
}

func computed(bindings []plan.Binding) (texts []string) {
	for _, binding := range bindings {
		if binding.Expr.Op != expr.OpColumn {
			texts = append(texts, binding.Expr.String())
		}
	}
	return texts
}

func sortKey(key plan.SortKey) string {
	text := key.Expr.String() + " ASC"
	if key.Descending {
		text = key.Expr.String() + " DESC"
	}
	switch {
	case key.NullsFirst == key.Descending:
		return text
	case key.NullsFirst:
		return text + " NULLS FIRST"
	}
	return text + " NULLS LAST"
}
