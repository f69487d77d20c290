package explain

import (
	"fmt"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/internal/stats"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/planner/logical"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// unknown stands for a figure that has not been computed, as in Impala.
const unknown = -1

// A Report is the result of a SHOW statement.
type Report struct {
	Fields []source.Field
	Rows   [][]vector.Value
}

// TableStats returns the result of SHOW TABLE STATS.
func TableStats(table logical.Table) Report {
	rows, size := int64(unknown), vector.NullValue
	if computed := table.Stats.Computed(); computed != nil {
		var rowSize float64
		for i, field := range table.Data.Fields() {
			rowSize += float64(field.Type.FixedSize()) + computed.Columns[i].AverageBytes
		}
		rows, size = computed.Rows, text(formatBytes(rowSize*float64(computed.Rows)))
	}
	return Report{
		Fields: []source.Field{
			{Name: "#Rows", Type: types.BigInt}, {Name: "#Rows Now", Type: types.BigInt}, {Name: "Size", Type: types.String},
		},
		Rows: [][]vector.Value{{vector.IntValue(rows), vector.IntValue(table.Data.Rows()), size}},
	}
}

// ColumnStats returns the result of SHOW COLUMN STATS.
func ColumnStats(table logical.Table) Report {
	report := Report{Fields: []source.Field{
		{Name: "Column", Type: types.String}, {Name: "Type", Type: types.String},
		{Name: "#Distinct Values", Type: types.BigInt}, {Name: "#Nulls", Type: types.BigInt},
		{Name: "Max Size", Type: types.BigInt}, {Name: "Avg Size", Type: types.Double},
		{Name: "Min", Type: types.String}, {Name: "Max", Type: types.String}, {Name: "Frequent Values", Type: types.String},
	}}
	computed := table.Stats.Computed()
	for i, field := range table.Data.Fields() {
		column := stats.Column{Distinct: unknown, Nulls: unknown, MaxBytes: unknown, AverageBytes: unknown}
		if computed != nil {
			column = computed.Columns[i]
		}
		report.Rows = append(report.Rows, columnRow(field, column))
	}
	return report
}

func columnRow(field source.Field, column stats.Column) []vector.Value {
	if !field.Type.HeldAsBytes() {
		column.AverageBytes = float64(field.Type.FixedSize())
		column.MaxBytes = int64(column.AverageBytes)
	}
	low, high, frequent := vector.NullValue, vector.NullValue, vector.NullValue
	if column.HasMinMax {
		low, high = text(expr.FormatValue(field.Type, column.Min)), text(expr.FormatValue(field.Type, column.Max))
	}
	if len(column.Frequent) > 0 {
		frequent = text(list(each(column.Frequent, func(f stats.Frequent) string {
			return fmt.Sprintf("%s (%.0f%%)", expr.FormatValue(field.Type, f.Value), 100*f.Share)
		})))
	}
	return []vector.Value{
		text(field.Name), text(field.Type.String()), vector.IntValue(column.Distinct), vector.IntValue(column.Nulls),
		vector.IntValue(column.MaxBytes), {Float: column.AverageBytes}, low, high, frequent,
	}
}

func text(s string) vector.Value { return vector.Value{Bytes: s} }
