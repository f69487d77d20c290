package scan

import (
	"strings"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// maxBoundedList is the length of the longest IN list that is compared with each morsel's bounds.
const maxBoundedList = 512

// outcomes is the set of results that a condition may have within a morsel.
type outcomes uint8

const (
	canBeTrue outcomes = 1 << iota
	canBeFalse
	canBeNull
	anyOutcome = canBeTrue | canBeFalse | canBeNull
)

func outcomeIf(possible bool, o outcomes) outcomes {
	if possible {
		return o
	}
	return 0
}

func (o outcomes) not() outcomes {
	return outcomeIf(o&canBeFalse != 0, canBeTrue) | outcomeIf(o&canBeTrue != 0, canBeFalse) | o&canBeNull
}

func (o outcomes) and(other outcomes) outcomes {
	mayBothHold := o != canBeFalse && other != canBeFalse
	return o&other&canBeTrue | (o|other)&canBeFalse | outcomeIf(mayBothHold, (o|other)&canBeNull)
}

func (o outcomes) or(other outcomes) outcomes { return o.not().and(other.not()).not() }

// morselBounds tells what it can about expressions from the bounds of a morsel's columns.
type morselBounds struct {
	*scan
	morsel int
}

// of bounds an expression's values.
func (m morselBounds) of(e *expr.Expr) source.Bounds {
	var bounds source.Bounds
	switch {
	case e.Op == expr.OpColumn:
		bounds = m.table.Bounds(m.morsel, m.fields[m.read.Position(e.Column)])
	case e.Op == expr.OpConst:
		null := e.Value.Null
		bounds = source.Bounds{Min: e.Value, Max: e.Value, HasMinMax: !null, NoNulls: !null, AllNulls: null}
	case e.Op == expr.OpCast && keepsValue(e.Args[0].Type, e.Type) && !expr.CanFail(e):
		bounds = m.of(e.Args[0])
	}
	// Intervals that are equal in SQL may differ as values.
	bounds.HasMinMax = bounds.HasMinMax && e.Type.ID != types.IntervalID
	return bounds
}

// keepsValue reports whether a cast leaves what a vector holds as it is.
func keepsValue(from, to types.Type) bool {
	exact := func(t types.Type) bool { return t.IsInteger() || t.ID == types.DecimalID }
	return exact(from) && exact(to) && from.Scale == to.Scale || from == types.Float && to == types.Double
}

func (m morselBounds) outcomesOfAll(conditions []*expr.Expr) outcomes {
	all := canBeTrue
	for _, condition := range conditions {
		all = all.and(m.outcomes(condition))
	}
	return all
}

func (m morselBounds) outcomes(e *expr.Expr) outcomes {
	switch e.Op {
	case expr.OpAnd:
		return m.outcomesOfAll(e.Args)
	case expr.OpOr:
		some := canBeFalse
		for _, arg := range e.Args {
			some = some.or(m.outcomes(arg))
		}
		return some
	case expr.OpNot:
		return m.outcomes(e.Args[0]).not()
	case expr.OpIsNull:
		bounds := m.of(e.Args[0])
		return outcomeIf(!bounds.NoNulls, canBeTrue) | outcomeIf(!bounds.AllNulls, canBeFalse)
	case expr.OpEqual, expr.OpNotEqual, expr.OpLess, expr.OpLessOrEqual, expr.OpGreater, expr.OpGreaterOrEqual:
		return compare(e.Op, m.of(e.Args[0]), m.of(e.Args[1]))
	case expr.OpIn:
		return m.outcomesOfIn(e.Args[0], e.Args[1:])
	case expr.OpCall:
		return m.outcomesOfCall(e)
	case expr.OpColumn, expr.OpConst:
		truth := vector.BoolValue(true)
		return compare(expr.OpEqual, m.of(e), source.Bounds{Min: truth, Max: truth, HasMinMax: true, NoNulls: true})
	}
	return anyOutcome
}

func (m morselBounds) outcomesOfIn(value *expr.Expr, list []*expr.Expr) outcomes {
	if len(list) > maxBoundedList {
		return anyOutcome
	}
	bounds, some := m.of(value), canBeFalse
	for i := 0; i < len(list) && some != anyOutcome; i++ {
		some = some.or(compare(expr.OpEqual, bounds, m.of(list[i])))
		if some&canBeTrue != 0 && bounds.Min != bounds.Max {
			return anyOutcome
		}
	}
	return some
}

// outcomesOfCall knows that only strings with a pattern's literal prefix can match it.
func (m morselBounds) outcomesOfCall(e *expr.Expr) outcomes {
	if e.Name != "like" && e.Name != "starts_with" || len(e.Args) != 2 || e.Args[1].Op != expr.OpConst {
		return anyOutcome
	}
	prefix := e.Args[1].Value.Bytes
	if end := strings.IndexAny(prefix, `%_\`); e.Name == "like" && end >= 0 {
		prefix = prefix[:end]
	}
	if prefix == "" {
		return anyOutcome
	}
	bounds := m.of(e.Args[0])
	if low := bounds.Min.Bytes; bounds.HasMinMax && (bounds.Max.Bytes < prefix || low[:min(len(low), len(prefix))] > prefix) {
		return canBeFalse | canBeNull
	}
	return anyOutcome
}

func compare(op expr.Op, a, b source.Bounds) outcomes {
	if a.AllNulls || b.AllNulls {
		return canBeNull
	}
	null := outcomeIf(!a.NoNulls || !b.NoNulls, canBeNull)
	if !a.HasMinMax || !b.HasMinMax {
		return canBeTrue | canBeFalse | null
	}
	lowest, highest := a.Min.Compare(b.Max), a.Max.Compare(b.Min)
	less, equal, greater := lowest < 0, lowest <= 0 && highest >= 0, highest > 0
	return null |
		outcomeIf(less, truthOf(op == expr.OpLess || op == expr.OpLessOrEqual || op == expr.OpNotEqual)) |
		outcomeIf(equal, truthOf(op == expr.OpEqual || op == expr.OpLessOrEqual || op == expr.OpGreaterOrEqual)) |
		outcomeIf(greater, truthOf(op == expr.OpGreater || op == expr.OpGreaterOrEqual || op == expr.OpNotEqual))
}

func truthOf(holds bool) outcomes {
	if holds {
		return canBeTrue
	}
	return canBeFalse
}
