package exchange

import (
	"encoding/binary"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// A message is a batch as words. Every part is padded to a whole word, so that vectors can point into it.
//
//	message  | rows | column | column | ...
//	column   | kind, flags, buffers | min | max | data | validity | size | buffer | size | buffer | ...
//	                                  if hasRange        if hasNulls
const (
	wordSize     = 8
	hasRange     = 1 << 8
	hasNulls     = 1 << 9
	buffersShift = 32
)

// An encoder writes one message at a time.
type encoder struct {
	message []byte
	narrow  vector.Vector
}

func (e *encoder) begin(rows int) {
	e.message = e.message[:0]
	e.word(uint64(rows))
}

func (e *encoder) word(x uint64) { e.message = binary.LittleEndian.AppendUint64(e.message, x) }

func (e *encoder) bytes(part []byte) {
	var zeros [wordSize]byte
	e.message = append(append(e.message, part...), zeros[:-len(part)&(wordSize-1)]...)
}

// column adds a vector from a compute.Builder, whose buffers hold nothing but its strings. It must be flat.
func (e *encoder) column(v *vector.Vector) {
	var flags uint64
	bounds := compute.MeasureRange(v)
	if bounds.Known {
		v, flags = compute.Convert(&e.narrow, v, bounds.Kind()), hasRange
	}
	if v.Valid != nil {
		flags |= hasNulls
	}
	e.word(uint64(v.Kind) | flags | uint64(len(v.Buffers))<<buffersShift)
	if bounds.Known {
		e.word(uint64(bounds.Min))
		e.word(uint64(bounds.Max))
	}
	e.bytes(v.Data)
	if v.Valid != nil {
		e.bytes(memory.Cast[byte](v.Valid[:vector.BitmapWords(v.Len)]))
	}
	for _, buffer := range v.Buffers {
		e.word(uint64(len(buffer)))
		e.bytes(buffer)
	}
}

// A decoder consumes a message.
type decoder []byte

// decode makes columns point into a message, and returns its number of rows.
func decode(columns []vector.Vector, message []byte) int {
	d := decoder(message)
	rows := int(d.word())
	for i := range columns {
		d.column(&columns[i], rows)
	}
	return rows
}

func (d *decoder) word() uint64 { return binary.LittleEndian.Uint64(d.bytes(wordSize)) }

func (d *decoder) bytes(size int) []byte {
	part := (*d)[:size:size]
	*d = (*d)[size+-size&(wordSize-1):]
	return part
}

func (d *decoder) column(v *vector.Vector, rows int) {
	header := d.word()
	*v = vector.Vector{Kind: vector.Kind(header), Len: rows, Buffers: v.Buffers[:0]}
	if header&hasRange != 0 {
		v.Range = vector.Between(int64(d.word()), int64(d.word()))
	}
	v.Data = d.bytes(rows * v.Kind.Width())
	if header&hasNulls != 0 {
		v.Valid = memory.Cast[uint64](d.bytes(vector.BitmapWords(rows) * wordSize))
	}
	for range header >> buffersShift {
		v.Buffers = append(v.Buffers, d.bytes(int(d.word())))
	}
}
