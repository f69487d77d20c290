package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/oribi-db/oribi"
	"github.com/oribi-db/oribi/internal/cell"
)

// A format starts to write one result.
type format func(out *output, fields []arrow.Field) resultWriter

type resultWriter interface {
	writeRow(columns []cell.Column, row int)
	// end is not called for a result that failed, so that it does not look whole.
	end()
}

var formats = map[string]format{
	"table": newTableWriter, "csv": newCSVWriter, "json": newJSONWriter, "markdown": newMarkdownWriter,
}

// An output is standard output. It keeps its first error for print to return.
type output struct {
	buffer   *bufio.Writer
	terminal bool
}

func newOutput(stdout io.Writer, terminal bool) *output {
	return &output{buffer: bufio.NewWriterSize(stdout, 64<<10), terminal: terminal}
}

// write is the only way to the terminal, so no control character can get past it.
func (o *output) write(text []byte) {
	if o.terminal {
		text = []byte(escapeControls(string(text), "\n"))
	}
	_, _ = o.buffer.Write(text) // Flush returns the error.
}

func (o *output) writeLine(text string) { o.write([]byte(text + "\n")) }

func (o *output) print(result *oribi.Result, start format) error {
	// Most errors come before the first record, and then nothing is printed.
	more := result.Next()
	if err := result.Err(); err != nil {
		return err
	}
	writer := start(o, result.Schema().Fields())
	for ; more; more = result.Next() {
		columns, err := cell.Columns(result.Record())
		if err != nil {
			return err
		}
		for row := range int(result.Record().NumRows()) {
			writer.writeRow(columns, row)
		}
		if err := o.buffer.Flush(); err != nil {
			return err
		}
	}
	if result.Err() == nil {
		writer.end()
	}
	return cmp.Or(o.buffer.Flush(), result.Err())
}

// escapeControls spells out, as JSON does, the characters that a terminal would obey
// rather than show, except for those in keep.
func escapeControls(text, keep string) string {
	var escaped strings.Builder
	for _, r := range text {
		switch {
		case !unicode.In(r, unicode.Cc, unicode.Bidi_Control) || strings.ContainsRune(keep, r):
			escaped.WriteRune(r)
		case r == '\n':
			escaped.WriteString(`\n`)
		case r == '\t':
			escaped.WriteString(`\t`)
		default:
			fmt.Fprintf(&escaped, `\u%04x`, r)
		}
	}
	return escaped.String()
}
