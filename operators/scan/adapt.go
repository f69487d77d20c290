package scan

import (
	"cmp"
	"slices"
	"time"

	"github.com/oribi-db/oribi/vector"
)

const (
	// selectionCost is about what it takes to list a row and gather a column's value for it, in nanoseconds.
	selectionCost = 1.0

	// Tests are put in order, and runtime filters judged, after each so many batches.
	reviewInterval = 8
	// A runtime filter is judged on at least this many rows.
	minJudgedRows = 2048
	// A runtime filter pauses if more than this fraction of the rows pass it.
	maxBitmapPassRate, maxBloomPassRate = 0.9, 0.75
	// The first and the longest pause, in reviews.
	firstPause, maxPause = 4, 64

	// A trial runs every test on a whole batch, to time it. Trials start after firstTrial
	// batches, and their spacing doubles up to maxTrialInterval.
	firstTrial, maxTrialInterval = 2, 1024
	// trialRows is the size of a trial's batch, which is small because a costly test may be hidden behind a selective one.
	trialRows = vector.DefaultBatchSize

	// maxStretch is how many batches' worth of rows are read at a time where few pass.
	maxStretch = 8
)

// measures are what a worker has seen of a test.
type measures struct {
	cost           float64 // in nanoseconds a row, on whole columns
	timed          bool
	tested, passed int // lately, in the test's place among the others

	pausedFor, lastPause int // in reviews
}

func (m *measures) passRate() float64 { return (float64(m.passed) + 1) / (float64(m.tested) + 2) }

// recordTime takes in a trial. Noise only ever adds time, so a low figure counts for more than a high one.
func (m *measures) recordTime(elapsed time.Duration, rows int) {
	cost := float64(elapsed) / float64(rows)
	if m.timed {
		cost = (m.cost + min(cost, 2*m.cost)) / 2
		cost = min(cost, 2*float64(elapsed)/float64(rows))
	}
	m.cost, m.timed = cost, true
}

// prefersWhole reports whether testing all of n rows costs less than picking out the live ones to test.
func (s *step) prefersWhole(live, n int) bool {
	return live == n || !s.guarded && float64(n)*s.cost <= float64(live)*(s.cost+selectionCost)
}

func (s *step) isActive() bool { return !s.needless && s.pausedFor == 0 }

// review pauses or resumes a runtime filter, and lets old counts fade.
func (s *step) review() {
	if s.pausedFor > 0 {
		s.pausedFor--
		return
	}
	if s.tested < minJudgedRows {
		return
	}
	limit := maxBitmapPassRate
	if s.filter != nil && s.filter.Bloom != nil {
		limit = maxBloomPassRate
	}
	if s.filter != nil && s.passRate() > limit {
		s.lastPause = min(max(2*s.lastPause, firstPause), maxPause)
		s.pausedFor = s.lastPause
	} else {
		s.lastPause /= 2
	}
	s.tested, s.passed = s.tested/4, s.passed/4
}

// A schedule orders one worker's steps, and says how many rows to read.
type schedule struct {
	steps     []*step
	batches   int
	nextTrial int
	stretch   int
	read      int // lately
	passed    int
}

func newSchedule(tests []test) schedule {
	s := schedule{nextTrial: firstTrial, stretch: 1}
	for i := range tests {
		s.steps = append(s.steps, newStep(&tests[i]))
	}
	s.sort()
	return s
}

// sort puts first the steps that cost least for each row that they reject.
func (s *schedule) sort() {
	slices.SortStableFunc(s.steps, func(a, b *step) int {
		switch {
		case a.guarded:
			return 1
		case b.guarded:
			return -1
		}
		return cmp.Compare(a.cost/(1-a.passRate()), b.cost/(1-b.passRate()))
	})
}

func (s *schedule) trialIsDue() bool { return s.batches >= s.nextTrial && len(s.steps) > 1 }

// limit returns how many rows the next batch should have.
func (s *schedule) limit(batchSize int) int {
	switch {
	case !slices.ContainsFunc(s.steps, (*step).isActive):
		return batchSize
	case s.trialIsDue():
		return min(batchSize*s.stretch, trialRows)
	}
	return min(batchSize*s.stretch, max(batchSize, maxStretch*vector.DefaultBatchSize))
}

// record ends a batch.
func (s *schedule) record(read, passed int) {
	trial := s.trialIsDue()
	s.batches, s.read, s.passed = s.batches+1, s.read+read, s.passed+passed
	if trial {
		s.nextTrial = s.batches + min(s.batches, maxTrialInterval)
		s.sort()
	}
	if s.batches%reviewInterval != firstTrial {
		return
	}
	for _, step := range s.steps {
		step.review()
	}
	s.sort()
	// Leave some room, so that what passes rarely overflows one batch.
	for s.stretch = 1; s.stretch < maxStretch && 2*s.stretch*s.passed*9/8 <= s.read; {
		s.stretch *= 2
	}
	s.read, s.passed = s.read/4, s.passed/4
}
