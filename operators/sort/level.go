package sort

import (
	"math"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/vector"
)

// A level gives the entries by which rows that tied on all earlier levels are sorted.
type level struct {
	entries []uint64 // of each row; nil for a level of text
	text    *text
	free    int    // how many low bits of the digit no field uses yet
	leading uint64 // the bits of an entry that come from leading keys
}

// A placement puts a run of a field's bits into the entries of a level.
type placement struct {
	level    int
	from, to int // the lowest bit, in the code and in the entry
	mask     uint64
}

type placedField struct {
	field
	placements []placement
}

// encodeKeys makes the levels.
func (s *sorter) encodeKeys() error {
	var placed []placedField
	for i, key := range s.request.Keys {
		leading := i < s.request.Leading
		fields, err := s.valueFields(key)
		if err != nil {
			return err
		}
		for _, f := range append([]field{nullField(key)}, fields...) {
			if f.bits > 0 {
				placed = append(placed, placedField{field: f, placements: s.place(f.bits, leading)})
			}
		}
		if fields == nil {
			if err := s.addTextLevel(key, leading); err != nil {
				return err
			}
		}
	}
	return s.fillLevels(placed)
}

// valueFields returns no fields for a key that has to be sorted as text.
func (s *sorter) valueFields(key Key) (fields []field, err error) {
	if key.Chunks[0].ValueKind() == vector.KindView {
		fields, err = s.rankFields(key.Chunks)
	} else {
		fields, err = s.numberFields(key.Chunks)
	}
	for i := range fields {
		fields[i].chunks, fields[i].descending = key.Chunks, key.Descending
	}
	return fields, err
}

// place finds room for a field, highest bits first, adding levels as they fill up.
func (s *sorter) place(bits int, leading bool) (placements []placement) {
	for bits > 0 {
		if len(s.levels) == 0 || s.levels[len(s.levels)-1].free == 0 {
			s.levels = append(s.levels, level{free: 64 - s.rowBits})
		}
		last := &s.levels[len(s.levels)-1]
		taken := min(bits, last.free)
		bits, last.free = bits-taken, last.free-taken
		p := placement{level: len(s.levels) - 1, from: bits, to: s.rowBits + last.free, mask: math.MaxUint64 >> (64 - taken)}
		if leading {
			last.leading |= p.mask << p.to
		}
		placements = append(placements, p)
	}
	return placements
}

// fillLevels computes the entries of the levels that are not text, and the first array.
func (s *sorter) fillLevels(fields []placedField) (err error) {
	if s.arrays[0], err = memory.Carve[uint64](&s.temporary, s.rows); err != nil {
		return err
	}
	numbered := [][]uint64{s.arrays[0]}
	for i := range s.levels {
		switch l := &s.levels[i]; {
		case l.text != nil:
		case i == 0:
			l.entries = s.arrays[0]
		default:
			if l.entries, err = memory.Carve[uint64](&s.temporary, s.rows); err != nil {
				return err
			}
			numbered = append(numbered, l.entries)
		}
	}
	return s.eachChunk(func(w *workspace, chunk int) {
		start, n := s.chunkStarts[chunk], s.chunkLen(chunk)
		for _, entries := range numbered {
			entries = entries[start:][:n]
			for i := range entries {
				entries[i] = uint64(start + i)
			}
		}
		w.codes = vector.Resize(w.codes, n)
		for i := range fields {
			fields[i].encode(w.codes, chunk, &w.vector)
			for _, p := range fields[i].placements {
				p.deposit(s.levels[p.level].entries[start:], w.codes)
			}
		}
	})
}

func (p placement) deposit(entries, codes []uint64) {
	entries = entries[:len(codes)]
	from, to := p.from&63, p.to&63
	for i, code := range codes {
		entries[i] |= code >> from & p.mask << to
	}
}

// load gives entries the digit that a run is to be sorted by next.
func (s *sorter) load(w *workspace, entries []uint64, r run) {
	l := &s.levels[r.level]
	if l.text != nil {
		l.text.load(w, entries, r.depth)
		return
	}
	all, rowMask := l.entries, s.rowMask
	for i, entry := range entries {
		entries[i] = all[entry&rowMask]
	}
}

// advance moves a run, whose entries all have the digit of the given one, on to its next digit.
func (s *sorter) advance(r run, entry uint64) run {
	if text := s.levels[r.level].text; text != nil && text.continues(entry) {
		r.depth += text.step
	} else {
		r.level, r.depth = r.level+1, 0
	}
	r.loaded = false
	return r
}

// breakBetween classifies two entries whose digits differ.
func (l *level) breakBetween(a, b uint64) Break {
	if (a^b)&l.leading != 0 {
		return LeadingBreak
	}
	return LaterBreak
}
