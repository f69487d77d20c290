package slt

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

var fixed = Engine{Conditions: []string{"oribi"}, Run: func(script string) ([][]string, error) {
	if script == "bad" {
		return nil, errors.New("a bad script")
	}
	return [][]string{{"b", ""}, {"a", "NULL"}}, nil
}}

func write(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "case.slt")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCheck(t *testing.T) {
	for text, passes := range map[string]bool{
		"query\ngood\n----\nb\t(empty)\na\tNULL\n":         true,
		"query\ngood\n----\na\tNULL\nb\t(empty)\n":         false,
		"query rowsort\ngood\n----\na\tNULL\nb\t(empty)\n": true,
		"query\ngood\n----\n4 values hashing to 0\n":       false,
		"query\ngood\n----\n":                              false,
		"statement ok\nbad\n":                              false,
		"skipif oribi\nstatement ok\nbad\n":                true,
		"statement error\nbad\n----\nbad script\n":         true,
		"statement error\nbad\n----\noverflow\n":           false,
		"statement error\ngood\n":                          false,
		"qeury\ngood\n":                                    false,
	} {
		if err := Check(write(t, text), fixed, false); (err == nil) != passes {
			t.Errorf("%q: got %v, want passing to be %v", text, err, passes)
		}
	}
}

func TestRewrite(t *testing.T) {
	const start = "# A file.\n\n# A case.\nstatement ok\ngood\n\nquery rowsort\ngood\n"
	path := write(t, start)
	if err := Check(path, fixed, true); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(path); string(got) != start+"----\na\tNULL\nb\t(empty)\n" {
		t.Errorf("got %q", got)
	}
}
