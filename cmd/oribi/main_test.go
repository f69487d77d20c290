package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oribi-db/oribi"
)

const awkward = `SELECT * FROM (VALUES (1.50, 'a,"b"|<c>', 'nan'::DOUBLE), (NULL, '', 2), (-3, 'x' || chr(27) || chr(10), NULL)) t(n, s, f)`

func TestFormats(t *testing.T) {
	for format, want := range map[string]string{
		"csv": "n,s,f\n1.50,\"a,\"\"b\"\"|<c>\",nan\n,\"\",2.0\n-3.00,\"x\x1b\n\",\n",
		"json": `[{"n":1.50,"s":"a,\"b\"|\u003cc\u003e","f":"nan"},
{"n":null,"s":"","f":2.0},
{"n":-3.00,"s":"x\u001b\n","f":null}]
`,
		"markdown": `| n | s | f |
|--:|---|--:|
| 1.50 | a,"b"\|\<c\> | nan |
| NULL |  | 2.0 |
| -3.00 | x\\u001b\\n | NULL |

`,
		"table": `┌───────┬───────────┬──────┐
│ n     │ s         │ f    │
├───────┼───────────┼──────┤
│  1.50 │ a,"b"|<c> │  nan │
│  NULL │           │  2.0 │
│ -3.00 │ x\u001b\n │ NULL │
└───────┴───────────┴──────┘
3 rows
`,
	} {
		var out strings.Builder
		if err := (flags{Format: format, Commands: []string{awkward}}).run(t.Context(), nil, &out); err != nil {
			t.Fatal(err)
		}
		if out.String() != want {
			t.Errorf("%s: got\n%s\nwant\n%s", format, &out, want)
		}
	}
}

func TestJSONKeepsColumnsOfOneName(t *testing.T) {
	var out strings.Builder
	if err := (flags{Format: "json", Commands: []string{"SELECT 1 AS a, 2 AS a_1, 3 AS a, 4 AS a"}}).run(t.Context(), nil, &out); err != nil {
		t.Fatal(err)
	}
	if want := `[{"a":1,"a_1":2,"a_2":3,"a_3":4}]` + "\n"; out.String() != want {
		t.Errorf("got %s, want %s", &out, want)
	}
}

func TestNoControlCharacterReachesATerminal(t *testing.T) {
	db, err := oribi.Open(oribi.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const controls = "\x1b\r\x07\x7f\u009b\u202e"
	const query = `SELECT '` + controls + `' AS "` + controls + `"`
	for name, format := range formats {
		var out strings.Builder
		c := client{conn: db.Connect(), out: newOutput(&out, true), format: format}
		if err := c.runScript(t.Context(), query+"; EXPLAIN FROM ("+query+") ORDER BY 1"); err != nil {
			t.Fatal(err)
		}
		printError(&out, c.runScript(t.Context(), "SELECT '"+controls+"'::INTEGER"))
		if strings.ContainsAny(out.String(), controls) {
			t.Errorf("%s: %q", name, &out)
		}
	}
}

func TestScriptStopsAtItsFirstError(t *testing.T) {
	var out strings.Builder
	err := flags{Format: "csv"}.run(t.Context(), strings.NewReader("\ufeffSELECT 1 AS a;\nSELEC 2;\nSELECT 3"), &out)
	if err == nil || !strings.HasPrefix(err.Error(), "standard input: line 2, column 1") || out.String() != "a\n1\n" {
		t.Errorf("got %q and %v", &out, err)
	}
}

func TestExampleRuns(t *testing.T) {
	if err := (flags{Format: "table", Scripts: []string{"../../examples/joins.sql"}}).run(t.Context(), nil, io.Discard); err != nil {
		t.Error(err)
	}
}

func TestArticle(t *testing.T) {
	shared := os.Getenv("ORIBI_SHARED")
	if shared == "" {
		t.Skip("ORIBI_SHARED is not set")
	}
	text, err := os.ReadFile(filepath.Join(shared, "article", "plan.txt"))
	if err != nil {
		t.Fatal(err)
	}
	_, plan, _ := strings.Cut(string(text), "\nPLAN-ROOT SINK")
	var out strings.Builder
	if err := (flags{Format: "csv", Scripts: []string{filepath.Join(shared, "article", "example.sql")}}).run(t.Context(), nil, &out); err != nil {
		t.Fatal(err)
	}
	_, rows, found := strings.Cut(out.String(), "\nPLAN-ROOT SINK"+plan)
	if !found || !strings.HasPrefix(rows, "id,name,id,age,id,sex\n") || strings.Count(rows, "\n") != 5 {
		t.Errorf("got\n%s\nwant four rows after this plan:%s", &out, plan)
	}
}
