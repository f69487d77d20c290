package main

import (
	"os"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/operators/expr"
)

func TestPageIsCurrent(t *testing.T) {
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if string(written) != page() {
		t.Error("docs/functions.md is out of date: run go generate ./internal/functiondoc")
	}
}

func TestEachNameIsDeclaredOnce(t *testing.T) {
	names := expr.FunctionNames()
	for i, name := range names {
		if slices.Index(names, name) != i {
			t.Errorf("%s is declared twice", name)
		}
	}
}
