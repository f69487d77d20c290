package pipeline

import (
	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/vector"
)

// Collect runs a stream into a buffer in the operator's account. The buffer is sealed, and keeps the stream's order.
func (env Env) Collect(input Stream) (*rowstore.Buffer, error) {
	width := len(input.Columns())
	buffer := rowstore.NewBuffer(env.Memory, width)
	writers := NewPerWorker[rowstore.Writer](env.Instance)
	err := input.Run(func(w *Worker) (Consumer, error) {
		writer, columns := writers.Get(w, buffer.NewWriter), make([]*vector.Vector, width)
		return PushFunc(func(batch *vector.Batch) error {
			if err := writer.SetOrder(w.Place()); err != nil {
				return err
			}
			for i := range columns {
				columns[i] = batch.Column(i)
			}
			return writer.Append(batch.Len, columns)
		}), nil
	})
	if err != nil {
		return nil, err
	}
	return buffer, buffer.Seal()
}

// DriveRange runs a pipeline over rows that are numbered from 0 to rows-1. open returns the
// function with which one worker makes the batch of the n rows from start.
func (in *Instance) DriveRange(rows int, open func(*Worker) func(start, n int) (*vector.Batch, error), into Sink) error {
	const maxBatches = 16
	morselRows := in.BatchSize * min(max(rows/(4*in.Threads*in.BatchSize), 1), maxBatches)
	return in.Drive(Source{
		Morsels: (rows + morselRows - 1) / morselRows,
		Open: func(w *Worker, next Consumer) (func(int) error, error) {
			read := open(w)
			return func(morsel int) error {
				end := min((morsel+1)*morselRows, rows)
				for start := morsel * morselRows; start < end; start += in.BatchSize {
					if err := w.Check(); err != nil {
						return err
					}
					batch, err := read(start, min(in.BatchSize, end-start))
					if err != nil {
						return err
					}
					if err := next.Push(batch); err != nil {
						return err
					}
				}
				return nil
			}, nil
		},
	}, into)
}
