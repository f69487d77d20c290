package sort

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A Key is a column to order rows by. All keys of a request are cut into chunks at the same rows.
type Key struct {
	Chunks                 []*vector.Vector
	Descending, NullsFirst bool
}

// A Request says how to order rows, which are numbered from 0 through the chunks.
type Request struct {
	Keys []Key // at least one
	// Top, if positive, asks for only that many of the first rows.
	Top int64
	// Breaks asks for Order.Breaks, with the first Leading keys told apart from the rest.
	Breaks  bool
	Leading int
	// Alone keeps the work on the calling goroutine, as a call from inside a pipeline must.
	Alone bool
}

// A Break says how a row's keys differ from those of the row before it.
type Break uint8

// The breaks, weakest first.
const (
	Tie          Break = iota
	LaterBreak         // only keys after the leading ones differ
	LeadingBreak       // a leading key differs, or there is no row before
)

// An Order is the result of a request, held in the operator's account.
type Order struct {
	Rows   []int32 // the row at each position; ties are in the order of their numbers
	Breaks []Break // for each position
}

// Free gives the order's memory back to the account that it came from.
func (o Order) Free(account *memory.Account) {
	memory.Free(account, o.Rows)
	memory.Free(account, o.Breaks)
}

// Invert sets the position of each row.
func (o Order) Invert(env pipeline.Env, positions []int32) error {
	return env.ParallelRange(len(o.Rows), blockRows, func(_, start, end int) error {
		for i, row := range o.Rows[start:end] {
			positions[row] = int32(start + i)
		}
		return nil
	})
}

// OrderRows sorts rows by their keys.
func OrderRows(env pipeline.Env, request Request) (Order, error) {
	s := &sorter{team: newTeam(env, request.Alone), request: request, temporary: memory.Arena{Account: env.Memory}}
	defer s.temporary.Free()
	for _, chunk := range request.Keys[0].Chunks {
		s.chunkStarts = append(s.chunkStarts, s.rows)
		s.rows += chunk.Len
	}
	if s.rows == 0 {
		return Order{}, nil
	}
	if s.rows > math.MaxInt32 {
		return Order{}, fmt.Errorf("cannot sort %d rows: the most is %d", s.rows, math.MaxInt32)
	}
	s.rowBits = bits.Len(uint(s.rows - 1))
	s.rowMask = 1<<s.rowBits - 1
	s.wanted = s.rows
	if request.Top > 0 {
		s.wanted = int(min(request.Top, int64(s.rows)))
	}
	err := s.sort()
	return s.order, err
}

// A sorter carries out one request.
type sorter struct {
	team
	request     Request
	temporary   memory.Arena
	chunkStarts []int

	rows, wanted int
	rowBits      int
	rowMask      uint64

	levels []level
	// Each partitioning pass moves a run from one of the arrays to the other.
	arrays [2][]uint64
	order  Order
}

func (s *sorter) sort() (err error) {
	if err := s.encodeKeys(); err != nil {
		return err
	}
	if s.order.Rows, err = memory.Alloc[int32](s.env.Memory, s.wanted); err != nil {
		return err
	}
	if s.request.Breaks {
		if s.order.Breaks, err = memory.AllocZeroed[Break](s.env.Memory, s.rows); err != nil {
			return err
		}
		s.order.Breaks[0] = LeadingBreak
	}
	runs, err := s.splitLargeRuns()
	if err != nil {
		return err
	}
	return s.parallel(len(runs), func(w *workspace, task int) error { return s.finish(w, runs[task]) })
}

// eachChunk visits every chunk, in parallel.
func (s *sorter) eachChunk(visit func(w *workspace, chunk int)) error {
	chunks := len(s.chunkStarts)
	tasks := min(chunks, s.rows/blockRows+1)
	return s.parallel(tasks, func(w *workspace, task int) error {
		for chunk := task * chunks / tasks; chunk < (task+1)*chunks/tasks; chunk++ {
			visit(w, chunk)
		}
		return nil
	})
}
