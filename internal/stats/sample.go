package stats

import (
	"encoding/binary"
	"math/rand/v2"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

const (
	sampleRows      = 1 << 14
	sampleBatchRows = 1 << 10
	// Rows are taken in clusters of neighbours, which shows how long the runs of equal values are.
	clusterRows = 4
	// A longer string is cut short in the sample.
	maxSampledBytes = 256

	maxSampledMorsels = 1024
	// Where reading a row means decoding its neighbours, the sample takes one morsel in
	// encodedMorselShare, within these limits, and only the start of a long one.
	minEncodedMorsels, maxEncodedMorsels = 2, 8
	encodedMorselShare                   = 16
	maxEncodedMorselRows                 = 1 << 17

	// samplingMemory limits what a source may take to decode for a sample.
	samplingMemory = 256 << 20
)

// A sample holds the same rows of each column that has been asked for. They are
// picked by position with a fixed seed, so plans do not change from run to run.
type sample struct {
	tableRows  int64   // when the sample was begun
	morsels    []int   // those that it draws from
	morselRows int64   // how far into a morsel it goes
	coverage   float64 // the share of the table that those rows make up
	stride     int64   // one cluster is taken from each stretch of so many rows

	mu       sync.Mutex
	size     int // how many rows the first column got
	columns  []sampledColumn
	distinct map[string]float64 // by list of fields
}

type sampledColumn struct {
	drawn bool
	// Each batch is spread over the whole table, so the first few make a smaller sample.
	batches      []vector.Vector
	nullShare    float64
	averageBytes float64

	extent     *extent
	frequent   []Frequent
	hasTallied bool
}

func isEncoded(data source.Table) bool {
	_, encoded := data.(source.Encoded)
	return encoded
}

func newSample(data source.Table) *sample {
	s := &sample{tableRows: data.Rows(), morselRows: data.Rows(), columns: make([]sampledColumn, len(data.Fields()))}
	morsels, limit := data.Morsels(), maxSampledMorsels
	if s.tableRows <= 0 || morsels == 0 {
		return s
	}
	if isEncoded(data) && s.tableRows > sampleRows {
		limit, s.morselRows = min(max(morsels/encodedMorselShare, minEncodedMorsels), maxEncodedMorsels), maxEncodedMorselRows
	}
	s.morsels = spread(morsels, limit)
	covered := min(float64(s.tableRows)/float64(morsels), float64(s.morselRows)) * float64(len(s.morsels))
	s.coverage = covered / float64(s.tableRows)
	s.stride = max(clusterRows, (int64(covered)*clusterRows+sampleRows-1)/sampleRows)
	return s
}

// column returns a column of the sample, which has no batches if it cannot be read.
// The error is left for the query to meet and report. s.mu must be held.
func (s *sample) column(data source.Table, field int) *sampledColumn {
	column := &s.columns[field]
	if column.drawn || len(s.morsels) == 0 {
		return column
	}
	column.drawn = true
	budget := memory.NewBudget(samplingMemory)
	defer budget.Trim()
	account := budget.NewAccount("a sample")
	defer account.Close()
	d := &draw{sample: s, reader: data.NewReader([]int{field}, account), random: rand.New(rand.NewPCG(0, 0))}
	defer d.reader.Close()
	d.pickCluster()
	for _, morsel := range s.morsels {
		if morsel >= data.Morsels() || d.readMorsel(morsel) != nil {
			return column
		}
	}
	if s.size == 0 {
		s.size = d.values.Len()
	}
	if s.size > 0 && s.size <= d.values.Len() {
		column.fill(d, s.size)
	}
	return column
}

// fill deals the first n drawn rows out to batches, a cluster at a time.
func (c *sampledColumn) fill(d *draw, n int) {
	values := d.values.Vector()
	c.batches = make([]vector.Vector, (n+sampleBatchRows-1)/sampleBatchRows)
	for i := range c.batches {
		d.rows = dealtRows(d.rows, i, len(c.batches), n)
		compute.Gather(&c.batches[i], values, d.rows)
	}
	valid := values.Len
	if values.Valid != nil {
		valid = values.Valid.Count(values.Len)
	}
	c.nullShare, c.averageBytes = 1-float64(valid)/float64(values.Len), float64(d.bytes)/float64(max(valid, 1))
}

// dealtRows returns, in scratch, which of the n rows of a sample one of its batches gets.
func dealtRows(scratch []int32, batch, batches, n int) []int32 {
	rows := scratch[:0]
	for round := 0; round*batches*clusterRows < n; round++ {
		// Each round starts at another batch, or periodic data would give each batch values of its own.
		turn := (batch + int(kernels.Mix(uint64(round))>>33)) % batches
		start := (round*batches + turn) * clusterRows
		for row := start; row < min(start+clusterRows, n); row++ {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// A draw reads one column of a sample. Positions count the rows that it has stepped through.
type draw struct {
	*sample
	reader source.Reader
	random *rand.Rand

	position         int64 // of the next row of the reader
	stretch          int64 // the start of the next stretch
	next, clusterEnd int64 // the next row to take, and the end of its cluster

	values       compute.Builder
	bytes        int
	rows         []int32
	loaded, flat vector.Vector
}

// pickCluster moves to a random place in the next stretch. A fixed place would be fooled by periodic data.
func (d *draw) pickCluster() {
	d.next = d.stretch + d.random.Int64N(d.stride-clusterRows+1)
	d.stretch, d.clusterEnd = d.stretch+d.stride, d.next+clusterRows
}

func (d *draw) readMorsel(morsel int) error {
	if err := d.reader.Seek(morsel); err != nil {
		return err
	}
	for end := d.position + d.morselRows; d.position < end && d.values.Len() < 2*sampleRows; {
		limit := int64(vector.DefaultBatchSize)
		if gap := d.next - d.position; gap > limit {
			limit = gap
		}
		n, err := d.reader.Next(int(min(limit, end-d.position)))
		if n == 0 || err != nil {
			return err
		}
		if err := d.takeRows(int64(n)); err != nil {
			return err
		}
	}
	return nil
}

// takeRows adds the sampled ones among the n rows of the reader's batch.
func (d *draw) takeRows(n int64) error {
	d.rows = d.rows[:0]
	for d.next < d.position+n {
		d.rows = append(d.rows, int32(d.next-d.position))
		if d.next++; d.next == d.clusterEnd {
			d.pickCluster()
		}
	}
	if d.position += n; len(d.rows) == 0 {
		return nil
	}
	loader, err := d.reader.Column(0, d.rows)
	if err != nil {
		return err
	}
	loader.Load(&d.loaded, d.rows)
	// The sample outlives the table's memory, so it keeps values and never codes.
	v := compute.Flatten(&d.flat, &d.loaded)
	if v.Kind == vector.KindView {
		v = d.shorten(v)
	}
	d.values.Append(v)
	return nil
}

// shorten measures strings and cuts the long ones short.
func (d *draw) shorten(v *vector.Vector) *vector.Vector {
	if v != &d.flat {
		compute.Gather(&d.flat, v, compute.Identity(v.Len))
	}
	views := vector.Values[vector.View](&d.flat)
	for row := range views {
		if !d.flat.IsNull(row) {
			d.bytes += views[row].Len()
		}
		binary.LittleEndian.PutUint32(views[row][:], uint32(min(views[row].Len(), maxSampledBytes)))
	}
	return &d.flat
}
