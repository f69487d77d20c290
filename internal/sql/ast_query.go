package sql

// Query is a query with the clauses that apply to its whole result.
type Query struct {
	Pos
	With          []*CommonTable
	Recursive     bool
	Body          Body
	OrderBy       []OrderItem
	Limit, Offset Expr
}

// Materialization says whether a WITH query must be computed only once.
type Materialization uint8

// The choices of [NOT] MATERIALIZED.
const (
	MaterializeIfCheaper Materialization = iota
	Materialized
	NotMaterialized
)

// CommonTable is one query of a WITH clause.
type CommonTable struct {
	Alias
	Materialization Materialization
	Query           *Query
	// NamesItself is set if, under WITH RECURSIVE, Query has a table of this name.
	NamesItself bool
}

// NullOrder is NULLS FIRST or NULLS LAST.
type NullOrder uint8

// Where NULLs sort.
const (
	NullsDefault NullOrder = iota
	NullsFirst
	NullsLast
)

// OrderItem is one key of ORDER BY. For ORDER BY ALL, Expr is a Star.
type OrderItem struct {
	Expr       Expr
	Descending bool
	Nulls      NullOrder
}

// Body is a Select, Values, SetOperation or a Query in parentheses.
type Body interface {
	Node
	isBody()
}

// Select is one SELECT block.
type Select struct {
	Pos
	Distinct     bool
	DistinctOn   []Expr
	StraightJoin bool
	Items        []SelectItem
	// From is nil without a FROM clause. Commas are joins of kind CommaJoin.
	From       Table
	Where      Expr
	GroupBy    []Grouping
	GroupByAll bool
	Having     Expr
	Windows    []NamedWindow
	Qualify    Expr
}

// SelectItem is one entry of a select list.
type SelectItem struct {
	Expr  Expr
	Alias Ident
	// Text is the expression as it was written.
	Text string
}

// NamedWindow is one entry of a WINDOW clause.
type NamedWindow struct {
	Name   Ident
	Window *Window
}

// GroupingKind is the form of a Grouping.
type GroupingKind uint8

// The forms of grouping.
const (
	GroupKeys GroupingKind = iota
	Rollup
	Cube
	GroupingSets
)

// Grouping is one element of GROUP BY: Keys for GroupKeys, else Elements.
type Grouping struct {
	Pos
	Kind     GroupingKind
	Keys     []Expr
	Elements []Grouping
}

// Values is a VALUES list.
type Values struct {
	Pos
	Rows [][]Expr
}

// SetOperator is UNION, INTERSECT or EXCEPT.
type SetOperator string

// The set operators.
const (
	Union     SetOperator = "UNION"
	Intersect SetOperator = "INTERSECT"
	Except    SetOperator = "EXCEPT"
)

// SetOperation combines its inputs. Only a Union has more than two.
type SetOperation struct {
	Pos
	Operator SetOperator
	All      bool
	ByName   bool
	Inputs   []Body
}

// Table is an entry of FROM.
type Table interface {
	Node
	isTable()
}

// Alias renames a table and its first columns.
type Alias struct {
	Name    Ident
	Columns []Ident
}

// NamedTable is a table, view or WITH query.
type NamedTable struct {
	Pos
	Name  Ident
	Alias Alias
	// Qualified is set if the name has a schema, and so is not that of a WITH query.
	Qualified bool
}

// FileTable is FROM 'path'.
type FileTable struct {
	Pos
	Path  string
	Alias Alias
}

// FunctionTable is a call of a table function.
type FunctionTable struct {
	Pos
	Call  *Call
	Alias Alias
}

// DerivedTable is a query in FROM. It may refer to the tables before it, with
// or without the word LATERAL.
type DerivedTable struct {
	Pos
	Query *Query
	Alias Alias
}

// JoinKind is the kind of a Join.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	CommaJoin
	CrossJoin
	LeftJoin
	RightJoin
	FullJoin
	LeftSemiJoin
	LeftAntiJoin
	RightSemiJoin
	RightAntiJoin
)

// JoinHint asks for a way to distribute a join.
type JoinHint uint8

// The join hints.
const (
	NoHint JoinHint = iota
	Broadcast
	Shuffle
)

// Join joins two tables. It has at most one of Natural, On and Using.
type Join struct {
	Pos
	Kind        JoinKind
	Left, Right Table
	Natural     bool
	AsOf        bool
	Hint        JoinHint
	On          Expr
	Using       []Ident
}

func (*Query) isBody()        {}
func (*Select) isBody()       {}
func (*Values) isBody()       {}
func (*SetOperation) isBody() {}

func (*NamedTable) isTable()    {}
func (*FileTable) isTable()     {}
func (*FunctionTable) isTable() {}
func (*DerivedTable) isTable()  {}
func (*Join) isTable()          {}
