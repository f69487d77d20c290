package answer

import (
	"database/sql"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
)

// Read reads rows to their end and closes them.
func Read(rows *sql.Rows) ([]Row, error) {
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	cells, targets := make([]any, len(types)), make([]any, len(types))
	for i := range cells {
		targets[i] = &cells[i]
	}
	var result []Row
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return nil, err
		}
		row := make(Row, len(cells))
		for i, cell := range cells {
			row[i] = convert(cell, types[i].DatabaseTypeName())
		}
		result = append(result, row)
	}
	return result, rows.Err()
}

func convert(cell any, typeName string) Value {
	switch cell := cell.(type) {
	case nil:
		return Value{Null, "NULL"}
	case float32:
		return convert(float64(cell), typeName)
	case float64:
		return Value{Float, strconv.FormatFloat(cell, 'g', -1, 64)}
	case int8, int16, int32, int64, uint8, uint16, uint32, uint64, *big.Int:
		return Value{Exact, fmt.Sprint(cell)}
	case time.Time:
		if typeName == "DATE" {
			return Value{Text, cell.Format(time.DateOnly)}
		}
		return Value{Text, cell.UTC().Format("2006-01-02 15:04:05.999999999")}
	}
	if strings.HasPrefix(typeName, "DECIMAL") {
		return Value{Exact, fmt.Sprint(cell)}
	}
	return Value{Text, fmt.Sprint(cell)}
}

// Parse reads a published answer: a header, then rows with | between cells.
// The text has no types, so each column takes the kind that it has in like.
func Parse(text string, like []Row) []Row {
	var rows []Row
	for _, line := range strings.Split(strings.TrimSuffix(text, "\n"), "\n")[1:] {
		var row Row
		for column, cell := range strings.Split(line, "|") {
			if cell == "" || cell == "NULL" {
				row = append(row, Value{Null, "NULL"})
			} else {
				row = append(row, Value{columnKind(like, column), cell})
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func columnKind(rows []Row, column int) Kind {
	for _, row := range rows {
		if column < len(row) && row[column].Kind != Null {
			return row[column].Kind
		}
	}
	return Text
}
