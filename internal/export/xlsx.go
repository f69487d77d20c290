package export

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/expr/calendar"
	"github.com/oribi-db/oribi/operators/expr/decimal"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// sheetDigits is how many digits of a number a spreadsheet keeps.
const sheetDigits = 15

// Spreadsheets agree on the days from firstSheetDay to lastSheetDay.
var firstSheetDay, lastSheetDay = calendar.DateOf(1900, 3, 1), calendar.DateOf(9999, 12, 31)

// A sheetWriter writes a workbook of one sheet. No cell is ever a formula, and a value that a spreadsheet would alter is text.
type sheetWriter struct {
	out    io.Writer
	fields []source.Field
	book   *excelize.File
	sheet  *excelize.StreamWriter
	rows   int

	dateStyle, timestampStyle int
}

// NewSheet returns a writer of an .xlsx workbook, which must also be closed. A large sheet waits in a file in scratchFolder.
func NewSheet(out io.Writer, fields []source.Field, scratchFolder string) (_ Writer, err error) {
	w := &sheetWriter{out: out, fields: fields, book: excelize.NewFile(excelize.Options{TmpDir: scratchFolder})}
	header := make([]any, len(fields))
	for i, field := range fields {
		if field.Type.ID == types.OpaqueID {
			return nil, fmt.Errorf("column %q is nested, which a spreadsheet cannot hold", field.Name)
		}
		if header[i], err = sheetText(field.Name); err != nil {
			return nil, fmt.Errorf("the name of column %d: %w", i+1, err)
		}
	}
	if w.dateStyle, err = w.book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")}); err != nil {
		return nil, err
	}
	if w.timestampStyle, err = w.book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")}); err != nil {
		return nil, err
	}
	if w.sheet, err = w.book.NewStreamWriter(w.book.GetSheetName(0)); err != nil {
		return nil, err
	}
	// A date that is wider than its column shows as ####.
	if err := w.sheet.SetColWidth(1, len(fields), float64(len(time.DateTime))); err != nil {
		return nil, err
	}
	return w, w.add([][]any{header})
}

// Open implements Writer.
func (w *sheetWriter) Open(worker *pipeline.Worker) (pipeline.Consumer, error) {
	return pipeline.PushFunc(func(batch *vector.Batch) (err error) {
		rows := make([][]any, batch.Len)
		for row := range rows {
			rows[row] = make([]any, len(w.fields))
			for i, field := range w.fields {
				if rows[row][i], err = w.cell(field.Type, batch.Column(i).Value(row)); err != nil {
					return fmt.Errorf("column %q: %w", field.Name, err)
				}
			}
		}
		return worker.InOrder(func(*pipeline.Worker) error { return w.add(rows) })
	}), nil
}

func (w *sheetWriter) add(rows [][]any) error {
	if w.rows+len(rows) > excelize.TotalRows {
		return fmt.Errorf("a sheet holds only %d rows below its header", excelize.TotalRows-1)
	}
	for _, row := range rows {
		w.rows++
		if err := w.sheet.SetRow("A"+strconv.Itoa(w.rows), row); err != nil {
			return err
		}
	}
	return nil
}

// cell returns a value as excelize takes it.
func (w *sheetWriter) cell(t types.Type, value vector.Value) (any, error) {
	switch number := int64(value.Int.Lo); {
	case value.Null:
		return nil, nil
	case t == types.Boolean:
		return number != 0, nil
	case t.IsFloat() && (math.IsNaN(value.Float) || math.IsInf(value.Float, 0)):
	case t == types.Float:
		return float32(value.Float), nil
	case t == types.Double:
		return value.Float, nil
	case t.IsNumeric() && fitsSheet(value.Int, int(t.Scale)):
		return decimal.ToFloat(value.Int, int(t.Scale)), nil
	case t == types.Date && firstSheetDay <= number && number <= lastSheetDay:
		return excelize.Cell{StyleID: w.dateStyle, Value: calendar.Midnight(number)}, nil
	case t.ID == types.TimestampID && t.Zone == "":
		seconds, fraction := calendar.FloorDivide(number, calendar.TicksPerSecond(int(t.Scale)))
		if day, _ := calendar.FloorDivide(seconds, calendar.SecondsPerDay); fraction == 0 && firstSheetDay <= day && day <= lastSheetDay {
			return excelize.Cell{StyleID: w.timestampStyle, Value: time.Unix(seconds, 0).UTC()}, nil
		}
	}
	return sheetText(expr.FormatValue(t, value))
}

// fitsSheet reports whether a number has few enough digits, zeros at the end of its fraction aside.
func fitsSheet(number decimal.Int, scale int) bool {
	for limit := decimal.Pow10(sheetDigits); decimal.Abs(number).Compare(limit) >= 0; scale-- {
		var digit decimal.Int
		if number, digit = decimal.Divide(number, decimal.Pow10(1)); scale == 0 || digit != (decimal.Int{}) {
			return false
		}
	}
	return true
}

// sheetText refuses the text that excelize would silently alter.
func sheetText(text string) (string, error) {
	if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
		return "", fmt.Errorf("a cell holds only %d characters", excelize.TotalCellChars)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r", r) || r == 0xFFFE || r == 0xFFFF }) {
		return "", errors.New("a cell cannot hold control characters")
	}
	return text, nil
}

// Finish implements Writer.
func (w *sheetWriter) Finish() error {
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.book.Write(w.out)
}

// Close removes the scratch file.
func (w *sheetWriter) Close() error { return w.book.Close() }
