package expr

import (
	"errors"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A macro is a function that stands for another expression, and so needs no kernel.
type macro struct {
	function.Doc
	minArgs, maxArgs int
	expand           expansion
}

type expansion func(s Session, args []*Expr) (*Expr, error)

func newMacro(group, names, params, summary string, expand expansion) macro {
	m := macro{Doc: function.Doc{Group: group, Names: names, Params: params, Summary: summary}, expand: expand}
	m.minArgs = len(strings.Fields(strings.TrimSuffix(params, ", ...")))
	if m.maxArgs = m.minArgs; strings.HasSuffix(params, "...") {
		m.maxArgs = math.MaxInt
	}
	return m
}

// macros returns the macros by each of their names. It is set by init, because macros expand to calls.
var macros func() map[string]*macro

func init() {
	macros = sync.OnceValue(func() map[string]*macro {
		byName := map[string]*macro{}
		for _, m := range declareMacros() {
			for name := range strings.FieldsSeq(m.Names) {
				byName[name] = &m
			}
		}
		return byName
	})
}

func declareMacros() []macro {
	const conditionals, dates = function.Conditionals, function.Dates
	coalesce := func(_ Session, args []*Expr) (*Expr, error) { return Coalesce(args...) }
	return []macro{
		newMacro(conditionals, "coalesce", "x, ...", "The first argument that is not NULL.", coalesce),
		newMacro(conditionals, "ifnull nvl", "x, fallback", "x, or fallback if x is NULL.", coalesce),
		newMacro(conditionals, "nullif", "x, y", "NULL if x equals y, else x.", nullIf),
		newMacro(conditionals, "if", "condition, x, y", "x if the condition is true, else y.",
			func(_ Session, args []*Expr) (*Expr, error) { return Case(args...) }),
		newMacro(conditionals, "try", "x", "x, or NULL where computing it fails.",
			func(_ Session, args []*Expr) (*Expr, error) {
				return &Expr{Op: OpCall, Type: args[0].Type, Name: tryName, Args: args}, nil
			}),
		newMacro(conditionals, "typeof", "x", "The name of the type of x.",
			func(_ Session, args []*Expr) (*Expr, error) { return Text(args[0].Type.String()), nil }),
		newMacro(dates, "now current_timestamp get_current_timestamp transaction_timestamp", "",
			"The instant at which the statement began.", nowAs(types.TimestampTZ)),
		newMacro(dates, "localtimestamp current_localtimestamp", "", "now() on the session's wall clock.", nowAs(types.Timestamp)),
		newMacro(dates, "current_date today", "", "The date of now() in the session's zone.", nowAs(types.Date)),
		newMacro(dates, "current_time localtime current_localtime", "", "The time of now() in the session's zone.", nowAs(types.Time)),
		newMacro(dates, "date_part datepart", "part, x", "EXTRACT(part FROM x). The part is a constant, such as 'year' or 'dow'.", datePart),
		newMacro(dates, "date", "x", "CAST(x AS DATE).", func(_ Session, args []*Expr) (*Expr, error) { return Cast(args[0], types.Date) }),
		newMacro(dates, "days_in_month", "x", "The number of days in the month.", daysInMonth),
		newMacro(dates, "date_add", "x, interval", "x + interval.",
			func(s Session, args []*Expr) (*Expr, error) { return s.Call("+", args...) }),
	}
}

// tryName is the one call that the evaluator itself implements.
const tryName = "try"

func nullIf(_ Session, args []*Expr) (*Expr, error) {
	equal, err := Compare(OpEqual, args[0], args[1])
	if err != nil {
		return nil, err
	}
	return Case(equal, Null(args[0].Type), args[0])
}

func nowAs(t types.Type) expansion {
	return func(s Session, _ []*Expr) (*Expr, error) {
		if s.Now.IsZero() {
			s.Now = time.Now()
		}
		return Coerce(Const(s.localType(types.TimestampTZ), vector.IntValue(s.Now.UnixMicro())), s.localType(t))
	}
}

func daysInMonth(s Session, args []*Expr) (*Expr, error) {
	last, err := s.Call("last_day", args...)
	if err != nil {
		return nil, err
	}
	return s.Call("day", last)
}

func datePart(s Session, args []*Expr) (*Expr, error) {
	part := Fold(args[0])
	if part.Op == OpConst && part.Value.Null {
		return Null(types.BigInt), nil
	}
	if part.Op != OpConst || part.Type.ID != types.StringID {
		return nil, errors.New("the part that date_part extracts must be a constant string, such as 'year'")
	}
	name, err := function.Extractor(part.Value.Bytes)
	if err != nil {
		return nil, err
	}
	return s.Call(name, args[1])
}
