package bind

import (
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
)

// A Catalog gives the binder what FROM can name.
type Catalog interface {
	// Relation looks up a table or view, ignoring case.
	Relation(name string) (Relation, bool)
	// Names lists the tables and views, for suggestions.
	Names() []string
	// File opens the files of FROM 'path'.
	File(path string) (logical.Table, error)
	// Function calls a table function, which is one of FunctionNames.
	Function(call FunctionCall) (logical.Table, error)
	// FunctionNames lists the table functions, in lower case.
	FunctionNames() []string
}

// A Relation is a view if View is set, and else a table.
type Relation struct {
	Table logical.Table
	View  *sql.CreateView
}

// A FunctionCall is a call of a table function.
type FunctionCall struct {
	Name      string
	Arguments []Argument
	Options   []Argument // those given by name
}

// An Argument is a constant Value, or else the Items of [a, b] or {name: a}.
type Argument struct {
	Name  string // of an option, or of an item in braces
	Value *expr.Expr
	Items []Argument
}

// NamedArguments binds the options of a statement.
func NamedArguments(given []sql.Option, options Options) ([]Argument, error) {
	return run(options, func(b *binder) []Argument { return b.namedArguments(given) })
}

func (b *binder) arguments(values []sql.Expr) []Argument {
	arguments := make([]Argument, len(values))
	for i, value := range values {
		arguments[i] = b.argument(value)
	}
	return arguments
}

func (b *binder) namedArguments(options []sql.Option) []Argument {
	arguments := make([]Argument, len(options))
	for i, option := range options {
		arguments[i] = b.argument(option.Value)
		arguments[i].Name = option.Name.Name
	}
	return arguments
}

func (b *binder) argument(value sql.Expr) Argument {
	switch value := value.(type) {
	case *sql.List:
		return Argument{Items: b.arguments(value.Values)}
	case *sql.Struct:
		return Argument{Items: b.namedArguments(value.Fields)}
	}
	return Argument{Value: b.constant(value, "an argument of a table function")}
}
