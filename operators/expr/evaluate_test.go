package expr

import (
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/internal/vectortest"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// An outcome is the value of an expression for one row, unless it fails.
type outcome struct {
	vector.Value
	failed bool
}

var failure = outcome{Value: vector.NullValue, failed: true}

func (o outcome) is(b bool) bool { return o.Value == vector.BoolValue(b) }

// interpret is the reference for the evaluator: it takes one row at a time, and the plainest path.
func interpret(e *Expr, row []vector.Value) outcome {
	args := make([]outcome, len(e.Args))
	for i, arg := range e.Args {
		args[i] = interpret(arg, row)
	}
	switch e.Op {
	case OpColumn:
		return outcome{Value: row[e.Column]}
	case OpConst:
		return outcome{Value: e.Value}
	case OpAnd, OpOr:
		return interpretConnective(e.Op == OpOr, args)
	case OpIn:
		for i := range args[1:] {
			args[i+1] = interpretStrict(predicate(OpEqual), []outcome{args[0], args[i+1]})
		}
		return interpretConnective(true, args[1:])
	case OpCase:
		for ; len(args) > 1 && !args[0].failed; args = args[2:] {
			if args[0].is(true) {
				return args[1]
			}
		}
		return args[0]
	case OpCoalesce:
		return args[max(0, slices.IndexFunc(args, func(o outcome) bool { return o.failed || !o.Null }))]
	}
	if e.isTry() {
		return outcome{Value: args[0].Value}
	}
	return interpretStrict(e, args)
}

func interpretConnective(decisive bool, args []outcome) outcome {
	for _, candidate := range []outcome{{Value: vector.BoolValue(decisive)}, failure, {Value: vector.NullValue}} {
		if slices.Contains(args, candidate) {
			return candidate
		}
	}
	return args[0]
}

// interpretStrict computes an operation that fails if any argument does.
func interpretStrict(e *Expr, args []outcome) outcome {
	hasNull := slices.ContainsFunc(args, func(o outcome) bool { return o.Null })
	truth := func(b bool) outcome { return outcome{Value: vector.BoolValue(b)} }
	switch {
	case slices.Contains(args, failure):
		return failure
	case e.Op == OpIsNull:
		return truth(hasNull)
	case hasNull && e.Op == OpNotDistinct:
		return truth(args[0].Null == args[1].Null)
	case hasNull && e.isStrict():
		return outcome{Value: vector.NullValue}
	case e.Op == OpNot:
		return truth(args[0].is(false))
	case e.Op.IsComparison():
		order := args[0].Compare(args[1].Value)
		return truth([]bool{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0, order == 0}[e.Op-OpEqual])
	case bigOperations[e.Name] != nil && len(args) == 2 && coerce.IsExact(e.Type):
		return interpretArithmetic(e, args[0].Int, args[1].Int)
	}
	single := *e
	single.Args = nil
	for i, arg := range args {
		single.Args = append(single.Args, Const(e.Args[i].Type, arg.Value))
	}
	value, err := Evaluate(&single)
	return outcome{Value: value, failed: err != nil}
}

var bigOperations = map[string]func(z, x, y *big.Int) *big.Int{
	"+": (*big.Int).Add, "-": (*big.Int).Sub, "*": (*big.Int).Mul, "//": (*big.Int).Quo, "%": (*big.Int).Rem,
}

func interpretArithmetic(e *Expr, a, b vector.Int128) outcome {
	toBig := func(x vector.Int128) *big.Int {
		number, _ := new(big.Int).SetString(string(decimal.Append(nil, x, 0)), 10)
		return number
	}
	if b == (vector.Int128{}) && (e.Name == "//" || e.Name == "%") {
		return failure
	}
	result, err := decimal.Parse(bigOperations[e.Name](new(big.Int), toBig(a), toBig(b)).String(), 0)
	if err != nil || !decimal.LimitsOf(e.Type).Contains(result) {
		return failure
	}
	return outcome{Value: vector.Value{Int: result}}
}

// A sample is a few distinct rows, which batches repeat in random forms.
type sample struct {
	*generator
	rows    [][]vector.Value
	columns []vectortest.Column
}

func newSample(seed uint64) *sample {
	s := &sample{generator: &generator{Rand: rand.New(rand.NewPCG(seed, 1)), extremes: seed%3 == 0}, rows: make([][]vector.Value, 24)}
	for _, column := range testLayout {
		hasNulls := s.IntN(2) == 0
		values := make([]vector.Value, len(s.rows))
		for i := range values {
			if values[i] = s.value(column.Type); hasNulls && s.IntN(5) == 0 {
				values[i] = vector.NullValue
			}
			s.rows[i] = append(s.rows[i], values[i])
		}
		s.columns = append(s.columns, vectortest.Column{Type: column.Type, Shared: pick(s.generator, nil, vectortest.NewDictionary(column.Type, values))})
	}
	return s
}

// batch returns a batch drawn from the allowed rows, and which row each of its own is.
func (s *sample) batch(allowed []int) (*vector.Batch, []int) {
	chosen := make([]int, pick(s.generator, 1, 2, 64, 150))
	allowed = allowed[:pick(s.generator, 1, len(allowed), len(allowed), len(allowed))]
	for i := range chosen {
		chosen[i] = pick(s.generator, allowed...)
	}
	batch := &vector.Batch{}
	batch.Reset(len(s.columns), len(chosen))
	for c, column := range s.columns {
		values := make([]vector.Value, len(chosen))
		for i, row := range chosen {
			values[i] = s.rows[row][c]
		}
		batch.Defer(c, compute.Loader(column.Vector(s.Rand, values)), nil)
	}
	return batch, chosen
}

// trials calls check with batches that have only rows that do not fail, and then with some that may.
func (s *sample) trials(fails func(row int) bool, check func(batch *vector.Batch, rows []int, wantError bool)) {
	everything := s.Perm(len(s.rows))
	sound := slices.DeleteFunc(slices.Clone(everything), fails)
	for _, allowed := range [][]int{sound, sound, sound, sound, everything, everything, sound} {
		if len(allowed) > 0 {
			batch, rows := s.batch(allowed)
			check(batch, rows, slices.ContainsFunc(rows, fails))
		}
	}
}

func (s *sample) outcomes(e *Expr) (all []outcome) {
	for _, row := range s.rows {
		all = append(all, interpret(e, row))
	}
	return all
}

func same(a, b vector.Value) bool { return a.Null == b.Null && a.Compare(b) == 0 }

func addSeeds(f *testing.F) {
	for seed := range uint64(400) {
		f.Add(seed)
	}
}

func FuzzEvaluator(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, seed uint64) {
		s := newSample(seed)
		exprs := []*Expr{s.of(4, func(types.Type) bool { return len(s.drawn) > 2 }), s.any(3)}
		want := [][]outcome{s.outcomes(exprs[0]), s.outcomes(exprs[1])}
		checkAnalysis(t, s, exprs[0], want[0])
		program, err := Compile(exprs, testLayout)
		if err != nil {
			t.Fatal(err)
		}
		evaluator := program.NewEvaluator()
		s.trials(func(row int) bool { return want[0][row].failed || want[1][row].failed }, func(batch *vector.Batch, rows []int, wantError bool) {
			results, err := evaluator.Eval(batch)
			if (err != nil) != wantError {
				t.Fatalf("%v: error is %v", exprs, err)
			}
			for i, v := range results {
				if v.Len != len(rows) || v.Range.Known && !v.Range.Covers(compute.MeasureRange(v)) {
					t.Fatalf("%v: %d rows in %v, want %d in %v", exprs[i], v.Len, v.Range, len(rows), compute.MeasureRange(v))
				}
				for place, row := range rows {
					if !same(v.Value(place), want[i][row].Value) {
						t.Fatalf("%v of %v is %v, want %v", exprs[i], s.rows[row], v.Value(place), want[i][row])
					}
				}
			}
		})
	})
}

