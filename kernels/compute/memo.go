package compute

import "github.com/oribi-db/oribi/vector"

// maxMemoEntries bounds the memory that a Memo takes outside any account.
const maxMemoEntries = 1 << 20

// A Memo answers a question about dictionary vectors once for each entry of the
// dictionary instead of once for each row. The zero value is ready to use.
type Memo struct {
	dict         *vector.Dictionary
	rowsSeen     int
	answers      []int32 // empty until worth computing
	codes, piece vector.Vector
}

// Lookup sets out[i] to the answer for row i of v, or to -1 if the row is NULL.
// It reports false, having done nothing, unless v is a dictionary vector whose
// dictionary has by now been seen with as many rows as it has entries.
// answer fills in the answers for a flat vector.
func (m *Memo) Lookup(out []int32, v *vector.Vector, answer func(out []int32, values *vector.Vector)) bool {
	if v.Dict == nil {
		return false
	}
	if v.Dict != m.dict {
		m.dict, m.rowsSeen, m.answers = v.Dict, 0, m.answers[:0]
	}
	if values := &v.Dict.Values; len(m.answers) == 0 {
		if m.rowsSeen += v.Len; m.rowsSeen < values.Len || values.Len > maxMemoEntries {
			return false
		}
		m.answers = vector.Resize(m.answers, values.Len)
		for start := 0; start < values.Len; start += vector.DefaultBatchSize {
			Slice(&m.piece, values, start, min(vector.DefaultBatchSize, values.Len-start))
			answer(m.answers[start:][:m.piece.Len], &m.piece)
		}
	}
	GatherRows(out, m.answers, Codes(&m.codes, v))
	for row := range v.Valid.Unset(v.Len) {
		out[row] = -1
	}
	return true
}
