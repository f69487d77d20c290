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

// sharedOwner is what a memory error calls a shared result.
const sharedOwner = "a shared subquery"

// A sharedScan reads a shared result, which it computes if it is the first to.
type sharedScan struct {
	bufferScan
	result *sharedResult
}

// A bufferScan reads some fields of a buffer, in its order.
type bufferScan struct {
	env     pipeline.Env
	buffer  *rowstore.Buffer
	stored  expr.Layout // the buffer's columns
	columns expr.Layout
	fields  []expr.ColumnID // for each of columns, the stored one
}

// sharedFields returns the needed columns of a scan, and the subplan's column for each.
func sharedFields(node *plan.SharedScan, needed expr.ColumnSet) (columns expr.Layout, fields []expr.ColumnID) {
	columns, positions := node.Output.Keep(needed)
	for _, position := range positions {
		fields = append(fields, node.Fields[position])
	}
	return columns, fields
}

func (b *builder) buildSharedScan(env pipeline.Env, node *plan.SharedScan, needed expr.ColumnSet) (pipeline.Stream, error) {
	if b.lasting != nil && b.plan.Lasting[node.Shared] {
		return b.lasting.buildSharedScan(env, node, needed)
	}
	if b.shared == nil {
		b.shared = map[int]*sharedResult{}
	}
	result := b.shared[node.Shared]
	if result == nil {
		result = &sharedResult{env: pipeline.Env{Instance: b.instance, Memory: b.newAccount(sharedOwner), Stats: env.Stats}}
		b.shared[node.Shared] = result
	}
	result.readers++
	scan := &sharedScan{bufferScan: bufferScan{env: env}, result: result}
	scan.columns, scan.fields = sharedFields(node, needed)
	for _, field := range scan.fields {
		result.needed.Add(field)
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
	s.buffer, s.stored = result.buffer, result.stream.Columns()
	err = s.bufferScan.Run(into)
	if result.readers--; result.readers == 0 {
		result.env.Memory.Close()
	}
	return err
}

func (s *bufferScan) Columns() expr.Layout { return s.columns }

func (s *bufferScan) Run(into pipeline.Sink) error {
	const morselsPerThread = 16
	morsels := s.buffer.Split(morselsPerThread * s.env.Threads)
	return s.env.Drive(pipeline.Source{Morsels: len(morsels), Open: func(w *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
		return s.open(w, next, morsels), nil
	}}, into)
}

func (s *bufferScan) open(w *pipeline.Worker, next pipeline.Consumer, morsels [][]rowstore.Chunk) func(int) error {
	var batch vector.Batch
	vectors, positions := make([]vector.Vector, len(s.fields)), make([]int, len(s.fields))
	for i, field := range s.fields {
		positions[i] = s.stored.Position(field)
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
