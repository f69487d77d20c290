package oribi

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// everyType has more rows than one row group of Parquet.
const everyType = `CREATE TABLE t AS SELECT range AS id, CASE WHEN range % 7 <> 3 THEN range END AS gaps, range % 3 = 0 AS flag,
	(range % 100)::TINYINT AS tiny, (range * 30000)::UINTEGER AS unsigned, 18446744073709551615::UBIGINT - range::UBIGINT AS huge,
	(range / 7)::DECIMAL(8,2) AS d8, (-range / 7)::DECIMAL(18,3) AS d18, (-range / 7)::DECIMAL(30,5) AS d30, (range / 3)::FLOAT AS single,
	CASE range WHEN 5 THEN 'nan'::DOUBLE WHEN 6 THEN '-inf'::DOUBLE ELSE range / 7 END AS double,
	CASE range % 5 WHEN 0 THEN '' WHEN 1 THEN NULL ELSE ' é,"\' || chr(10) || range || ' and more' END AS text, encode('é' || range) AS bytes,
	DATE '2020-01-01' + range::INT AS day, TIME '01:02:03.5' AS clock, TIMESTAMP '2020-01-01' + INTERVAL (range) SECOND AS moment,
	TIMESTAMPTZ '2020-01-01 00:00:00+02' AS instant, INTERVAL (range) DAY AS span FROM range(140000)`

const everyTypeOption = `, types = {'single': 'FLOAT', 'bytes': 'BINARY', 'span': 'INTERVAL'})`

func TestCopyReadsBackInOrder(t *testing.T) {
	db, _ := openFolder(t)
	must(t, db.Exec(t.Context(), everyType))
	for target, table := range map[string]string{
		"'t.parquet'": "'t.parquet'",
		"'zstd' (FORMAT parquet, COMPRESSION zstd)": "read_parquet('zstd')",
		"'t.arrow'":                            "'t.arrow'",
		"'t.arrows'":                           "read_arrow('t.arrows')",
		"'t.tsv'":                              "read_csv('t.tsv'" + everyTypeOption,
		"'t.csv.gz' (DELIMITER '|', NULL '5')": "read_csv('t.csv.gz', nullstr = '5'" + everyTypeOption,
		"'t.jsonl.zst'":                        "read_json('t.jsonl.zst'" + everyTypeOption,
	} {
		t.Run(target, func(t *testing.T) {
			// The bounds lie in different row groups, so wrong statistics would lose rows.
			rows := " WHERE id >= 130000 AND id < 135000 AND d30 < -1"
			source := "t"
			if strings.Contains(table, "types") { // Text has no row groups, and takes longer.
				source = "(SELECT * FROM t" + rows + " OR id < 10)"
			}
			must(t, db.Exec(t.Context(), fmt.Sprintf("COPY %s TO %s; CREATE OR REPLACE TABLE back AS SELECT * FROM %s%s OR id < 10", source, target, table, rows)))
			expect(t, db, "SELECT count(*) FROM (SELECT * FROM back INTERSECT SELECT * FROM t"+rows+" OR id < 10)", "5010")
			expect(t, db, "SELECT count(*) FROM "+table+rows+" AND text > ' '", "3000")
			expect(t, db, "SELECT count(*) FROM (SELECT id - lag(id) OVER () AS step FROM "+table+") WHERE step <= 0", "0")
		})
	}
}

func TestCopyOfNoRows(t *testing.T) {
	db, _ := openFolder(t)
	for _, name := range []string{"t.parquet", "t.arrow", "t.arrows", "t.csv", "t.csv.gz"} {
		must(t, db.Exec(t.Context(), fmt.Sprintf("COPY (SELECT 1 AS a, NULL AS b WHERE false) TO '%s'", name)))
		expect(t, db, fmt.Sprintf("SELECT count(a) + count(b) FROM '%s'", name), "0")
	}
}

func TestCopyIsWholeOrNothing(t *testing.T) {
	db, folder := openFolder(t, "old.csv", "a\n1\n")
	outside := t.TempDir()
	must(t, os.Symlink(outside, filepath.Join(folder, "link")))
	const failing = "(SELECT CASE WHEN range < 90000 THEN range::STRING ELSE 'x' END::INT FROM range(100000))"
	for statement, want := range map[string]string{
		failing + " TO 'old.csv'":                          "cannot cast",
		failing + " TO 'new.parquet'":                      "cannot cast",
		"(SELECT 1) TO '../t.csv'":                         "outside the directory",
		"(SELECT 1) TO 'link/t.csv'":                       `cannot write "link/t.csv"`,
		"(SELECT 1) TO 'link' (FORMAT csv)":                "a link",
		"(SELECT 1) TO 'missing/t.csv'":                    `cannot write "missing/t.csv"`,
		"(SELECT 1) TO 't.dat'":                            "FORMAT",
		"(SELECT 1) TO 't.parquet' (HEADER)":               `does not support the option "HEADER"`,
		"(SELECT INTERVAL '-1 day' AS i) TO 'new.parquet'": `column "i": an interval`,
	} {
		expectError(t, db.Exec(t.Context(), "COPY "+statement), want)
	}
	expectError(t, open(t, Options{}).Exec(t.Context(), "COPY (SELECT 1) TO 't.csv'"), "reaches no file")
	must(t, db.Exec(t.Context(), "EXPLAIN COPY (SELECT 1) TO 'new.csv'"))
	inside, _ := os.ReadDir(folder)
	if escaped, _ := os.ReadDir(outside); len(inside) != 2 || len(escaped) != 0 {
		t.Errorf("files were left behind: %v, %v", inside, escaped)
	}
	must(t, db.Exec(t.Context(), "COPY (SELECT a + 1 AS a FROM 'old.csv') TO 'old.csv'"))
	expect(t, db, "SELECT a FROM 'old.csv'", "2")
}

