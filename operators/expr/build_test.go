package expr

import (
	"testing"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func TestConstructors(t *testing.T) {
	must := func(e *Expr, err error) *Expr {
		if err != nil {
			t.Fatal(err)
		}
		return e
	}
	i, price := Column{ID: 0, Type: types.Integer, Name: "i"}.Ref(), Column{ID: 1, Type: types.Decimal(9, 2), Name: "price"}.Ref()
	day, s := Column{ID: 2, Type: types.Date, Name: "day"}.Ref(), Column{ID: 3, Type: types.String, Name: "s"}.Ref()
	one, oneAndAHalf := Const(types.Integer, vector.IntValue(1)), Const(types.Decimal(2, 1), vector.IntValue(15))
	noon := must(Cast(Text("2020-01-01 12:00:00"), types.Timestamp))
	for _, c := range []struct {
		e       *Expr
		text    string
		canFail bool
	}{
		{must(Compare(OpLess, oneAndAHalf, i)), "i > 1", false},
		{must(Compare(OpEqual, i, oneAndAHalf)), "CAST(i AS DECIMAL(11,1)) = 1.5", false},
		{must(Compare(OpLess, day, noon)), "day <= DATE '2020-01-01'", false},
		{Not(must(In(price, one, oneAndAHalf))), "price NOT IN (1.00, 1.50)", false},
		{must(Call("*", price, must(Call("-", one, price)))), "price * (1.00 - price)", true},
		{must(Call("+", price, price)), "price + price", false},
		{must(Call("-", i, must(Call("-", i, one)))), "i - (i - 1)", true},
		{must(Call("%", i, BigInt(7))), "i % 7", false},
		{must(TryCast(s, types.Date)), "TRY_CAST(s AS DATE)", false},
		{And(Or(IsNull(i), Not(IsNull(s))), must(Call("like", s, Text("it's%")))), "(i IS NULL OR s IS NOT NULL) AND s LIKE 'it''s%'", false},
		{Fold(must(Case(Bool(false), i, IsNull(i), must(Call("//", one, BigInt(0)))))), "CASE WHEN i IS NULL THEN 1 // 0 END", true},
	} {
		if c.e.String() != c.text || CanFail(c.e) != c.canFail {
			t.Errorf("got %s (can fail: %v), want %s (%v)", c.e, CanFail(c.e), c.text, c.canFail)
		}
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for seed := range uint64(40) {
		s := newSample(seed)
		e := s.of(3, func(t types.Type) bool { return t.IsNumeric() && len(s.drawn) > 2 })
		if e, _ = Call("try", e); readsText(e) { // a failed parse may allocate its error
			continue
		}
		program, err := Compile([]*Expr{e}, testLayout)
		if err != nil {
			t.Fatal(err)
		}
		batch, _ := s.batch(s.Perm(len(s.rows)))
		evaluator := program.NewEvaluator()
		run := func() { _, _ = evaluator.Eval(batch) }
		for range minTableRows {
			run()
		}
		if allocations := testing.AllocsPerRun(5, run); allocations > 0 && batch.Len > 1 {
			t.Errorf("%s allocates %v times a batch", e, allocations)
		}
	}
}

func readsText(e *Expr) (found bool) {
	e.Walk(func(part *Expr) bool {
		found = found || part.Type.HeldAsBytes()
		return true
	})
	return found
}
