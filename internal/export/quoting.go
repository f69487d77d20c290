package export

// CSVQuoting spells the cells of CSV. It tells NULL from text that looks like it, which encoding/csv cannot: only the text is quoted.
type CSVQuoting struct {
	null      string
	isSpecial [256]bool
}

// NewCSVQuoting returns the quoting for a delimiter and a spelling of NULL.
func NewCSVQuoting(delimiter byte, null string) CSVQuoting {
	q := CSVQuoting{null: null}
	for _, b := range []byte{delimiter, '"', '\r', '\n'} {
		q.isSpecial[b] = true
	}
	return q
}

// Append appends a cell that is not NULL.
func (q *CSVQuoting) Append(line, text []byte) []byte {
	if !q.needsQuotes(text) {
		return append(line, text...)
	}
	line = append(line, '"')
	for _, b := range text {
		if line = append(line, b); b == '"' {
			line = append(line, b)
		}
	}
	return append(line, '"')
}

func (q *CSVQuoting) needsQuotes(text []byte) bool {
	for _, b := range text {
		if q.isSpecial[b] {
			return true
		}
	}
	return len(text) == 0 || text[0] == ' ' || string(text) == q.null
}
