package parquet

import (
	"fmt"
	"strings"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// A unitedSchema matches the columns of several files by name.
type unitedSchema struct {
	files   []*file
	fields  []source.Field
	origins []string // for each field, the file that its type last changed in
	byName  map[string]int
}

func (u *unitedSchema) add(f *file) error {
	if u.byName == nil {
		u.byName = make(map[string]int, len(f.columns))
	}
	u.files = append(u.files, f)
	f.byField = make([]*column, len(u.fields), len(u.fields)+len(f.columns))
	for i := range f.columns {
		c := &f.columns[i]
		field := u.fieldFor(f, c.name)
		f.byField[field] = c
		before := u.fields[field].Type
		wider, ok := widen(before, c.sqlType)
		if !ok {
			return fmt.Errorf("column %q is %v in Parquet file %q but %v in %q", c.name, before, u.origins[field], c.sqlType, f.name)
		}
		if wider != before {
			u.fields[field].Type, u.origins[field] = wider, f.name
		}
	}
	return nil
}

// fieldFor finds or adds the field of a file's column. A name that the file has used before gets a number.
func (u *unitedSchema) fieldFor(f *file, name string) int {
	for repeat, unique := 1, name; ; repeat++ {
		field, known := u.byName[strings.ToLower(unique)]
		if !known {
			field = len(u.fields)
			u.byName[strings.ToLower(unique)] = field
			u.fields = append(u.fields, source.Field{Name: unique, NotNull: true})
			u.origins, f.byField = append(u.origins, f.name), append(f.byField, nil)
		}
		if f.byField[field] == nil {
			return field
		}
		unique = fmt.Sprintf("%s_%d", name, repeat)
	}
}

// finish fits every file's columns to the united fields, and returns those.
func (u *unitedSchema) finish() []source.Field {
	for i := range u.fields {
		field := &u.fields[i]
		for _, f := range u.files {
			c := f.column(i)
			field.NotNull = field.NotNull && c != nil && !c.optional
			switch {
			case c == nil:
			case c.sqlType == types.Null:
				f.byField[i], field.NotNull = nil, false
			case c.sqlType == types.Float && field.Type == types.Double:
				c.set(types.Double, vector.KindFloat64, convertToDouble)
			}
		}
		if field.Type == types.Null {
			field.Type = types.Integer
		}
	}
	return u.fields
}

// widen returns a type that holds every value of both a and b, with integers unscaled.
func widen(a, b types.Type) (types.Type, bool) {
	if a.ID > b.ID {
		a, b = b, a
	}
	switch {
	case a == b, a == types.Null, b.ID == types.OpaqueID, a.IsFloat() && b.IsFloat(), a == types.String && b == types.Binary:
		return b, true
	case a.ID == types.DecimalID && b.ID == types.DecimalID && a.Scale == b.Scale:
		b.Precision = max(a.Precision, b.Precision)
		return b, true
	case !a.IsInteger() || !b.IsInteger():
		return a, false
	case a.IsUnsigned() == b.IsUnsigned():
		return b, true
	case b == types.UBigInt:
		return types.Decimal(20, 0), true
	}
	// The signed type of twice the unsigned one's width.
	return types.Type{ID: max(a.ID, b.ID-types.UTinyIntID+types.SmallIntID)}, true
}
