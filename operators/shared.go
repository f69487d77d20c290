package operators

import (
	"slices"

	"github.com/oribi-db/oribi/internal/rowstore"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// A sharedResult holds the rows of a subplan from when the first of its scans runs until the last has.
type sharedResult struct {
	env     pipeline.Env
	needed  expr.ColumnSet // by any scan
	readers int            // the scans that have yet to finish
	stream  pipeline.Stream
	buffer  *rowstore.Buffer
}

// A sharedScan reads a shared result, in its order.
type sharedScan struct {
	env     pipeline.Env
	result  *sharedResult
	columns expr.Layout
	fields  []expr.ColumnID
}

func (b *builder) buildSharedScan(env pipeline.Env, node *plan.SharedScan, needed expr.ColumnSet) (pipeline.Stream, error) {
	if b.shared == nil {
		b.shared = map[int]*sharedResult{}
	}
	result := b.shared[node.Shared]
	if result == nil {
		result = &sharedResult{env: pipeline.Env{Instance: b.instance, Memory: b.newAccount("a shared subquery"), Stats: env.Stats}}
		b.shared[node.Shared] = result
	}
	result.readers++
	columns, positions := node.Output.Keep(needed)
	scan := &sharedScan{env: env, result: result, columns: columns}
	for _, position := range positions {
		scan.fields = append(scan.fields, node.Fields[position])
		result.needed.Add(node.Fields[position])
	}
	return scan, nil
}

// buildShared makes the streams of the shared subplans that are read. A subplan reads
// only those before it, so going backwards finds all of its scans already built.
func (b *builder) buildShared() error {
	for i, node := range slices.Backward(b.plan.Shared) {
		result := b.shared[i]
		if result == nil {
			continue
		}
		stream, err := b.build(node, result.needed)
		if err != nil {
			return err
		}
		columns, _ := stream.Columns().Keep(result.needed)
		if result.stream, err = project.Arrange(stream, columns); err != nil {
			return err
		}
	}
	return nil
}

func (s *sharedScan) Columns() expr.Layout { return s.columns }

func (s *sharedScan) Run(into pipeline.Sink) (err error) {
	result := s.result
	if result.buffer == nil {
		if result.buffer, err = result.env.Collect(result.stream); err != nil {
			return err
		}
		if s.env.Stats != nil {
			s.env.Stats.PeakMemory.Add(result.env.Memory.Peak())
		}
	}
	const morselsPerThread = 16
	morsels := result.buffer.Split(morselsPerThread * s.env.Threads)
	err = s.env.Drive(pipeline.Source{Morsels: len(morsels), Open: func(w *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
		return s.open(w, next, morsels), nil
	}}, into)
	if result.readers--; result.readers == 0 {
		result.env.Memory.Close()
	}
	return err
}

func (s *sharedScan) open(w *pipeline.Worker, next pipeline.Consumer, morsels [][]rowstore.Chunk) func(int) error {
	var batch vector.Batch
	vectors, positions := make([]vector.Vector, len(s.fields)), make([]int, len(s.fields))
	for i, field := range s.fields {
		positions[i] = s.result.stream.Columns().Position(field)
	}
	return func(morsel int) error {
		for _, chunk := range morsels[morsel] {
			for start := 0; start < chunk.Len; start += s.env.BatchSize {
				batch.Reset(len(vectors), min(s.env.BatchSize, chunk.Len-start))
				for i, position := range positions {
					compute.Slice(&vectors[i], &chunk.Columns[position], start, batch.Len)
					batch.Set(i, &vectors[i])
				}
				if err := next.Push(&batch); err != nil {
					return err
				}
			}
			if err := w.Check(); err != nil {
				return err
			}
		}
		return nil
	}
}
