package join

import (
	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels"
	"github.com/oribi-db/oribi/vector"
)

// A nearestMatcher is the state of an ASOF join that has a residual.
type nearestMatcher struct {
	best     []int32 // for each probe row, its last match so far, or -1
	noteBest func(pairs) error
	chosen   pairs
}

// expandNearest emits, for each run, the last row that passes the residual. It tries them from the end, in rounds that double in length.
func (m *matcher) expandNearest(found *runs) error {
	if found.ends == nil {
		return m.expand(found)
	}
	n, emit := &m.nearest, m.emit
	n.start(m.batch.Len)
	m.emit = n.noteBest
	for length, round := int32(1), &m.round; ; length = 2 * min(length, 1<<20) {
		round.rows, round.starts, round.ends = m.rest[:0], round.starts[:0], round.ends[:0]
		for i, row := range found.rows {
			if end := found.ends[i]; n.best[row] < 0 && found.starts[i] < end {
				found.ends[i] = max(found.starts[i], end-length)
				round.rows, round.starts, round.ends = append(round.rows, row), append(round.starts, found.ends[i]), append(round.ends, end)
			}
		}
		if m.rest = round.rows; len(round.rows) == 0 {
			break
		}
		if err := m.expand(round); err != nil {
			return err
		}
	}
	m.emit = emit
	if chosen := n.choose(); len(chosen.left) > 0 {
		return emit(chosen)
	}
	return nil
}

func (n *nearestMatcher) start(rows int) {
	n.best = vector.Resize(n.best, rows)
	for i := range n.best {
		n.best[i] = -1
	}
	if n.noteBest == nil {
		n.noteBest = func(matches pairs) error {
			for i, row := range matches.left {
				n.best[row] = matches.right[i]
			}
			return nil
		}
	}
}

func (n *nearestMatcher) choose() pairs {
	n.chosen.left, n.chosen.right = n.chosen.left[:0], n.chosen.right[:0]
	for row, match := range n.best {
		if match >= 0 {
			n.chosen.left, n.chosen.right = append(n.chosen.left, int32(row)), append(n.chosen.right, match)
		}
	}
	return n.chosen
}

// markRanges is markRuns for runs that may overlap in any way. It steps over the words of the bitmap that are full.
func (p *probe) markRanges(found *runs) (err error) {
	if found.ends == nil {
		kernels.SetBits(p.matchedRight, found.starts)
		return nil
	}
	if p.fullWords == nil {
		if p.fullWords, err = memory.AllocZeroed[int32](p.env.Memory, len(p.matchedRight)+1); err != nil {
			return err
		}
	}
	for i, start := range found.starts {
		end := found.ends[i]
		for word := p.skipFull(start / 64); 64*int(word) < int(end); word = p.skipFull(word + 1) {
			from := max(int(start), 64*int(word))
			p.matchedRight.Copy(from, nil, 0, min(int(end), 64*int(word+1))-from)
			if ^p.matchedRight[word] == 0 {
				p.fullWords[word] = 1
			}
		}
	}
	return nil
}

// skipFull returns the first word from the given one on that is not known to be full, and shortens the way there.
func (p *probe) skipFull(word int32) int32 {
	for full := p.fullWords; full[word] > 0; word += full[word] {
		full[word] += full[word+full[word]]
	}
	return word
}
