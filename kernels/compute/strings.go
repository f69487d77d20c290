package compute

import "github.com/oribi-db/oribi/vector"

// StringBytes returns the total length of the strings in the rows of v that are not NULL.
func StringBytes(v *vector.Vector) (total int) {
	if v.Dict != nil {
		return dictionaryBytes(v)
	}
	views := vector.Values[vector.View](v)
	for i := range views {
		total += views[i].Len()
	}
	for slot := range v.Valid.Unset(len(views)) {
		total -= views[slot].Len()
	}
	if v.Const {
		return total * v.Len
	}
	return total
}

func dictionaryBytes(v *vector.Vector) (total int) {
	views := vector.Values[vector.View](&v.Dict.Values)
	switch v.Kind {
	case vector.KindInt8:
		total = sumLengths(views, vector.Values[int8](v))
	case vector.KindInt16:
		total = sumLengths(views, vector.Values[int16](v))
	default:
		total = sumLengths(views, vector.Values[int32](v))
	}
	for row := range v.Valid.Unset(v.Len) {
		total -= views[v.Int64(row)].Len()
	}
	return total
}

func sumLengths[T int8 | int16 | int32](views []vector.View, codes []T) (total int) {
	for _, code := range codes {
		total += views[code].Len()
	}
	return total
}
