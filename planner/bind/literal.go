package bind

import (
	"math"
	"strconv"
	"strings"

	"github.com/oribi-db/oribi/internal/sql"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

func bindLiteral(literal *sql.Literal) *expr.Expr {
	switch literal.Kind {
	case sql.BooleanLiteral:
		return expr.Bool(literal.Text == "true")
	case sql.NumberLiteral:
		return bindNumber(literal)
	case sql.StringLiteral:
		return expr.Text(literal.Text)
	case sql.BinaryLiteral:
		return expr.Const(types.Binary, vector.Value{Bytes: literal.Text})
	}
	return expr.Null(types.Null)
}

// bindNumber gives a number the first of INTEGER, BIGINT, DECIMAL and DOUBLE that holds it.
func bindNumber(literal *sql.Literal) *expr.Expr {
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(literal.Text, "-"), ".")
	digits, t := len(whole)+len(fraction), types.Double
	if !strings.ContainsAny(literal.Text, "eE") && digits <= types.MaxPrecision {
		t = types.Decimal(digits, len(fraction))
	}
	if !hasPoint {
		if value, err := strconv.ParseInt(literal.Text, 10, 64); err == nil {
			if math.MinInt32 <= value && value <= math.MaxInt32 {
				return expr.Const(types.Integer, vector.IntValue(value))
			}
			return expr.BigInt(value)
		}
	}
	if t.ID == types.DecimalID {
		return expr.Const(t, vector.Value{Int: must(decimal.Parse(literal.Text, len(fraction))).at(literal)})
	}
	return expr.Const(t, must(expr.ParseValue(t, literal.Text)).at(literal))
}
