package join

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// pushLookup handles a batch of an outer join on unique keys: each row goes on once, in place.
func (p *probe) pushLookup(hashed *hashFinder) error {
	_, _, keys, err := p.matcher.side.evaluate(p.in)
	if err != nil {
		return err
	}
	ids := hashed.Lookup(keys...)
	if p.matchedRight != nil {
		kernels.SetBits(p.matchedRight, ids)
	}
	p.startOutput(p.in.Len, nil)
	for i, column := range p.fromRight {
		p.optional[i].Values = p.main.index.payload(column)
		p.out.Defer(len(p.fromLeft)+i, &p.optional[i], ids)
	}
	return p.next.Push(&p.out)
}

// emitUnmatched emits rows of the left input with NULL for the right columns.
func (p *probe) emitUnmatched(rows []int32) error {
	if !p.startSubset(rows) {
		return nil
	}
	for i := range p.nulls {
		p.nulls[i].SetConst(p.columns[len(p.fromLeft)+i].Type, vector.NullValue, len(rows))
		p.out.Set(len(p.fromLeft)+i, &p.nulls[i])
	}
	return p.next.Push(&p.out)
}

// rightMorselRows is a multiple of 64, so that morsels share no word of a bitmap.
const rightMorselRows = 32 << 10

// emitRight ends a join by emitting the right rows that found no match, or for a semi join those that did.
func (j *join) emitRight(into pipeline.Sink) error {
	morsels := (j.main.rows + rightMorselRows - 1) / rightMorselRows
	return j.env.Drive(pipeline.Source{Morsels: morsels, Open: func(w *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
		emitter := &rightEmitter{join: j, worker: w, next: next, nulls: make([]vector.Vector, len(j.fromLeft))}
		var err error
		emitter.rows, err = memory.Alloc[int32](j.env.Memory, min(j.main.rows, rightMorselRows))
		return emitter.emit, err
	}}, into)
}

type rightEmitter struct {
	*join
	worker *pipeline.Worker
	next   pipeline.Consumer
	wanted vector.Bitmap
	rows   []int32
	out    vector.Batch
	nulls  []vector.Vector
}

func (e *rightEmitter) emit(morsel int) error {
	start := morsel * rightMorselRows
	n := min(rightMorselRows, e.main.rows-start)
	cleared(&e.wanted, n)
	for _, matched := range e.matchedRight.Used() {
		for i := range e.wanted {
			e.wanted[i] |= (*matched)[start/64+i]
		}
	}
	if e.node.Kind != plan.RightSemi {
		invert(e.wanted)
	}
	rows := kernels.SelectSet(e.rows, e.wanted, n)
	for i := range rows {
		rows[i] += int32(start)
	}
	for ; len(rows) > 0; rows = rows[e.out.Len:] {
		if err := e.worker.Check(); err != nil {
			return err
		}
		e.out.Reset(len(e.columns), min(len(rows), e.env.BatchSize))
		for i := range e.nulls {
			e.nulls[i].SetConst(e.columns[i].Type, vector.NullValue, e.out.Len)
			e.out.Set(i, &e.nulls[i])
		}
		for i, column := range e.fromRight {
			e.out.Defer(len(e.nulls)+i, e.main.index.payload(column), rows[:e.out.Len])
		}
		if err := e.next.Push(&e.out); err != nil {
			return err
		}
	}
	return nil
}
