package sort

// loadRows is about how many digits are loaded together, so that their cache misses overlap.
const loadRows = 512

// finish sorts a small run and writes its rows to the order. It goes depth first,
// so that the rows of a tie are still in the cache when their next digit is loaded.
func (s *sorter) finish(w *workspace, whole run) error {
	w.tied = w.tied[:0]
	if !s.isFinal(whole) && whole.end-whole.start > 1 {
		w.tied = append(w.tied, whole)
	}
	for len(w.tied) > 0 {
		if err := s.env.Check(); err != nil {
			return err
		}
		first := len(w.tied)
		for rows := 0; first > 0 && rows < loadRows; rows += w.tied[first].end - w.tied[first].start {
			first--
		}
		w.tied, w.taken = w.tied[:first], append(w.taken[:0], w.tied[first:]...)
		s.loadAll(w, w.taken)
		for _, r := range w.taken {
			w.sortEntries(s.entries(r), s.rowMask)
			s.findTies(w, r)
		}
	}
	whole.end = min(whole.end, s.wanted)
	rows, rowMask := s.order.Rows[whole.start:whole.end], s.rowMask
	for i, entry := range s.entries(whole)[:len(rows)] {
		rows[i] = int32(entry & rowMask)
	}
	return nil
}

// loadAll loads the runs that need it. It first fetches the strings of the short ones together.
func (s *sorter) loadAll(w *workspace, runs []run) {
	var fetched run
	w.rows = w.rows[:0]
	for _, r := range runs {
		if r.depth == 0 && r.end-r.start < fewStrings && s.levels[r.level].text != nil && (len(w.rows) == 0 || r.level == fetched.level) {
			fetched, w.rows = r, appendRows(w.rows, s.entries(r), s.rowMask)
		}
	}
	if len(w.rows) > 0 {
		s.levels[fetched.level].text.fetch(w, 0)
	}
	for _, r := range runs {
		if !r.loaded {
			s.load(w, s.entries(r), r)
		}
	}
}

func appendRows(rows []int32, entries []uint64, rowMask uint64) []int32 {
	for _, entry := range entries {
		rows = append(rows, int32(entry&rowMask))
	}
	return rows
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
			w.tied = append(w.tied, tie)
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
