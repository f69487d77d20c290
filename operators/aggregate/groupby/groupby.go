// Package groupby runs Aggregate nodes. A hashtable.GroupTable numbers the groups, and aggregate.States holds their states.
//
//	                 ┌ while it reduces ─▶ worker's table ─────────┐
//	rows ─▶ worker ──┤                                             ├─▶ merge ─▶ results
//	                 └ once it does not ─▶ rows, sorted by hash ───┘
//
// Workers share nothing until the input ends. Their tables are then merged in the
// cheapest way that applies: along their keys if each met them in ascending
// order, into the largest table if that is little work, or else by partition, in
// parallel, each in a table that fits the cache and is emitted at once.
//
// A DISTINCT call has a grouping of its own in front, by the keys and its
// arguments. A grouping set is merged from the states of a finer one.
package groupby

import (
	"slices"

	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/expr"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/operators/project"
	"github.com/oribi-db/oribi/vector"
)

// An operator runs one Aggregate node.
type operator struct {
	env    pipeline.Env
	node   *plan.Aggregate
	input  pipeline.Stream
	limits thresholds

	keyInputs []int // where each of the node's Groups is in input
	sets      []groupingSet
	layers    []layer
	// groupings has one for each layer and set. Those of the first layer hold the
	// states of all layers. The others only drop repeated rows, on the way there.
	groupings [][]*grouping

	columns expr.Layout
	keys    []int       // the Groups that the first columns show
	calls   []callPlace // what the next columns show; the set's number, if needed, is last
}

// New returns the stream of an Aggregate node.
func New(env pipeline.Env, node *plan.Aggregate, input pipeline.Stream, needed expr.ColumnSet) (pipeline.Stream, error) {
	o := &operator{env: env, node: node, sets: arrangeSets(node)}
	if o.limits = thresholdsFor(node.Input.Info().Rows / float64(env.Threads)); node.Partial {
		o.limits.reviewGroups = o.limits.cachedGroups // what it does not reduce crosses the network
	}
	var exprs project.List
	for i, group := range node.Groups {
		if o.keyInputs = append(o.keyInputs, exprs.Add(group.Expr)); needed.Has(group.Column.ID) {
			o.columns, o.keys = append(o.columns, group.Column), append(o.keys, i)
		}
	}
	var calls []plan.Call
	for _, call := range node.Calls {
		if needed.Has(call.Column.ID) {
			o.columns, calls = append(o.columns, call.Column), append(calls, call)
		}
	}
	if node.Sets != nil && needed.Has(node.SetIndex.ID) {
		o.columns = append(o.columns, node.SetIndex)
	}
	var err error
	if o.layers, o.calls, err = arrangeCalls(calls); err != nil {
		return nil, err
	}
	for i := range o.layers {
		for _, e := range o.layers[i].program.Inputs() {
			o.layers[i].inputs = append(o.layers[i].inputs, exprs.Add(e))
		}
	}
	o.input, err = exprs.Over(input)
	return o, err
}

func (o *operator) Columns() expr.Layout { return o.columns }

func (o *operator) Run(into pipeline.Sink) error {
	o.makeGroupings()
	err := o.input.Run(func(w *pipeline.Worker) (pipeline.Consumer, error) {
		return &intake{operator: o, worker: w, into: into}, nil
	})
	// The first layer comes last, as the others feed it.
	for layer := len(o.layers) - 1; layer >= 0; layer-- {
		for set := 0; set < len(o.sets) && err == nil; set++ {
			err = o.drain(layer, set, into)
		}
	}
	return err
}

func (o *operator) makeGroupings() {
	programs := make([]*aggregate.Program, len(o.layers))
	for i := range o.layers {
		programs[i] = o.layers[i].program
	}
	o.groupings = make([][]*grouping, len(o.layers))
	for layer := range o.layers {
		for _, set := range o.sets {
			var kinds []vector.Kind
			for _, key := range set.keys {
				kinds = append(kinds, vector.NarrowestKind(o.node.Groups[key].Expr.Type))
			}
			kept := programs
			if layer > 0 {
				kept = []*aggregate.Program{{}}
				for _, e := range programs[layer].Inputs() {
					kinds = append(kinds, vector.NarrowestKind(e.Type))
				}
			}
			o.groupings[layer] = append(o.groupings[layer], newGrouping(o.env, o.limits, kinds, kept))
		}
	}
}

