package export

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/parquet-go/jsonlite"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

const textPieceSize = 512 << 10

// CSVOptions say how to write CSV.
type CSVOptions struct {
	Delimiter byte
	Header    bool
	Null      string
	Codec     Codec
}

// A textWriter writes each row as a line. Values are spelled as a cast to STRING spells them.
type textWriter struct {
	out     io.Writer
	codec   Codec
	casts   *expr.Program
	columns []textColumn
	null    string
	lineEnd string
	quoting CSVQuoting
	pieces  sync.Pool // of *[]byte
}

type textColumn struct {
	sqlType types.Type
	prefix  string
	style   style
}

// A style is what is done to a value's text.
type style uint8

const (
	asItIs style = iota
	asCSV
	asJSONString
	asJSONFloat
)

// NewCSV returns a writer of CSV, in which NULL and the empty string differ. A nested value is written as JSON.
func NewCSV(out io.Writer, fields []source.Field, options CSVOptions) (Writer, error) {
	w := &textWriter{out: out, codec: options.Codec, null: options.Null, lineEnd: "\n", quoting: NewCSVQuoting(options.Delimiter, options.Null)}
	var header []byte
	for i, field := range fields {
		column := textColumn{sqlType: field.Type, style: asCSV}
		if i > 0 {
			column.prefix = string(options.Delimiter)
		}
		if field.Type.IsNumeric() && options.Null == "" && strings.IndexByte(",;\t|", options.Delimiter) >= 0 {
			column.style = asItIs
		}
		w.columns, header = append(w.columns, column), w.quoting.Append(append(header, column.prefix...), []byte(field.Name))
	}
	if header = append(header, w.lineEnd...); !options.Header {
		header = nil
	}
	return w, w.begin(fields, header)
}

// NewJSON returns a writer of JSON Lines. Like Python, it writes NaN and Infinity as bare words.
func NewJSON(out io.Writer, fields []source.Field, codec Codec) (Writer, error) {
	w, separator := &textWriter{out: out, codec: codec, null: "null", lineEnd: "}\n"}, "{"
	for _, field := range fields {
		column := textColumn{sqlType: field.Type, prefix: separator + jsonlite.Quote(field.Name) + ":", style: asJSONString}
		switch t := field.Type; {
		case t.IsFloat():
			column.style = asJSONFloat
		case t.IsNumeric() || t == types.Boolean || t.ID == types.OpaqueID:
			column.style = asItIs
		}
		w.columns, separator = append(w.columns, column), ","
	}
	return w, w.begin(fields, nil)
}

func (w *textWriter) begin(fields []source.Field, header []byte) (err error) {
	w.casts, err = compileCasts(fields, func(t types.Type) types.Type {
		if t.ID == types.OpaqueID {
			return t
		}
		return types.String
	})
	if err != nil {
		return err
	}
	// Even with no header, this makes a compressed file without rows a valid one.
	if header, err = (&compressor{codec: w.codec}).compress(nil, header); err == nil {
		_, err = w.out.Write(header)
	}
	return err
}

// Open implements Writer.
func (w *textWriter) Open(worker *pipeline.Worker) (pipeline.Consumer, error) {
	return &textEncoder{
		textWriter: w, worker: worker, compressor: compressor{codec: w.codec}, evaluator: w.casts.NewEvaluator(),
		values: make([]textValues, len(w.columns)),
	}, nil
}

// Finish implements Writer.
func (*textWriter) Finish() error { return nil }

// A textEncoder is one worker's part of a textWriter.
type textEncoder struct {
	*textWriter
	worker     *pipeline.Worker
	compressor compressor
	evaluator  *expr.Evaluator
	values     []textValues
	text       []byte
}

// textValues is one column of a batch, as text.
type textValues struct {
	*vector.Vector
	views        []vector.View
	flat, nested vector.Vector
}

func (e *textEncoder) Push(batch *vector.Batch) error {
	results, err := e.evaluator.Eval(batch)
	if err != nil {
		return err
	}
	for i, result := range results {
		v := &e.values[i]
		if v.Vector = compute.Flatten(&v.flat, result); e.columns[i].sqlType.ID == types.OpaqueID {
			if err := v.spellNested(e.columns[i].sqlType); err != nil {
				return err
			}
		}
		v.views = vector.Values[vector.View](v.Vector)
	}
	for row := range batch.Len {
		if e.text = e.appendRow(e.text, row); len(e.text) >= textPieceSize {
			if err := e.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *textEncoder) appendRow(text []byte, row int) []byte {
	for i := range e.columns {
		column, v := &e.columns[i], &e.values[i]
		if len(column.prefix) == 1 { // spares a call
			text = append(text, column.prefix[0])
		} else {
			text = append(text, column.prefix...)
		}
		if v.IsNull(row) {
			text = append(text, e.null...)
			continue
		}
		switch value := v.views[row].Bytes(v.Buffers); column.style {
		case asItIs:
			text = append(text, value...)
		case asCSV:
			text = e.quoting.Append(text, value)
		case asJSONString:
			text = jsonlite.AppendQuote(text, memory.AsString(value))
		case asJSONFloat:
			text = append(text, jsonFloat(memory.AsString(value))...)
		}
	}
	return append(text, e.lineEnd...)
}

func jsonFloat(text string) string {
	switch text {
	case "nan":
		return "NaN"
	case "inf":
		return "Infinity"
	case "-inf":
		return "-Infinity"
	}
	return text
}

// spellNested replaces opaque values by their JSON.
func (v *textValues) spellNested(t types.Type) error {
	values, err := arrowio.Export(t, v.Vector)
	if err != nil {
		return err
	}
	defer values.Release()
	v.nested.Reset(vector.KindView, v.Len)
	v.nested.Valid, v.Vector = v.Valid, &v.nested
	for row := range v.Len {
		text, err := json.Marshal(values.GetOneForMarshal(row))
		if err != nil {
			return fmt.Errorf("a value of type %v cannot be written as text: %w", values.DataType(), err)
		}
		vector.Values[vector.View](&v.nested)[row] = v.nested.AddString(text)
	}
	return nil
}

func (e *textEncoder) Flush() (err error) {
	if len(e.text) == 0 {
		return nil
	}
	piece, ok := e.pieces.Get().(*[]byte)
	if !ok {
		piece = new([]byte)
	}
	if e.codec == Uncompressed {
		*piece, e.text = e.text, *piece
	} else if *piece, err = e.compressor.compress(*piece, e.text); err != nil {
		return err
	}
	e.text = e.text[:0]
	return e.worker.InOrder(func(*pipeline.Worker) error {
		defer e.pieces.Put(piece)
		_, err := e.out.Write(*piece)
		return err
	})
}
