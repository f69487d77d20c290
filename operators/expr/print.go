package expr

import (
	"strings"

	"github.com/oribi-db/oribi/operators/expr/function"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// FormatValue returns a value as a cast to STRING gives it, or "NULL".
func FormatValue(t types.Type, value vector.Value) string { return function.Format(t, value) }

// ParseValue returns what casting text to type t gives.
func ParseValue(t types.Type, text string) (vector.Value, error) {
	e, err := Cast(Text(text), t)
	if err != nil {
		return vector.NullValue, err
	}
	return Evaluate(e)
}

// How tightly operators bind.
const (
	precedenceOr = iota
	precedenceAnd
	precedenceNot
	precedenceComparison
	precedenceOther
	precedenceSum
	precedenceProduct
	precedencePrefix
	precedenceAtom
)

var opSymbols = map[Op]string{
	OpEqual: "=", OpNotEqual: "!=", OpLess: "<", OpLessOrEqual: "<=", OpGreater: ">", OpGreaterOrEqual: ">=",
	OpNotDistinct: "IS NOT DISTINCT FROM", OpAnd: "AND", OpOr: "OR",
}

var infixCalls = map[string]int{
	"like": precedenceComparison, "ilike": precedenceComparison,
	"||": precedenceOther, "&": precedenceOther, "|": precedenceOther, "<<": precedenceOther, ">>": precedenceOther,
	"+": precedenceSum, "-": precedenceSum, "~": precedencePrefix,
	"*": precedenceProduct, "/": precedenceProduct, "//": precedenceProduct, "%": precedenceProduct,
}

// String returns e as SQL.
func (e *Expr) String() string {
	var p printer
	p.print(e, precedenceOr)
	return p.String()
}

type printer struct{ strings.Builder }

func (e *Expr) precedence() int {
	switch e.Op {
	case OpOr:
		return precedenceOr
	case OpAnd:
		return precedenceAnd
	case OpNot:
		return precedenceNot
	case OpIsNull, OpIn:
		return precedenceComparison
	case OpCall:
		if precedence, isOperator := infixCalls[e.Name]; isOperator {
			if len(e.Args) == 1 {
				return precedencePrefix
			}
			return precedence
		}
	case OpConst:
		if e.Value.Int.Hi < 0 || e.Value.Float < 0 {
			return precedencePrefix
		}
	}
	if e.Op.IsComparison() {
		return precedenceComparison
	}
	return precedenceAtom
}

// print writes e, in parentheses if it binds less tightly than its place needs.
func (p *printer) print(e *Expr, needed int) {
	precedence := e.precedence()
	if precedence < needed {
		p.enclose("(", e, ")")
		return
	}
	switch e.Op {
	case OpColumn:
		p.WriteString(e.Name)
	case OpConst:
		p.WriteString(function.Literal(e.Type, e.Value))
	case OpCall:
		p.call(e, precedence)
	case OpCast:
		p.enclose("CAST(", e.Args[0], " AS "+e.Type.String()+")")
	case OpTryCast:
		p.enclose("TRY_CAST(", e.Args[0], " AS "+e.Type.String()+")")
	case OpIsNull, OpIn:
		p.postfix(e, "")
	case OpNot:
		p.not(e.Args[0])
	case OpCase:
		p.cases(e.Args)
	case OpCoalesce:
		p.list("coalesce(", e.Args)
	default:
		p.infix(opSymbols[e.Op], e.Args, precedence)
	}
}

func (p *printer) enclose(before string, e *Expr, after string) {
	p.WriteString(before)
	p.print(e, precedenceOr)
	p.WriteString(after)
}

func (p *printer) list(opening string, args []*Expr) {
	p.WriteString(opening)
	separator := ""
	for _, arg := range args {
		p.enclose(separator, arg, "")
		separator = ", "
	}
	p.WriteString(")")
}

func (p *printer) infix(symbol string, args []*Expr, precedence int) {
	if precedence == precedenceComparison {
		p.print(args[0], precedence+1)
	} else {
		p.print(args[0], precedence)
	}
	for _, arg := range args[1:] {
		p.WriteString(" " + symbol + " ")
		p.print(arg, precedence+1)
	}
}

func (p *printer) call(e *Expr, precedence int) {
	switch precedence {
	case precedenceAtom:
		p.list(e.Name+"(", e.Args)
	case precedencePrefix:
		p.WriteString(e.Name)
		p.print(e.Args[0], precedenceAtom)
	default:
		p.infix(strings.ToUpper(e.Name), e.Args, precedence)
	}
}

func (p *printer) postfix(e *Expr, not string) {
	p.print(e.Args[0], precedenceOther)
	if e.Op == OpIsNull {
		p.WriteString(" IS " + not + "NULL")
	} else {
		p.list(" "+not+"IN (", e.Args[1:])
	}
}

func (p *printer) not(operand *Expr) {
	if operand.Op == OpIsNull || operand.Op == OpIn {
		p.postfix(operand, "NOT ")
		return
	}
	p.WriteString("NOT ")
	p.print(operand, precedenceNot)
}

func (p *printer) cases(args []*Expr) {
	p.WriteString("CASE")
	for ; len(args) > 1; args = args[2:] {
		p.enclose(" WHEN ", args[0], "")
		p.enclose(" THEN ", args[1], "")
	}
	if !args[0].IsNullConst() {
		p.enclose(" ELSE ", args[0], "")
	}
	p.WriteString(" END")
}
