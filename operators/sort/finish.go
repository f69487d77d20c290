package sort

// finish sorts a small run and writes its rows to the order. It takes a digit at a
// time for all ties together, so that the cache misses of loading them overlap.
func (s *sorter) finish(w *workspace, whole run) error {
	w.tied = w.tied[:0]
	if !s.isFinal(whole) && whole.end-whole.start > 1 {
		w.tied = append(w.tied, whole)
	}
	for len(w.tied) > 0 {
		if err := s.env.Check(); err != nil {
			return err
		}
		for _, r := range w.tied {
			if !r.loaded {
				s.load(s.entries(r), r)
			}
		}
		w.next = w.next[:0]
		for _, r := range w.tied {
			w.sortEntries(s.entries(r), s.rowMask)
			s.findTies(w, r)
		}
		w.tied, w.next = w.next, w.tied
	}
	whole.end = min(whole.end, s.wanted)
	rows, rowMask := s.order.Rows[whole.start:whole.end], s.rowMask
	for i, entry := range s.entries(whole)[:len(rows)] {
		rows[i] = int32(entry & rowMask)
	}
	return nil
}

// findTies records the breaks in a run that has been sorted by its digit, and queues the ties that are left.
func (s *sorter) findTies(w *workspace, r run) {
	entries, l, rowMask := s.entries(r), &s.levels[r.level], s.rowMask
	if s.order.Breaks != nil {
		l.markBreaks(s.order.Breaks[r.start:r.end], entries, rowMask)
	}
	if l.text == nil && r.level == len(s.levels)-1 {
		return
	}
	for i := 1; i < len(entries); i++ {
		if entries[i-1]^entries[i] > rowMask {
			continue
		}
		first := i - 1
		for i < len(entries) && entries[first]^entries[i] <= rowMask {
			i++
		}
		tie := s.advance(r, entries[first])
		tie.start, tie.end = r.start+first, r.start+i
		if tie.depth > 0 && i-first == len(entries) {
			tie.depth = l.text.sharedDepth(entries[1:], entries[0], tie.depth)
		}
		if !s.isFinal(tie) && tie.start < s.wanted {
			w.next = append(w.next, tie)
		}
	}
}

// markBreaks sets all of breaks but the first.
func (l *level) markBreaks(breaks []Break, entries []uint64, rowMask uint64) {
	breaks = breaks[:len(entries)]
	for i := 1; i < len(entries); i++ {
		var differs, leading Break
		if entries[i-1]^entries[i] > rowMask {
			differs = 1
		}
		if (entries[i-1]^entries[i])&l.leading != 0 {
			leading = 1
		}
		breaks[i] = differs + leading
	}
}
