// Package export writes the rows of a query as a file: CSV, JSON Lines, Parquet, Arrow or a spreadsheet.
//
//	worker: batches ─ encode ─ compress ─▶ piece ─┐
//	worker: batches ─ encode ─ compress ─▶ piece ─┴─ in the query's order ─▶ io.Writer
//
// Workers do all but the writing, side by side. A piece ends where its morsel does, or sooner if it grows large.
package export

import (
	"bytes"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector/types"
)

// A Writer makes one file. One that is also an io.Closer must be closed, finished or not.
type Writer interface {
	// Open is the pipeline.Sink for the rows.
	Open(*pipeline.Worker) (pipeline.Consumer, error)
	// Finish writes what follows the last row.
	Finish() error
}

// A Codec is a way to compress.
type Codec uint8

// The codecs. Snappy is only for Parquet.
const (
	Uncompressed Codec = iota
	Snappy
	Gzip
	Zstd
)

// A compressor is for one goroutine. Its results for gzip and zstd may be joined into one stream.
type compressor struct {
	codec  Codec
	zipper *gzip.Writer
}

// compress returns a compressed copy of data, in scratch if that has the room.
func (c *compressor) compress(scratch, data []byte) ([]byte, error) {
	switch c.codec {
	case Snappy:
		return snappy.Encode(scratch[:cap(scratch)], data), nil
	case Zstd:
		return zstd.EncodeTo(scratch[:0], data), nil
	case Gzip:
		packed := bytes.NewBuffer(scratch[:0])
		if c.zipper == nil {
			c.zipper = gzip.NewWriter(packed)
		}
		c.zipper.Reset(packed)
		if _, err := c.zipper.Write(data); err != nil {
			return nil, err
		}
		err := c.zipper.Close()
		return packed.Bytes(), err
	}
	return append(scratch[:0], data...), nil
}

// compileCasts returns a program that casts each of fields to the type that a format stores it as.
func compileCasts(fields []source.Field, storedAs func(types.Type) types.Type) (_ *expr.Program, err error) {
	layout, casts := make(expr.Layout, len(fields)), make([]*expr.Expr, len(fields))
	for i, field := range fields {
		layout[i] = expr.Column{ID: expr.ColumnID(i + 1), Type: field.Type, Name: field.Name}
		if casts[i], err = expr.Cast(layout[i].Ref(), storedAs(field.Type)); err != nil {
			return nil, err
		}
	}
	return expr.Compile(casts, layout)
}
