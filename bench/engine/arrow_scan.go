package engine

// The Go driver's own Arrow views can be read only once and ignore which
// columns a scan asks for. arrow_scan.c gives DuckDB what a fair race needs:
// a parallel scan of only the needed columns, with the row count known and no
// calls into Go.

// #include <stdlib.h>
// #include "arrow_scan.h"
import "C"

import (
	"context"
	"database/sql"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/cdata"
)

// arrowViews owns the C memory behind a DuckDB connection's Arrow views.
type arrowViews struct {
	conn   *sql.Conn
	tables []*C.Table
}

func (v *arrowViews) register(name string, records ...arrow.Record) error {
	table := (*C.Table)(C.calloc(1, C.sizeof_Table))
	v.tables = append(v.tables, table)
	table.record_count = C.int64_t(len(records))
	table.records = (*C.Array)(C.calloc(C.size_t(len(records)), C.sizeof_Array))
	exported := unsafe.Slice((*cdata.CArrowArray)(unsafe.Pointer(table.records)), len(records))
	for i, record := range records {
		cdata.ExportArrowRecordBatch(record, &exported[i], nil)
	}
	cdata.ExportArrowSchema(records[0].Schema(), (*cdata.CArrowSchema)(unsafe.Pointer(&table.schema)))

	function := C.CString("arrow_" + name)
	defer C.free(unsafe.Pointer(function))
	err := v.conn.Raw(func(driverConn any) error {
		// The driver does not export its C handle.
		table.connection = reflect.ValueOf(driverConn).Elem().FieldByName("conn").FieldByName("Ptr").UnsafePointer()
		if C.register_table(table, function) != 0 {
			return fmt.Errorf("DuckDB refused the Arrow table %s", name)
		}
		return nil
	})
	if err == nil {
		_, err = v.conn.ExecContext(context.Background(), fmt.Sprintf("CREATE VIEW %s AS FROM arrow_%[1]s()", name))
	}
	return err
}

func (v *arrowViews) release() error {
	for _, table := range v.tables {
		C.free_table(table)
	}
	return nil
}
