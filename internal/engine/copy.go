package engine

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/oribi-db/oribi/internal/export"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/internal/textfile"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/planner/bind"
	"github.com/oribi-db/oribi/vector"
)

// A creator starts a file.
type creator func(out *os.File, fields []source.Field) (export.Writer, error)

// A copier returns the options that COPY has for one format, and a creator that heeds them once they are applied.
type copier func(path string) (options, creator)

func (st *statement) copy(node *sql.Copy) error {
	create, err := st.creatorFor(node)
	if err != nil {
		return err
	}
	query, err := st.plan(bind.Definition(node.Query, nil, st.bindOptions()))
	if err != nil {
		return err
	}
	if st.explanation != nil && !st.explanation.analyze {
		return st.run(query, nil)
	}
	var rows atomic.Int64
	err = st.db.files.replace(node.Path, func(out *os.File) error {
		writer, err := create(out, outputFields(query))
		if err != nil {
			return err
		}
		if closer, ok := writer.(io.Closer); ok {
			defer closer.Close()
		}
		err = st.run(query, func(w *pipeline.Worker) (pipeline.Consumer, error) {
			consumer, err := writer.Open(w)
			return rowCounter{consumer, &rows}, err
		})
		if err != nil {
			return err
		}
		return writer.Finish()
	})
	st.changed = rows.Load()
	return err
}

type rowCounter struct {
	pipeline.Consumer
	rows *atomic.Int64
}

func (c rowCounter) Push(batch *vector.Batch) error {
	c.rows.Add(int64(batch.Len))
	return c.Consumer.Push(batch)
}

// creatorFor goes by the option format, or else by the path's extension.
func (st *statement) creatorFor(node *sql.Copy) (creator, error) {
	given, err := bind.NamedArguments(node.Options, st.bindOptions())
	if err != nil {
		return nil, err
	}
	format := formatOf(node.Path)
	choose := wordOption(&format, fileFormats)
	if i := slices.IndexFunc(given, func(option bind.Argument) bool { return strings.EqualFold(option.Name, "format") }); i >= 0 {
		if err := (options{"format": choose}).apply("COPY", given[i:i+1]); err != nil {
			return nil, err
		}
	}
	if format.copy == nil {
		return nil, fmt.Errorf("the name %q does not tell a format that can be written; add (FORMAT csv), parquet, json, arrow or xlsx", node.Path)
	}
	known, create := format.copy(node.Path)
	known["format"] = choose
	return create, known.apply("COPY", given)
}

// textCodecOf goes by a path's ending, as reading does.
func textCodecOf(path string) export.Codec {
	_, ending := textfile.CutCompression(path)
	return map[string]export.Codec{".gz": export.Gzip, ".zst": export.Zstd}[ending]
}

func copyDelimited(delimiter byte) copier {
	return func(path string) (options, creator) {
		o := &export.CSVOptions{Delimiter: delimiter, Header: true, Codec: textCodecOf(path)}
		known := options{"header": boolOption(&o.Header), "nullstr": textOption(&o.Null), "null": textOption(&o.Null)}
		known.addDelimiter(&o.Delimiter)
		return known, func(out *os.File, fields []source.Field) (export.Writer, error) {
			return export.NewCSV(out, fields, *o)
		}
	}
}

func copyJSON(path string) (options, creator) {
	return options{}, func(out *os.File, fields []source.Field) (export.Writer, error) {
		return export.NewJSON(out, fields, textCodecOf(path))
	}
}

func copyParquet(string) (options, creator) {
	codec := export.Snappy
	codecs := map[string]export.Codec{"uncompressed": export.Uncompressed, "snappy": export.Snappy, "gzip": export.Gzip, "zstd": export.Zstd}
	return options{"compression": wordOption(&codec, codecs)}, func(out *os.File, fields []source.Field) (export.Writer, error) {
		return export.NewParquet(out, fields, codec)
	}
}

func copyArrow(asStream bool) copier {
	return func(string) (options, creator) {
		return options{}, func(out *os.File, fields []source.Field) (export.Writer, error) {
			shape := shapeOf(fields)
			return export.NewArrow(out, shape.schema, shape.types, asStream)
		}
	}
}

func copySheet(string) (options, creator) {
	return options{}, func(out *os.File, fields []source.Field) (export.Writer, error) {
		return export.NewSheet(out, fields, filepath.Dir(out.Name()))
	}
}
