package join

import "github.com/oribi-db/oribi/vector"

// exists returns a bit for each row of a batch: whether it has a match. The caller may change the bits.
func (m *matcher) exists(batch *vector.Batch) (vector.Bitmap, error) {
	if m.rows == 0 {
		return cleared(&m.found, batch.Len), nil
	}
	taking, rows, keys, err := m.side.evaluate(batch)
	if err != nil || taking == nil {
		return cleared(&m.found, batch.Len), err
	}
	found, err := m.search(taking, keys)
	if rows == nil {
		return found, err
	}
	cleared(&m.spread, batch.Len)
	for i, row := range rows {
		if found.Get(i) {
			m.spread.Set(int(row))
		}
	}
	return m.spread, err
}

func (m *matcher) search(batch *vector.Batch, keys []*vector.Vector) (vector.Bitmap, error) {
	if hashed, ok := m.finder.(*hashFinder); ok && m.pairFilter == nil {
		return hashed.Contains(keys...), nil
	}
	m.batch, m.emit = batch, m.noteFound
	cleared(&m.found, batch.Len)
	if sorted, ok := m.finder.(*sortedFinder); ok {
		sorted.settled = m.found
	}
	return m.found, m.finder.find(batch.Len, keys, m.visitUntilOne)
}

// expandUntilFound tries candidates in rounds that double in length, and drops a
// row once it has a match. So a row costs at most about twice the candidates before its first match.
func (m *matcher) expandUntilFound(found *runs) error {
	if found.ends == nil {
		return m.expand(found)
	}
	rows, starts, ends, round := found.rows, found.starts, found.ends, &m.round
	m.rest = vector.Resize(m.rest, len(rows))
	round.starts, round.ends = vector.Resize(round.starts, len(rows)), vector.Resize(round.ends, len(rows))
	for length := int32(2); ; length = 2 * min(length, 1<<20) {
		count := 0
		for i, row := range rows {
			start, end := starts[i], ends[i]
			stop := start + min(length, end-start)
			m.rest[count], round.starts[count], round.ends[count] = row, start, stop
			starts[count], ends[count] = stop, end
			if start < end && !m.found.Get(int(row)) {
				count++
			}
		}
		if count == 0 {
			return nil
		}
		rows = m.rest[:count]
		round.rows, round.starts, round.ends = rows, round.starts[:count], round.ends[:count]
		if err := m.expand(round); err != nil {
			return err
		}
	}
}

// cleared makes a bitmap n clear bits, and returns it.
func cleared(bitmap *vector.Bitmap, n int) vector.Bitmap {
	*bitmap = vector.Resize(*bitmap, vector.BitmapWords(n))
	clear(*bitmap)
	return *bitmap
}

func invert(bitmap vector.Bitmap) vector.Bitmap {
	for i := range bitmap {
		bitmap[i] = ^bitmap[i]
	}
	return bitmap
}