// checkAnalysis checks what the planner is told about e against its outcomes.
func checkAnalysis(t *testing.T, s *sample, e *Expr, outcomes []outcome) {
	for i, folded := range s.outcomes(Fold(e)) {
		var nulls ColumnSet
		for column, value := range s.rows[i] {
			if value.Null {
				nulls.Add(ColumnID(column))
			}
		}
		switch got := outcomes[i]; {
		case got.failed:
			if !CanFail(e) && !s.extremes {
				t.Fatalf("%v is said not to fail, but does for %v", e, s.rows[i])
			}
		case folded.failed || !same(folded.Value, got.Value):
			t.Fatalf("%v differs from %v for %v", Fold(e), e, s.rows[i])
		case PropagatesNulls(e, nulls) && !got.Null, e.Type == types.Boolean && RejectsNulls(e, nulls) && got.is(true):
			t.Fatalf("%v is %v for %v", e, got, s.rows[i])
		}
	}
}

func FuzzFilter(f *testing.F) {
	addSeeds(f)
	f.Fuzz(func(t *testing.T, seed uint64) {
		s := newSample(seed)
		conjuncts := Conjuncts(And(s.condition(2), Or(s.condition(3), s.condition(1)), s.condition(3)))
		verdicts := make([]outcome, len(s.rows))
		for i, row := range s.rows {
			verdicts[i].Value = vector.BoolValue(true)
			for _, conjunct := range conjuncts {
				if got := interpret(conjunct, row); !got.is(true) && (!got.failed || verdicts[i].is(true)) {
					verdicts[i] = got
				}
			}
		}
		compiled, err := CompilePredicate(conjuncts, testLayout)
		if err != nil {
			t.Fatal(err)
		}
		filter := compiled.NewFilter()
		s.trials(func(row int) bool { return verdicts[row].failed }, func(batch *vector.Batch, rows []int, wantError bool) {
			for i := range filter.conjuncts { // any order, and any choice of when to narrow, gives the same
				filter.conjuncts[i].cost = pick(s.generator, 0, 1, 100.0) * s.Float64()
			}
			filter.reorder()
			var want, wantRefined []int32
			mask := make(vector.Bitmap, vector.BitmapWords(len(rows)))
			for place, row := range rows {
				if !verdicts[row].failed && s.IntN(4) > 0 {
					mask.Set(place)
				}
				if verdicts[row].is(true) {
					if want = append(want, int32(place)); mask.Get(place) {
						wantRefined = append(wantRefined, int32(place))
					}
				}
			}
			if got, err := filter.Select(batch); (err != nil) != wantError || err == nil && !slices.Equal(got, want) {
				t.Fatalf("%v selects %v, %v; want %v", conjuncts, got, err, want)
			}
			count, err := filter.Refine(batch, mask)
			if got := new(compute.Rows).Set(mask, len(rows)); err != nil || count != len(got) || !slices.Equal(got, wantRefined) {
				t.Fatalf("%v leaves %d rows %v, %v; want %v", conjuncts, count, got, err, wantRefined)
			}
		})
	})
}
