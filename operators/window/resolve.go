package window

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/vector/types"
)

// A signature declares a function that exists only over a window.
type signature struct {
	// parameters are "x", of any type; "default", of x's type; or the name of a BIGINT.
	parameters []string
	optional   int
	result     types.Type // unless there is an x, whose type it then is
}

var signatures = map[string]signature{
	"row_number":   {result: types.BigInt},
	"rank":         {result: types.BigInt},
	"dense_rank":   {result: types.BigInt},
	"percent_rank": {result: types.Double},
	"cume_dist":    {result: types.Double},
	"ntile":        {parameters: []string{"buckets"}, result: types.BigInt},
	"lag":          {parameters: []string{"x", "offset", "default"}, optional: 2},
	"lead":         {parameters: []string{"x", "offset", "default"}, optional: 2},
	"first_value":  {parameters: []string{"x"}},
	"last_value":   {parameters: []string{"x"}},
	"nth_value":    {parameters: []string{"x", "n"}},
}

// IsWindowOnly reports whether a lower-case name is that of a function that needs OVER and is no aggregate.
func IsWindowOnly(name string) bool {
	_, ok := signatures[name]
	return ok
}

// Names returns the names for which IsWindowOnly is true, sorted.
func Names() []string { return slices.Sorted(maps.Keys(signatures)) }

// Resolve checks a call of a function for which IsWindowOnly is true. It returns the
// function's name, the arguments cast as it needs them, and the result's type.
func Resolve(name string, args []*expr.Expr) (string, []*expr.Expr, types.Type, error) {
	s, ok := signatures[name]
	if !ok {
		return "", nil, types.Null, fmt.Errorf("unknown window function %s", name)
	}
	if len(args) > len(s.parameters) || len(args) < len(s.parameters)-s.optional {
		return "", nil, types.Null, fmt.Errorf("%s takes the arguments (%s), but got %d", name, strings.Join(s.parameters, ", "), len(args))
	}
	bound, result := slices.Clone(args), s.result
	for i, arg := range args {
		var err error
		switch s.parameters[i] {
		case "x":
			result = arg.Type
		case "default":
			bound[i], err = expr.Coerce(arg, result)
		default:
			bound[i], err = expr.Coerce(arg, types.BigInt)
		}
		if err != nil {
			return "", nil, types.Null, fmt.Errorf("argument %s of %s: %w", s.parameters[i], name, err)
		}
	}
	return name, bound, result, nil
}
