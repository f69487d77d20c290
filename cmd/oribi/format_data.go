package main

import (
	"encoding/json"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi/internal/cell"
	"github.com/oribi-db/oribi/internal/export"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/vector/types"
)

// The formats in this file are for programs to read, and lose nothing.

type csvWriter struct {
	quoting    export.CSVQuoting
	out        *output
	line, text []byte
}

func newCSVWriter(out *output, fields []arrow.Field) resultWriter {
	w := &csvWriter{out: out, quoting: export.NewCSVQuoting(',', "")}
	for _, field := range fields {
		w.line = append(w.quoting.Append(w.line, []byte(field.Name)), ',')
	}
	w.endLine()
	return w
}

func (w *csvWriter) writeRow(columns []cell.Column, row int) {
	for i := range columns {
		if column := &columns[i]; !column.IsNull(row) {
			w.text = column.AppendText(w.text[:0], row)
			w.line = w.quoting.Append(w.line, w.text)
		}
		w.line = append(w.line, ',')
	}
	w.endLine()
}

func (w *csvWriter) endLine() {
	w.line[len(w.line)-1] = '\n'
	w.out.write(w.line)
	w.line = w.line[:0]
}

func (*csvWriter) end() {}

// A jsonWriter writes an array that has an object for each row, one to a line.
type jsonWriter struct {
	out        *output
	keys       [][]byte
	separator  string
	line, text []byte
}

func newJSONWriter(out *output, fields []arrow.Field) resultWriter {
	w := &jsonWriter{out: out}
	names := sql.DistinctNames{} // A reader of JSON keeps only one value of a repeated key.
	for _, field := range fields {
		w.keys = append(w.keys, append(appendJSONString(nil, []byte(names.Add(field.Name))), ':'))
	}
	out.write([]byte("["))
	return w
}

func (w *jsonWriter) writeRow(columns []cell.Column, row int) {
	w.line = append(append(w.line[:0], w.separator...), '{')
	for i := range columns {
		w.line = append(w.appendValue(append(w.line, w.keys[i]...), &columns[i], row), ',')
	}
	w.line[len(w.line)-1] = '}'
	w.out.write(w.line)
	w.separator = ",\n"
}

func (w *jsonWriter) appendValue(line []byte, column *cell.Column, row int) []byte {
	if column.IsNull(row) {
		return append(line, "null"...)
	}
	w.text = column.AppendText(w.text[:0], row)
	switch t := column.Type; {
	case t.IsFloat() && !strings.ContainsRune("0123456789", rune(w.text[len(w.text)-1])):
		// JSON has no number for NaN or infinity.
	case t.IsNumeric(), t == types.Boolean, t.ID == types.OpaqueID && json.Valid(w.text):
		return append(line, w.text...)
	}
	return appendJSONString(line, w.text)
}

func (w *jsonWriter) end() { w.out.writeLine("]") }

func appendJSONString(line, text []byte) []byte {
	quoted, _ := json.Marshal(string(text)) // A string always can be.
	return append(line, quoted...)
}
