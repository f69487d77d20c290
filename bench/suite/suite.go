// Package suite defines the benchmarks: their queries, and how DuckDB makes
// their data, which is kept as one Parquet file for each table.
package suite

import (
	"regexp"
	"strings"
)

// A Group is a set of queries that share tables. Groups run one after another
// and weigh the same in a suite's mean.
type Group struct {
	Name    string
	Tables  []Table
	Queries []Query
}

// A Table is a Parquet file that may not have been made yet.
type Table struct {
	Name string
	Path string
	// Select gives the rows. It is empty if the file is known to exist.
	Select string
}

// A Query is one benchmark. Both engines get the same text.
type Query struct {
	Name string
	SQL  string
	// Ordered says that the ORDER BY leaves no ties, so that the engines must
	// agree on the order of rows too.
	Ordered bool
	// Published is the official answer, if there is one; see answer.Parse.
	Published string
}

var word = regexp.MustCompile(`\w+`)

// Pick returns the part of the group whose queries keep accepts, with only the
// tables that those queries name.
func (g Group) Pick(keep func(name string) bool) Group {
	picked := Group{Name: g.Name}
	words := map[string]bool{}
	for _, query := range g.Queries {
		if keep(query.Name) {
			picked.Queries = append(picked.Queries, query)
			for _, name := range word.FindAllString(strings.ToLower(query.SQL), -1) {
				words[name] = true
			}
		}
	}
	for _, table := range g.Tables {
		if words[table.Name] {
			picked.Tables = append(picked.Tables, table)
		}
	}
	return picked
}
