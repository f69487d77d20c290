package export

import (
	"io"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

type arrowWriter struct {
	schema *arrow.Schema
	types  []types.Type
	out    interface {
		io.Closer
		Write(arrow.Record) error
	}
}

// NewArrow returns a writer of an Arrow IPC file or stream, whose schema has the arrowio.DataType of each of columnTypes.
func NewArrow(out io.WriteSeeker, schema *arrow.Schema, columnTypes []types.Type, asStream bool) (_ Writer, err error) {
	w := &arrowWriter{schema: schema, types: columnTypes}
	if asStream {
		w.out = ipc.NewWriter(out, ipc.WithSchema(schema))
	} else {
		w.out, err = ipc.NewFileWriter(out, ipc.WithSchema(schema))
	}
	return w, err
}

// Open implements Writer.
func (w *arrowWriter) Open(worker *pipeline.Worker) (pipeline.Consumer, error) {
	return arrowio.NewRecordBuilder(w.schema, w.types, func(record arrow.Record) error {
		return worker.InOrder(func(*pipeline.Worker) error {
			defer record.Release()
			return w.out.Write(record)
		})
	}), nil
}

// Finish implements Writer.
func (w *arrowWriter) Finish() error { return w.out.Close() }
