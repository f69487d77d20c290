package expr

import (
	"slices"

	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// An Op says what an expression does.
type Op uint8

// The operations. Those with rules of their own for NULLs or for the order of
// evaluation are listed here; everything else is a call.
const (
	OpColumn         Op = iota // Column
	OpConst                    // Value
	OpCall                     // the function or arithmetic operator Name, of Args
	OpCast                     // Args[0] as Type
	OpTryCast                  // the same, but NULL where that fails
	OpEqual                    // two Args of one type, as for the comparisons below
	OpNotEqual                 //
	OpLess                     //
	OpLessOrEqual              //
	OpGreater                  //
	OpGreaterOrEqual           //
	OpNotDistinct              // <=>
	OpIsNull                   // Args[0] IS NULL
	OpNot                      // NOT Args[0]
	OpAnd                      // two or more Args
	OpOr                       // two or more Args
	OpIn                       // Args[0] IN (Args[1:]), all of one type
	OpCase                     // WHEN Args[0] THEN Args[1] ... ELSE the last of Args, which is always there
	OpCoalesce                 // the first of Args that is not NULL
)

// An Expr is a typed expression. It is plain data and never changes, so trees share their parts.
type Expr struct {
	Op     Op
	Type   types.Type
	Column ColumnID
	Name   string // of the function, or of the column as EXPLAIN prints it
	Value  vector.Value
	Args   []*Expr
}

// Const returns a constant.
func Const(t types.Type, value vector.Value) *Expr { return &Expr{Op: OpConst, Type: t, Value: value} }

// Walk calls visit for e and, where it returns true, for the arguments in turn.
func (e *Expr) Walk(visit func(*Expr) bool) {
	if visit(e) {
		for _, arg := range e.Args {
			arg.Walk(visit)
		}
	}
}

// Rewrite returns e with replace applied to each part, arguments first. Unchanged parts are shared.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	result := e
	for i, arg := range e.Args {
		if changed := arg.Rewrite(replace); changed != arg {
			if result == e {
				clone := *e
				clone.Args = slices.Clone(e.Args)
				result = &clone
			}
			result.Args[i] = changed
		}
	}
	return replace(result)
}

// Columns returns the columns that e reads.
func (e *Expr) Columns() ColumnSet {
	var set ColumnSet
	set.AddReadBy(e)
	return set
}
