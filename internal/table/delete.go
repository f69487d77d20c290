package table

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// Numbered returns t with one more field: a BIGINT that identifies each row to Delete.
func (t *Loaded) Numbered() source.Table { return numbered{t} }

type numbered struct{ *Loaded }

func (n numbered) Fields() []source.Field {
	return append(slices.Clip(n.store.Fields), source.Field{Name: "row", Type: types.BigInt, NotNull: true})
}

func (n numbered) Bounds(morsel, field int) source.Bounds {
	if field == len(n.columns) {
		return source.Bounds{NoNulls: true}
	}
	return n.Loaded.Bounds(morsel, field)
}

func (n numbered) NewReader(fields []int, _ *memory.Account) source.Reader {
	numbers := rangeReader{table: &Range{step: 1}, bounds: vector.Between(0, n.end)}
	return &numberedReader{loadedReader: n.newReader(fields), numbers: numbers}
}

type numberedReader struct {
	*loadedReader
	numbers rangeReader
}

func (r *numberedReader) Column(column int, rows []int32) (vector.Loader, error) {
	if r.fields[column] < len(r.table.columns) {
		return r.loadedReader.Column(column, rows)
	}
	r.numbers.cursor = cursor{start: int(r.segment.start) + r.start, length: r.length}
	return &r.numbers, nil
}

// survivors holds, for each segment that loses rows, a bit for each row that stays.
type survivors map[*segment]vector.Bitmap

// Delete returns a new snapshot, with one reference, that lacks the rows whose numbers
// produce pushes, as a single column of Numbered's. It is otherwise like Append.
//
// Only the segments that lose rows are copied. Their old memory stays with the table,
// so once that would be half of the table's size, all the rows move to a new one.
func (t *Loaded) Delete(ctx context.Context, config pipeline.Config, produce func(into pipeline.Sink) error) (*Loaded, error) {
	staying, err := t.collectSurvivors(produce)
	if err != nil {
		return nil, err
	}
	replaced := t.replaced
	for s := range staying {
		replaced += int64(s.rows)
	}
	if 2*replaced <= t.rows {
		return t.write(ctx, config, nil, func(w *write) (*Loaded, error) { return w.commitDelete(staying) })
	}
	empty := t.Empty()
	defer empty.Release()
	return empty.Append(ctx, config, func(into pipeline.Sink) error {
		instance := pipeline.NewInstance(ctx, config)
		return instance.Run(func() error { return instance.Drive(t.sourceOf(staying), into) })
	})
}

func (t *Loaded) collectSurvivors(produce func(into pipeline.Sink) error) (survivors, error) {
	var mu sync.Mutex
	var scratch vector.Vector
	staying := survivors{}
	collect := pipeline.PushFunc(func(batch *vector.Batch) error {
		column := batch.Column(0)
		mu.Lock()
		defer mu.Unlock()
		s, mask := &segment{}, vector.Bitmap(nil)
		for _, number := range vector.Values[int64](compute.Convert(&scratch, column, vector.KindInt64)) {
			if !s.holds(number) {
				s = t.segment(t.segmentOf(number))
				if mask = staying[s]; mask == nil {
					mask = make(vector.Bitmap, vector.BitmapWords(s.rows))
					mask.Fill()
					staying[s] = mask
				}
			}
			mask.Clear(int(number - s.start))
		}
		return nil
	})
	return staying, produce(func(*pipeline.Worker) (pipeline.Consumer, error) { return collect, nil })
}

// sourceOf returns a source of the rows that stay, with a batch for each segment.
func (t *Loaded) sourceOf(staying survivors) pipeline.Source {
	open := func(_ *pipeline.Worker, into pipeline.Consumer) (func(int) error, error) {
		var batch vector.Batch
		var listed compute.Rows
		whole := make([]vector.Vector, len(t.columns))
		return func(morsel int) error {
			s := t.segment(morsel)
			rows := listed.Set(staying[s], s.rows)
			if len(rows) == 0 {
				return nil
			}
			batch.Reset(len(whole), len(rows))
			for i := range whole {
				t.slice(&whole[i], s, i, 0, s.rows)
				batch.Defer(i, compute.Loader(&whole[i]), rows)
			}
			return into.Push(&batch)
		}, nil
	}
	return pipeline.Source{Morsels: t.Morsels(), Open: open}
}

// commitDelete replaces each sealed segment that loses rows, and the whole tail if any of it does.
// A replacement keeps the first row number, so the other segments keep all of theirs.
func (w *write) commitDelete(staying survivors) (*Loaded, error) {
	base := w.base
	next := &Loaded{store: w.store, tail: base.tail, rows: base.rows, end: base.end, replaced: base.replaced, columns: slices.Clone(base.columns)}
	var groups [][]*segment
	for i, s := range base.sealed {
		if staying[s] == nil {
			next.sealed = append(next.sealed, s)
		} else {
			groups = append(groups, base.sealed[i:i+1])
		}
	}
	newTail := slices.ContainsFunc(base.tail, func(s *segment) bool { return staying[s] != nil })
	if newTail {
		groups, next.tail, next.end = append(groups, base.tail), nil, base.tail[0].start
	}
	fresh, err := w.replace(groups, staying, next)
	if err != nil {
		return nil, err
	}
	sealed := fresh
	if last := len(fresh) - 1; newTail && last >= 0 && fresh[last].start == next.end {
		if next.end += int64(fresh[last].rows); fresh[last].isSmall() {
			sealed, next.tail = fresh[:last], fresh[last:]
		}
	}
	next.sealed = append(next.sealed, sealed...)
	slices.SortFunc(next.sealed, func(a, b *segment) int { return cmp.Compare(a.start, b.start) })
	next.extendColumns(fresh)
	for _, key := range w.keys {
		if err := key.renumber(w, next, fresh); err != nil {
			return nil, err
		}
	}
	w.adopt(sealed, fresh)
	return next.publish(), nil
}

// replace returns a segment for each group in which some rows stay, and updates next's counts.
func (w *write) replace(groups [][]*segment, staying survivors, next *Loaded) ([]*segment, error) {
	fresh := make([]*segment, len(groups))
	err := w.instance.Parallel(len(groups), func(worker, i int) (err error) {
		fresh[i], err = w.loader(worker).merge(groups[i], staying)
		return err
	})
	for i, group := range groups {
		for _, s := range group {
			next.rows, next.replaced = next.rows-int64(s.rows), next.replaced+int64(s.rows)
		}
		if s := fresh[i]; s != nil {
			s.start, next.rows = group[0].start, next.rows+int64(s.rows)
		}
	}
	return slices.DeleteFunc(fresh, func(s *segment) bool { return s == nil }), err
}
