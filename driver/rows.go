package driver

import (
	"database/sql/driver"
	"io"
	"reflect"

	"github.com/oribi-db/oribi"
	"github.com/oribi-db/oribi/internal/cell"
	"github.com/oribi-db/oribi/vector/arrowio"
	"github.com/oribi-db/oribi/vector/types"
)

type rows struct {
	result    *oribi.Result
	columns   []cell.Column // of the current record
	row, size int
}

var (
	_ driver.RowsColumnTypeDatabaseTypeName = (*rows)(nil)
	_ driver.RowsColumnTypePrecisionScale   = (*rows)(nil)
	_ driver.RowsColumnTypeScanType         = (*rows)(nil)
)

func (r *rows) Columns() []string {
	names := make([]string, r.result.Schema().NumFields())
	for i := range names {
		names[i] = r.result.Schema().Field(i).Name
	}
	return names
}

func (r *rows) Next(values []driver.Value) (err error) {
	if r.row == r.size {
		if !r.result.Next() {
			if err := r.result.Err(); err != nil {
				return err
			}
			return io.EOF
		}
		if r.columns, err = cell.Columns(r.result.Record()); err != nil {
			return err
		}
		r.row, r.size = 0, int(r.result.Record().NumRows())
	}
	for i := range values {
		values[i] = r.columns[i].Value(r.row)
	}
	r.row++
	return nil
}

func (r *rows) Close() error {
	r.result.Release()
	return nil
}

func (r *rows) ColumnTypeDatabaseTypeName(column int) string { return r.sqlType(column).String() }

func (r *rows) ColumnTypePrecisionScale(column int) (precision, scale int64, ok bool) {
	t := r.sqlType(column)
	return int64(t.Precision), int64(t.Scale), t.ID == types.DecimalID
}

func (r *rows) ColumnTypeScanType(column int) reflect.Type { return cell.GoType(r.sqlType(column)) }

func (r *rows) sqlType(column int) types.Type {
	t, _ := arrowio.TypeOf(r.result.Schema().Field(column).Type) // The Arrow type was made from a SQL type.
	return t
}
