package textfile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// readAll returns the cells of a file of text, row by row, with "NULL" for NULL.
func readAll(t *testing.T, content string, syntax Syntax) (cells []string, err error) {
	host := Host{
		Files: fstest.MapFS{"t": {Data: []byte(content)}}, Cache: &Cache{},
		Instance: pipeline.NewInstance(t.Context(), pipeline.Config{Pool: pipeline.NewPool(3), Threads: 3}),
	}
	err = host.Instance.Run(func() error {
		table, err := Open(host, Options{Syntax: syntax, AllText: true}, "t")
		if err != nil {
			return err
		}
		cells, err = readTable(table)
		return err
	})
	return cells, err
}

func readTable(table *Table) (cells []string, err error) {
	fields := make([]int, len(table.Fields()))
	for i := range fields {
		fields[i] = i
	}
	reader := table.NewReader(fields, nil)
	defer reader.Close()
	for morsel := range table.Morsels() {
		if err := reader.Seek(morsel); err != nil {
			return nil, err
		}
		for n, _ := reader.Next(1); n > 0; n, _ = reader.Next(1) {
			for column := range fields {
				loader, err := reader.Column(column, nil)
				if err != nil {
					return nil, err
				}
				var v vector.Vector
				if loader.Load(&v, nil); v.IsNull(0) {
					cells = append(cells, "NULL")
				} else {
					cells = append(cells, v.Value(0).Bytes)
				}
			}
		}
	}
	return cells, nil
}

func randomText(random *rand.Rand, pieces ...string) (text string) {
	for range random.IntN(1 << random.IntN(7)) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func TestBlocksMayEndAnywhere(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		width, lineEnd := 1+random.IntN(3), []string{"\n", "\r\n", "\r"}[random.IntN(3)]
		var want []string
		var csv, lines strings.Builder
		for range 1 + random.IntN(30) {
			var cells, members []string
			for column := range width {
				value := randomText(random, "a", "é", ",", `"`, "\n", "\r", " ", `\`)
				encoded, _ := json.Marshal(value)
				cell := value
				if value == "" {
					value, encoded = "NULL", []byte("null")
				} else if strings.ContainsAny(value, ",\r\n") || strings.HasPrefix(strings.TrimSpace(value), `"`) || random.IntN(3) == 0 {
					cell = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
				}
				want, cells, members = append(want, value), append(cells, cell), append(members, fmt.Sprintf(`"%d":%s`, column, encoded))
			}
			csv.WriteString(strings.Join(cells, ",") + lineEnd)
			lines.WriteString("{" + strings.Join(members, ",") + "}" + lineEnd)
		}
		syntax := Syntax{Delimiter: ',', Header: Yes, HasSkip: true, Trim: No, KeepEmptyRows: true, blockSize: 1 + random.IntN(200)}
		header := "a,b,c"[:2*width-1] + lineEnd
		for _, content := range []string{header + csv.String(), lines.String()} {
			if syntax.Format = CSV; content[0] == '{' {
				syntax.Format = JSON
			}
			if got, err := readAll(t, content, syntax); err != nil || !slices.Equal(got, want) {
				t.Fatalf("%q in blocks of %d:\ngot  %q, %v\nwant %q", content, syntax.blockSize, got, err, want)
			}
		}
	}
}

func TestAnyTextIsReadOrRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range 4000 {
		syntax := Syntax{Format: CSV, NullPadding: i%4 == 0, blockSize: 1 + random.IntN(40)}
		content := randomText(random, "a", "1", ".", "-", ",", ",", ";", `"`, "\n", "\n", "\r", " ", "2024-01-02", ":")
		if i%2 == 1 {
			syntax.Format, content = JSON, `{"a":`+randomText(random, "1", `"`, `\`, `\u`, "}\n{", `"b":`, ",", "[", "]", "}", "null")
		}
		if _, err := readAll(t, content, syntax); err != nil && !strings.HasPrefix(err.Error(), "cannot read") {
			t.Fatalf("%q: %v", content, err)
		}
	}
}
