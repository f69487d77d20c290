package rowstore

import (
	"encoding/binary"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
)

// cachedStrings is about how many long strings fit the second-level cache.
const cachedStrings = 16 << 10

// A Store holds some columns of a buffer as rows of fixed width, without padding:
//
//	| the owner's prefix | value | value | 1 if NULL | value | ...
//
// Any number of goroutines may scatter to different rows, and afterwards load.
type Store struct {
	Len, Stride int
	Data        []byte

	fields []field
}

// A field is one column of a store, and its loader.
type field struct {
	Shape
	store  *Store
	column int // of the buffer
	offset int // within a row
	// The chunks' lists of string buffers lie end to end in buffers. starts says where each does.
	buffers [][]byte
	starts  map[*[]byte]uint32
}

// NewStore returns room for the given columns of a sealed buffer. Each row begins with prefix bytes for the caller.
func NewStore(buffer *Buffer, columns []int, prefix int) (*Store, error) {
	s := &Store{Len: buffer.Len, Stride: prefix, fields: make([]field, len(columns))}
	for i, column := range columns {
		f := &s.fields[i]
		*f = field{Shape: buffer.Shapes[column], store: s, column: column, offset: s.Stride}
		if s.Stride += f.Kind.Width(); f.Nullable {
			s.Stride++
		}
		if f.Kind == vector.KindView {
			f.collectBuffers(buffer.Chunks)
		}
	}
	var err error
	s.Data, err = memory.Alloc[byte](buffer.account, s.Len*s.Stride)
	return s, err
}

// NewOrderedStore returns a store of the given columns of a sealed buffer, with each row at its position,
// or if positions is nil in the buffer's order. It fills the store with tasks that it gives to parallel.
func NewOrderedStore(buffer *Buffer, columns []int, positions []int32, parallel func(tasks int, run func(worker, task int) error) error) (*Store, error) {
	const taskRows = 1 << 16
	s, err := NewStore(buffer, columns, 0)
	if err != nil {
		return nil, err
	}
	tasks := buffer.Split(buffer.Len/taskRows + 1)
	return s, parallel(len(tasks), func(_, task int) error {
		var own []int32
		var scratch vector.Vector
		for i := range tasks[task] {
			chunk := &tasks[task][i]
			if positions == nil {
				own = compute.Sequence(own, chunk.Start, chunk.Len)
			} else {
				own = positions[chunk.Start:][:chunk.Len]
			}
			s.Scatter(chunk, own, &scratch)
		}
		return nil
	})
}

// EveryColumn returns the numbers of the first columns of a buffer.
func EveryColumn(width int) []int {
	columns := make([]int, width)
	for i := range columns {
		columns[i] = i
	}
	return columns
}

func (f *field) collectBuffers(chunks []Chunk) {
	f.starts = map[*[]byte]uint32{}
	lengths := map[*[]byte]int{}
	for i := range chunks {
		v := &chunks[i].Columns[f.column]
		if v.Dict != nil {
			v = &v.Dict.Values
		}
		if len(v.Buffers) > 0 && len(v.Buffers) > lengths[&v.Buffers[0]] {
			f.starts[&v.Buffers[0]], lengths[&v.Buffers[0]] = uint32(len(f.buffers)), len(v.Buffers)
			f.buffers = append(f.buffers, v.Buffers...)
		}
	}
}

// Scatter copies each row of a chunk to its position. scratch is the goroutine's own.
func (s *Store) Scatter(chunk *Chunk, positions []int32, scratch *vector.Vector) {
	for i := range s.fields {
		f := &s.fields[i]
		v := &chunk.Columns[f.column]
		kernels.Scatter(s.Data[f.offset:], f.encode(scratch, v), f.Kind.Width(), s.Stride, positions)
		if f.Nullable {
			scratch.Reset(vector.KindInt8, chunk.Len)
			clear(scratch.Data)
			for row := range v.Valid.Unset(v.Len) {
				scratch.Data[row] = 1
			}
			kernels.Scatter(s.Data[f.offset+f.Kind.Width():], scratch.Data, 1, s.Stride, positions)
		}
	}
}

// encode returns v's values as the field stores them.
func (f *field) encode(scratch, v *vector.Vector) []byte {
	if v.Dict == f.Dict && v.Kind == f.Kind && len(v.Buffers) == 0 {
		return v.Data
	}
	scratch.Reset(f.Kind, v.Len)
	if f.Dict != nil {
		kernels.Convert(scratch.Data, f.Kind, v.Data, v.Kind)
		return scratch.Data
	}
	compute.Write(scratch.Data, f.Kind, v)
	if v.Dict != nil {
		v = &v.Dict.Values
	}
	if len(v.Buffers) > 0 {
		start, views := f.starts[&v.Buffers[0]], vector.Values[vector.View](scratch)
		for i := range views {
			if view := &views[i]; view.Len() > vector.MaxInline {
				binary.LittleEndian.PutUint32(view[8:], uint32(view.Tail())+start)
			}
		}
	}
	return scratch.Data
}

// Loader returns the loader of a column, numbered as in NewStore's list.
func (s *Store) Loader(column int) vector.Loader { return &s.fields[column] }

// String returns one value of a column of flat strings.
func (s *Store) String(column, row int) []byte {
	f := &s.fields[column]
	return (*vector.View)(s.Data[row*s.Stride+f.offset:]).Bytes(f.buffers)
}

// Load implements vector.Loader.
func (f *field) Load(out *vector.Vector, rows []int32) {
	s := f.store
	if rows == nil {
		rows = compute.Identity(s.Len)
	}
	n, constant := len(rows), s.Len == 1 && f.Dict == nil
	if constant {
		rows = compute.Identity(1)
	}
	out.Reset(f.Kind, len(rows))
	kernels.GatherStrided(out.Data, s.Data[f.offset:], f.Kind.Width(), s.Stride, rows)
	if f.Nullable {
		f.loadValidity(out.ResetValid(), rows)
	}
	out.Const, out.Len, out.Range, out.Dict, out.Buffers = constant, n, f.Range, f.Dict, f.buffers
	if s.Len > cachedStrings && len(f.buffers) > 0 {
		kernels.PrefetchStrings(vector.Values[vector.View](out), f.buffers)
	}
}

func (f *field) loadValidity(valid vector.Bitmap, rows []int32) {
	const gatherLowBits = 0x0102040810204080
	var nulls [256]byte
	flags, bytes := f.store.Data[f.offset+f.Kind.Width():], memory.Cast[byte](valid)
	for start := 0; start < len(rows); start += len(nulls) {
		piece := rows[start:min(start+len(nulls), len(rows))]
		kernels.GatherStrided(nulls[:], flags, 1, f.store.Stride, piece)
		for i := 0; i < len(piece); i += 8 {
			bytes[(start+i)/8] = ^byte(binary.LittleEndian.Uint64(nulls[i:]) * gatherLowBits >> 56)
		}
	}
}
