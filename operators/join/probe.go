package join

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/operators/pipeline"
	"github.com/oribi-db/oribi/operators/plan"
	"github.com/oribi-db/oribi/vector"
)

// A probe is one worker's consumer of the left input.
type probe struct {
	*join
	next     pipeline.Consumer
	matcher  *matcher
	unknowns []*matcher

	in       *vector.Batch
	out      vector.Batch
	selector compute.Selector
	rows     compute.Rows
	// onMatches and onRuns are methods, bound once.
	onMatches func(pairs) error
	onRuns    func(*runs) error

	matchedLeft, matchedRight vector.Bitmap
	fullWords                 []int32                  // for each word of matchedRight, how many from there on are known to be full
	optional                  []compute.OptionalLoader // for an outer join, one for each of fromRight
	nulls                     []vector.Vector          // likewise
	mark                      vector.Vector
}

func (j *join) newProbe(w *pipeline.Worker, into pipeline.Sink) (_ pipeline.Consumer, err error) {
	p := &probe{join: j, matcher: j.main.newMatcher(w)}
	p.onMatches, p.onRuns = p.takeMatches, p.markRuns
	if _, sorted := j.main.index.(*sortedIndex); sorted {
		p.onRuns = p.markRanges
	}
	for _, unknown := range j.unknowns {
		p.unknowns = append(p.unknowns, unknown.newMatcher(w))
	}
	if j.matchedRight != nil {
		matched := j.matchedRight.Get(w, func() *vector.Bitmap { return new(vector.Bitmap) })
		if *matched, err = memory.Grow(j.env.Memory, *matched, vector.BitmapWords(j.main.rows)); err != nil {
			return nil, err
		}
		p.matchedRight = *matched
	}
	if j.node.Kind.KeepsUnmatchedLeft() {
		p.optional, p.nulls = make([]compute.OptionalLoader, len(j.fromRight)), make([]vector.Vector, len(j.fromRight))
	}
	if j.node.Kind.YieldsLeft() {
		p.next, err = into(w)
	}
	return p, err
}

// Flush implements pipeline.Consumer.
func (p *probe) Flush() error {
	if p.next == nil {
		return nil
	}
	return p.next.Flush()
}

// Push implements pipeline.Consumer.
func (p *probe) Push(batch *vector.Batch) error {
	p.in = batch
	hashed, _ := p.matcher.finder.(*hashFinder)
	keysDecide := hashed != nil && p.main.pairFilter == nil
	switch kind := p.node.Kind; {
	case !kind.YieldsRight():
		return p.pushExistence()
	case !kind.YieldsLeft() && p.main.pairFilter == nil:
		return p.matcher.candidates(batch, p.onRuns)
	case kind == plan.Inner && keysDecide && hashed.table.Unique() && len(p.fromRight) == 0:
		return p.pushExistence()
	case !kind.KeepsUnmatchedLeft():
		return p.matcher.matches(batch, p.onMatches)
	case keysDecide && hashed.table.Unique() && p.main.rows > 0:
		return p.pushLookup(hashed)
	}
	cleared(&p.matchedLeft, batch.Len)
	if err := p.matcher.matches(batch, p.onMatches); err != nil {
		return err
	}
	return p.emitUnmatched(p.rows.Set(invert(p.matchedLeft), batch.Len))
}

// takeMatches notes and emits matching pairs, as the kind asks.
func (p *probe) takeMatches(matches pairs) error {
	kind := p.node.Kind
	if kind == plan.Single {
		for _, row := range matches.left {
			if p.matchedLeft.Get(int(row)) {
				return ErrSeveralRows
			}
			p.matchedLeft.Set(int(row))
		}
	} else if kind.KeepsUnmatchedLeft() {
		kernels.SetBits(p.matchedLeft, matches.left)
	}
	if p.matchedRight != nil {
		kernels.SetBits(p.matchedRight, matches.right)
	}
	if !kind.YieldsLeft() {
		return nil
	}
	p.startOutput(len(matches.left), matches.leftRows())
	for i, column := range p.fromRight {
		p.out.Defer(len(p.fromLeft)+i, p.main.index.payload(column), matches.right)
	}
	return p.next.Push(&p.out)
}

// markRuns notes the rows of matching keys without pairing them up: each key's rows are marked only once.
func (p *probe) markRuns(found *runs) error {
	if found.ends == nil {
		kernels.SetBits(p.matchedRight, found.starts)
		return nil
	}
	for i, start := range found.starts {
		if !p.matchedRight.Get(int(start)) {
			p.matchedRight.Copy(int(start), nil, 0, int(found.ends[i]-start))
		}
	}
	return nil
}

// startOutput sets the left columns of n output rows. Nil rows stand for the whole input.
func (p *probe) startOutput(n int, rows []int32) {
	p.out.Reset(len(p.columns), n)
	p.selector.SelectInto(&p.out, p.in, p.fromLeft, rows)
}

// startSubset is startOutput for distinct rows, and reports whether there are any.
func (p *probe) startSubset(rows []int32) bool {
	if len(rows) > 0 {
		p.startOutput(len(rows), pairs{left: rows, whole: len(rows) == p.in.Len}.leftRows())
	}
	return len(rows) > 0
}
