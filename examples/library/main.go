// Command library joins Arrow records that a Go program holds with a table made in SQL.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi"
)

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	db, err := oribi.Open(oribi.Options{})
	if err != nil {
		return err
	}
	defer db.Close()

	readings := newReadings()
	defer readings.Release()
	if err := db.Register("readings", readings); err != nil {
		return err
	}
	err = db.Exec(ctx, `
		CREATE TABLE sensors (id INTEGER PRIMARY KEY, room STRING);
		INSERT INTO sensors VALUES (1, 'cellar'), (2, 'attic'), (3, 'attic')`)
	if err != nil {
		return err
	}

	result, err := db.Query(ctx, `
		SELECT room, avg(celsius) FROM readings JOIN sensors ON sensor = id
		WHERE celsius > ? GROUP BY room ORDER BY room`, 0)
	if err != nil {
		return err
	}
	defer result.Release()
	for result.Next() {
		record := result.Record()
		rooms, averages := record.Column(0).(*array.String), record.Column(1).(*array.Float64)
		for row := range rooms.Len() {
			fmt.Printf("%s: %.1f\n", rooms.Value(row), averages.Value(row))
		}
	}
	return result.Err()
}

func newReadings() arrow.Record {
	builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "sensor", Type: arrow.PrimitiveTypes.Int32},
		{Name: "celsius", Type: arrow.PrimitiveTypes.Float64},
	}, nil))
	defer builder.Release()
	builder.Field(0).(*array.Int32Builder).AppendValues([]int32{1, 2, 3, 1, 2}, nil)
	builder.Field(1).(*array.Float64Builder).AppendValues([]float64{11, 27.5, 30.5, 12, -99}, nil)
	return builder.NewRecord()
}
