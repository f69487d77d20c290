package parquet

import (
	"github.com/oribi-db/oribi/internal/fileset"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// unite matches the columns of files by name, fits each to its field, and returns the fields.
func unite(files []*file) (_ []source.Field, err error) {
	union := fileset.Union{Format: fileFormat, Unreadable: unreadable()}
	for _, f := range files {
		columns := make([]source.Field, len(f.columns))
		for i := range columns {
			columns[i] = source.Field{Name: f.columns[i].name, Type: f.columns[i].sqlType}
		}
		if f.byField, err = union.Add(f.Name, columns); err != nil {
			return nil, err
		}
	}
	fields := union.Fields()
	for i := range fields {
		field := &fields[i]
		field.NotNull = true
		for _, f := range files {
			c := f.column(i)
			field.NotNull = field.NotNull && c != nil && !c.optional
			switch {
			case c == nil:
			case c.sqlType == types.Null:
				f.byField[i], field.NotNull = -1, false
			case c.sqlType == types.Float && field.Type == types.Double:
				c.set(types.Double, vector.KindFloat64, convertToDouble)
			}
		}
	}
	return fields, nil
}
