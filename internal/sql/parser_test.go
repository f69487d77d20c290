package sql

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"

	"github.com/cockroachdb/datadriven"
)

// describe prints a tree without its positions and zero fields.
func describe(value reflect.Value) string {
	switch node := value.Interface().(type) {
	case Ident:
		return node.Name
	case *Column:
		return strings.TrimPrefix(node.Table.Name+"."+node.Name.Name, ".")
	case *Literal:
		return fmt.Sprintf([]string{"NULL%s", "%s", "%s", "%q", "x%q"}[node.Kind], node.Text)
	case *Binary:
		return "(" + describe(reflect.ValueOf(node.Left)) + " " + node.Operator + " " + describe(reflect.ValueOf(node.Right)) + ")"
	}
	var parts []string
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		return describe(value.Elem())
	case reflect.Slice:
		for i := range value.Len() {
			parts = append(parts, describe(value.Index(i)))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, content := range value.Fields() {
			if field.Name != "Pos" && field.Name != "Text" && !content.IsZero() {
				parts = append(parts, field.Name+":"+describe(content))
			}
		}
		return value.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	default:
		return fmt.Sprint(value.Interface())
	}
}

// TestParse parses each line of a case by itself, as an expression or a statement.
func TestParse(t *testing.T) {
	datadriven.Walk(t, "testdata", func(t *testing.T, path string) {
		datadriven.RunTest(t, path, func(_ *testing.T, data *datadriven.TestData) string {
			var out strings.Builder
			for line := range strings.SplitSeq(data.Input, "\n") {
				if data.Cmd == "expr" {
					line = "select " + line
				}
				parsed, err := Parse(line)
				switch {
				case err != nil:
					fmt.Fprintln(&out, err)
				case data.Cmd == "expr":
					item := parsed.Statement.(*Query).Body.(*Select).Items[0]
					fmt.Fprintln(&out, describe(reflect.ValueOf(item.Expr)))
				default:
					fmt.Fprintln(&out, describe(reflect.ValueOf(parsed.Statement)))
				}
			}
			return out.String()
		})
	})
}

func TestScriptStopsAtFirstError(t *testing.T) {
	script := NewScript("\uFEFF;select ';' ; -- one; two\r\nselect :a, :b, :A;\nselect 'é', +;\nselect 4")
	if parsed, err := script.Next(); err != nil || parsed.Text != "select ';'" {
		t.Fatalf("first statement: %q, %v", parsed.Text, err)
	}
	if parsed, err := script.Next(); err != nil || fmt.Sprint(parsed.Parameters) != "[a b]" {
		t.Fatalf("second statement: %q, %v", parsed.Parameters, err)
	}
	for range 2 {
		var failure *Error
		if _, err := script.Next(); !errors.As(err, &failure) || failure.Pos != (Pos{3, 14}) {
			t.Fatalf("third statement: %v", err)
		}
	}
}

func TestComplete(t *testing.T) {
	for text, want := range map[string]bool{
		"": true, "-- note": true, "select 1;": true, "select 1; -- done": true, "select # ;": true,
		"select 1": false, "select ';": false, "select 1; /* ;": false, `select ";`: false, "select 1 -- ;": false,
	} {
		if got := Complete(text); got != want {
			t.Errorf("Complete(%q) = %v", text, got)
		}
	}
}

func TestQuoteName(t *testing.T) {
	for name, want := range map[string]string{"id": "id", "order": `"order"`, "a b": `"a b"`, `a"`: `"a"""`, "1a": `"1a"`} {
		if got := QuoteName(name); got != want {
			t.Errorf("QuoteName(%q) = %s", name, got)
		}
	}
}

func TestDepthIsLimited(t *testing.T) {
	const many = 100_000
	for _, repeated := range []string{
		"(", "1+", "not ", "- ", "f(", "[", "case when ", "(select ", "1 except select ", "* from (select ",
	} {
		if _, err := Parse("select " + strings.Repeat(repeated, many)); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%q: %v", repeated, err)
		}
	}
	for _, text := range []string{
		"from t" + strings.Repeat(", t", many),
		"from t" + strings.Repeat(" join t", many),
		"from " + strings.Repeat("(", many),
		"from t group by " + strings.Repeat("cube(", many),
		"select " + strings.Repeat("(", 100) + "1" + strings.Repeat(strings.Repeat("+1", 100)+")", 100),
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), "nested") {
			t.Errorf("%.30q: %v", text, err)
		}
	}
}

func TestFlatChainsHaveAnyLength(t *testing.T) {
	for start, repeated := range map[string]string{
		"select a": " and a", "select b": " or a = 1", "select 1": " union all select 1", "values (1)": ", (1)",
	} {
		if _, err := Parse(start + strings.Repeat(repeated, 20*MaxDepth)); err != nil {
			t.Errorf("%q: %v", repeated, err)
		}
	}
}

const smallJoin = "SELECT a.id, sum(b.total) FROM a JOIN b ON a.id = b.id WHERE b.total > ? GROUP BY a.id"

func FuzzScript(f *testing.F) {
	f.Add(smallJoin)
	f.Add("with w(a) as (values (e'\\n', x'00', $$a$$)) from w left join /* +shuffle */ v using (a) union (select 1) limit 1")
	f.Add("create table t(a int primary key, b decimal(3,1) default 1); set x = 2 GB; explain (format json) from 'f'")
	f.Add("select f(distinct a order by b) filter (c) over (w rows 1 preceding), interval 1 day, {a: [1]}, t.* exclude a")
	f.Fuzz(func(t *testing.T, text string) {
		for script := NewScript(text); ; {
			parsed, err := script.Next()
			var failure *Error
			if errors.Is(err, io.EOF) || errors.As(err, &failure) && failure.Line > 0 && failure.Column > 0 {
				return
			}
			if _, again := Parse(parsed.Text); err != nil || again != nil {
				t.Fatalf("%q: %v, %v", parsed.Text, err, again)
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Parse(smallJoin); err != nil {
			b.Fatal(err)
		}
	}
}
