package exchange

import (
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/sort"
	"github.com/oribi-db/oribi/vector"
)

// windowMessages is how many messages' worth of each sender's rows a round sorts.
const windowMessages = 4

// A merger merges sorted senders in rounds, with no comparison for each row and
// in bounded memory. A round sorts a window of the next rows of every sender. They
// are final up to the first that ends the window of a sender with more to come.
// The sort is stable, so ties come in the order of the senders.
type merger struct {
	*reader
	into pipeline.Consumer

	window, previous []compute.Builder
	runs             []run // for each sender
	batch            vector.Batch
	rest             vector.Vector
}

// A run is the rows of one sender that are in the window and have not been passed on.
type run struct {
	start, end int32
	finished   bool
}

func (r *Receiver) openMerge(w *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
	m := &merger{
		reader: r.newReader(w), into: next, runs: make([]run, r.link.From.Count),
		window: make([]compute.Builder, len(r.wire)), previous: make([]compute.Builder, len(r.wire)),
	}
	return func(int) error {
		for {
			if err := m.refill(); err != nil || m.window[0].Len() == 0 {
				return err
			}
			if err := m.round(); err != nil {
				return err
			}
		}
	}, nil
}

// refill makes a new window of what is left of each run, and of more from its sender.
func (m *merger) refill() error {
	m.window, m.previous = m.previous, m.window
	for i := range m.window {
		m.window[i].Reset()
	}
	for sender := range m.runs {
		r, start := &m.runs[sender], m.window[0].Len()
		for i := 0; i < len(m.window) && r.start < r.end; i++ {
			compute.Slice(&m.rest, m.previous[i].Vector(), int(r.start), int(r.end-r.start))
			m.window[i].Append(&m.rest)
		}
		for taken := 0; !r.finished && taken < windowMessages && m.window[0].Len()-start < windowMessages*m.env.BatchSize; taken++ {
			rows, err := m.next(m.link.From.Only(sender))
			if err != nil {
				return err
			}
			r.finished = rows == 0
			for i := 0; i < len(m.window) && rows > 0; i++ {
				m.window[i].Append(&m.vectors[i])
			}
		}
		r.start, r.end = int32(start), int32(m.window[0].Len())
	}
	return nil
}

func (m *merger) round() error {
	request := sort.Request{Alone: true}
	for _, term := range m.terms {
		chunks := []*vector.Vector{m.window[term.Column].Vector()}
		request.Keys = append(request.Keys, sort.Key{Chunks: chunks, Descending: term.Descending, NullsFirst: term.NullsFirst})
	}
	order, err := sort.OrderRows(m.env, request)
	if err != nil {
		return err
	}
	defer order.Free(m.env.Memory)
	for rows := range slices.Chunk(m.takeFinal(order.Rows), m.env.BatchSize) {
		m.batch.Reset(len(m.columns), len(rows))
		for i := range m.columns {
			m.batch.Defer(i, compute.Loader(m.window[i].Vector()), rows)
		}
		if err := m.into.Push(&m.batch); err != nil {
			return err
		}
	}
	return nil
}

// takeFinal returns the first of the sorted rows, which no later row can precede, and removes them from their runs.
func (m *merger) takeFinal(sorted []int32) []int32 {
	for i, row := range sorted {
		r := &m.runs[0]
		for sender := 1; row >= r.end; sender++ {
			r = &m.runs[sender]
		}
		if r.start++; r.start == r.end && !r.finished {
			return sorted[:i+1]
		}
	}
	return sorted
}
