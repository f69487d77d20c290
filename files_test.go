package oribi

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

// openFolder opens a database over a new folder that holds files, which are given as name, content, name, ...
func openFolder(t *testing.T, files ...string) (*DB, string) {
	folder := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		must(t, os.WriteFile(filepath.Join(folder, files[i]), []byte(files[i+1]), 0o600))
	}
	return open(t, Options{Files: folder, Threads: 3}), folder
}

// tableText returns the names, types and rows of a table, or its error.
func tableText(t *testing.T, db *DB, table string) string {
	t.Helper()
	columns, err := queryText(t, db.conn, "DESCRIBE SELECT * FROM "+table)
	if err != nil {
		return err.Error()
	}
	rows, err := queryText(t, db.conn, "SELECT * FROM "+table)
	if err != nil {
		return err.Error()
	}
	var heads, lines []string
	for _, column := range columns {
		heads = append(heads, column[0]+" "+column[1])
	}
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	return strings.Join(heads, "|") + " = " + strings.Join(lines, " / ")
}

// A fileCase wants the tableText of a file, or else a part of an error, after "error: ".
type fileCase struct{ name, content, options, want string }

func checkFiles(t *testing.T, function string, cases []fileCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			db, _ := openFolder(t, "t", c.content)
			got := tableText(t, db, fmt.Sprintf("%s('t'%s)", function, c.options))
			if part, isError := strings.CutPrefix(c.want, "error: "); isError && !strings.Contains(got, part) || !isError && got != c.want {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const want = "id BIGINT|name STRING|amount DECIMAL(18,2)|day DATE = 1|Zoë|1234.50|2024-01-31 / 2|a b|NULL|2024-03-04"
	const clean = "id,name,amount,day\n1,Zoë,1234.50,2024-01-31\n2,a b,,2024-03-04\n"
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	checkFiles(t, "read_csv", []fileCase{
		{"clean", clean, "", want},
		{"BOM and CRLF", "\ufeff" + with("\n", "\r\n"), "", want},
		{"CR", with("\n", "\r"), "", want},
		{"no last line end", strings.TrimSpace(clean), "", want},
		{"tabs", with(",", "\t"), "", want},
		{"decimal commas", with(",", ";", "1234.50", "1.234,50"), "", want},
		{"thousands", with("1234.50", `"1,234.50"`), "", want},
		{"sep line", "sep=;\n" + with(",", ";"), "", want},
		{"title", "Sales, by day\n" + clean, "", want},
		{"padded title", "Sales,,,\n,,,\n" + clean, "", want},
		{"skip", "a,b,c,d\n\"\n" + clean, ", skip = 2", want},
		{"empty rows", with("\n", "\n\n,,,\n  \n"), "", want},
		{"trailing delimiters", with("\n", ",\n"), "", want},
		{"spaces after delimiters", with(",", ", "), "", want},
		{"spaces, and quotes without", with(",a b", `,"a b"`, ",", ", "), "", want},
		{"all quoted", `"` + strings.TrimSuffix(with(",", `","`, "\n", "\"\n\""), `"`), "", want},
		{"NA", with(",,", ",NA,"), "", want},
		{"nullstr", with(",,", ",-,"), ", nullstr = '-'", want},
		{"day first", with("2024-01-31", "31/01/2024", "2024-03-04", "04/03/2024"), "", want},
		{"month first", with("2024-01-31", "1/31/2024", "2024-03-04", "3/4/2024"), "", want},
		{"month names", with("2024-01-31", "31 Jan 2024", "2024-03-04", `"March 4, 2024"`), "", want},
		{"dateformat", with("-", ""), ", dateformat = '%Y%m%d'", want},
		{"encoding", with("ë", "\xeb"), ", encoding = 'windows-1252'", want},
		{"no encoding", with("ë", "\xeb"), "", `error: CSV file "t": line 2: the text is not UTF-8; set the option encoding`},
		{"UTF-16", "\xff\xfea\x00\n\x001\x00", ", encoding = 'utf-16'", "a BIGINT = 1"},
	})
}

func TestCSVLosesNothing(t *testing.T) {
	checkFiles(t, "read_csv", []fileCase{
		{"codes", "a,b,c\n007,+4915112345,NA\n1,1,x\n", "", "a STRING|b STRING|c STRING = 007|+4915112345|NA / 1|1|x"},
		{"long ids", "a,b\n12345678901234567890,-9223372036854775808\n", "", "a DECIMAL(38,0)|b BIGINT = 12345678901234567890|-9223372036854775808"},
		{"floats", "a,b,c\n1e3,0.30000000000000004,1e3\n-inf,0.5,9007199254740993\n", "", "a DOUBLE|b DOUBLE|c STRING = 1000.0|0.30000000000000004|1e3 / -inf|0.5|9007199254740993"},
		{"quotes", "a,b\n\"x\"\"\r\ny,\",5\" disk\n\"\", z \n", "", "a STRING|b STRING = x\"\r\ny,|5\" disk / | z "},
		{"escape", "a,b\n\"x\\\"\\\\\",1\n", `, escape = '\'`, `a STRING|b BIGINT = x"\|1`},
		{"no quoting", "a\tb\n\"x\t1\n", ", quote = ''", `a STRING|b BIGINT = "x|1`},
		{"one column", "a\r\n1\r\n\r\n2\r\n", "", "a BIGINT = 1 / NULL / 2"},
		{"no header", "1,x\n2,y\n", "", "column0 BIGINT|column1 STRING = 1|x / 2|y"},
		{"no title", "1,,\n\n2,a,b\n", "", "column0 BIGINT|column1 STRING|column2 STRING = 1|NULL|NULL / 2|a|b"},
		{"only blank lines in the head", strings.Repeat("\n", 200) + "a\n", "", "error: line 201"},
		{"only a header", "a,A\n", "", "a STRING|A_1 STRING = "},
		{"kept empty rows", "a,b\n,\n1,2\n", ", keep_empty_rows = true", "a BIGINT|b BIGINT = NULL|NULL / 1|2"},
		{"times", "a,b,c,d\n2024-01-31T13:05:00+02:00,1/31/2024 1:05 PM,09:30,TRUE\n", "", "a TIMESTAMP WITH TIME ZONE|b TIMESTAMP|c TIME|d BOOLEAN = 2024-01-31 11:05:00+00|2024-01-31 13:05:00|09:30:00|true"},
		{"no such day", "a\n2023-02-28\n2023-02-29\n", "", "a STRING = 2023-02-28 / 2023-02-29"},
		{"ambiguous date", "a\n03/03/2025\n03/04/2025\n", "", `error: line 3, column "a": "03/04/2025" may have the day or the month first; set the option date_order`},
		{"date_order", "a\n03/04/2025\n", ", date_order = 'mdy'", "a DATE = 2025-03-04"},
		{"ambiguous number", "a;b\n1.234;1\n", "", "error: set the option decimal_separator"},
		{"settled by a neighbour", "a;b\n1.234;1,5\n", "", "a BIGINT|b DECIMAL(18,1) = 1234|1.5"},
		{"decimal_separator", "a;b\n1.234;1\n", ", decimal_separator = '.'", "a DECIMAL(18,3)|b BIGINT = 1.234|1"},
		{"columns", "007,y\n", ", header = false, columns = {'n': 'SMALLINT', 'b': 'BOOLEAN'}", "n SMALLINT|b BOOLEAN = 7|true"},
		{"misfit", "a,b\n1,\"x\ny\"\n300,z\n", ", types = {'a': 'TINYINT'}", `error: line 4, column "a": "300" is not a value of type TINYINT`},
		{"no rounding", "a\n1.50\n1.55\n", ", types = {'a': 'DECIMAL(4,1)'}", `error: line 3, column "a": "1.55"`},
		{"short row", "a,b\n1,2\n3\n4,5\n", "", "error: line 3: expected 2 columns, but found 1"},
		{"null_padding", "a,b\n1,2\n3\n", ", null_padding = true", "a BIGINT|b BIGINT = 1|2 / 3|NULL"},
		{"long row", "a,b\n1,2\n3,4,5\n", "", "error: line 3: expected 2 columns, but found 3"},
		{"open quote", "a,b\n1,\"x\n2,y\n", "", "error: line 2: a quote is not closed"},
		{"empty", "", "", "error: it is empty"},
		{"unknown option", "a\n", ", heder = true", "error: did you mean header?"},
		{"unknown column", "a\n", ", types = {'b': 'INT'}", `error: the column "b"`},
	})
}

func TestJSONLines(t *testing.T) {
	checkFiles(t, "read_json", []fileCase{
		{"keys in any order", "\ufeff{\"a\": 1, \"b\": \"\\u00e9\\n\"}\r\n\r\n{\"c\":true,\"b\":\"NA\",\"a\":2.5}\n{}", "", "a DECIMAL(18,1)|b STRING|c BOOLEAN = 1.0|é\n|NULL / 2.5|NA|true / NULL|NULL|NULL"},
		{"strings stay strings", `{"a":"1","b":"","c":"2024-01-31","d":null}`, "", "a STRING|b STRING|c DATE|d STRING = 1||2024-01-31|NULL"},
		{"nested", `{"a":[1,{"b":"]"}],"id":12345678901234567890}`, "", `a STRING|id DECIMAL(38,0) = [1,{"b":"]"}]|12345678901234567890`},
		{"types", `{"a":"12"}`, ", types = {'a': 'INTEGER'}", "a INTEGER = 12"},
		{"cut short", "{\"a\":1}\n{\"a\":", "", `error: JSON Lines file "t": line 2: expected a value`},
		{"bad word", `{"a":nope}`, "", "error: line 1: expected a value"},
		{"bad nesting", `{"a":[1,}}`, "", "error: line 1: expected a value"},
		{"array", `[{"a":1}]`, "", "error: one whole object on each line"},
		{"repeated key", `{"a":1,"a":2}`, "", `error: the key "a" comes twice`},
	})
}

func TestTextFilesUniteByName(t *testing.T) {
	db, _ := openFolder(t, "1.csv", "a,d\n1,03/04/2025\n", "2.csv", "b;D;A\nx;25/12/2025;2,5\n", "3.csv", "")
	const want = "a DECIMAL(18,1)|d DATE|b STRING = 1.0|2025-04-03|NULL / 2.5|2025-12-25|x"
	if got := tableText(t, db, "'*.csv'"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLateValueWidensItsColumn(t *testing.T) {
	var text, zipped bytes.Buffer
	text.WriteString("n,note\n")
	for n := range 100_000 {
		fmt.Fprintf(&text, "%d,\"line\n%d\"\n", n, n)
	}
	text.WriteString("0.5,last\n")
	zipper := gzip.NewWriter(&zipped)
	_, err := zipper.Write(text.Bytes())
	must(t, err)
	must(t, zipper.Close())
	db, _ := openFolder(t, "t.csv", text.String(), "t.csv.gz", zipped.String(), "t.csv.zst", string(zstd.EncodeTo(nil, text.Bytes())),
		"cut.csv.gz", zipped.String()[:zipped.Len()/2])
	for _, name := range []string{"t.csv", "t.csv.gz", "t.csv.zst"} {
		expect(t, db, fmt.Sprintf("SELECT sum(n) FROM '%s' WHERE note = 'last' OR note = 'line' || chr(10) || n::INT", name), "4999950000.5")
		expectError(t, db.Exec(t.Context(), fmt.Sprintf("SELECT n FROM read_csv('%s', types = {'n': 'INT'})", name)), `line 200002, column "n"`)
	}
	expectError(t, db.Exec(t.Context(), "SELECT count(*) FROM 'cut.csv.gz'"), `"cut.csv.gz": it is cut short`)
}

func TestRewrittenTextFileIsSurveyedAgain(t *testing.T) {
	db, folder := openFolder(t)
	path := filepath.Join(folder, "t.csv")
	for i, value := range []string{"12", "ab", "34"} {
		must(t, os.WriteFile(path, []byte("a\n"+value), 0o600))
		must(t, os.Chtimes(path, time.Time{}, time.Unix(int64(1000+i), 0)))
		expect(t, db, "SELECT a FROM 't.csv'", value)
		expect(t, db, "SELECT a FROM 't.csv'", value)
	}
}
