package exchange

import (
	"errors"
	"io"

	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/transport"
	"github.com/oribi-db/oribi/vector"
)

// A Receiver is the receiving end of an exchange in one instance.
type Receiver struct {
	*Exchange
	env pipeline.Env
}

// NewReceiver returns the stream of the rows that an instance is sent.
func (e *Exchange) NewReceiver(env pipeline.Env) *Receiver { return &Receiver{Exchange: e, env: env} }

// Columns implements pipeline.Stream.
func (r *Receiver) Columns() expr.Layout { return r.columns }

// Run implements pipeline.Stream.
func (r *Receiver) Run(into pipeline.Sink) error {
	// A morsel drains some senders. Several that drain the same ones share their rows.
	source := pipeline.Source{Morsels: r.env.Threads, Open: r.open}
	switch {
	case r.node.Mode == plan.ExchangeMerge:
		source = pipeline.Source{Morsels: 1, Open: r.openMerge}
	case r.node.Ordered:
		source.Morsels = r.link.From.Count
	case r.node.Mode == plan.ExchangeGather:
		source.Morsels = 1 // or what keeps order further on would hold rows back until the end
	}
	return r.env.Drive(source, into)
}

// Close tells the senders that no more rows are wanted. It must be called even if Run never is.
func (r *Receiver) Close() { r.link.Transport.Close(r.inbox(r.env.Node)) }

func (r *Receiver) open(w *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
	in := r.newReader(w)
	var batch vector.Batch
	return func(morsel int) error {
		from := r.link.From
		if r.node.Ordered {
			from = from.Only(morsel)
		}
		for {
			rows, err := in.next(from)
			if rows == 0 {
				return err
			}
			batch.Reset(len(r.columns), rows)
			for i := range r.columns {
				batch.Set(i, &in.vectors[i])
			}
			if err := next.Push(&batch); err != nil {
				return err
			}
		}
	}, nil
}

// A reader decodes messages for one worker.
type reader struct {
	*Receiver
	worker  *pipeline.Worker
	message []byte
	vectors []vector.Vector // the wire's columns
}

func (r *Receiver) newReader(w *pipeline.Worker) *reader {
	return &reader{Receiver: r, worker: w, vectors: make([]vector.Vector, len(r.wire))}
}

// next fills the vectors from a message and returns their length, or 0 once the senders have finished.
func (r *reader) next(from transport.Group) (rows int, err error) {
	if err := r.worker.Check(); err != nil {
		return 0, err
	}
	switch r.message, err = r.link.Transport.Receive(r.worker, r.inbox(r.env.Node), from, r.message); {
	case errors.Is(err, io.EOF):
		return 0, nil
	case err != nil:
		return 0, err
	}
	return decode(r.vectors, r.message), nil
}
