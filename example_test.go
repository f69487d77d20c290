package oribi_test

import (
	"context"
	"fmt"
	"log"

	"github.com/oribi-db/oribi"
)

func ExampleDB_Query() {
	db, err := oribi.Open(oribi.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()

	result, err := db.Query(context.Background(), "SELECT range * range AS square FROM range(?)", 5)
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	for result.Next() {
		fmt.Println(result.Record().ColumnName(0), result.Record().Column(0))
	}
	if err := result.Err(); err != nil {
		log.Fatal(err)
	}
	// Output: square [0 1 4 9 16]
}
