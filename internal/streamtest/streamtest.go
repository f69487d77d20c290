// Package streamtest runs an operator on rows of values, under random settings and with its input in random forms.
package streamtest

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/vectortest"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A Row has a value for each column of a layout.
type Row []vector.Value

// NewEnv returns an operator's surroundings, with random threads and a batch size that suits the number of rows.
func NewEnv(ctx context.Context, random *rand.Rand, rows int, budget *memory.Budget) pipeline.Env {
	threads, batchSize := 1+random.IntN(5), min(rows/500+1+random.IntN(rows/4+3), vector.DefaultBatchSize)
	config := pipeline.Config{Pool: pipeline.NewPool(1 + random.IntN(threads)), Threads: threads, BatchSize: batchSize, Nodes: 1}
	return pipeline.Env{Instance: pipeline.NewInstance(ctx, config), Memory: budget.NewAccount("the operator"), Stats: &pipeline.Stats{}}
}

type stream struct {
	*pipeline.Instance
	layout  expr.Layout
	morsels [][]*vector.Batch
}

// NewStream returns a stream of rows.
func NewStream(instance *pipeline.Instance, random *rand.Rand, layout expr.Layout, rows []Row) pipeline.Stream {
	columns := make([]vectortest.Column, len(layout))
	for i := range columns {
		if columns[i].Type = layout[i].Type; random.IntN(3) == 0 {
			columns[i].Shared = vectortest.NewDictionary(layout[i].Type, column(rows, i))
		}
	}
	var batches []*vector.Batch
	for chunk := range slices.Chunk(rows, instance.BatchSize) {
		batch := new(vector.Batch)
		batch.Reset(len(layout), len(chunk))
		for i := range columns {
			batch.Set(i, columns[i].Vector(random, column(chunk, i)))
		}
		batches = append(batches, batch)
	}
	return &stream{Instance: instance, layout: layout, morsels: slices.Collect(slices.Chunk(batches, 1+random.IntN(4)))}
}

func column(rows []Row, i int) []vector.Value {
	values := make([]vector.Value, len(rows))
	for r, row := range rows {
		values[r] = row[i]
	}
	return values
}

func (s *stream) Columns() expr.Layout { return s.layout }

func (s *stream) Run(into pipeline.Sink) error {
	return s.Drive(pipeline.Source{Morsels: len(s.morsels), Open: func(_ *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
		return func(morsel int) error {
			runtime.Gosched() // lets every worker have some
			for _, batch := range s.morsels[morsel] {
				if err := next.Push(batch); err != nil {
					return err
				}
			}
			return nil
		}, nil
	}}, into)
}

// Into returns a sink that appends the rows that it gets to rows, in order. It refuses a batch of the wrong size.
func Into(rows *[]Row, batchSize int) pipeline.Sink {
	return func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return pipeline.PushFunc(func(batch *vector.Batch) error {
			if batch.Len < 1 || batch.Len > batchSize {
				return fmt.Errorf("a batch has %d rows", batch.Len)
			}
			added := make([]Row, batch.Len)
			for r := range added {
				added[r] = make(Row, batch.Width())
				for i := range added[r] {
					added[r][i] = batch.Column(i).Value(r)
				}
			}
			return w.InOrder(func(*pipeline.Worker) error {
				*rows = append(*rows, added...)
				return nil
			})
		}), nil
	}
}

// Drain runs a stream, closes the operator's account and returns the rows, in order.
func Drain(env pipeline.Env, s pipeline.Stream) (rows []Row, err error) {
	defer env.Memory.Close()
	err = env.Run(func() error { return s.Run(Into(&rows, env.BatchSize)) })
	return rows, err
}

// Compare orders two rows value by value, NULLs first.
func Compare(a, b Row) int {
	return slices.CompareFunc(a, b, func(x, y vector.Value) int { return CompareKeys(x, y, false, true) })
}

// CompareKeys orders two values as ORDER BY does.
func CompareKeys(a, b vector.Value, descending, nullsFirst bool) int {
	switch {
	case a.Null && b.Null:
		return 0
	case a.Null || b.Null:
		if a.Null == nullsFirst {
			return -1
		}
		return 1
	case descending:
		return b.Compare(a)
	}
	return a.Compare(b)
}

// Check fails a test at the first row that differs.
func Check(t testing.TB, got, want []Row) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if Compare(got[i], want[i]) != 0 {
			t.Fatalf("row %d of %d is\n%v, want\n%v", i, len(want), got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}
