package parquet

import (
	"bytes"
	"math/bits"

	"github.com/oribi-db/oribi/internal/memory"
	"github.com/oribi-db/oribi/kernels/compute"
	"github.com/oribi-db/oribi/vector"
	"github.com/oribi-db/oribi/vector/types"
)

// sparseCodes is how many codes can be unpacked in bulk in the time that picking one takes.
const sparseCodes = 12

// A columnReader turns the pages of one field into a vector for each batch.
type columnReader struct {
	chunk   chunkReader
	sqlType types.Type
	missing bool // from the current file
	passed  int  // the rows of the row group that lie behind

	// Pages leave NULLs out, so a row's value is found by counting the valid rows before it.
	countedRows, countedValues int

	result               selection
	pieces               compute.Builder
	codes, window, piece vector.Vector
	unpacked             []int32
	picks, rowsInPiece   []int32
}

func (c *columnReader) init(in *input, sqlType types.Type, account *memory.Account) {
	c.chunk.input, c.sqlType = in, sqlType
	for _, b := range c.chunk.buffers() {
		b.account = account
	}
}

func (c *columnReader) free() {
	c.chunk.dictionary.reset()
	for _, b := range c.chunk.buffers() {
		b.free()
	}
}

func (c *columnReader) begin(m morsel, field int) error {
	column := m.file.column(field)
	if c.missing, c.passed = column == nil, 0; c.missing {
		return nil
	}
	return c.chunk.begin(m, column)
}

// load returns a loader of the given rows, or all, of the n that follow start in the row group.
func (c *columnReader) load(start, n int, rows []int32) (vector.Loader, error) {
	out := &c.result.values
	if len(rows) == n {
		rows = nil
	}
	if c.missing || rows != nil && len(rows) == 0 {
		out.SetConst(c.sqlType, vector.NullValue, n)
		return compute.Loader(out), nil
	}
	if start < c.passed {
		c.chunk.rewind()
	}
	c.passed = start + n
	first, last := start, start+n-1
	if rows != nil {
		first, last = start+int(rows[0]), start+int(rows[len(rows)-1])
	}
	err := c.reach(first)
	switch page := &c.chunk; {
	case err != nil:
	case last >= page.end:
		err = c.decodePieces(out, start, n, rows)
	case page.form == formFlat && page.valid == nil && page.start <= start && start+n <= page.end:
		compute.Slice(out, &page.flat, start-page.start, n)
		return compute.Loader(out), nil
	default:
		err = c.decodeRows(out, start, n, rows)
	}
	if rows == nil {
		return compute.Loader(out), err
	}
	c.result.rows, c.result.positions = append(c.result.rows[:0], rows...), c.result.positions[:0]
	return &c.result, err
}

// reach makes the page of a row the current one.
func (c *columnReader) reach(row int) error {
	if row < c.chunk.end {
		return nil
	}
	c.countedRows, c.countedValues = 0, 0
	return c.chunk.seek(row)
}

// decodePieces is decodeRows for rows that lie on several pages.
func (c *columnReader) decodePieces(out *vector.Vector, start, n int, rows []int32) error {
	if rows == nil {
		rows = compute.Identity(n)
	}
	c.pieces.Reset()
	for len(rows) > 0 {
		if err := c.reach(start + int(rows[0])); err != nil {
			return err
		}
		count := 1
		for count < len(rows) && start+int(rows[count]) < c.chunk.end {
			count++
		}
		if err := c.decodeRows(&c.piece, start, n, rows[:count]); err != nil {
			return err
		}
		c.pieces.Append(&c.piece)
		rows = rows[count:]
	}
	out.Refer(c.pieces.Vector())
	return nil
}

// decodeRows makes out the given rows, or all, of the n that follow start. They lie on the current page.
func (c *columnReader) decodeRows(out *vector.Vector, start, n int, rows []int32) error {
	page := &c.chunk
	first := start - page.start
	if rows != nil && (first < 0 || first+n > page.end-page.start) {
		// Narrow the batch to the rows at hand.
		skipped := rows[0]
		first, n = first+int(skipped), int(rows[len(rows)-1]-skipped)+1
		c.rowsInPiece = vector.Resize(c.rowsInPiece, len(rows))
		for i, row := range rows {
			c.rowsInPiece[i] = row - skipped
		}
		if rows = c.rowsInPiece; len(rows) == n {
			rows = nil
		}
	}
	if page.valid == nil && page.form != formNulls {
		return c.decodeValues(out, first, n, rows)
	}
	return c.decodeWithNulls(out, first, n, rows)
}

