package engine

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/oribi-db/oribi/internal/arrowfile"
	"github.com/oribi-db/oribi/internal/parquet"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/textfile"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/planner/logical"
)

// An opener opens the files of one format that patterns match.
type opener func(st *statement, patterns []string, given []bind.Argument) (source.Table, error)

// A fileFormat is what can be done with one kind of file.
type fileFormat struct {
	open opener
	copy copier
}

// fileFormats has the formats by extension, which is also how COPY's option names them.
var fileFormats = map[string]fileFormat{
	"parquet": {openParquet, copyParquet},
	"csv":     {openCSV, copyDelimited(',')},
	"txt":     {openCSV, copyDelimited(',')},
	"tsv":     {openCSV, copyDelimited('\t')},
	"json":    {openJSON, copyJSON},
	"jsonl":   {openJSON, copyJSON},
	"ndjson":  {openJSON, copyJSON},
	"arrow":   {openArrow, copyArrow(false)},
	"feather": {openArrow, copyArrow(false)},
	"arrows":  {openArrow, copyArrow(true)},
	"xlsx":    {refuseSheet, copySheet},
}

// formatOf goes by a path's extension. Parquet files come under any name.
func formatOf(path string) fileFormat {
	path, _ = textfile.CutCompression(path)
	if format, ok := fileFormats[strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))]; ok {
		return format
	}
	return fileFormat{open: openParquet}
}

// readFunction returns the table function that reads a format.
func readFunction(open opener) func(*statement, bind.FunctionCall) (logical.Table, error) {
	return func(st *statement, call bind.FunctionCall) (logical.Table, error) {
		var paths []string
		if len(call.Arguments) != 1 || textsOption(&paths)(call.Arguments[0]) != nil {
			return logical.Table{}, fmt.Errorf("%[1]s takes a path or a list of paths: %[1]s('path')", call.Name)
		}
		return st.openFiles(open, paths, call.Options)
	}
}

func (st *statement) openFiles(open opener, paths []string, given []bind.Argument) (_ logical.Table, err error) {
	patterns := make([]string, len(paths))
	for i, path := range paths {
		if patterns[i], err = st.db.files.resolve(path); err != nil {
			return logical.Table{}, err
		}
	}
	data, err := open(st, patterns, given)
	if err != nil {
		return logical.Table{}, err
	}
	return logical.Table{Name: strings.Join(paths, ", "), Data: data, Stats: st.db.files.statsOf(patterns, data)}, nil
}

func openParquet(st *statement, patterns []string, given []bind.Argument) (source.Table, error) {
	if err := (options{}).apply("read_parquet", given); err != nil {
		return nil, err
	}
	return parquet.Open(st.db.files.system, &st.db.files.footers, patterns...)
}

func openArrow(st *statement, patterns []string, given []bind.Argument) (source.Table, error) {
	if err := (options{}).apply("read_arrow", given); err != nil {
		return nil, err
	}
	return arrowfile.Open(st.db.files.system, patterns...)
}

func refuseSheet(_ *statement, patterns []string, _ []bind.Argument) (source.Table, error) {
	return nil, fmt.Errorf("cannot read %q: spreadsheets can only be written; save it as CSV", patterns[0])
}

func openCSV(st *statement, patterns []string, given []bind.Argument) (source.Table, error) {
	o := textfile.Options{Syntax: textfile.Syntax{Format: textfile.CSV}}
	if err := st.csvOptions(&o).apply("read_csv", given); err != nil {
		return nil, err
	}
	return st.openText(o, patterns)
}

func openJSON(st *statement, patterns []string, given []bind.Argument) (source.Table, error) {
	o := textfile.Options{Syntax: textfile.Syntax{Format: textfile.JSON}}
	if err := st.textOptions(&o).apply("read_json", given); err != nil {
		return nil, err
	}
	return st.openText(o, patterns)
}

func (st *statement) openText(o textfile.Options, patterns []string) (table source.Table, err error) {
	if o.Instant, err = st.parseType("TIMESTAMPTZ"); err != nil {
		return nil, err
	}
	if st.fileMemory == nil {
		st.fileMemory = st.db.budget.Sub(st.settings.MemoryLimit).NewAccount("the text of a compressed file")
	}
	host := textfile.Host{
		Files: st.db.files.system, Cache: &st.db.files.surveys,
		Instance: pipeline.NewInstance(st.ctx, st.pipelineConfig()), Memory: st.fileMemory,
	}
	err = host.Instance.Run(func() (err error) {
		table, err = textfile.Open(host, o, patterns...)
		return err
	})
	return table, err
}
