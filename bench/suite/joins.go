package suite

import (
	"fmt"
	"path/filepath"
	"strings"
)

// The join suite runs the same cases on four types of key. A key is a function
// of an id. Probe tables draw ids at random from a domain; a build table holds
// a random share of that domain in random order, which sets the match rate.

const (
	probeRows      = 6 << 20
	largeProbeRows = 20 << 20
)

// A domain is the range of ids that one key of a probe table draws from.
type domain struct {
	column      string
	ids         int
	longStrings bool // String keys have over 20 bytes, not under 10.
	skewed      bool // An id's frequency is inverse to its rank.
}

var (
	tiny   = domain{column: "tiny", ids: 1 << 10, longStrings: true}
	small  = domain{column: "small", ids: 1 << 16}
	medium = domain{column: "medium", ids: 1 << 20, longStrings: true}
	skewed = domain{column: "skewed", ids: 1 << 20, longStrings: true, skewed: true}
	large  = domain{column: "large", ids: 1 << 24}
)

// A build is a table for the small side of a join.
type build struct {
	name   string
	domain domain
	oneIn  int // It holds one in so many of the domain's ids,
	copies int // each so many times.
	wide   bool
}

var builds = []build{
	{"all_1k", tiny, 1, 1, false},
	{"all_64k", small, 1, 1, false},
	{"all_1m", medium, 1, 1, true},
	{"all_16m", large, 1, 1, false},
	{"half_32k", small, 2, 1, false},
	{"half_512k", medium, 2, 1, false},
	{"few_64k", medium, 16, 1, false},
	{"few_1m", large, 16, 1, false},
	{"repeated_256k", small, 1, 4, false},
}

// A keyType turns an id into the columns of a key.
type keyType struct {
	name    string
	columns func(id string, d domain) []string
}

var keyTypes = []keyType{
	{"dense", func(id string, _ domain) []string { return []string{id + "::INTEGER"} }},
	{"sparse", func(id string, _ domain) []string { return []string{"(hash(" + id + ") >> 1)::BIGINT"} }},
	{"string", func(id string, d domain) []string {
		if d.longStrings {
			return []string{"'customer-' || (hash(" + id + ") >> 16)"}
		}
		return []string{"'k' || (" + id + " * 7919 % 99999989)"}
	}},
	{"pair", func(id string, _ domain) []string {
		return []string{
			"(" + id + " // 16)::INTEGER",
			"(" + id + " % 16 * 6007 + hash(" + id + " // 16) % 6007)::INTEGER",
		}
	}},
}

// Joins returns one group for each type of key, with data below folder. Scale
// multiplies the rows of every table but the smallest.
func Joins(folder string, scale float64) []Group {
	var groups []Group
	for _, key := range keyTypes {
		s := joinSuite{key, scale, filepath.Join(folder, fmt.Sprintf("joins-sf%g", scale), key.name)}
		tables := []Table{
			s.probeTable("probe", probeRows, tiny, small, medium, skewed),
			s.probeTable("large_probe", largeProbeRows, large),
		}
		for _, b := range builds {
			tables = append(tables, s.buildTable(b))
		}
		groups = append(groups, Group{Name: key.name, Tables: tables, Queries: s.queries()})
	}
	return groups
}

type joinSuite struct {
	key    keyType
	scale  float64
	folder string
}

