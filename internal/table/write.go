package table

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// tinyWeight is the weight below which a segment is always merged, so that a tiny table is one morsel.
const tinyWeight = 64

// A write makes a snapshot from the one before it and some rows.
type write struct {
	*store
	base     *Loaded
	instance *pipeline.Instance
	account  *memory.Account // of the new segments that are not small
	marks    []entries       // each dictionary as it was
	closing  []int           // the columns whose dictionaries close if the write succeeds

	loadersMu sync.Mutex
	loaders   map[int]*loader // by worker
}

// Append returns a new snapshot, with one reference: t's rows, and then those that
// produce pushes into the sink, in their stream's order. The batches hold the table's
// fields. t does not change, and neither does anything else if there is an error.
// Writes to one table run one at a time. The caller must not hold a token of config.Pool.
func (t *Loaded) Append(ctx context.Context, config pipeline.Config, produce func(into pipeline.Sink) error) (*Loaded, error) {
	return t.write(ctx, config, produce, (*write).commit)
}

// write loads what produce pushes, if it is not nil, and then commits.
func (t *Loaded) write(
	ctx context.Context, config pipeline.Config, produce func(pipeline.Sink) error, commit func(*write) (*Loaded, error),
) (next *Loaded, err error) {
	t.store.mu.Lock()
	defer t.store.mu.Unlock()
	w := &write{store: t.store, base: t, account: t.store.newAccount(), loaders: map[int]*loader{}}
	w.marks = make([]entries, len(w.Fields))
	for i, d := range w.dictionaries {
		if d != nil {
			w.marks[i] = d.entries
		}
	}
	defer func() { w.end(next != nil) }()
	if produce != nil {
		if err := produce(w.sink); err != nil {
			return nil, err
		}
	}
	w.instance = pipeline.NewInstance(ctx, config)
	err = w.instance.Run(func() (err error) {
		next, err = commit(w)
		return err
	})
	return next, err
}

func (w *write) sink(worker *pipeline.Worker) (pipeline.Consumer, error) {
	l := w.loader(worker.Index)
	l.worker = worker
	return l, nil
}

func (w *write) loader(worker int) *loader {
	w.loadersMu.Lock()
	defer w.loadersMu.Unlock()
	if w.loaders[worker] == nil {
		w.loaders[worker] = newLoader(w)
	}
	return w.loaders[worker]
}

// end frees what the write no longer needs, which after a failure is all that it made.
func (w *write) end(succeeded bool) {
	for _, l := range w.loaders {
		for _, s := range l.made {
			if s.isSmall() {
				s.release()
			}
		}
	}
	if succeeded {
		return
	}
	w.account.Close()
	for i, d := range w.dictionaries {
		if d != nil {
			d.undo(w.marks[i])
		}
	}
	for _, key := range w.keys {
		key.undo(w.base.end)
	}
}

func (w *write) commit() (*Loaded, error) {
	var added []*segment
	for _, l := range w.loaders {
		added = append(added, l.made...)
	}
	slices.SortStableFunc(added, func(a, b *segment) int { return cmp.Compare(a.place, b.place) })
	if err := w.settleStrings(added); err != nil {
		return nil, err
	}
	kept := keptTail(w.base.tail, added)
	fresh, err := w.mergeSmall(slices.Concat(w.base.tail[kept:], added))
	if err != nil {
		return nil, err
	}
	for _, column := range w.closing {
		w.dictionaries[column].undo(w.marks[column])
	}
	next := w.snapshot(kept, fresh)
	if err := w.checkKeys(next); err != nil {
		return nil, err
	}
	w.adopt(next.sealed[len(w.base.sealed):], fresh)
	return next.publish(), nil
}

// keptTail returns how many of the tail's segments are too large to merge with what follows them.
func keptTail(tail, added []*segment) int {
	weight := 0
	for _, s := range added {
		weight += s.weight
	}
	kept := len(tail)
	for weight > 0 && kept > 0 && tail[kept-1].weight <= max(2*weight, tinyWeight) {
		kept--
		weight += tail[kept].weight
	}
	return kept
}

// mergeSmall merges neighbours that are small, as far as they fit in one segment.
func (w *write) mergeSmall(segments []*segment) ([]*segment, error) {
	var groups [][]*segment
	for len(segments) > 0 {
		n, weight := 1, segments[0].weight
		for segments[0].isSmall() && n < len(segments) && segments[n].isSmall() && weight+segments[n].weight <= w.segmentRows {
			n, weight = n+1, weight+segments[n].weight
		}
		groups, segments = append(groups, segments[:n]), segments[n:]
	}
	merged := make([]*segment, len(groups))
	err := w.instance.Parallel(len(groups), func(worker, i int) (err error) {
		if merged[i] = groups[i][0]; len(groups[i]) > 1 {
			merged[i], err = w.loader(worker).merge(groups[i], nil)
		}
		return err
	})
	return merged, err
}

// snapshot returns the base up to kept segments of its tail, and then fresh, without publishing them.
func (w *write) snapshot(kept int, fresh []*segment) *Loaded {
	base := w.base
	next := &Loaded{store: w.store, sealed: base.sealed, end: base.end, replaced: base.replaced, columns: slices.Clone(base.columns)}
	if base.version != w.version {
		// A later snapshot may use the room past the base's segments.
		next.sealed = slices.Clip(next.sealed)
	}
	if kept < len(base.tail) {
		next.end = base.tail[kept].start
	}
	for _, s := range fresh {
		if s.start != next.end { // a segment of the base has its start already, and may be being read
			s.start = next.end
		}
		next.end += int64(s.rows)
	}
	next.rows = base.rows + next.end - base.end
	unsealed := slices.Concat(base.tail[:kept], fresh)
	sealing := len(unsealed)
	for sealing > 0 && unsealed[sealing-1].isSmall() {
		sealing--
	}
	next.sealed, next.tail = append(next.sealed, unsealed[:sealing]...), unsealed[sealing:]
	next.extendColumns(fresh)
	return next
}

func (t *Loaded) extendColumns(fresh []*segment) {
	for i := range t.columns {
		t.columns[i].extend(fresh, i, t.store.dictionaries[i])
	}
}

// extend makes the view cover a column of further segments.
func (c *columnView) extend(segments []*segment, column int, d *dictionary) {
	coded := false
	for _, s := range segments {
		chunk := &s.chunks[column]
		coded = coded || chunk.coded
		if v := &chunk.values; v.Range.Known && c.ranges[v.Kind].Known {
			c.ranges[v.Kind] = c.ranges[v.Kind].Union(v.Range)
		} else if v.Range.Known {
			c.ranges[v.Kind] = v.Range
		}
	}
	if !coded {
		return
	}
	values := d.values()
	if values.Len == 0 { // every row is NULL, but a dictionary cannot be empty
		values.Len, values.Data = 1, make([]byte, vector.KindView.Width())
		c.dictionary = &vector.Dictionary{Values: values, Distinct: true}
	} else if c.dictionary == nil || c.dictionary.Values.Len != values.Len || values.Len == 1 {
		c.dictionary = &vector.Dictionary{Values: values, Distinct: true}
	}
}

// adopt hands the store the memory that lasts as long as the table.
func (w *write) adopt(sealed, fresh []*segment) {
	for _, s := range sealed {
		if s.isSmall() {
			s.retain()
			w.adopted = append(w.adopted, s)
		}
	}
	if slices.ContainsFunc(fresh, func(s *segment) bool { return !s.isSmall() }) {
		w.accounts = append(w.accounts, w.account)
	}
	for _, column := range w.closing {
		w.dictionaries[column].close()
	}
}
