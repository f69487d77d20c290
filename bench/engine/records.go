package engine

import (
	"context"
	"path/filepath"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi"
)

// recordRows is the size of a DuckDB row group. DuckDB gives each record to
// one thread, so much larger records would cost it parallelism.
const recordRows = 122_880

// ReadRecords reads a Parquet file into at least one Arrow record. The records
// live on the Go heap and need no release.
func ReadRecords(ctx context.Context, path string) ([]arrow.Record, error) {
	db, err := oribi.Open(oribi.Options{Files: filepath.Dir(path)})
	if err != nil {
		return nil, err
	}
	defer db.Close()
	result, err := db.Query(ctx, "SELECT * FROM '"+filepath.Base(path)+"'")
	if err != nil {
		return nil, err
	}
	defer result.Release()

	var records []arrow.Record
	for more := true; more; {
		var pieces []arrow.Record
		for rows := int64(0); rows < recordRows; rows += result.Record().NumRows() {
			if more = result.Next(); !more {
				break
			}
			result.Record().Retain()
			pieces = append(pieces, result.Record())
		}
		record, err := concatenate(result.Schema(), pieces)
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, result.Err()
}

func concatenate(schema *arrow.Schema, pieces []arrow.Record) (arrow.Record, error) {
	if len(pieces) == 0 {
		return array.NewRecordBuilder(memory.DefaultAllocator, schema).NewRecord(), nil
	}
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		chunks := make([]arrow.Array, len(pieces))
		for j, piece := range pieces {
			chunks[j] = piece.Column(i)
		}
		var err error
		if columns[i], err = array.Concatenate(chunks, memory.DefaultAllocator); err != nil {
			return nil, err
		}
	}
	return array.NewRecord(schema, columns, -1), nil
}
