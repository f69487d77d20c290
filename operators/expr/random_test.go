package expr

import (
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var testLayout = func() (layout Layout) {
	for i, t := range []types.Type{
		types.TinyInt, types.Integer, types.BigInt, types.UBigInt, types.Decimal(9, 2), types.Decimal(38, 4),
		types.Float, types.Double, types.String, types.String, types.Date, types.Timestamp, types.Boolean,
	} {
		layout = append(layout, Column{ID: ColumnID(i), Type: t, Name: "c" + strconv.Itoa(i)})
	}
	return layout
}()

// A generator draws values and well-typed expressions over testLayout.
type generator struct {
	*rand.Rand
	extremes bool
	drawn    []*Expr // to use again, as common subexpressions
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) value(t types.Type) vector.Value {
	switch {
	case t.IsFloat():
		return vector.Value{Float: pick(g, 0, 1, -2.5, 7, 1<<40, math.Inf(1), math.Inf(-1), math.NaN())}
	case t.HeldAsBytes():
		return vector.Value{Bytes: pick(g, "", "1", "-20", "0", "%a%", "é", "a string that is long", "a string that is longer", "a str", "2020-01-01")}
	}
	limits := decimal.LimitsOf(t)
	x := vector.Int128From(g.Int64N(40) - 10)
	if g.extremes && g.IntN(4) == 0 {
		x = pick(g, limits.Min, limits.Max, vector.Int128From(g.Int64()>>g.IntN(63)))
	}
	if !limits.Contains(x) {
		x = vector.Int128From(g.Int64N(2))
	}
	return vector.Value{Int: x}
}

func (g *generator) constant(t types.Type) *Expr {
	if g.IntN(12) == 0 {
		return Null(t)
	}
	return Const(t, g.value(t))
}

// of returns an expression whose type is among those wanted.
func (g *generator) of(depth int, wanted func(types.Type) bool) *Expr {
	for {
		if e, err := g.attempt(g.IntN(depth + 1)); err == nil && wanted(e.Type) {
			g.drawn = append(g.drawn, e)
			return e
		}
	}
}

func (g *generator) any(depth int) *Expr { return g.of(depth, func(types.Type) bool { return true }) }

func (g *generator) condition(depth int) *Expr {
	return g.of(depth, func(t types.Type) bool { return t == types.Boolean })
}

func (g *generator) attempt(depth int) (*Expr, error) {
	if depth == 0 {
		if len(g.drawn) > 0 && g.IntN(4) == 0 {
			if again := pick(g, g.drawn...); len(again.String()) < 100 {
				return again, nil
			}
		}
		return pick(g, testLayout...).Ref(), nil
	}
	depth--
	first := g.any(depth)
	alike := func() *Expr {
		if g.IntN(2) == 0 {
			return g.constant(first.Type)
		}
		return g.of(depth, func(t types.Type) bool {
			return t == first.Type || t.IsNumeric() && first.Type.IsNumeric() || g.IntN(50) == 0
		})
	}
	switch g.IntN(13) {
	case 0, 1:
		return Compare(OpEqual+Op(g.IntN(7)), first, alike())
	case 2:
		low, _ := Compare(pick(g, OpGreater, OpGreaterOrEqual), first, g.constant(first.Type))
		high, _ := Compare(pick(g, OpLess, OpLessOrEqual), first, g.constant(first.Type))
		return And(low, high), nil
	case 3:
		list := []*Expr{alike()}
		for range g.IntN(20) {
			list = append(list, g.constant(first.Type))
		}
		return In(first, list...)
	case 4:
		return pick(g, And, Or)(g.condition(depth), g.condition(depth), g.condition(depth)), nil
	case 5:
		return pick(g, IsNull(first), predicate(OpNot, g.condition(depth))), nil
	case 6:
		return Case([]*Expr{g.condition(depth), pick(g, first, alike()), g.condition(depth), alike(), alike()}[:pick(g, 2, 4, 5)]...)
	case 7:
		return Coalesce(first, alike(), alike())
	case 8:
		return pick(g, Cast, Cast, TryCast)(first, pick(g, testLayout...).Type)
	case 10:
		small := func() *Expr { return BigInt(g.Int64N(9) - 1) }
		switch {
		case first.Type == types.Date || first.Type == types.Timestamp:
			unit := Text(pick(g, "month", "week", "day", "hour"))
			if g.IntN(2) == 0 {
				return Call("date_trunc", unit, first)
			}
			return Call("date_diff", unit, first, alike())
		case first.Type != types.String:
			return Call(pick(g, "round", "trunc"), first, small())
		case g.IntN(2) == 0:
			return Call("substring", first, small(), small())
		}
		return Call(pick(g, "regexp_matches", "regexp_full_match"), first, Text(pick(g, "str.*(long)+", "a|1", "(?i)STR", ".*that is( x)? lo.*")))
	case 9:
		return Call(pick(g, "-", "abs", "year", "upper", "length", "try", "round", "floor", "ceil", "dayname"), first)
	}
	return Call(pick(g, "+", "-", "*", "+", "-", "*", "/", "//", "%", "like", "concat", "||", "greatest", "least", "nullif", "&", ">>"), first, alike())
}
