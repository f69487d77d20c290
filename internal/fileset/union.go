package fileset

import (
	"fmt"
	"strings"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/vector/types"
)

// A Union matches the columns of several files by name, ignoring case.
type Union struct {
	Format Format
	// Unreadable, if set, is the type that stands for columns which cannot be read. It unites with any other.
	Unreadable types.Type

	fields  []source.Field
	origins []string // for each field, the file that its type last changed in
	byName  map[string]int
}

// Columns tells, for each field of a Union, which column of one file it is.
type Columns []int

// Of returns the column of a field, or -1 if the file lacks it.
func (c Columns) Of(field int) int {
	if field >= len(c) {
		return -1
	}
	return c[field]
}

// Add adds the columns of a file, and widens the fields' types to hold them.
func (u *Union) Add(file string, columns []source.Field) (Columns, error) {
	if u.byName == nil {
		u.byName = make(map[string]int, len(columns))
	}
	byField := make(Columns, len(u.fields), len(u.fields)+len(columns))
	for field := range byField {
		byField[field] = -1
	}
	names := make(sql.DistinctNames, len(columns))
	for i, column := range columns {
		field := u.fieldFor(&byField, names.Add(column.Name))
		byField[field] = i
		before := u.fields[field].Type
		wider, ok := widen(before, column.Type)
		if u.Unreadable != types.Null && (before == u.Unreadable || column.Type == u.Unreadable) {
			wider = u.Unreadable
		} else if !ok {
			return nil, fmt.Errorf("column %q is %v in %s file %q but %v in %q", column.Name, before, u.Format, u.origins[field], column.Type, file)
		}
		if wider != before {
			u.fields[field].Type, u.origins[field] = wider, file
		}
	}
	return byField, nil
}

// fieldFor finds or adds the field of a file's column.
func (u *Union) fieldFor(byField *Columns, name string) int {
	field, known := u.byName[strings.ToLower(name)]
	if !known {
		field = len(u.fields)
		u.byName[strings.ToLower(name)] = field
		u.fields, u.origins, *byField = append(u.fields, source.Field{Name: name}), append(u.origins, ""), append(*byField, -1)
	}
	return field
}

// Fields returns the united columns, once all files have been added. One that has no type in any file is INTEGER.
func (u *Union) Fields() []source.Field {
	for i := range u.fields {
		if u.fields[i].Type == types.Null {
			u.fields[i].Type = types.Integer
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
	case a == b, a == types.Null, a.IsFloat() && b.IsFloat(), a == types.String && b == types.Binary:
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
