// Package rowstore keeps the rows that a blocking operator has to hold.
//
//	batches ─Writer─▶ Buffer: chunks of columns ─Scatter─▶ Store: rows of fixed width
//
// Rows first gather in a Buffer, in whatever form they arrive. Once all are
// there, each column's Shape is known, and an operator that reads at random lays
// them out in a Store, as narrowly as the values allow and in an order of its
// choice, so that one cache miss fetches a whole row.
package rowstore

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// MaxRows is the most rows that a buffer holds, as rows are numbered in 32 bits.
const MaxRows = math.MaxInt32 - 1

// A Chunk is some consecutive rows of a buffer. It may be longer than a batch.
type Chunk struct {
	Start, Len int
	// Columns are flat, or codes into a stable dictionary. Integers have their exact range.
	Columns []vector.Vector

	order int64
}

// A Shape describes all the values of a column.
type Shape struct {
	Kind     vector.Kind        // the narrowest that fits every value, or every code if Dict is set
	Range    vector.Range       // likewise
	Dict     *vector.Dictionary // set if every chunk has it
	Nullable bool
	MaxLen   int // no string is longer
}

// A Buffer collects rows from any number of writers. Its fields are set by Seal.
type Buffer struct {
	Len    int
	Chunks []Chunk
	Shapes []Shape

	account *memory.Account
	mu      sync.Mutex
	writers []*Writer
}

// NewBuffer returns an empty buffer of width columns.
func NewBuffer(account *memory.Account, width int) *Buffer {
	return &Buffer{account: account, Shapes: make([]Shape, width)}
}

// Seal ends the writing. It puts the chunks in order, numbers the rows and works out the shapes.
func (b *Buffer) Seal() error {
	for _, w := range b.writers {
		if err := w.flush(); err != nil {
			return err
		}
		b.Chunks, w.chunks = append(b.Chunks, w.chunks...), nil
		for i, length := range w.maxLens {
			b.Shapes[i].MaxLen = max(b.Shapes[i].MaxLen, length)
		}
	}
	slices.SortStableFunc(b.Chunks, func(x, y Chunk) int { return cmp.Compare(x.order, y.order) })
	for i := range b.Chunks {
		b.Chunks[i].Start = b.Len
		b.Len += b.Chunks[i].Len
	}
	if b.Len > MaxRows {
		return fmt.Errorf("an operator holds %d rows, and the limit is %d", b.Len, MaxRows)
	}
	if b.Len > 0 {
		for column := range b.Shapes {
			b.measure(column)
		}
	}
	return nil
}

func (b *Buffer) measure(column int) {
	shape := &b.Shapes[column]
	shape.Dict = b.Chunks[0].Columns[column].Dict
	if slices.ContainsFunc(b.Chunks, func(c Chunk) bool { return c.Columns[column].Dict != shape.Dict }) {
		shape.Dict = nil
	}
	for i := range b.Chunks {
		v := &b.Chunks[i].Columns[column]
		kind, bounds := v.Kind, v.Range
		if v.Dict != shape.Dict {
			kind, bounds = v.ValueKind(), compute.RangeOf(v)
		}
		if i == 0 {
			shape.Kind, shape.Range = kind, bounds
		}
		shape.Range = shape.Range.Union(bounds)
		shape.Nullable = shape.Nullable || v.Valid != nil
	}
	if shape.Kind.IsInteger() {
		shape.Kind = shape.Range.Kind()
	}
}

// DropChunks frees the chunks. Long strings stay, as a Store points to them.
func (b *Buffer) DropChunks() {
	b.Chunks = nil
	for _, w := range b.writers {
		w.values.Free()
	}
}

// Free frees the chunks and their long strings.
func (b *Buffer) Free() {
	b.DropChunks()
	for _, w := range b.writers {
		w.strings.Free()
	}
}

// FirstColumns returns a view of some columns of a sealed buffer.
func (b *Buffer) FirstColumns(width int) *Buffer {
	return &Buffer{Len: b.Len, Chunks: b.Chunks, Shapes: b.Shapes[:width], account: b.account}
}

// Split divides the chunks into at most count runs of about equal length. There is always one, if only an empty one.
func (b *Buffer) Split(count int) [][]Chunk {
	runs := make([][]Chunk, max(1, min(count, len(b.Chunks))))
	for i := range runs {
		runs[i] = b.Chunks[i*len(b.Chunks)/len(runs) : (i+1)*len(b.Chunks)/len(runs)]
	}
	return runs
}