func (s joinSuite) queries() []Query {
	const (
		both  = "count(*), sum(p.v + b.v)"
		outer = "count(*), sum(p.v), sum(b.v)"
		probe = "count(*), sum(p.v)"
		wide  = "count(*), sum(p.v + b.v), sum(b.w1 + b.w2), sum(b.w3 - b.w4), sum(b.price), max(b.label)"
	)
	cases := []struct{ name, outputs, from string }{
		{"build-1k", both, "probe p JOIN all_1k b" + s.on("b", tiny)},
		{"build-64k", both, "probe p JOIN all_64k b" + s.on("b", small)},
		{"build-1m", both, "probe p JOIN all_1m b" + s.on("b", medium)},
		{"build-16m", both, "large_probe p JOIN all_16m b" + s.on("b", large)},
		{"match-6%-64k", both, "probe p JOIN few_64k b" + s.on("b", medium)},
		{"match-6%-1m", both, "large_probe p JOIN few_1m b" + s.on("b", large)},
		{"duplicates", both, "probe p JOIN repeated_256k b" + s.on("b", small)},
		{"skew", both, "probe p JOIN all_1m b" + s.on("b", skewed)},
		{"wide-payload", wide, "probe p JOIN all_1m b" + s.on("b", medium)},
		{"left", outer, "probe p LEFT JOIN half_512k b" + s.on("b", medium)},
		{"full", outer, "probe p FULL JOIN half_32k b" + s.on("b", small)},
		{"semi", probe, "probe p SEMI JOIN half_512k b" + s.on("b", medium)},
		{"anti", probe, "probe p ANTI JOIN half_32k b" + s.on("b", small)},
		{"star", "count(*), sum(p.v + a.v + b.v + c.v)", "probe p JOIN all_1k a" + s.on("a", tiny) +
			" JOIN all_64k b" + s.on("b", small) + " JOIN half_512k c" + s.on("c", medium)},
		{"star-filtered", "a.v % 10, count(*), sum(p.v + b.v + c.v)", "probe p JOIN all_1k a" + s.on("a", tiny) +
			" JOIN all_64k b" + s.on("b", small) + " JOIN all_1m c" + s.on("c", medium) +
			" WHERE a.v < 500 AND b.v < 200 AND c.v < 250 GROUP BY 1"},
	}
	queries := make([]Query, len(cases))
	for i, c := range cases {
		queries[i] = Query{Name: s.key.name + "/" + c.name, SQL: "SELECT " + c.outputs + " FROM " + c.from}
	}
	return queries
}

func (s joinSuite) on(alias string, d domain) string {
	var equalities []string
	for i := range s.key.columns("id", d) {
		equalities = append(equalities, fmt.Sprintf("p.%s%d = %s.k%d", d.column, i, alias, i))
	}
	return " ON " + strings.Join(equalities, " AND ")
}

func (s joinSuite) probeTable(name string, rows int, domains ...domain) Table {
	var ids, columns []string
	for _, d := range domains {
		random, size := fmt.Sprintf("hash(hash(range, '%s'))", d.column), s.scaled(d.ids)
		id := fmt.Sprintf("%s %% %d", random, size)
		if d.skewed {
			// The multiplication spreads the frequent ids over the domain.
			id = fmt.Sprintf("floor(pow(%d, %s / pow(2, 64)))::BIGINT * 1000003 %% %d", size, random, size)
		}
		ids = append(ids, fmt.Sprintf("(%s)::BIGINT AS %s", id, d.column))
		columns = append(columns, s.keyColumns(d.column, d.column, d)...)
	}
	return s.table(name, fmt.Sprintf("SELECT %s, (hash(range) %% 1000)::INTEGER AS v FROM (SELECT range, %s FROM range(%d))",
		strings.Join(columns, ", "), strings.Join(ids, ", "), s.scaled(rows)))
}

func (s joinSuite) buildTable(b build) Table {
	columns := append(s.keyColumns("k", "id", b.domain), "(hash(hash(range, 'v')) % 1000)::INTEGER AS v")
	if b.wide {
		for _, name := range []string{"w1", "w2", "w3", "w4"} {
			columns = append(columns, fmt.Sprintf("(hash(hash(range, '%s')) >> 30)::BIGINT AS %s", name, name))
		}
		columns = append(columns, "hash(hash(range, 'price')) % 100000 / 8 AS price", "'label-' || hash(range) AS label")
	}
	return s.table(b.name, fmt.Sprintf(
		"SELECT %s FROM (SELECT range, range // %d AS id FROM range(%d)) WHERE hash(hash(id, 'keep')) %% %d = 0 ORDER BY hash(hash(range, 'order'))",
		strings.Join(columns, ", "), b.copies, s.scaled(b.domain.ids)*b.copies, b.oneIn))
}

func (s joinSuite) keyColumns(prefix, id string, d domain) []string {
	columns := s.key.columns(id, d)
	for i, column := range columns {
		columns[i] = fmt.Sprintf("%s AS %s%d", column, prefix, i)
	}
	return columns
}

func (s joinSuite) scaled(rows int) int {
	if rows <= tiny.ids {
		return rows
	}
	return max(tiny.ids, int(float64(rows)*s.scale))
}

func (s joinSuite) table(name, query string) Table {
	return Table{Name: name, Path: filepath.Join(s.folder, name+".parquet"), Select: query}
}
