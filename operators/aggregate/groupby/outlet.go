package groupby

import (
	"slices"

	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/aggregate"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// An outlet hands on the groups of one grouping, for one worker: to the coarser
// sets, and either to the next operator or, for a DISTINCT layer, to its calls.
type outlet struct {
	*operator
	worker     *pipeline.Worker
	layer, set int
	next       pipeline.Consumer
	coarser    []coarserSet

	part      *part
	groups    []int32
	batch     vector.Batch
	loaders   []resultLoader
	reader    aggregate.Reader
	positions positioner
}

type coarserSet struct {
	grouping *grouping
	columns  []int
}

// A resultLoader loads one output column for the groups that are still wanted when it is first read.
type resultLoader struct {
	outlet *outlet
	key    int // a column of the table, or absent
	call   callPlace
	vector vector.Vector
}

func (o *operator) newOutlet(w *pipeline.Worker, layer, set int, next pipeline.Consumer) *outlet {
	out := &outlet{operator: o, worker: w, layer: layer, set: set, next: next, loaders: make([]resultLoader, len(o.columns))}
	for other := range o.sets {
		if o.sets[other].parent == set && o.takesInput(layer) {
			out.coarser = append(out.coarser, coarserSet{grouping: o.groupings[layer][other], columns: o.columnsIn(layer, other)})
		}
	}
	for i, key := range o.keys {
		out.loaders[i] = resultLoader{outlet: out, key: slices.Index(o.sets[set].keys, key)}
	}
	for i, call := range o.calls {
		out.loaders[len(o.keys)+i] = resultLoader{outlet: out, key: absent, call: call}
	}
	return out
}

func (out *outlet) emit(s span) (err error) {
	out.part = s.part
	for start := s.start; start < s.end && err == nil; start += out.env.BatchSize {
		out.groups = compute.Sequence(out.groups, start, min(out.env.BatchSize, s.end-start))
		if err := out.worker.Check(); err != nil {
			return err
		}
		for _, set := range out.coarser {
			if err := set.grouping.worker(out.worker).absorb(s.part, out.groups, set.columns, 1); err != nil {
				return err
			}
		}
		if out.layer > 0 {
			err = out.feedDistinctCalls()
		} else {
			err = out.push()
		}
	}
	return err
}

func (out *outlet) feedDistinctCalls() error {
	g, n := out.groupings[0][out.set], len(out.groups)
	w := g.worker(out.worker)
	columns := w.loadKeys(out.part, out.groups, out.groupings[out.layer][out.set].allColumns)
	if g.programs[out.layer].Positioned() {
		columns = append(columns, out.positions.next(out.worker, n))
	}
	return g.add(w, out.layer, n, columns[:len(g.kinds)], columns[len(g.kinds):])
}

func (out *outlet) push() error {
	n := len(out.groups)
	out.batch.Reset(len(out.columns), n)
	for i := range out.loaders {
		switch loader := &out.loaders[i]; {
		case i >= len(out.keys)+len(out.calls):
			loader.vector.SetConst(out.columns[i].Type, vector.IntValue(int64(out.sets[out.set].number)), n)
		case i < len(out.keys) && loader.key == absent:
			loader.vector.SetConst(out.columns[i].Type, vector.NullValue, n)
		case i >= len(out.keys) && out.part.states[loader.call.layer].MayFail(loader.call.call):
			if err := loader.read(&loader.vector, out.groups); err != nil {
				return err
			}
		default:
			out.batch.Defer(i, loader, out.groups)
			continue
		}
		out.batch.Set(i, &out.loaders[i].vector)
	}
	return out.next.Push(&out.batch)
}

func (l *resultLoader) read(out *vector.Vector, groups []int32) error {
	return l.outlet.reader.Read(out, l.outlet.part.states[l.call.layer], l.call.call, groups)
}

// Load implements vector.Loader, with groups for rows.
func (l *resultLoader) Load(out *vector.Vector, groups []int32) {
	if l.key == absent {
		_ = l.read(out, groups) // a call that may fail is never deferred
		return
	}
	l.outlet.part.table.Keys(out, l.key, groups)
	if out.Dict != nil && !out.Dict.Values.Stable {
		// The table's own dictionary does not last, so nothing should be cached by it.
		out.Refer(compute.Flatten(&l.vector, out))
	}
}
