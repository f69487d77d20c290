package textvalue

import (
	"errors"
	"fmt"
	"strings"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

var (
	errMismatch = errors.New("the value does not fit the type")
	errOrder    = errors.New("may have the day or the month first; set the option date_order to 'dmy' or 'mdy'")
	errPoint    = errors.New("may have a decimal or a thousands separator; set the option decimal_separator to '.' or ','")
)

// A Form says how the values of a column are written.
type Form struct {
	spellings Spellings
	layouts   []calendar.Layout
}

// An Error is a value that cannot be parsed.
type Error struct {
	Row     int32
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Parser converts cells to one type, for one goroutine.
type Parser struct {
	sqlType types.Type
	limits  decimal.Limits
	zone    calendar.Zone
	cast    *expr.Evaluator // for the types that have only SQL's own spellings

	form    Form
	number  number
	moment  moment
	out     vector.Vector
	batch   vector.Batch
	buffers [1][]byte
}

// NewParser returns a parser of values of type t.
func NewParser(t types.Type) (_ *Parser, err error) {
	p := &Parser{sqlType: t}
	switch {
	case t == types.String || t.IsFloat():
	case t.IsNumeric():
		p.limits = decimal.LimitsOf(t)
	case t.ID == types.DateID || t.ID == types.TimestampID:
		p.zone, err = calendar.LoadZone(t.Zone)
	default:
		p.cast, err = compileCast(t)
	}
	return p, err
}

func compileCast(to types.Type) (*expr.Evaluator, error) {
	input := expr.Column{ID: 1, Type: types.String}
	cast, err := expr.TryCast(input.Ref(), to)
	if err != nil {
		return nil, err
	}
	program, err := expr.Compile([]*expr.Expr{cast}, expr.Layout{input})
	if err != nil {
		return nil, err
	}
	return program.NewEvaluator(), nil
}

// Parse returns n rows from first, of which those without a cell are NULL. The
// vector points into text, and is valid until the next call.
func (p *Parser) Parse(form Form, text []byte, cells []Cell, first int32, n int) (*vector.Vector, error) {
	p.form = form
	p.reset(cells, first, n)
	var err error
	switch t := p.sqlType; {
	case p.out.Kind == vector.KindView:
		return p.parseViews(text, cells, first)
	case p.out.Kind == vector.KindInt128:
		err = p.parseEach(text, cells, first)
	case t.IsFloat():
		err = p.parseFloats(text, cells, first)
	case t.IsNumeric():
		err = p.parseExact(text, cells, first)
	default:
		err = p.parseDates(text, cells, first)
	}
	if p.out.Kind == vector.KindInt64 {
		p.out.Range = compute.MeasureRange(&p.out)
	}
	return &p.out, err
}

func (p *Parser) reset(cells []Cell, first int32, n int) {
	kind := vector.NarrowestKind(p.sqlType)
	switch {
	case p.cast != nil:
		kind = vector.KindView
	case !kind.IsInteger():
	case p.sqlType.IsNumeric() && !p.limits.Range().Known:
		kind = vector.KindInt128
	default:
		kind = vector.KindInt64
	}
	p.out.Reset(kind, n)
	clear(p.out.Data)
	if len(cells) < n {
		valid := p.out.ResetValid()
		clear(valid)
		for _, cell := range cells {
			valid.Set(int(cell.Row - first))
		}
	}
}

func (p *Parser) parseViews(text []byte, cells []Cell, first int32) (*vector.Vector, error) {
	views, isText := vector.Values[vector.View](&p.out), p.sqlType.HeldAsBytes()
	for _, cell := range cells {
		value := text[cell.Start:cell.End]
		if !isText {
			if value = memory.AsBytes(strings.TrimSpace(memory.AsString(value))); isNullWord(memory.AsString(value)) {
				p.out.SetNull(int(cell.Row - first))
			}
			views[cell.Row-first] = p.out.AddString(value)
			continue
		}
		views[cell.Row-first] = vector.ViewOf(value, 0, int(cell.Start))
	}
	if isText {
		p.buffers[0] = text
		p.out.Buffers = p.buffers[:]
	}
	if p.cast == nil {
		return &p.out, nil
	}
	return p.castViews(text, cells, first)
}

func (p *Parser) castViews(text []byte, cells []Cell, first int32) (*vector.Vector, error) {
	p.batch.Reset(1, p.out.Len)
	p.batch.Set(0, &p.out)
	results, err := p.cast.Eval(&p.batch)
	if err != nil {
		return nil, err
	}
	for _, cell := range cells {
		if row := int(cell.Row - first); results[0].IsNull(row) && !p.out.IsNull(row) {
			return nil, p.describe(errMismatch, text, cell)
		}
	}
	return results[0], nil
}

func (p *Parser) parseExact(text []byte, cells []Cell, first int32) error {
	values, wanted, limits := vector.Values[int64](&p.out), int(p.sqlType.Scale), p.limits.Range()
	point, _ := p.form.spellings.marks()
	finest := p.plainScale(wanted)
	for i, cell := range cells {
		value, whole, scale, ok := scanPlain(text[cell.Start:cell.End], point)
		if ok && scale <= finest && whole+wanted <= plainDigits {
			if value *= int64(decimal.Pow10(wanted - scale).Lo); limits.Min <= value && value <= limits.Max {
				values[cell.Row-first] = value
				continue
			}
		}
		if err := p.parseEach(text, cells[i:i+1], first); err != nil {
			return err
		}
	}
	return nil
}

// plainScale returns how many digits may follow the point of a plain number, given that the type holds so many.
func (p *Parser) plainScale(held int) int {
	if p.form.spellings&numbers == numbers {
		return min(held, 2) // three may be a group of thousands
	}
	return held
}

func (p *Parser) parseFloats(text []byte, cells []Cell, first int32) error {
	if p.out.Kind != vector.KindFloat64 {
		return p.parseEach(text, cells, first)
	}
	values, finest := vector.Values[float64](&p.out), p.plainScale(exactDigits)
	point, _ := p.form.spellings.marks()
	for i, cell := range cells {
		// Both operands are exact, so the quotient is correctly rounded. Zero may have a sign.
		if value, whole, scale, ok := scanPlain(text[cell.Start:cell.End], point); ok && scale <= finest && whole+scale <= exactDigits && value != 0 {
			values[cell.Row-first] = float64(value) / float64(decimal.Pow10(scale).Lo)
		} else if err := p.parseEach(text, cells[i:i+1], first); err != nil {
			return err
		}
	}
	return nil
}

func (p *Parser) parseDates(text []byte, cells []Cell, first int32) error {
	t := p.sqlType
	if p.form.layouts != nil || t.Zone != "" || t.Scale > types.Timestamp.Scale {
		return p.parseEach(text, cells, first)
	}
	values, starts, perSecond := vector.Values[int64](&p.out), monthStarts(), calendar.TicksPerSecond(int(t.Scale))
	for i, cell := range cells {
		switch date, seconds, ok := scanISO(text[cell.Start:cell.End], starts); {
		case ok && t.ID == types.TimestampID:
			values[cell.Row-first] = (date*calendar.SecondsPerDay + seconds) * perSecond
		case ok && seconds == 0:
			values[cell.Row-first] = date
		default:
			if err := p.parseEach(text, cells[i:i+1], first); err != nil {
				return err
			}
		}
	}
	return nil
}

// parseEach is the path for numbers and dates in any spelling.
func (p *Parser) parseEach(text []byte, cells []Cell, first int32) (err error) {
	for _, cell := range cells {
		switch value, row := strings.TrimSpace(cell.in(text)), int(cell.Row-first); {
		case isNullWord(value):
			p.out.SetNull(row)
		case p.sqlType.IsNumeric():
			err = p.setNumber(row, value)
		default:
			vector.Values[int64](&p.out)[row], err = p.parseMoment(value)
		}
		if err != nil {
			return p.describe(err, text, cell)
		}
	}
	return nil
}

func (p *Parser) describe(err error, text []byte, cell Cell) error {
	if errors.Is(err, errOrder) || errors.Is(err, errPoint) {
		return &Error{Row: cell.Row, Message: fmt.Sprintf("%.60q %v", cell.in(text), err)}
	}
	return &Error{Row: cell.Row, Message: fmt.Sprintf("%.60q is not a value of type %v", cell.in(text), p.sqlType)}
}

func (p *Parser) scanNumber(value string) error {
	n, spellings := &p.number, p.form.spellings&numbers
	if spellings == numbers && strings.ContainsAny(value, ".,") {
		if spellings = DecimalPoint; n.scan(value, DecimalComma) {
			if spellings = DecimalComma; n.scan(value, DecimalPoint) {
				return errPoint
			}
		}
	}
	if !n.scan(value, spellings) {
		return errMismatch
	}
	return nil
}

func (p *Parser) setNumber(row int, value string) error {
	if err := p.scanNumber(value); err != nil {
		return err
	}
	canonical := memory.AsString(p.number.canonical)
	if p.sqlType.IsFloat() {
		x, err := decimal.ParseFloat(canonical, 8*p.out.Kind.Width())
		if p.out.Kind == vector.KindFloat32 {
			vector.Values[float32](&p.out)[row] = float32(x)
		} else {
			vector.Values[float64](&p.out)[row] = x
		}
		return err
	}
	x, err := decimal.Parse(canonical, int(p.sqlType.Scale))
	switch {
	case err != nil || p.number.needed > int(p.sqlType.Scale) || !p.limits.Contains(x):
		return errMismatch
	case p.out.Kind == vector.KindInt128:
		vector.Values[vector.Int128](&p.out)[row] = x
	default:
		vector.Values[int64](&p.out)[row] = int64(x.Lo)
	}
	return nil
}

func (p *Parser) scanMoment(value string) error {
	m, order := &p.moment, p.form.spellings&dates
	if order == dates {
		if order = DayFirst; m.scan(value, MonthFirst, p.form.layouts) {
			monthFirst := m.Date
			if !m.scan(value, DayFirst, p.form.layouts) {
				order = MonthFirst
			} else if m.Date == monthFirst {
				return nil
			} else {
				return errOrder
			}
		}
	}
	if !m.scan(value, order, p.form.layouts) {
		return errMismatch
	}
	return nil
}

func (p *Parser) parseMoment(value string) (int64, error) {
	switch err, m, t := p.scanMoment(value), &p.moment, p.sqlType; {
	case err != nil:
		return 0, err
	case t.ID == types.DateID && m.Nanos != 0, t.Zone == "" && m.Offset != 0:
		return 0, errMismatch
	case t.ID == types.DateID:
		return m.Date, nil
	default:
		return m.In(p.zone).UTC(int(t.Scale))
	}
}
