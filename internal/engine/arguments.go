package engine

import (
	"database/sql"
	"database/sql/driver"
	"fmt"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// parameters returns the constants for each statement's parameters. A parameter takes
// the argument of its name if there is one, and else the next that has no name.
func (s Script) parameters(args []any) ([][]*expr.Expr, error) {
	positional, named, err := constants(args)
	if err != nil {
		return nil, err
	}
	parameters, wanted, used := make([][]*expr.Expr, len(s)), 0, map[string]bool{}
	for i, statement := range s {
		for _, name := range statement.Parameters {
			value, isNamed := named[strings.ToLower(name)]
			switch {
			case isNamed:
				used[strings.ToLower(name)] = true
			case name != "" && wanted >= len(positional):
				return nil, fmt.Errorf("no argument was given for the parameter $%s", name)
			default:
				if wanted < len(positional) {
					value = positional[wanted]
				}
				wanted++
			}
			parameters[i] = append(parameters[i], value)
		}
	}
	for name := range named {
		if !used[name] {
			return nil, fmt.Errorf("the SQL has no parameter $%s", name)
		}
	}
	if wanted != len(positional) {
		return nil, fmt.Errorf("wrong number of arguments: the SQL takes %d, but got %d", wanted, len(positional))
	}
	return parameters, nil
}

func constants(args []any) (positional []*expr.Expr, named map[string]*expr.Expr, err error) {
	named = map[string]*expr.Expr{}
	for i, arg := range args {
		namedArg, _ := arg.(sql.NamedArg)
		if namedArg.Name != "" {
			arg = namedArg.Value
		}
		var value *expr.Expr
		err := pipeline.Guard(func() (err error) { // A Valuer is the caller's code.
			value, err = constant(arg)
			return err
		})
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("argument %d: %w", i+1, err)
		case namedArg.Name != "":
			named[strings.ToLower(namedArg.Name)] = value
		default:
			positional = append(positional, value)
		}
	}
	return positional, named, nil
}

func constant(arg any) (*expr.Expr, error) {
	// These are the types that the standard conversion would lose something of.
	switch arg := arg.(type) {
	case time.Duration:
		return expr.Const(types.Interval, vector.Value{Int: vector.Interval{Micros: arg.Microseconds()}.Pack()}), nil
	case float32:
		return expr.Const(types.Float, vector.Value{Float: float64(arg)}), nil
	case driver.Valuer:
	default:
		if value := reflect.Indirect(reflect.ValueOf(arg)); value.CanUint() && value.Uint() > math.MaxInt64 {
			return expr.Const(types.UBigInt, vector.Value{Int: vector.Int128{Lo: value.Uint()}}), nil
		}
	}
	standard, err := driver.DefaultParameterConverter.ConvertValue(arg)
	switch value := standard.(type) {
	case nil:
		return expr.Null(types.Null), err
	case bool:
		return expr.Bool(value), nil
	case int64:
		return expr.BigInt(value), nil
	case float64:
		return expr.Const(types.Double, vector.Value{Float: value}), nil
	case string:
		if !utf8.ValidString(value) {
			return nil, fmt.Errorf("the string is not valid UTF-8; pass a []byte for BINARY")
		}
		return expr.Text(value), nil
	case []byte:
		return expr.Const(types.Binary, vector.Value{Null: value == nil, Bytes: string(value)}), nil
	case time.Time:
		return timeConstant(value)
	}
	return nil, fmt.Errorf("unsupported type %T", arg)
}

// timeConstant gives an instant in microseconds, as SQL's timestamps usually are.
func timeConstant(t time.Time) (*expr.Expr, error) {
	micros := t.UnixMicro()
	if time.UnixMicro(micros).Unix() != t.Unix() {
		return nil, fmt.Errorf("the time %v is out of range for TIMESTAMP", t)
	}
	return expr.Const(types.TimestampTZ, vector.IntValue(micros)), nil
}
