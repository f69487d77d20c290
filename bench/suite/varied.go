package suite

import (
	"fmt"
	"path/filepath"
	"strings"
)

// otherParameters holds, for each TPC-H query, pairs of a validation parameter
// and another value that the specification allows in its place.
var otherParameters = map[string][]string{
	"1":  {"1998-09-02", "1998-08-14"},
	"2":  {"= 15", "= 37", "%BRASS", "%COPPER", "EUROPE", "ASIA"},
	"3":  {"BUILDING", "MACHINERY", "1995-03-15", "1995-03-27"},
	"4":  {"1993-07-01", "1996-02-01", "1993-10-01", "1996-05-01"},
	"5":  {"ASIA", "AFRICA", "1994-01-01", "1996-01-01", "1995-01-01", "1997-01-01"},
	"6":  {"1994-01-01", "1997-01-01", "1995-01-01", "1998-01-01", "0.05", "0.02", "0.07", "0.04", "< 24", "< 25"},
	"7":  {"FRANCE", "KENYA", "GERMANY", "JAPAN"},
	"8":  {"BRAZIL", "IRAN", "AMERICA", "MIDDLE EAST", "ECONOMY ANODIZED STEEL", "SMALL PLATED TIN"},
	"9":  {"green", "orchid"},
	"10": {"1993-10-01", "1994-06-01", "1994-01-01", "1994-09-01"},
	"11": {"GERMANY", "PERU"},
	"12": {"'MAIL'", "'RAIL'", "'SHIP'", "'FOB'", "1994-01-01", "1996-01-01", "1995-01-01", "1997-01-01"},
	"13": {"%special%requests%", "%pending%deposits%"},
	"14": {"1995-09-01", "1993-04-01", "1995-10-01", "1993-05-01"},
	"15": {"1996-01-01", "1994-07-01", "1996-04-01", "1994-10-01"},
	"16": {"Brand#45", "Brand#13", "MEDIUM POLISHED", "LARGE BRUSHED", "49, 14, 23, 45, 19, 3, 36, 9", "2, 7, 16, 21, 28, 33, 41, 50"},
	"17": {"Brand#23", "Brand#52", "MED BOX", "JUMBO CAN"},
	"18": {"> 300", "> 313"},
	"19": {"Brand#12", "Brand#41", "Brand#23", "Brand#15", "Brand#34", "Brand#53"},
	"20": {"forest", "lemon", "1994-01-01", "1996-01-01", "1995-01-01", "1997-01-01", "CANADA", "INDIA"},
	"21": {"SAUDI ARABIA", "VIETNAM"},
	"22": {"'13'", "'11'", "'31'", "'34'", "'23'", "'20'", "'29'", "'25'", "'18'", "'15'"},
}

// Varied returns TPC-H with other parameters and with each table's rows shuffled,
// so that nothing is gained from the generator's order or the usual constants.
func Varied(tpch Group) Group {
	varied := Group{Name: tpch.Name}
	for _, table := range tpch.Tables {
		varied.Tables = append(varied.Tables, Table{
			Name: table.Name,
			Path: filepath.Join(filepath.Dir(table.Path)+"-shuffled", filepath.Base(table.Path)),
			Select: fmt.Sprintf("SELECT * EXCLUDE file_row_number FROM read_parquet(%s, file_row_number = true) ORDER BY hash(file_row_number)",
				quote(table.Path)),
		})
	}
	for _, query := range tpch.Queries {
		varied.Queries = append(varied.Queries, Query{Name: query.Name, SQL: strings.NewReplacer(otherParameters[query.Name]...).Replace(query.SQL)})
	}
	return varied
}
