package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"

	"github.com/oribi-db/oribi/internal/cell"
)

// The formats in this file are for people to read.

// pageRows bounds how many rows are held back to align them.
const pageRows = 10_000

type tableWriter struct {
	out  *output
	page table.Writer
	rows int
}

func newTableWriter(out *output, fields []arrow.Field) resultWriter {
	page := table.NewWriter()
	page.SetStyle(table.StyleLight)
	page.Style().Format.Header = text.FormatDefault
	header, configs := make(table.Row, len(fields)), make([]table.ColumnConfig, len(fields))
	for i, field := range fields {
		header[i], configs[i] = escapeControls(field.Name, ""), table.ColumnConfig{Number: i + 1, Align: text.AlignLeft}
		if isNumber(field) {
			configs[i].Align = text.AlignRight
		}
	}
	page.AppendHeader(header)
	page.SetColumnConfigs(configs)
	return &tableWriter{out: out, page: page}
}

func (w *tableWriter) writeRow(columns []cell.Column, row int) {
	if w.page.Length() == pageRows {
		w.out.writeLine(w.page.Render())
		w.page.ResetRows()
	}
	cells := make(table.Row, len(columns))
	for i, column := range columns {
		cells[i] = escapeControls(column.Text(row), "")
	}
	w.page.AppendRow(cells)
	w.rows++
}

func (w *tableWriter) end() {
	w.out.writeLine(w.page.Render())
	if w.rows == 1 {
		w.out.writeLine("1 row")
	} else {
		w.out.writeLine(fmt.Sprint(w.rows, " rows"))
	}
}

func isNumber(field arrow.Field) bool {
	id := field.Type.ID()
	return arrow.IsInteger(id) || arrow.IsFloating(id) || arrow.IsDecimal(id)
}

type markdownWriter struct{ out *output }

func newMarkdownWriter(out *output, fields []arrow.Field) resultWriter {
	names, rule := make([]string, len(fields)), "|"
	for i, field := range fields {
		names[i] = field.Name
		if isNumber(field) {
			rule += "--:|"
		} else {
			rule += "---|"
		}
	}
	w := markdownWriter{out}
	w.writeCells(names)
	out.writeLine(rule)
	return w
}

func (w markdownWriter) writeRow(columns []cell.Column, row int) {
	cells := make([]string, len(columns))
	for i, column := range columns {
		cells[i] = column.Text(row)
	}
	w.writeCells(cells)
}

var markup = regexp.MustCompile("[\\\\|*_`~\\[\\]<>&$]")

func (w markdownWriter) writeCells(cells []string) {
	for i := range cells {
		cells[i] = markup.ReplaceAllString(escapeControls(cells[i], ""), `\$0`)
	}
	w.out.writeLine("| " + strings.Join(cells, " | ") + " |")
}

// end leaves the blank line without which the next table would continue this one.
func (w markdownWriter) end() { w.out.writeLine("") }

// A planWriter prints the lines of an EXPLAIN as they are.
type planWriter struct{ out *output }

func newPlanWriter(out *output, _ []arrow.Field) resultWriter { return planWriter{out} }

func (w planWriter) writeRow(columns []cell.Column, row int) {
	w.out.writeLine(escapeControls(columns[0].Text(row), ""))
}

func (planWriter) end() {}
