package expr

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector/types"
)

// A Session holds what an expression's meaning depends on besides its text.
// It leaves no trace in the result but types and constants.
type Session struct {
	Zone string    // the time zone's name; empty for UTC
	Now  time.Time // when the statement began; if zero, the time of each call
}

// Call returns a call of a function or operator, by its lower-case name. The operators
// are + - * / // % ^ || & | ~ << >>; "+" and "-" also take a single argument.
func (s Session) Call(name string, args ...*Expr) (*Expr, error) {
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = s.Localize(arg)
	}
	if macro := macros()[name]; macro != nil {
		if len(args) < macro.minArgs || len(args) > macro.maxArgs {
			return nil, fmt.Errorf("wrong number of arguments: the function is called as %s(%s)", name, macro.Params)
		}
		return macro.expand(s, args)
	}
	call, err := callFunction(name, args)
	if err != nil {
		return nil, err
	}
	return s.Localize(call), nil
}

// Localize moves a TIMESTAMP WITH TIME ZONE to the session's zone, which changes no
// instant, and returns any other expression as it is. Operations use the zone in
// their operand's type, so pass the operands of Cast, Compare and In through it.
func (s Session) Localize(e *Expr) *Expr {
	local := s.localType(e.Type)
	if local == e.Type {
		return e
	}
	return &Expr{Op: OpCast, Type: local, Args: []*Expr{e}}
}

func (s Session) localType(t types.Type) types.Type {
	switch {
	case t.Zone == "":
	case s.Zone == "":
		t.Zone = types.TimestampTZ.Zone
	default:
		t.Zone = s.Zone
	}
	return t
}

// ParseType returns the type that a name of Impala's or DuckDB's and its arguments stand for.
func (s Session) ParseType(name string, args []int) (types.Type, error) {
	t, err := coerce.ParseType(strings.ToLower(name), args)
	return s.localType(t), err
}

// ParseType is Session.ParseType in UTC.
func ParseType(name string, args []int) (types.Type, error) { return Session{}.ParseType(name, args) }

// TypeNames returns the names that ParseType knows.
func TypeNames() []string { return coerce.TypeNames() }

// IsFunction reports whether Call knows a name.
func IsFunction(name string) bool { return macros()[name] != nil || function.Exists(name) }

// Functions describes every function and operator that Call knows.
func Functions() []function.Doc {
	docs := function.Docs()
	for _, m := range declareMacros() {
		docs = append(docs, m.Doc)
	}
	return docs
}

// FunctionNames returns the names that Call knows, sorted.
func FunctionNames() []string {
	var names []string
	for _, doc := range Functions() {
		names = append(names, strings.Fields(doc.Names)...)
	}
	slices.Sort(names)
	return names
}
