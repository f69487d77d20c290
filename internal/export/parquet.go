package export

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

const (
	parquetMagic = "PAR1"
	// A row of pages, and a row group, end once they have so many rows or bytes.
	pageRows, pageBytes   = 1 << 15, 4 << 20
	groupRows, groupBytes = 1 << 17, 64 << 20
)

var parquetCodecs = [...]format.CompressionCodec{Uncompressed: format.Uncompressed, Snappy: format.Snappy, Gzip: format.Gzip, Zstd: format.Zstd}

// A parquetWriter gathers the pages that workers make into row groups.
type parquetWriter struct {
	out     io.Writer
	offset  int64
	codec   Codec
	casts   *expr.Program
	columns []parquetColumn
	footer  format.FileMetaData

	chunks      []pages // of the row group that is being gathered
	rows, bytes int
}

// pages is some pages of one column, with their headers.
type pages struct {
	encoded [][]byte
	rawSize int64
	summary summary
}

// NewParquet returns a writer of Parquet.
func NewParquet(out io.Writer, fields []source.Field, codec Codec) (_ Writer, err error) {
	w := &parquetWriter{out: out, codec: codec, chunks: make([]pages, len(fields))}
	w.footer = format.FileMetaData{Version: 1, CreatedBy: "Oribi"}
	w.footer.Schema = append(w.footer.Schema, format.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(fields)))})
	for _, field := range fields {
		column, err := newParquetColumn(field)
		if err != nil {
			return nil, err
		}
		w.columns, w.footer.Schema = append(w.columns, column), append(w.footer.Schema, column.element)
		w.footer.ColumnOrders = append(w.footer.ColumnOrders, format.ColumnOrder{Value: &format.TypeDefinedOrder{}})
	}
	if w.casts, err = compileCasts(fields, parquetType); err != nil {
		return nil, err
	}
	return w, w.write([]byte(parquetMagic))
}

func (w *parquetWriter) write(bytes []byte) error {
	w.offset += int64(len(bytes))
	_, err := w.out.Write(bytes)
	return err
}

// add adds a page of each column to the row group.
func (w *parquetWriter) add(row []pages, rows int) error {
	for i, page := range row {
		chunk := &w.chunks[i]
		chunk.encoded, chunk.rawSize = append(chunk.encoded, page.encoded...), chunk.rawSize+page.rawSize
		chunk.summary.merge(page.summary)
		w.bytes += int(page.rawSize)
	}
	if w.rows += rows; w.rows < groupRows && w.bytes < groupBytes {
		return nil
	}
	return w.endGroup()
}

func (w *parquetWriter) endGroup() error {
	group := format.RowGroup{NumRows: int64(w.rows), TotalByteSize: int64(w.bytes), Ordinal: int16(min(len(w.footer.RowGroups), math.MaxInt16))}
	for i, chunk := range w.chunks {
		column, start := &w.columns[i], w.offset
		for _, bytes := range chunk.encoded {
			if err := w.write(bytes); err != nil {
				return err
			}
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: format.ColumnMetaData{
			Type: column.element.Type.V, PathInSchema: []string{column.element.Name},
			Encoding: []format.Encoding{format.Plain, format.RLE}, Codec: parquetCodecs[w.codec],
			NumValues: group.NumRows, DataPageOffset: start, TotalCompressedSize: w.offset - start, TotalUncompressedSize: chunk.rawSize,
			Statistics: column.statistics(chunk.summary),
		}})
	}
	w.footer.RowGroups, w.footer.NumRows = append(w.footer.RowGroups, group), w.footer.NumRows+group.NumRows
	w.rows, w.bytes = 0, 0
	clear(w.chunks)
	return nil
}

// Finish implements Writer.
func (w *parquetWriter) Finish() error {
	if w.rows > 0 {
		if err := w.endGroup(); err != nil {
			return err
		}
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &w.footer)
	if err != nil {
		return err
	}
	return w.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...))
}

// Open implements Writer.
func (w *parquetWriter) Open(worker *pipeline.Worker) (pipeline.Consumer, error) {
	e := &parquetEncoder{file: w, worker: worker, compressor: compressor{codec: w.codec}, evaluator: w.casts.NewEvaluator()}
	for i := range w.columns {
		e.builders = append(e.builders, pageBuilder{parquetColumn: &w.columns[i]})
	}
	return e, nil
}

// A parquetEncoder is one worker's part of a parquetWriter.
type parquetEncoder struct {
	file       *parquetWriter
	worker     *pipeline.Worker
	compressor compressor
	evaluator  *expr.Evaluator
	builders   []pageBuilder
	rows       int
}

func (e *parquetEncoder) Push(batch *vector.Batch) error {
	results, err := e.evaluator.Eval(batch)
	if err != nil {
		return err
	}
	bytes := 0
	for i, result := range results {
		if err := e.builders[i].add(result); err != nil {
			return fmt.Errorf("column %q: %w", e.builders[i].element.Name, err)
		}
		bytes += len(e.builders[i].values)
	}
	if e.rows += batch.Len; e.rows < pageRows && bytes < pageBytes {
		return nil
	}
	return e.Flush()
}

func (e *parquetEncoder) Flush() (err error) {
	if e.rows == 0 {
		return nil
	}
	row, rows := make([]pages, len(e.builders)), e.rows
	for i := range row {
		if row[i], err = e.builders[i].finish(&e.compressor); err != nil {
			return fmt.Errorf("column %q: %w", e.builders[i].element.Name, err)
		}
	}
	e.rows = 0
	return e.worker.InOrder(func(*pipeline.Worker) error { return e.file.add(row, rows) })
}