func TestArrowFilesUniteByName(t *testing.T) {
	db, _ := openFolder(t)
	must(t, db.Exec(t.Context(), `COPY (SELECT 1::TINYINT AS a, 0.5::FLOAT AS f, NULL AS s) TO '1.arrow';
		COPY (SELECT 'x' AS s, 2.5::DOUBLE AS f, 70000 AS A, true AS b) TO '2.arrow'; COPY (SELECT 'x' AS a) TO 'other.arrows'`))
	const want = "a INTEGER|f DOUBLE|s STRING|b BOOLEAN = 1|0.5|NULL|NULL / 70000|2.5|x|true"
	if got := tableText(t, db, "'*.arrow'"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	expectError(t, db.Exec(t.Context(), "SELECT * FROM read_arrow(['1.arrow', 'other.arrows'])"), `in Arrow file "1.arrow" but STRING in "other.arrows"`)
}

func TestDamagedArrowFileIsNamed(t *testing.T) {
	db, folder := openFolder(t)
	must(t, db.Exec(t.Context(), "COPY (SELECT range AS n, nullif(repeat('ab', range::INT), '') AS s FROM range(9)) TO 'whole.arrow'"))
	whole, err := os.ReadFile(filepath.Join(folder, "whole.arrow"))
	must(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 1500 {
		content, isCut := slices.Clone(whole), i%10 == 0
		if at := random.IntN(len(content)); isCut {
			content = content[:at]
		} else {
			content[at] ^= 1 << random.IntN(8)
		}
		must(t, os.WriteFile(filepath.Join(folder, "t.arrow"), content, 0o600))
		if err := db.Exec(t.Context(), "SELECT * FROM 't.arrow'"); (err != nil || isCut) && !strings.Contains(fmt.Sprint(err), `Arrow file "t.arrow"`) {
			t.Fatalf("round %d: %v", i, err)
		}
	}
}

func TestPublicArrowFiles(t *testing.T) {
	shared := os.Getenv("ORIBI_SHARED")
	if shared == "" {
		t.Skip("ORIBI_SHARED is not set")
	}
	folder := filepath.Join(shared, "data", "arrow")
	db := open(t, Options{Files: folder})
	streams, err := filepath.Glob(filepath.Join(folder, "*.stream"))
	must(t, err)
	for _, stream := range streams {
		name := strings.TrimSuffix(filepath.Base(stream), ".stream")
		asStream, err := queryText(t, db.conn, fmt.Sprintf("SELECT * FROM read_arrow('%s.stream')", name))
		if name == "generated_duration" || name == "generated_interval_mdn" {
			expectError(t, err, "out of range for INTERVAL")
			continue
		}
		must(t, err)
		asFile, err := queryText(t, db.conn, fmt.Sprintf("SELECT * FROM read_arrow('%s.arrow_file')", name))
		if must(t, err); !slices.EqualFunc(asStream, asFile, slices.Equal) {
			t.Errorf("%s: the stream and the file differ", name)
		}
	}
	expect(t, db, "SELECT min(f0) < 0 AND max(abs(f0)) < 10 AND typeof(min(f0)) = 'DECIMAL(3,2)' FROM read_arrow('generated_decimal32.stream')", "true")
}

func TestSpreadsheetKeepsTextAsText(t *testing.T) {
	db, folder := openFolder(t)
	must(t, db.Exec(t.Context(), `COPY (SELECT '=1+1' AS "=a", '007' AS b, 1234567890123456789 AS c, 12.50::DECIMAL(38,20) AS d,
		DATE '2024-01-31' AS e, TIMESTAMP '2024-01-31 13:05:00' AS f, NULL AS g, true AS h) TO 't.xlsx'`))
	book, err := excelize.OpenFile(filepath.Join(folder, "t.xlsx"))
	must(t, err)
	defer book.Close()
	rows, err := book.GetRows("Sheet1")
	if got := fmt.Sprint(rows); err != nil || got != "[[=a b c d e f g h] [=1+1 007 1234567890123456789 12.5 2024-01-31 2024-01-31 13:05:00  TRUE]]" {
		t.Errorf("got %s, %v", got, err)
	}
	for _, cell := range []string{"A1", "A2", "B2", "C2"} {
		if kind, err := book.GetCellType("Sheet1", cell); err != nil || kind != excelize.CellTypeInlineString {
			t.Errorf("%s is not text: %v, %v", cell, kind, err)
		}
	}
	expectError(t, db.Exec(t.Context(), "COPY (SELECT repeat('x', 40000) AS s) TO 't.xlsx'"), `column "s": a cell holds only`)
	expectError(t, db.Exec(t.Context(), "COPY (SELECT chr(1) AS s) TO 't.xlsx'"), "control characters")
	expectError(t, db.Exec(t.Context(), "SELECT * FROM 't.xlsx'"), "save it as CSV")
}
