package fuzz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A kind is a family of SQL types that can stand in for one another.
type kind string

const (
	integer kind = "int"  // Small enough for arithmetic.
	extreme kind = "wide" // Integers at the edges of their types; only compared.
	decimal kind = "dec"
	float   kind = "float" // Multiples of a quarter, so that sums are exact.
	text    kind = "text"
	date    kind = "date"
	boolean kind = "bool"
	inexact kind = "inexact" // Depends on the order of summing; only ever output.
)

// exactKinds lists the kinds that may be compared, the common ones repeatedly.
var exactKinds = []kind{integer, integer, integer, integer, text, text, extreme, decimal, float, date, boolean}

// Every table has these columns, each with one of the listed types.
var tableColumns = []struct {
	name  string
	kind  kind
	types []string
}{
	{"i", integer, []string{"INTEGER", "INTEGER", "BIGINT", "SMALLINT"}},
	{"j", integer, []string{"INTEGER", "BIGINT", "TINYINT", "UINTEGER"}},
	{"w", extreme, []string{"BIGINT", "BIGINT", "INTEGER", "UBIGINT"}},
	{"d", decimal, []string{"DECIMAL(6,1)", "DECIMAL(9,2)", "DECIMAL(15,2)", "DECIMAL(24,3)"}},
	{"f", float, []string{"DOUBLE", "DOUBLE", "FLOAT"}},
	{"s", text, []string{"VARCHAR"}},
	{"u", text, []string{"VARCHAR"}},
	{"t", date, []string{"DATE", "DATE", "TIMESTAMP"}},
	{"b", boolean, []string{"BOOLEAN"}},
}

var extremes = map[string][]string{
	"INTEGER": {"0", "1", "-1", "127", "128", "-129", "255", "256", "32768", "65536", "2147483647", "-2147483648"},
	"BIGINT": {"0", "1", "-1", "255", "65536", "2147483647", "2147483648", "-2147483649", "4294967296",
		"9007199254740993", "9223372036854775807", "-9223372036854775808"},
	"UBIGINT": {"0", "1", "255", "4294967296", "9223372036854775807", "9223372036854775808", "18446744073709551615"},
}

var texts = []string{
	"", "a", "A", "ab", "abc", "b", "a b", " a ", "50%", "a_c", "é", "日本語", "twelve bytes", "thirteen byte",
	"thirteen bytf", "a common prefix, then one", "a common prefix, then two", "ñandú and other long birds",
}

// literal returns a constant of a kind that fits sqlType. Spread is roughly
// the number of different values to draw from.
func literal(random dice, k kind, sqlType string, spread int) string {
	n := random.IntN(spread)
	signed := n - spread/4
	switch k {
	case integer:
		if sqlType == "UINTEGER" {
			return strconv.Itoa(n)
		}
		return strconv.Itoa(signed)
	case extreme:
		return pick(random, extremes[sqlType]...)
	case decimal:
		return strconv.FormatFloat(float64(signed)/2, 'f', 1, 64)
	case text:
		return "'" + texts[n*7%len(texts)] + "'"
	case date:
		return fmt.Sprintf("DATE '%d-%02d-%02d'", 1968+n%3*26, 1+n%12, 28-n%5)
	case boolean:
		return pick(random, "true", "false")
	}
	if random.percent(10) {
		return "'" + pick(random, "NaN", "-0.0", "Infinity", "-Infinity") + "'::DOUBLE"
	}
	return fmt.Sprintf("(%g)::DOUBLE", float64(signed)/4)
}

type table struct {
	name     string
	columns  []string   // Each one's name and type.
	rows     [][]string // Literals.
	count    int        // How many further rows formulas give.
	formulas []string   // For each column, an expression of range.
	storage  string     // How Oribi gets the rows: "parquet", "registered", or "" to load them.
	hasStats bool
}

// manyRows is more than one batch.
const manyRows = 2500

func smallTables(random dice) []table {
	tables := make([]table, 5)
	for i := range tables {
		rows := pick(random, 0, 1, 3, 6, 6, 10, 10, 10, 10, 16, 16, 16, 16, 16, 24, 24, 24, 30, 30, 30)
		if i == 0 && random.percent(15) {
			rows = manyRows
		}
		tables[i] = randomTable(random, fmt.Sprint("t", i), rows)
	}
	return tables
}

func randomTable(random dice, name string, rows int) table {
	t := table{name: name, rows: make([][]string, rows), hasStats: random.percent(60)}
	for _, column := range tableColumns {
		sqlType := pick(random, column.types...)
		nulls, spread := pick(random, 0, 0, 0, 0, 10, 10, 10, 10, 25, 25, 25, 90), pick(random, 3, 6, 6, 8, 8, 12, 18, 100)
		unique := column.name == "i" && random.percent(40)
		if definition := column.name + " " + sqlType; (nulls == 0 || unique) && random.percent(50) {
			t.columns = append(t.columns, definition+" NOT NULL")
		} else {
			t.columns = append(t.columns, definition)
		}
		for row, rank := range random.Perm(rows) {
			value := literal(random, column.kind, sqlType, spread)
			if unique {
				value = strconv.Itoa(rank)
			} else if random.percent(nulls) {
				value = "NULL"
			}
			t.rows[row] = append(t.rows[row], value)
		}
	}
	return t
}

// without returns a copy of items that lacks the one at i, if there are any.
func without[T any](items []T, i int) []T {
	if len(items) == 0 {
		return nil
	}
	return slices.Concat(items[:i], items[i+1:])
}

// statements returns the SQL that makes the table.
func (t table) statements(withStats bool) []string {
	statements := []string{fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s)", t.name, strings.Join(t.columns, ", "))}
	if len(t.rows) > 0 {
		rows := make([]string, len(t.rows))
		for i, row := range t.rows {
			rows[i] = "(" + strings.Join(row, ", ") + ")"
		}
		statements = append(statements, fmt.Sprintf("INSERT INTO %s VALUES %s", t.name, strings.Join(rows, ", ")))
	}
	if t.count > 0 {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT %s FROM range(%d)", t.name, strings.Join(t.formulas, ", "), t.count))
	}
	if withStats {
		statements = append(statements, "COMPUTE STATS "+t.name)
	}
	return statements
}
