package sql

// Statement is a *Query or one of the types in this file.
type Statement interface {
	Node
	isStatement()
}

// CreateTable has either Columns or a Query. With a Query, ColumnNames may
// rename its first columns.
type CreateTable struct {
	Pos
	Name        Ident
	OrReplace   bool
	IfNotExists bool
	Columns     []ColumnDefinition
	// PrimaryKey and Unique gather both column and table constraints.
	PrimaryKey  []Ident
	Unique      [][]Ident
	Query       *Query
	ColumnNames []Ident
}

// ColumnDefinition is one column of CreateTable. Default may be nil.
type ColumnDefinition struct {
	Name    Ident
	Type    TypeName
	NotNull bool
	Default Expr
}

// CreateView is CREATE VIEW. Columns may rename the query's first columns.
type CreateView struct {
	Pos
	Name        Ident
	OrReplace   bool
	IfNotExists bool
	Columns     []Ident
	Query       *Query
}

// Drop is DROP TABLE or DROP VIEW.
type Drop struct {
	Pos
	Name     Ident
	View     bool
	IfExists bool
}

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	Pos
	Name, Table Ident
	Columns     []Ident
	Unique      bool
	IfNotExists bool
}

// DropIndex is DROP INDEX.
type DropIndex struct {
	Pos
	Name     Ident
	IfExists bool
}

// Insert is INSERT. For VALUES, the query's body is a Values. For DEFAULT VALUES, Query is nil.
type Insert struct {
	Pos
	Table   Ident
	Columns []Ident
	ByName  bool
	Query   *Query
}

// Delete is DELETE. Where is nil for all rows, and so for TRUNCATE.
type Delete struct {
	Pos
	Table Ident
	Alias Ident
	Where Expr
}

// Update is UPDATE, which gives each of Columns the value at its place in Values. Where may be nil.
type Update struct {
	Pos
	Table   Ident
	Alias   Ident
	Columns []Ident
	Values  []Expr
	Where   Expr
}

// Copy is COPY ... TO. A table is given as a query of all its rows. An option
// without a value is true, and a bare word is a string.
type Copy struct {
	Pos
	Query   *Query
	Path    string
	Options []Option
}

// Set is SET name = value, or RESET name. Value is the text of a word, string
// or number with its unit.
type Set struct {
	Pos
	Name  Ident
	Value string
	Reset bool
}

// ExplainFormat is the form in which EXPLAIN prints a plan.
type ExplainFormat uint8

// The formats of EXPLAIN.
const (
	ExplainText ExplainFormat = iota
	ExplainJSON
	ExplainMermaid
)

// Explain is EXPLAIN of a Query, an Insert, an Update, a Delete, a Copy or a
// CreateTable with a query.
type Explain struct {
	Pos
	Verbose   bool
	Analyze   bool
	Format    ExplainFormat
	Statement Statement
}

// ComputeStats is COMPUTE STATS, or ANALYZE. An ANALYZE of all tables has no Table.
type ComputeStats struct {
	Pos
	Table Ident
}

// DropStats is DROP STATS.
type DropStats struct {
	Pos
	Table Ident
}

// ShowKind is what a Show lists.
type ShowKind uint8

// What SHOW can list.
const (
	ShowTables ShowKind = iota
	ShowTableStats
	ShowColumnStats
	ShowSettings // SHOW SETTINGS, or a bare SET
)

// Show is SHOW. The kinds that show statistics have a Table.
type Show struct {
	Pos
	Kind  ShowKind
	Table Ident
}

// Describe is DESCRIBE. It has a Table, or else a Query.
type Describe struct {
	Pos
	Table Ident
	Query *Query
}

func (*Query) isStatement()        {}
func (*CreateTable) isStatement()  {}
func (*CreateView) isStatement()   {}
func (*Drop) isStatement()         {}
func (*Insert) isStatement()       {}
func (*Delete) isStatement()       {}
func (*Copy) isStatement()         {}
func (*Set) isStatement()          {}
func (*Explain) isStatement()      {}
func (*ComputeStats) isStatement() {}
func (*DropStats) isStatement()    {}
func (*Show) isStatement()         {}
func (*Describe) isStatement()     {}
func (*CreateIndex) isStatement()  {}
func (*DropIndex) isStatement()    {}
func (*Update) isStatement()       {}
