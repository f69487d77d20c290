package sql

// Node is any part of a syntax tree.
type Node interface{ Position() Pos }

// Ident is a name as it was written. An absent name has an empty Name.
type Ident struct {
	Pos
	Name string
	// DoubleQuoted is set for "name", which people mistake for a string.
	DoubleQuoted bool
}

// TypeName is the spelling of a type, such as decimal(10, 2).
type TypeName struct {
	Pos
	// Name is in lower case, with one space between words: "double precision",
	// "timestamp with time zone".
	Name      string
	Arguments []int
}

// Expr is an expression.
type Expr interface {
	Node
	isExpr()
}

// LiteralKind tells how to read a Literal's text.
type LiteralKind uint8

// The kinds of literal.
const (
	NullLiteral    LiteralKind = iota
	BooleanLiteral             // "true" or "false"
	NumberLiteral              // decimal digits, with an optional sign, point and exponent
	StringLiteral              // without quotes or escapes
	BinaryLiteral              // the bytes of x'..'
)

// Literal is a constant.
type Literal struct {
	Pos
	Kind LiteralKind
	Text string
}

// Parameter is ?, $1, $name, :name or @name. Index counts from 0.
type Parameter struct {
	Pos
	Index int
}

// Column is a column's name, with an optional table.
type Column struct {
	Pos
	Table, Name Ident
}

// Star is * or table.*, with its modifiers.
type Star struct {
	Pos
	Table   Ident
	Exclude []*Column
	Replace []SelectItem
	Rename  []SelectItem
}

// Default is the word DEFAULT in a row of an INSERT.
type Default struct{ Pos }

// Unary is a prefix operator: "-", "+", "~" or "not".
type Unary struct {
	Pos
	Operator string
	Operand  Expr
}

// Binary is an infix operator. Each has one spelling here: = <> < <= > >= <=>
// + - * / // % ^ || & | << >>. IS NOT DISTINCT FROM is <=>.
type Binary struct {
	Pos
	Operator    string
	Left, Right Expr
}

// Logical is a chain of AND, or a chain of OR.
type Logical struct {
	Pos
	Or       bool
	Operands []Expr
}

// IsNull is IS [NOT] NULL.
type IsNull struct {
	Pos
	Operand Expr
	Not     bool
}

// Between is BETWEEN. NOT BETWEEN is a Unary around it, as are NOT IN and NOT LIKE.
type Between struct {
	Pos
	Operand, Low, High Expr
}

// In is IN with a list of values.
type In struct {
	Pos
	Operand Expr
	List    []Expr
}

// Quantified compares a value with ANY or ALL rows of a query. IN is = ANY.
type Quantified struct {
	Pos
	Operand  Expr
	Operator string
	All      bool
	Query    *Query
}

// Exists is EXISTS (query).
type Exists struct {
	Pos
	Query *Query
}

// Subquery is a query used as one value.
type Subquery struct {
	Pos
	Query *Query
}

// Case is CASE. Operand and Else may be nil.
type Case struct {
	Pos
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is one branch of a Case.
type When struct{ Condition, Result Expr }

// Cast is CAST, TRY_CAST, :: or a typed literal such as DATE '2020-01-01'.
type Cast struct {
	Pos
	Operand Expr
	Type    TypeName
	Try     bool
}

// Interval is INTERVAL count unit. Unit is in lower case and singular.
// INTERVAL '1 day' is a Cast.
type Interval struct {
	Pos
	Count Expr
	Unit  string
}

// Row is two or more values in parentheses.
type Row struct {
	Pos
	Values []Expr
}

// List is [a, b].
type List struct {
	Pos
	Values []Expr
}

// Struct is {name: value}.
type Struct struct {
	Pos
	Fields []Option
}

// Option is a named value: a named argument, a field or an option of COPY.
type Option struct {
	Name  Ident
	Value Expr
}

// Call is a call of a scalar, aggregate, window or table function.
type Call struct {
	Pos
	// Name is in lower case.
	Name string
	// Arguments is empty for count(*).
	Arguments   []Expr
	Options     []Option
	Distinct    bool
	IgnoreNulls bool
	OrderBy     []OrderItem
	Filter      Expr
	Over        *Window
}

// Window is what follows OVER. Base names a window of the WINDOW clause.
type Window struct {
	Pos
	Base        Ident
	PartitionBy []Expr
	OrderBy     []OrderItem
	Frame       *Frame
}

// FrameUnit is what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	Range FrameUnit = iota
	Rows
	Groups
)

// BoundKind is the kind of a frame's end. The kinds are in frame order.
type BoundKind uint8

// The kinds of bound.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// Bound is one end of a frame. Preceding and Following have an Offset.
type Bound struct {
	Kind   BoundKind
	Offset Expr
}

// Frame is ROWS, RANGE or GROUPS BETWEEN Start AND End.
type Frame struct {
	Pos
	Unit       FrameUnit
	Start, End Bound
	Exclusion  Exclusion
}

// Exclusion is what follows EXCLUDE in a frame.
type Exclusion uint8

// The exclusions.
const (
	ExcludeNoOthers Exclusion = iota
	ExcludeCurrentRow
	ExcludeGroup
	ExcludeTies
)

func (*Literal) isExpr()    {}
func (*Parameter) isExpr()  {}
func (*Column) isExpr()     {}
func (*Star) isExpr()       {}
func (*Default) isExpr()    {}
func (*Unary) isExpr()      {}
func (*Binary) isExpr()     {}
func (*Logical) isExpr()    {}
func (*IsNull) isExpr()     {}
func (*Between) isExpr()    {}
func (*In) isExpr()         {}
func (*Quantified) isExpr() {}
func (*Exists) isExpr()     {}
func (*Subquery) isExpr()   {}
func (*Case) isExpr()       {}
func (*Cast) isExpr()       {}
func (*Interval) isExpr()   {}
func (*Row) isExpr()        {}
func (*List) isExpr()       {}
func (*Struct) isExpr()     {}
func (*Call) isExpr()       {}
