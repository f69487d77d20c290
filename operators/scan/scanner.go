package scan

import (
	"math"
	"time"

	"github.com/oribi-db/oribi/internal/source"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/vector"
)

// A scanner is one worker's part of a scan.
type scanner struct {
	*scan
	schedule
	worker *pipeline.Worker
	into   pipeline.Consumer
	reader source.Reader

	// The state of the batch that is being read. Steps see whole while rows is nil, and
	// picked afterwards. mask has a bit for each of their rows, live of which are set.
	columns            []columnState
	whole, picked, out vector.Batch
	rows               []int32
	mask, trialMask    vector.Bitmap
	live               int
	lists              [3][]int32 // for rows, for its next value, and for positions within it

	rowsRead, morselsRead, morselsSkipped int64
}

type columnState struct {
	loader  vector.Loader // nil until the column has been asked for
	inWhole bool
	inPick  bool
}

func newScanner(s *scan, worker *pipeline.Worker, into pipeline.Consumer) *scanner {
	return &scanner{
		scan: s, schedule: newSchedule(s.tests), worker: worker, into: into,
		reader: s.table.NewReader(s.fields, s.env.Memory), columns: make([]columnState, len(s.fields)),
	}
}

func (s *scanner) close() {
	s.reader.Close()
	stats := s.env.Stats
	if stats == nil {
		return
	}
	stats.Count("rows read", s.rowsRead)
	stats.Count("morsels read", s.morselsRead)
	stats.Count("morsels skipped", s.morselsSkipped)
	for i := range s.tests {
		for _, step := range s.steps {
			if step.test == &s.tests[i] {
				stats.Count("rejected by "+step.name, step.rejected)
			}
		}
	}
}

// scanPiece pushes the rows of one of the share's pieces that pass.
func (s *scanner) scanPiece(piece int) error {
	morsel, start, end := s.share.piece(piece)
	counter, mayMatch := &s.morselsRead, s.enter(morsel)
	if !mayMatch {
		counter = &s.morselsSkipped
	}
	if end == math.MaxInt {
		*counter++
	}
	if !mayMatch {
		return nil
	}
	if err := s.reader.Seek(morsel); err != nil {
		return err
	}
	for position := 0; position < end; {
		limit := min(s.limit(s.env.BatchSize), end-position)
		if position < start {
			limit = min(maxStretch*vector.DefaultBatchSize, start-position)
		}
		n, err := s.reader.Next(limit)
		if err == nil && n > 0 && position >= start {
			err = s.scanBatch(n)
		}
		if err != nil || n == 0 {
			return err
		}
		position += n
	}
	return nil
}

// enter reports whether any row of a morsel may pass.
func (s *scanner) enter(morsel int) bool {
	for _, step := range s.steps {
		if !step.enter(morselBounds{s.scan, morsel}) {
			return false
		}
	}
	return true
}

func (s *scanner) scanBatch(n int) error {
	if err := s.worker.Check(); err != nil {
		return err
	}
	s.rowsRead += int64(n)
	clear(s.columns)
	resetBatch(&s.whole, len(s.columns), n)
	s.rows, s.live = nil, n
	if len(s.steps) > 0 {
		if err := s.runSteps(); err != nil {
			return err
		}
		s.record(n, s.live)
	}
	return s.push()
}

// absent stands for a column that no step has needed yet.
var absent vector.Vector

func resetBatch(batch *vector.Batch, width, n int) {
	batch.Reset(width, n)
	for i := range width {
		batch.Set(i, &absent)
	}
}

func (s *scanner) runSteps() error {
	s.resetMask(s.whole.Len)
	trial := s.trialIsDue()
	for _, step := range s.steps {
		if !step.isActive() {
			continue
		}
		before := s.live
		var err error
		if trial && !step.guarded {
			err = s.runTrial(step)
		} else if s.live > 0 {
			err = s.runStep(step)
		}
		if err != nil {
			return err
		}
		step.tested, step.passed, step.rejected = step.tested+before, step.passed+s.live, step.rejected+int64(before-s.live)
	}
	return nil
}

func (s *scanner) resetMask(n int) {
	s.mask = vector.Resize(s.mask, vector.BitmapWords(n))
	s.mask.Fill()
}

// current returns the batch that the mask refers to.
func (s *scanner) current() *vector.Batch {
	if s.rows == nil {
		return &s.whole
	}
	return &s.picked
}

func (s *scanner) runStep(step *step) (err error) {
	if !step.prefersWhole(s.live, s.current().Len) {
		s.pickLive()
		resetBatch(&s.picked, len(s.columns), s.live)
		s.resetMask(s.live)
		for i := range s.columns {
			s.columns[i].inPick = false
		}
	}
	if err := s.provide(step.columns); err != nil {
		return err
	}
	s.live, err = step.refine(s.current(), s.mask)
	return err
}

// runTrial is runStep on the whole batch, whatever is live, and times it.
func (s *scanner) runTrial(step *step) error {
	n := s.whole.Len
	s.trialMask = vector.Resize(s.trialMask, len(s.mask))
	s.trialMask.Fill()
	start := time.Now()
	if err := s.provide(step.columns); err != nil {
		return err
	}
	if _, err := step.refine(&s.whole, s.trialMask); err != nil {
		return err
	}
	step.recordTime(time.Since(start), n)
	s.mask.And(s.trialMask)
	s.live = s.mask.Count(n)
	return nil
}

// pickLive makes rows the live rows, of which there must be some.
func (s *scanner) pickLive() {
	n := s.current().Len
	if s.rows == nil {
		s.lists[0] = vector.Resize(s.lists[0], n)
		s.rows = kernels.SelectSet(s.lists[0], s.mask, n)
		return
	}
	s.lists[0], s.lists[1], s.lists[2] = vector.Resize(s.lists[1], s.live), s.lists[0], vector.Resize(s.lists[2], n)
	compute.GatherRows(s.lists[0], s.rows, kernels.SelectSet(s.lists[2], s.mask, n))
	s.rows = s.lists[0]
}

// provide puts columns in the current batch, as promises.
func (s *scanner) provide(columns []int) error {
	for _, column := range columns {
		loader, err := s.loader(column)
		if err != nil {
			return err
		}
		switch state := &s.columns[column]; {
		case s.rows == nil && !state.inWhole:
			state.inWhole = true
			s.whole.Defer(column, loader, nil)
		case s.rows != nil && !state.inPick:
			state.inPick = true
			s.picked.Defer(column, loader, s.rows)
		}
	}
	return nil
}

// loader returns the cheapest source of a column's live rows.
func (s *scanner) loader(column int) (_ vector.Loader, err error) {
	state := &s.columns[column]
	if state.loader == nil {
		state.loader, err = s.reader.Column(column, s.rows)
	} else if promise, _ := s.whole.Deferred(column); state.inWhole && promise == nil {
		return compute.Loader(s.whole.Column(column)), nil
	}
	return state.loader, err
}

// push passes on the live rows, in as few batches as it takes.
func (s *scanner) push() error {
	if s.live == 0 {
		return nil
	}
	size := s.env.BatchSize
	if s.live < s.current().Len || s.live > size {
		s.pickLive()
	}
	for start := 0; start < s.live; start += size {
		rows := s.rows
		if rows != nil {
			rows = rows[start:min(start+size, s.live)]
		}
		s.out.Reset(len(s.outputs), min(size, s.live-start))
		for i, column := range s.outputs {
			loader, err := s.loader(column)
			if err != nil {
				return err
			}
			s.out.Defer(i, loader, rows)
		}
		if err := s.into.Push(&s.out); err != nil {
			return err
		}
	}
	return nil
}
