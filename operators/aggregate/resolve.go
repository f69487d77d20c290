package aggregate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// byName holds the functions that SQL can call, under their names and aliases.
var byName = func() map[string]*function {
	index := map[string]*function{}
	for _, f := range functions {
		for name := range strings.FieldsSeq(f.name + " " + f.aliases) {
			index[name] = f
		}
	}
	return index
}()

// IsAggregate reports whether a lower-case name is that of an aggregate function.
func IsAggregate(name string) bool { return byName[name] != nil }

// IsZeroWhenEmpty reports whether an aggregate function's result for no rows is 0. Otherwise it is NULL.
func IsZeroWhenEmpty(name string) bool { return byName[name].zeroIfEmpty }

// Names returns the names and aliases of all aggregate functions, sorted.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// A Doc describes one function for the reference.
type Doc struct {
	Name       string
	Aliases    []string
	Parameters string // such as "x, fraction"
	Summary    string
}

// Docs describes all aggregate functions, related ones together.
func Docs() []Doc {
	docs := make([]Doc, len(functions))
	for i, f := range functions {
		docs[i] = Doc{Name: f.name, Aliases: strings.Fields(f.aliases), Parameters: f.parameters, Summary: f.doc}
	}
	return docs
}

// Resolve checks a call of the function with a lower-case name. It returns the
// function's own name, the arguments cast as it needs them, and the result's type.
// count(*) is count with no arguments.
func Resolve(name string, args []*expr.Expr) (string, []*expr.Expr, types.Type, error) {
	f := byName[name]
	if f == nil {
		return "", nil, types.Null, fmt.Errorf("unknown aggregate function %s", name)
	}
	most := strings.Count(f.parameters, ",") + 1
	if least := most - strings.Count(f.parameters, "["); len(args) < least || len(args) > most {
		return "", nil, types.Null, fmt.Errorf("%s takes the arguments (%s), but got %d", name, f.parameters, len(args))
	}
	bound := slices.Clone(args)
	result, err := f.bind(bound)
	if err != nil {
		given := make([]string, len(args))
		for i, arg := range args {
			given[i] = arg.Type.String()
		}
		return "", nil, types.Null, fmt.Errorf("cannot compute %s(%s): %w", name, strings.Join(given, ", "), err)
	}
	return f.name, bound, result, nil
}

// A binder casts a call's arguments in place and returns the type of its result.
type binder func(args []*expr.Expr) (types.Type, error)

var (
	errNotNumber     = errors.New("it needs a number")
	errNotComparable = errors.New("values of that type cannot be compared")
)

// castTo casts an argument in place, and returns the type for the caller's convenience.
func castTo(arg **expr.Expr, t types.Type) (_ types.Type, err error) {
	*arg, err = expr.Coerce(*arg, t)
	return t, err
}

func bindCount([]*expr.Expr) (types.Type, error) { return types.BigInt, nil }

func bindAny(args []*expr.Expr) (types.Type, error) { return args[0].Type, nil }

// bindComparable is for functions that compare their last argument and return their first.
func bindComparable(args []*expr.Expr) (types.Type, error) {
	if args[len(args)-1].Type.ID == types.OpaqueID {
		return types.Null, errNotComparable
	}
	return args[0].Type, nil
}

func bindDistinctCount(args []*expr.Expr) (types.Type, error) {
	_, err := bindComparable(args)
	return types.BigInt, err
}

func bindEntropy(args []*expr.Expr) (types.Type, error) {
	_, err := bindComparable(args)
	args[0] = expr.Key(args[0])
	return types.Double, err
}

func bindSum(args []*expr.Expr) (types.Type, error) {
	switch t := args[0].Type; {
	case t.IsFloat():
		return castTo(&args[0], types.Double)
	case t.ID == types.DecimalID:
		return types.Decimal(types.MaxPrecision, int(t.Scale)), nil
	case t.IsInteger(), t == types.Boolean, t == types.Null:
		return types.BigInt, nil
	}
	return types.Null, errNotNumber
}

func bindAverage(args []*expr.Expr) (types.Type, error) {
	switch t := args[0].Type; {
	case t.IsFloat():
		return castTo(&args[0], types.Double)
	case t.IsNumeric(), t == types.Null:
		return types.Double, nil
	case t == types.Date:
		return castTo(&args[0], types.Timestamp)
	case isTemporal(t):
		return t, nil
	}
	return types.Null, errors.New("it needs a number, a date, a time or an interval")
}

func isTemporal(t types.Type) bool {
	return t.ID == types.TimestampID || t == types.Date || t == types.Time || t == types.Interval
}

func bindDoubles(args []*expr.Expr) (types.Type, error) {
	for i, arg := range args {
		if !arg.Type.IsNumeric() && arg.Type != types.Null {
			return types.Null, errNotNumber
		}
		if _, err := castTo(&args[i], types.Double); err != nil {
			return types.Null, err
		}
	}
	return types.Double, nil
}

func bindPairCount(args []*expr.Expr) (types.Type, error) {
	_, err := bindDoubles(args)
	return types.UInteger, err
}

func bindBoolean(args []*expr.Expr) (types.Type, error) {
	if t := args[0].Type; t != types.Boolean && t != types.Null {
		return types.Null, errors.New("it needs a BOOLEAN")
	}
	return types.Boolean, nil
}

func bindTrueCount(args []*expr.Expr) (types.Type, error) {
	_, err := bindBoolean(args)
	return types.BigInt, err
}

func bindBits(args []*expr.Expr) (types.Type, error) {
	switch t := args[0].Type; {
	case t == types.Null:
		return types.BigInt, nil
	case t.IsInteger():
		return t, nil
	}
	return types.Null, errors.New("it needs an integer")
}

func bindStringAgg(args []*expr.Expr) (types.Type, error) {
	if len(args) > 1 {
		if err := bindConstant(&args[1], types.String, "separator"); err != nil {
			return types.Null, err
		}
	}
	return castTo(&args[0], types.String)
}

func bindConstant(arg **expr.Expr, t types.Type, role string) error {
	if _, err := castTo(arg, t); err != nil {
		return err
	}
	if *arg = expr.Fold(*arg); (*arg).Op != expr.OpConst {
		return fmt.Errorf("the %s must be a constant %s", role, t)
	}
	return nil
}

// bindMedian interpolates where the type allows it.
func bindMedian(args []*expr.Expr) (types.Type, error) {
	switch t := args[0].Type; {
	case t.IsInteger(), t == types.Null:
		return types.Double, nil
	case t == types.Date:
		return castTo(&args[0], types.Timestamp)
	}
	return bindComparable(args[:1])
}

func bindContinuousQuantile(args []*expr.Expr) (types.Type, error) {
	if t := args[0].Type; !interpolates(t) && t != types.Null {
		return types.Null, fmt.Errorf("there is nothing between two values of type %s; use quantile_disc", t)
	}
	if _, err := bindDiscreteQuantile(args); err != nil {
		return types.Null, err
	}
	return bindMedian(args)
}

func interpolates(t types.Type) bool { return t.IsNumeric() || isTemporal(t) }

func bindDiscreteQuantile(args []*expr.Expr) (types.Type, error) {
	if err := bindConstant(&args[1], types.Double, "fraction"); err != nil {
		return types.Null, err
	}
	if fraction := args[1].Value; fraction.Null || fraction.Float < -1 || vector.CompareFloats(fraction.Float, 1) > 0 {
		return types.Null, errors.New("the fraction must be between -1 and 1")
	}
	return bindComparable(args[:1])
}
