// Package function declares the scalar functions, operators and casts.
package function

import (
	"errors"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

type Traits uint8

const (
	MayFail Traits = 1 << iota
	Volatile
	TakesNulls
)

const (
	Conditionals = "Conditionals"
	Dates        = "Dates and times"
	IntervalKey  = "normalized_interval"
)

type Doc struct{ Group, Names, Params, Summary string }

type Binding struct {
	Name   string
	Params []types.Type
	Result types.Type
	Traits Traits
}

var errMissing = errors.New("functions are not supported yet")

func Resolve(string, []coerce.Operand) (Binding, error)            { return Binding{}, errMissing }
func Rebind(string, []coerce.Operand, types.Type) (Binding, error) { return Binding{}, errMissing }
func ResolveCast(_, _ types.Type) (Binding, error)                 { return Binding{}, nil }
func ReadsConstants(string) bool                                   { return false }
func Exists(string) bool                                           { return false }
func TraitsOf(string) Traits                                       { return 0 }
func Docs() []Doc                                                  { return nil }
func Extractor(string) (string, error)                             { return "", errMissing }
func Format(types.Type, vector.Value) string                       { return "" }
func Literal(types.Type, vector.Value) string                      { return "" }
