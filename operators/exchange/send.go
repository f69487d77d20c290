package exchange

import (
	"bytes"
	"errors"
	"sync/atomic"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/transport"
	"github.com/oribi-db/oribi/vector"
)

// maxStringBytes is how many bytes of long strings make a message full.
const maxStringBytes = 256 << 10

var errUnwanted = errors.New("every receiver has closed its inbox")

// A Sender is the sending end of an exchange in one instance.
type Sender struct {
	*Exchange
	env    pipeline.Env
	input  pipeline.Stream // the wire's columns, then the route's
	route  route
	closed []atomic.Bool // for each receiver
	open   atomic.Int64
}

// NewSender returns the sender of a stream. All senders of an exchange must hash with the same seed.
func (e *Exchange) NewSender(env pipeline.Env, input pipeline.Stream, seed uint64) (s *Sender, err error) {
	list := e.wire
	s = &Sender{Exchange: e, env: env, route: newRoute(e.node, &list, seed), closed: make([]atomic.Bool, e.link.To.Count)}
	s.open.Store(int64(e.link.To.Count))
	s.input, err = list.Over(input)
	return s, err
}

// Run sends every row, or stops early once no receiver wants more. If it fails, it leaves
// its lanes open, so that no receiver takes a part of the rows for all of them.
func (s *Sender) Run() error {
	defer s.env.First().Charge(s.env.First().Charge(s.env.Stats))
	outboxes := pipeline.NewPerWorker[outbox](s.env.Instance)
	err := s.input.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return outboxes.Get(w, func() *outbox { return s.newOutbox(w) }), nil
	})
	if err != nil && !errors.Is(err, errUnwanted) {
		return err
	}
	for i := range s.link.To.Count {
		s.link.Transport.Finish(s.inbox(s.link.To.First+i), s.env.Node)
	}
	return nil
}

// A delivery is a message on its way to some consecutive receivers.
type delivery struct {
	first, count       int
	message            []byte
	rows, logicalBytes int64
}

func (s *Sender) deliver(w *pipeline.Worker, d delivery) error {
	for i := d.first; i < d.first+d.count; i++ {
		switch err := s.link.Transport.Send(w, s.inbox(s.link.To.First+i), s.env.Node, d.message); {
		case err == nil:
			s.env.Stats.Count(RowsSent, d.rows)
			s.env.Stats.Count(LogicalBytes, d.logicalBytes)
			s.env.Stats.Count(WireBytes, int64(len(d.message)))
		case !errors.Is(err, transport.ErrClosed):
			return err
		case !s.closed[i].Swap(true) && s.open.Add(-1) == 0:
			return errUnwanted
		}
	}
	return nil
}

// An outbox gathers one worker's rows into messages.
type outbox struct {
	*Sender
	worker  *pipeline.Worker
	drafts  []draft // one for each receiver of a hash exchange, and otherwise one for all
	router  router
	encoder encoder

	picked, flat vector.Vector
}

// A draft is the rows of a message that has not been sent yet.
type draft struct {
	columns []compute.Builder
	rows    int
}

func (s *Sender) newOutbox(w *pipeline.Worker) *outbox {
	o := &outbox{Sender: s, worker: w, drafts: make([]draft, 1), router: router{route: &s.route}}
	if s.node.Mode == plan.ExchangeHash {
		o.drafts = make([]draft, s.link.To.Count)
	}
	for i := range o.drafts {
		o.drafts[i].columns = make([]compute.Builder, len(s.wire))
	}
	return o
}

// Push implements pipeline.Consumer.
func (o *outbox) Push(batch *vector.Batch) error {
	if len(o.drafts) == 1 {
		return o.add(0, batch, compute.Identity(batch.Len))
	}
	o.router.split(batch, len(o.drafts))
	for i := range o.drafts {
		if o.closed[i].Load() {
			continue
		}
		for _, rows := range [...][]int32{o.router.rows(i), o.router.copied} {
			if err := o.add(i, batch, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// add appends rows to a draft, and sends it when it is full.
func (o *outbox) add(to int, batch *vector.Batch, rows []int32) error {
	d := &o.drafts[to]
	if len(rows) == 0 {
		return nil
	}
	if d.rows+len(rows) > o.env.BatchSize {
		if err := o.send(to); err != nil {
			return err
		}
	}
	stringBytes := 0
	for i := range d.columns {
		v := batch.Column(i)
		if len(rows) < batch.Len {
			compute.Gather(&o.picked, v, rows)
			v = &o.picked
		}
		d.columns[i].Append(compute.Flatten(&o.flat, v))
		stringBytes += d.columns[i].LongBytes()
	}
	if d.rows += len(rows); d.rows == o.env.BatchSize || stringBytes >= maxStringBytes {
		return o.send(to)
	}
	return nil
}

// Flush implements pipeline.Consumer.
func (o *outbox) Flush() error {
	for i := range o.drafts {
		if err := o.send(i); err != nil {
			return err
		}
	}
	return nil
}

func (o *outbox) send(to int) error {
	d := &o.drafts[to]
	if d.rows == 0 {
		return nil
	}
	out := delivery{first: to, count: o.link.To.Count / len(o.drafts), rows: int64(d.rows)}
	o.encoder.begin(d.rows)
	for i := range d.columns {
		v := d.columns[i].Vector()
		if o.encoder.column(v); o.env.Stats != nil {
			out.logicalBytes += int64(v.Len*o.wire[i].Type.FixedSize() + textBytes(v))
		}
		d.columns[i].Reset()
	}
	d.rows, out.message = 0, o.encoder.message
	if o.node.Ordered && o.env.Threads > 1 {
		return o.deliverInOrder(out)
	}
	return o.deliver(o.worker, out)
}

// deliverInOrder may leave the message to the worker of an earlier morsel.
func (o *outbox) deliverInOrder(d delivery) error {
	d.message = bytes.Clone(d.message)
	return o.worker.InOrder(func(w *pipeline.Worker) error { return o.deliver(w, d) })
}

func textBytes(v *vector.Vector) (total int) {
	if v.Kind != vector.KindView {
		return 0
	}
	views := vector.Values[vector.View](v)
	for row := range views {
		if !v.IsNull(row) {
			total += views[row].Len()
		}
	}
	return total
}
