package estimate

import (
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector/types"
)

const (
	// computedStringBytes is the length of a string that is not made from others.
	computedStringBytes = 10
)

// A definition says which node a column comes from, and how large its values are.
type definition struct {
	relation *Relation
	size     float64
	// unmeasured is set while size leaves out the text of strings, which may take a sample to measure.
	unmeasured bool
}

func (e *Estimator) define(r *Relation) {
	if missing := e.query.ColumnCount() - len(e.definitions); missing > 0 {
		e.definitions = append(e.definitions, make([]definition, missing)...)
	}
	logical.EachDefined(r.node, func(column *expr.Column) {
		if e.definitions[column.ID].relation == nil {
			e.definitions[column.ID] = definition{relation: r, size: float64(column.Type.FixedSize()), unmeasured: column.Type.HeldAsBytes()}
		}
	})
}

// RowSize estimates the bytes that those columns of a relation take which are among the needed ones.
func (e *Estimator) RowSize(r *Relation, needed expr.ColumnSet) float64 {
	var size float64
	for id := range r.Columns.All() {
		if needed.Has(id) {
			size += e.columnSize(id)
		}
	}
	return size
}

// StoredSize is RowSize within a join's table, where a string that often repeats is only its dictionary code.
func (e *Estimator) StoredSize(r *Relation, needed expr.ColumnSet) float64 {
	const codeBytes, maxCodes, minRepeats = 2, 1 << 15, 4
	var size float64
	for id := range r.Columns.All() {
		if !needed.Has(id) {
			continue
		}
		bytes := e.columnSize(id)
		if from := e.definitions[id].relation; bytes > types.StringOverhead && from.scan != nil {
			if v := from.scan.column(id); !v.integers && v.Domain <= min(maxCodes, v.sourceRows/minRepeats) {
				bytes = codeBytes
			}
		}
		size += bytes
	}
	return size
}

func (e *Estimator) columnSize(id expr.ColumnID) float64 {
	d := &e.definitions[id]
	if d.unmeasured {
		d.unmeasured = false
		d.size += e.textBytes(d.relation, id)
	}
	return d.size
}

// textBytes estimates the length of the strings in a column that r defines.
func (e *Estimator) textBytes(r *Relation, id expr.ColumnID) float64 {
	switch node := r.node.(type) {
	case *plan.Scan:
		return r.scan.view.AverageBytes(r.scan.fieldOf(id))
	case *plan.SharedScan:
		return e.columnSize(node.Fields[node.Output.Position(id)]) - types.StringOverhead
	case *plan.Values:
		if len(node.Tuples) > 0 {
			return e.longestOf(node.Tuples[0][node.Output.Position(id)])
		}
	case *plan.Union:
		return e.longestOf(node.Sources[0][node.Output.Position(id)])
	case *plan.Project:
		return e.longestOf(boundTo(node.Bindings, id))
	case *plan.Aggregate:
		if source := aggregateSource(node, id); source != nil {
			return e.longestOf(source)
		}
	}
	return computedStringBytes
}

// longestOf takes a computed string to be as long as the longest that it is made from.
func (e *Estimator) longestOf(text *expr.Expr) float64 {
	longest := -1.0
	text.Walk(func(part *expr.Expr) bool {
		switch {
		case !part.Type.HeldAsBytes():
			return false
		case part.Op == expr.OpColumn:
			longest = max(longest, e.columnSize(part.Column)-types.StringOverhead)
		case part.Op == expr.OpConst:
			longest = max(longest, float64(len(part.Value.Bytes)))
		}
		return true
	})
	if longest < 0 {
		return computedStringBytes
	}
	return longest
}
