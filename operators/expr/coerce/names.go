package coerce

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oribi-db/oribi/vector/types"
)

func timestamp(digits uint8) types.Type { return types.Type{ID: types.TimestampID, Scale: digits} }

var typesByName = func() map[string]types.Type {
	byName := map[string]types.Type{}
	for names, t := range map[string]types.Type{
		"boolean,bool,logical":                 types.Boolean,
		"tinyint,int1":                         types.TinyInt,
		"smallint,int2,int16,short":            types.SmallInt,
		"integer,int,int4,int32,signed":        types.Integer,
		"bigint,int8,int64,long":               types.BigInt,
		"hugeint,int128":                       types.Decimal(types.MaxPrecision, 0),
		"utinyint,uint8":                       types.UTinyInt,
		"usmallint,uint16":                     types.USmallInt,
		"uinteger,uint32":                      types.UInteger,
		"ubigint,uint64":                       types.UBigInt,
		"decimal,dec,numeric":                  types.Decimal(18, 3),
		"float,float4,real":                    types.Float,
		"double,float8,double precision":       types.Double,
		"string,text,varchar,nvarchar,bpchar":  types.String,
		"char,character,character varying":     types.String,
		"binary,varbinary,blob,bytea":          types.Binary,
		"date":                                 types.Date,
		"time,time without time zone":          types.Time,
		"timestamp,datetime,timestamp_us":      types.Timestamp,
		"timestamp without time zone":          types.Timestamp,
		"timestamp_s":                          timestamp(0),
		"timestamp_ms":                         timestamp(3),
		"timestamp_ns":                         timestamp(9),
		"timestamptz,timestamp with time zone": types.TimestampTZ,
		"interval":                             types.Interval,
	} {
		for name := range strings.SplitSeq(names, ",") {
			byName[name] = t
		}
	}
	return byName
}()

// TypeNames returns every name that ParseType knows, sorted.
func TypeNames() []string { return slices.Sorted(maps.Keys(typesByName)) }

// ParseType returns the type that a lower-case name and the numbers in parentheses after it stand for.
func ParseType(name string, args []int) (types.Type, error) {
	const floatMantissaBits, doubleMantissaBits, nanosecondDigits = 24, 53, 9
	t, known := typesByName[name]
	switch {
	case !known:
		return t, fmt.Errorf("unknown type %q", name)
	case len(args) == 0, len(args) == 1 && t.HeldAsBytes(): // a string's length is not enforced
		return t, nil
	case t.ID == types.DecimalID && len(args) <= 2:
		return decimalType(args)
	case t.ID == types.TimestampID && len(args) == 1 && args[0] >= 0 && args[0] <= nanosecondDigits:
		t.Scale = uint8((args[0] + 2) / 3 * 3)
		return t, nil
	case name == "float" && len(args) == 1 && args[0] > 0 && args[0] <= doubleMantissaBits:
		if args[0] > floatMantissaBits {
			return types.Double, nil
		}
		return t, nil
	}
	return t, fmt.Errorf("type %s does not take the arguments %v", strings.ToUpper(name), args)
}

func decimalType(args []int) (types.Type, error) {
	precision, scale := args[0], 0
	if len(args) == 2 {
		scale = args[1]
	}
	if precision < 1 || precision > types.MaxPrecision {
		return types.Null, fmt.Errorf("the precision of a DECIMAL must be from 1 to %d, not %d", types.MaxPrecision, precision)
	}
	if scale < 0 || scale > precision {
		return types.Null, fmt.Errorf("the scale of a DECIMAL must be from 0 to its precision %d, not %d", precision, scale)
	}
	return types.Decimal(precision, scale), nil
}
