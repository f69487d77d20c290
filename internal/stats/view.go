package stats

import (
	"encoding/binary"
	"math"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/vector"
)

const (
	// Computed statistics are scaled to the table's size until that has changed by this factor, and then left aside.
	maxComputedGrowth = 2
	// A sample is taken anew once the table's size has changed by this share.
	maxSampleDrift = 0.1
	// A column with at least this many distinct values to a row is taken to gain new ones as the table grows.
	growingShare = 0.1
	// guessedBytes is the length of a string that is not worth reading to measure.
	guessedBytes = 16
	// minCoverage is how much of a table a sample must draw from to speak for a clustered column.
	minCoverage = 0.9
)

// A View answers questions about one snapshot of a table.
type View struct {
	data     source.Table
	rows     float64
	computed *Table // nil unless it still fits the table
	sample   *sample
}

// View returns the statistics of the table as it is in data. A nil handle keeps nothing for later views.
func (h *Handle) View(data source.Table) *View {
	if h == nil {
		h = &Handle{}
	}
	v := &View{data: data, rows: float64(data.Rows()), sample: h.sample.Load()}
	if t := h.Computed(); t != nil && t.Rows > 0 && max(v.rows, float64(t.Rows)) <= maxComputedGrowth*min(v.rows, float64(t.Rows)) {
		v.computed = t
	}
	if s := v.sample; s == nil || len(s.columns) != len(data.Fields()) || math.Abs(v.rows-float64(s.tableRows)) > maxSampleDrift*v.rows {
		v.sample = newSample(data)
		h.sample.Store(v.sample)
	}
	return v
}

// Batches returns the sample of a field, or nil if there is none. Every field has the same
// rows in the same batches, and each batch is a sample of the whole table.
func (v *View) Batches(field int) []vector.Vector {
	v.sample.mu.Lock()
	defer v.sample.mu.Unlock()
	return v.sample.column(v.data, field).batches
}

// IsPatchy reports whether the sample leaves out whole stretches of a field's range.
func (v *View) IsPatchy(field int) bool {
	return v.sample.coverage < minCoverage && v.extent(field).clustered
}

func (v *View) extent(field int) *extent {
	v.sample.mu.Lock()
	defer v.sample.mu.Unlock()
	column := &v.sample.columns[field]
	if column.extent == nil {
		column.extent = new(measureExtent(v.data, field, maxSampledMorsels))
	}
	return column.extent
}

// Range returns the least and the greatest value of a field, as Number places them.
func (v *View) Range(field int) (low, high float64, known bool) {
	if e := v.extent(field); e.HasMinMax {
		low, high, known = Number(e.Min), Number(e.Max), true
	} else if v.computed != nil {
		column := &v.computed.Columns[field]
		low, high, known = Number(column.Min), Number(column.Max), column.HasMinMax
	}
	return low, high, known && !math.IsInf(high-low, 0) && !math.IsNaN(high-low)
}

// Distinct estimates how many distinct combinations the fields have, leaving out those with a NULL.
// It is infinite if nothing is known.
func (v *View) Distinct(fields ...int) float64 {
	if len(fields) == 1 && v.computed != nil {
		distinct, rows := float64(v.computed.Columns[fields[0]].Distinct), float64(v.computed.Rows)
		if distinct >= growingShare*rows {
			distinct *= v.rows / rows
		}
		return min(distinct, v.possibleValues(fields[0]))
	}
	distinct := v.sampledDistinct(fields)
	if len(fields) == 1 {
		return min(distinct, v.possibleValues(fields[0]))
	}
	return distinct
}

// possibleValues bounds a field's distinct values by its range.
func (v *View) possibleValues(field int) float64 {
	if low, high, known := v.Range(field); known && v.data.Fields()[field].Type.HeldAsInteger() {
		return high - low + 1
	}
	return math.Inf(1)
}

func (v *View) sampledDistinct(fields []int) float64 {
	s, patchy := v.sample, false
	var key []byte
	for _, field := range fields {
		key, patchy = binary.AppendUvarint(key, uint64(field)), patchy || v.IsPatchy(field)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if distinct, known := s.distinct[string(key)]; known {
		return distinct
	}
	columns := make([][]vector.Vector, len(fields))
	for i, field := range fields {
		if columns[i] = s.column(v.data, field).batches; columns[i] == nil {
			return math.Inf(1)
		}
	}
	// The morsels that the sample leaves out of a clustered column hold values of their own.
	reach := 1.0
	if patchy {
		reach = s.coverage
	}
	distinct := extrapolateDistinct(columns, float64(s.tableRows)*reach, min(1, s.coverage/reach)) / reach
	if s.distinct == nil {
		s.distinct = map[string]float64{}
	}
	s.distinct[string(key)] = distinct
	return distinct
}

// NullShare estimates the share of rows in which a field is NULL.
func (v *View) NullShare(field int) float64 {
	switch {
	case v.data.Fields()[field].NotNull || v.extent(field).noNulls:
		return 0
	case v.computed != nil:
		return float64(v.computed.Columns[field].Nulls) / float64(v.computed.Rows)
	case v.Batches(field) == nil:
		return 0
	}
	return v.sample.columns[field].nullShare
}

// AverageBytes estimates the length of a field's strings.
func (v *View) AverageBytes(field int) float64 {
	switch {
	case v.computed != nil:
		return v.computed.Columns[field].AverageBytes
	case isEncoded(v.data) && v.rows > maxEncodedMorselRows, v.Batches(field) == nil:
		return guessedBytes
	}
	return v.sample.columns[field].averageBytes
}

// Frequent returns the most frequent values of a field.
func (v *View) Frequent(field int) []Frequent {
	if v.computed != nil {
		return v.computed.Columns[field].Frequent
	}
	if v.IsPatchy(field) {
		return nil
	}
	v.sample.mu.Lock()
	defer v.sample.mu.Unlock()
	column := v.sample.column(v.data, field)
	if !column.hasTallied {
		var values tally
		for i := 0; i < len(column.batches) && values.rows < talliedRows; i++ {
			for row := range column.batches[i].Len {
				values.addRow(&column.batches[i], row)
			}
		}
		column.frequent, column.hasTallied = values.frequent(), true
	}
	return column.frequent
}
