package oribi

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/oribi-db/oribi"

// layers lists folders from the bottom up. A package belongs to the longest folder that
// holds it, and imports nothing from a later line.
var layers = []string{
	"internal/memory internal/seeded internal/slt",
	"vector/types",
	"internal/sql",
	"vector",
	"kernels",
	"vector/arrowio internal/rowstore internal/vectortest",
	"hashtable",
	"operators/expr",
	"operators/pipeline operators/plan",
	"internal/source internal/streamtest",
	"internal/fileset internal/textvalue",
	"internal/table internal/parquet internal/textfile internal/arrowfile internal/export",
	"operators",
	"internal/stats",
	"internal/catalog",
	"planner",
	"internal/engine internal/cell internal/functiondoc",
	".",
	"driver cmd examples",
}

// forbidden are packages that are faulty, or that would cost an importer its choice of Arrow or cgo.
var forbidden = []string{
	"C", "github.com/apache/arrow/go/v17/parquet", "github.com/apache/arrow/go/v17/arrow/flight", "github.com/apache/arrow/go/v17/arrow/csv",
}

func within(path, folder string) bool { return path == folder || strings.HasPrefix(path, folder+"/") }

// layerOf returns -1 for a package that layers does not list.
func layerOf(importPath string) int {
	path := "." + strings.TrimPrefix(importPath, module)
	layer, longest := -1, 0
	for i, line := range layers {
		for _, folder := range strings.Fields(line) {
			if (path == folder || within(path, "./"+folder)) && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsRunOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	must(t, err)
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		importer := paths[0]
		if layerOf(importer) < 0 {
			t.Errorf("%s is in no layer", importer)
			continue
		}
		for _, imported := range paths[1:] {
			if within(imported, module) && layerOf(imported) > layerOf(importer) ||
				slices.ContainsFunc(forbidden, func(folder string) bool { return within(imported, folder) }) {
				t.Errorf("%s must not import %s", importer, imported)
			}
		}
	}
}