// takesInput reports whether a layer needs the input's rows. The first may leave finding the groups to the others.
func (o *operator) takesInput(layer int) bool {
	return len(o.layers[layer].calls) > 0 || len(o.layers) == 1
}

// drain merges one grouping and hands its groups on.
func (o *operator) drain(layer, set int, into pipeline.Sink) error {
	g := o.groupings[layer][set]
	defer g.env.Memory.Close()
	groups, err := g.merge()
	if err != nil {
		return err
	}
	if layer > 0 {
		into = func(*pipeline.Worker) (pipeline.Consumer, error) { return pipeline.PushFunc(nil), nil }
	}
	return o.env.Drive(pipeline.Source{Morsels: groups.morsels, Open: func(w *pipeline.Worker, next pipeline.Consumer) (func(int) error, error) {
		out := o.newOutlet(w, layer, set, next)
		return func(morsel int) error {
			s, err := groups.morsel(w, morsel)
			if err != nil {
				return err
			}
			return out.emit(s)
		}, nil
	}}, into)
}

// An intake passes one worker's input to the groupings that are not merged from others.
type intake struct {
	*operator
	worker    *pipeline.Worker
	positions positioner
	vectors   []*vector.Vector

	into  pipeline.Sink
	early *outlet // for a partial aggregate, once it has emitted groups
}

func (in *intake) Push(batch *vector.Batch) error {
	for layer := range in.layers {
		for set := range in.sets {
			if !in.takesInput(layer) || in.sets[set].parent != absent {
				continue
			}
			if err := in.add(layer, set, batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (in *intake) add(layer, set int, batch *vector.Batch) error {
	g, n, vectors := in.groupings[layer][set], batch.Len, in.vectors[:0]
	for _, key := range in.sets[set].keys {
		vectors = append(vectors, batch.Column(in.keyInputs[key]))
	}
	for _, input := range in.layers[layer].inputs {
		vectors = append(vectors, batch.Column(input))
	}
	if g.programs[0].Positioned() {
		vectors = append(vectors, in.positions.next(in.worker, n))
	}
	in.vectors = vectors
	w := g.worker(in.worker)
	if err := g.add(w, 0, n, vectors[:len(g.kinds)], vectors[len(g.kinds):]); err != nil {
		return err
	}
	if !w.reduces && in.node.Partial && len(in.layers) == 1 && len(in.sets) == 1 {
		return in.emitEarly(w)
	}
	return nil
}

// emitEarly empties a table that does not reduce, since the next phase merges groups anyway.
func (in *intake) emitEarly(w *worker) error {
	if in.early == nil {
		next, err := in.into(in.worker)
		if err != nil {
			return err
		}
		in.early = in.newOutlet(in.worker, 0, 0, next)
	}
	if err := w.seal(); err != nil {
		return err
	}
	if err := in.early.emit(w.whole()); err != nil {
		return err
	}
	// Whatever is held back may point into the table.
	err := in.early.next.Flush()
	w.reset()
	w.reduces, w.reviewAt, w.groupsBefore = true, in.limits.reviewGroups, 0
	return err
}

func (in *intake) Flush() error { return nil }

// A positioner numbers the rows that one worker sees, in their stream's order.
type positioner struct {
	rows      int64
	positions vector.Vector
}

func (p *positioner) next(w *pipeline.Worker, n int) *vector.Vector {
	aggregate.FillPositions(&p.positions, w.Place(), p.rows, n)
	p.rows += int64(n)
	return &p.positions
}

// columnsIn returns where a set's keys, and a layer's further ones, are among those of its parent.
func (o *operator) columnsIn(layer, set int) []int {
	parent := o.sets[set].parent
	var columns []int
	for _, key := range o.sets[set].keys {
		columns = append(columns, slices.Index(o.sets[parent].keys, key))
	}
	return append(columns, o.groupings[layer][parent].allColumns[len(o.sets[parent].keys):]...)
}