// decodeWithNulls decodes rows that are counted from first, within the page.
func (c *columnReader) decodeWithNulls(out *vector.Vector, first, n int, rows []int32) error {
	valid, present := c.chunk.valid, 0
	if valid != nil {
		c.countedValues += countBits(valid, c.countedRows, first)
		c.countedRows, present = first, countBits(valid, first, first+n)
	}
	if present == n {
		return c.decodeValues(out, c.countedValues, n, rows)
	}
	if rows == nil {
		rows = compute.Identity(n)
	}
	if present == 0 {
		out.SetConst(c.sqlType, vector.NullValue, len(rows))
		return nil
	}
	// A NULL borrows the next value, or the last, so that its slot is safe to compute on.
	c.picks = vector.Resize(c.picks, n)
	before := int32(0)
	for i := range c.picks {
		c.picks[i] = min(before, int32(present-1))
		before += int32(valid[(first+i)>>6] >> ((first + i) & 63) & 1)
	}
	if len(rows) < n {
		for i, row := range rows {
			c.picks[i] = c.picks[row]
		}
	}
	if err := c.decodeValues(out, c.countedValues, present, c.picks[:len(rows)]); err != nil {
		return err
	}
	outValid := out.ResetValid()
	if len(rows) == n {
		outValid.Copy(0, valid, first, n)
		return nil
	}
	clear(outValid)
	for i, row := range rows {
		at := first + int(row)
		outValid[i>>6] |= valid[at>>6] >> (at & 63) & 1 << (i & 63)
	}
	return nil
}

// countBits returns how many bits are set from start up to end.
func countBits(bitmap vector.Bitmap, start, end int) int {
	if start == end {
		return 0
	}
	words := bitmap[start/64:]
	return words.Count(end-start&^63) - bits.OnesCount64(words[0]&(1<<(start&63)-1))
}

// decodeValues makes out the picked values, or all, of the n that follow first in the page.
func (c *columnReader) decodeValues(out *vector.Vector, first, n int, picks []int32) error {
	page := &c.chunk
	switch {
	case page.form == formCodes:
		if err := c.decodeCodes(first, n, picks); err != nil {
			return err
		}
		return page.dictionary.lookUp(out, &c.codes)
	case page.form == formStrings && picks == nil:
		out.Reset(vector.KindView, n)
		return page.strings.read(out, first)
	case page.form == formStrings:
		out.Reset(vector.KindView, len(picks))
		return page.strings.pick(out, first, picks)
	}
	compute.Slice(&c.window, &page.flat, first, n)
	compute.Loader(&c.window).Load(out, picks)
	return nil
}

func (c *columnReader) decodeCodes(first, n int, picks []int32) error {
	if picks == nil {
		c.codes.Reset(vector.KindInt32, n)
		return c.chunk.codes.read(vector.Values[int32](&c.codes), first)
	}
	c.codes.Reset(vector.KindInt32, len(picks))
	codes := vector.Values[int32](&c.codes)
	if len(picks)*sparseCodes < n {
		return c.chunk.codes.pick(codes, first, picks)
	}
	c.unpacked = vector.Resize(c.unpacked, n)
	if err := c.chunk.codes.read(c.unpacked, first); err != nil {
		return err
	}
	compute.GatherRows(codes, c.unpacked, picks)
	return nil
}

// A selection loads from a batch of which only some rows were decoded.
type selection struct {
	values    vector.Vector // one for each of rows
	rows      []int32
	positions []int32 // of each row in values; empty until needed
	wanted    []int32
}

// Load fills out with the values at rows, which must be among the decoded ones.
func (s *selection) Load(out *vector.Vector, rows []int32) {
	if bytes.Equal(memory.Cast[byte](rows), memory.Cast[byte](s.rows)) {
		out.Refer(&s.values)
		return
	}
	if len(s.positions) == 0 {
		s.positions = vector.Resize(s.positions, int(s.rows[len(s.rows)-1])+1)
		for position, row := range s.rows {
			s.positions[row] = int32(position)
		}
	}
	s.wanted = vector.Resize(s.wanted, len(rows))
	compute.GatherRows(s.wanted, s.positions, rows)
	compute.Gather(out, &s.values, s.wanted)
}
