package function

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oribi-db/oribi/operators/expr/coerce"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	errTooFewArguments = errors.New("the template has more fields than there are arguments")
	errFieldType       = errors.New("a field's letter does not suit its argument's type")
)

func declareTemplates(r *registry) {
	r.add("printf", "template, x, ...", "template with its fields, such as %s, %05d, %,d or %.2f, filled in.", MayFail,
		rows0(filler(`%%|%(?:(?P<index>[1-9]\d{0,3})\$)?(?P<align>-)?(?P<sign>[+ ])?`, `[hl]*(?P<verb>[a-zA-Z])|%`)).deriving(bindTemplate))
	r.add("format", "template, x, ...", "template with its fields, such as {}, {1}, {:>8} or {:,.2f}, filled in.", MayFail,
		rows0(filler(`\{\{|\}\}|\{(?P<index>\d{1,4})?(?::(?:(?P<fill>[^{}])?(?P<align>[<>^]))?(?P<sign>[+ ])?`, `(?P<verb>[a-zA-Z])?)?\}|[{}]`)).deriving(bindTemplate))
}

// bindTemplate passes integers as they are, other numbers as DOUBLE, and the rest as text.
func bindTemplate(b *Binding, args []coerce.Operand) bool {
	ok := allText(1)(b, args)
	for i := 1; i < len(args); i++ {
		if t := args[i].Type; t.IsInteger() {
			b.Params[i] = t
		} else if t.IsNumeric() {
			b.Params[i] = types.Double
		}
	}
	return ok && (args[0].Type == types.String || args[0].Type == types.Null)
}

// A field is literal text, then an argument unless that is 0.
type field struct {
	literal                 string
	argument                int
	fill, align, sign, verb string
	width, precision        int // -1 if not given
	zeros, thousands        bool
}

// filler returns the row function for templates whose fields match a regular expression, which is given as what comes before and after the size.
func filler(before, after string) func(*Call) text {
	const size = `(?P<zeros>0)?(?P<width>\d{1,6})?(?P<thousands>,)?(?:\.(?P<precision>\d{1,3}))?`
	return func(c *Call) text {
		fields, _ := prepare(c, c.stringAt(0), "", func(template, _ string) ([]field, error) {
			return parseTemplate(regexp.MustCompile(before+size+after), template)
		})
		buffer := c.scratch()
		for i := 0; i < len(fields) && len(buffer) <= maxTextBytes; i++ {
			if buffer = append(buffer, fields[i].literal...); fields[i].argument >= len(c.args) {
				c.check(errTooFewArguments)
			} else if fields[i].argument > 0 {
				buffer = c.appendField(buffer, &fields[i])
			}
		}
		return c.built(buffer)
	}
}

func parseTemplate(syntax *regexp.Regexp, template string) (fields []field, err error) {
	next := 1
	for {
		at := syntax.FindStringIndex(template)
		if at == nil {
			return append(fields, field{literal: template}), nil
		}
		groups, f := syntax.FindStringSubmatch(template), field{literal: template[:at[0]]}
		group := func(name string) string {
			if i := syntax.SubexpIndex(name); i > 0 {
				return groups[i]
			}
			return ""
		}
		number := func(name string) int {
			if n, err := strconv.Atoi(group(name)); err == nil {
				return n
			}
			return -1
		}
		switch whole := groups[0]; {
		case len(whole) == 1:
			return nil, fmt.Errorf("the template has a field that is not supported at %.10q", template[at[0]:])
		case whole[0] == whole[1]:
			f.literal += whole[:1]
		default:
			f.fill, f.align, f.sign, f.verb = group("fill"), group("align"), group("sign"), group("verb")
			f.width, f.precision, f.zeros, f.thousands = number("width"), number("precision"), group("zeros") != "", group("thousands") != ""
			if f.argument = number("index"); f.argument < 0 {
				f.argument, next = next, next+1
			} else if whole[0] == '{' { // which counts from 0
				f.argument++
			}
			if whole[0] == '%' && f.align == "" {
				f.align = ">"
			}
		}
		fields, template = append(fields, f), template[at[1]:]
	}
}

func (c *Call) appendField(buffer []byte, f *field) []byte {
	body, ok := c.spell(f)
	if !ok {
		c.check(errFieldType)
	}
	sign, align, fill := "", f.align, f.fill
	if c.Params[f.argument] != types.String {
		if sign = f.sign; strings.HasPrefix(body, "-") {
			sign, body = "-", body[1:]
		}
		if f.thousands {
			body = groupThousands(body)
		}
		if f.zeros && align != "-" {
			body = strings.Repeat("0", max(f.width-len(sign)-len(body), 0)) + body
		}
		if align == "" {
			align = ">"
		}
	}
	if fill == "" {
		fill = " "
	}
	missing := max(int64(f.width-len(sign))-characters(body), 0)
	var before int64
	switch align {
	case ">":
		before = missing
	case "^":
		before = missing / 2
	}
	return appendRepeated(append(append(appendRepeated(buffer, fill, before), sign...), body...), fill, missing-before)
}

// spell returns a field's argument as text, before any padding, and whether the field's letter suits it.
func (c *Call) spell(f *field) (string, bool) {
	const usualPrecision = 6
	switch value, t := c.valueAt(f.argument), c.Params[f.argument]; {
	case t == types.String:
		if f.precision >= 0 {
			value.Bytes = value.Bytes[:skip(value.Bytes, int64(f.precision))]
		}
		return value.Bytes, f.verb == "" || f.verb == "s"
	case t.IsInteger():
		radix := map[string]int{"": 10, "d": 10, "i": 10, "u": 10, "s": 10, "x": 16, "X": 16, "o": 8, "b": 2}[f.verb]
		digits := strconv.FormatUint(decimal.Abs(value.Int).Lo, max(radix, 2))
		if f.verb == "X" {
			digits = strings.ToUpper(digits)
		}
		return "-"[:-min(value.Int.Hi, 0)] + digits, radix > 0
	case f.verb == "s", f.verb == "" && f.precision < 0, math.IsNaN(value.Float), math.IsInf(value.Float, 0):
		return Format(t, value), true
	default:
		verb, precision := (f.verb + "g")[0], f.precision
		if precision < 0 {
			precision = usualPrecision
		}
		return strconv.FormatFloat(value.Float, verb, precision, 64), strings.IndexByte("feEgG", verb) >= 0
	}
}

func groupThousands(number string) string {
	grouped := []byte(number)
	for at := len(number) - len(strings.TrimLeft(number, "0123456789")) - 3; at > 0; at -= 3 {
		grouped = slices.Insert(grouped, at, ',')
	}
	return string(grouped)
}
