package operators

import (
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A Profile holds what each node of a plan did, by its Header.ID. A column that is
// loaded lazily counts towards the time of the operator that first reads it.
type Profile map[int]*pipeline.Stats

// NewProfile returns an empty profile of a plan, for Run to fill in.
func NewProfile(p *plan.Plan) Profile {
	profile := Profile{}
	add := func(node plan.Node) { profile[node.Info().ID] = &pipeline.Stats{} }
	plan.Walk(p.Root, add)
	for _, shared := range p.Shared {
		plan.Walk(shared, add)
	}
	return profile
}

// A profiled stream counts its operator's rows, time and memory. A worker's time is
// the operator's from when it is run until it runs an input or pushes a batch on.
type profiled struct {
	pipeline.Stream
	env pipeline.Env
}

func (p *profiled) Run(into pipeline.Sink) error {
	first := p.env.First()
	parent := first.Charge(p.env.Stats)
	defer func() {
		first.Charge(parent)
		p.env.Stats.PeakMemory.Add(p.env.Memory.Peak())
	}()
	return p.Stream.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		defer w.Charge(w.Charge(parent))
		next, err := into(w)
		return &meter{worker: w, producer: p.env.Stats, consumer: parent, next: next}, err
	})
}

// A meter sits between two operators.
type meter struct {
	worker             *pipeline.Worker
	producer, consumer *pipeline.Stats
	next               pipeline.Consumer
}

func (m *meter) Push(batch *vector.Batch) error {
	m.producer.Rows.Add(int64(batch.Len))
	defer m.worker.Charge(m.worker.Charge(m.consumer))
	return m.next.Push(batch)
}

func (m *meter) Flush() error {
	defer m.worker.Charge(m.worker.Charge(m.consumer))
	return m.next.Flush()
}
