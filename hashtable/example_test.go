package hashtable_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/oribi-db/oribi/hashtable"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

// column parses an Arrow array and imports it.
func column(dataType arrow.DataType, json string) *vector.Vector {
	values, _, err := array.FromJSON(memory.DefaultAllocator, dataType, strings.NewReader(json))
	if err != nil {
		log.Fatal(err)
	}
	v, err := arrowio.Import(values)
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// This hashes, builds and probes Arrow arrays with no SQL.
func Example() {
	ids := column(arrow.PrimitiveTypes.Int64, `[7, 9000000000, 42]`)
	names := column(arrow.BinaryTypes.String, `["oribi", "duiker", "klipspringer"]`)
	sightings := column(arrow.PrimitiveTypes.Int32, `[42, 5, null, 7]`)

	// A value has the same hash at any width.
	var first, second compute.Hasher
	fmt.Println(first.Hash(1, ids)[2] == second.Hash(1, sightings)[0])

	table, err := hashtable.NewJoinTable([]*vector.Vector{ids}, []*vector.Vector{names})
	if err != nil {
		log.Fatal(err)
	}
	var matched, tableRows []int32
	for row, id := range table.NewProber().Lookup(sightings) {
		if id >= 0 { // the keys are unique, so an id is a row of the table
			matched, tableRows = append(matched, int32(row)), append(tableRows, id)
		}
	}
	var found vector.Vector
	table.Payload(0).Load(&found, tableRows)
	result, err := arrowio.Export(types.String, &found)
	if err != nil {
		log.Fatal(err)
	}
	defer result.Release()
	fmt.Println(table.Form())
	fmt.Println(matched, result)
	// Output:
	// true
	// swiss table, keys packed in 64 bits
	// [0 3] ["klipspringer" "oribi"]
}
