package vector

// DefaultBatchSize is the usual limit on a batch's rows: a few columns of it fit the first-level cache.
const DefaultBatchSize = 2048

// A Loader produces a column on demand.
type Loader interface {
	// Load fills out with the values at rows, or with all of them if rows is nil.
	Load(out *Vector, rows []int32)
}

// A Batch is a set of columns of equal length, which is not zero.
//
// A column is either a vector or a promise of one: a Loader and the rows to
// load. Filters and joins only make promises, so a column is gathered once, when
// it is first read, and only for the rows that are left by then. Kernels
// therefore always see dense values.
//
// A batch that is passed to a function is borrowed until the function returns,
// by one goroutine.
type Batch struct {
	Len     int
	columns []column
}

type column struct {
	vector *Vector // nil until loaded
	loader Loader
	rows   []int32
	loaded Vector
}

// Reset gives b width columns, each of which must then be set, and n rows.
func (b *Batch) Reset(width, n int) {
	b.Len, b.columns = n, Resize(b.columns, width)
}

// Width returns the number of columns.
func (b *Batch) Width() int { return len(b.columns) }

// Column returns a column, loading it if need be.
func (b *Batch) Column(i int) *Vector {
	c := &b.columns[i]
	if c.vector == nil {
		c.loader.Load(&c.loaded, c.rows)
		c.vector = &c.loaded
	}
	return c.vector
}

// Columns appends the columns at the given positions to vectors[:0].
func (b *Batch) Columns(vectors []*Vector, positions []int) []*Vector {
	vectors = vectors[:0]
	for _, i := range positions {
		vectors = append(vectors, b.Column(i))
	}
	return vectors
}

// Set makes v a column.
func (b *Batch) Set(i int, v *Vector) { b.columns[i].vector = v }

// Defer makes a column a promise. If rows is nil, the loader must have b.Len rows.
func (b *Batch) Defer(i int, loader Loader, rows []int32) {
	c := &b.columns[i]
	c.vector, c.loader, c.rows = nil, loader, rows
}

// Share makes a column the same as one of from, without loading it.
func (b *Batch) Share(i int, from *Batch, fromColumn int) {
	c, other := &b.columns[i], &from.columns[fromColumn]
	c.vector, c.loader, c.rows = other.vector, other.loader, other.rows
}

// Deferred returns a column's promise, or a nil Loader if the column is a vector by now.
func (b *Batch) Deferred(i int) (Loader, []int32) {
	if c := &b.columns[i]; c.vector == nil {
		return c.loader, c.rows
	}
	return nil, nil
}
